//go:build stack && slow

package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

func TestRestoreIntoACluster(t *testing.T) {
	const entry, shard1, shard1Twin, shard2 = "127.0.0.1", "127.0.1.1", "127.1.0.1", "127.1.1.1"
	dir := t.TempDir()
	t.Cleanup(func() { stacktest.Script(t, "servers/clickhouse-variants", "stop", dir) })
	stacktest.Script(t, "servers/clickhouse-variants", "cluster", dir, "23500")
	on := func(host, sql string) string {
		response, err := http.Post("http://"+host+":23504", "text/plain", strings.NewReader(sql))
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		answer, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, response.StatusCode, string(answer))
		return strings.Join(strings.Fields(string(answer)), " ")
	}
	e := newSwapEnv(t)

	for url, key := range map[string]string{"clickhouse://" + entry + ":23500": "day", "http://" + entry + ":23504": "toYYYYMM(day)"} {
		for _, host := range []string{shard1, shard1Twin, shard2} {
			on(host, "DROP TABLE IF EXISTS t")
			on(host, "CREATE TABLE t (day Date, n Int32) ENGINE = MergeTree PARTITION BY "+key+" ORDER BY n")
		}
		on(entry, "CREATE TABLE IF NOT EXISTS everywhere (day Date, n Int32) ENGINE = Distributed(pair, default, t, n)")
		on(entry, "INSERT INTO everywhere SETTINGS insert_distributed_sync = 1 VALUES ('2024-10-15', 7), ('2024-10-16', 8)")
		args := []string{"restore", "--clickhouse", url, "--source", "default.everywhere", "--target", "{db}.h", "--date", restoredDay}
		for range 2 {
			e.OK(args...)
			for host, want := range map[string]string{shard1: "2", shard1Twin: "2", shard2: "1 7"} {
				assert.Equal(t, want, on(host, "SELECT n FROM t ORDER BY n"), host)
				assert.Equal(t, "t", on(host, "SHOW TABLES"))
			}
		}
		e.OK(append(args, "--into", "default.copy")...)
		assert.Equal(t, "1 2", on(entry, "SELECT n FROM copy ORDER BY n"))
		assert.Equal(t, "copy everywhere", on(entry, "SHOW TABLES"))
	}

	stacktest.Script(t, "servers/clickhouse-variants", "stop", dir, "a2")
	e.Run("restore", "--clickhouse", "http://"+entry+":23504", "--source", "default.everywhere", "--target", "{db}.h", "--date", restoredDay).RequireCode(1, "shard 1")
}
