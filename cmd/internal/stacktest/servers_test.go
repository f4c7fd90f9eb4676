//go:build stack && slow

package stacktest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go"
	"github.com/stretchr/testify/require"
)

// The servers ask for no password, so nobody else may reach them.
func TestStackListensOnlyOnLoopback(t *testing.T) {
	sockets, err := exec.Command("ss", "--listening", "--tcp", "--numeric", "--processes").Output()
	require.NoError(t, err)
	for _, server := range []string{"clickhouse", "namenode", "datanode", "hive"} {
		pidFile, err := os.ReadFile(filepath.Join(os.Getenv("STACK_DIR"), server+".pid"))
		require.NoError(t, err)
		owner := "pid=" + strings.Fields(string(pidFile))[0] + ","
		require.Contains(t, string(sockets), owner, server)
		for socket := range strings.Lines(string(sockets)) {
			if strings.Contains(socket, owner) {
				require.Regexp(t, `^127\.0\.0\.1:`, strings.Fields(socket)[3], server)
			}
		}
	}
}

// Left to itself, the engine that stands in for clickhouse-server aborts on this.
func TestClickHouseOutlivesAFailedConnection(t *testing.T) {
	e := New(t)
	_, address, _ := strings.Cut(e.Stack.ClickHouseURL, "@")
	for range 20 {
		_, err := ch.Dial(t.Context(), ch.Options{Address: address, User: "reader", Password: "wrong"})
		require.Error(t, err)
	}
	require.Equal(t, Rows{{"1"}}, e.ClickHouse("SELECT 1"))
}
