//go:build stack

package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// restoreArgs restores a day of the Hive table of one name into the ClickHouse table of another.
func restoreArgs(hive, clickHouse, day string, more ...string) []string {
	return append([]string{"restore", "--source", "{db}." + clickHouse, "--target", "{db}." + hive, "--date", day, "--json"}, more...)
}

// hiveDay registers a partition of one text file.
func hiveDay(e *stacktest.Env, table, day, lines string) {
	e.WriteHDFS(table+"/day="+day+"/rows.txt", []byte(lines))
	e.Hive("ALTER TABLE {db}." + table + " ADD PARTITION (day='" + day + "')")
}

func createTextTable(e *stacktest.Env, table, columns string) {
	e.Hive("CREATE EXTERNAL TABLE {db}." + table + " (" + columns + ") PARTITIONED BY (day string) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
}

// sortedRows returns a query's rows on one line.
func sortedRows(e *stacktest.Env, query string) string {
	return e.ClickHouse("SELECT arrayStringConcat(arraySort(groupArray(toString(tuple(*)))), ' ') FROM (" + query + ")")[0][0]
}

func requireNoRestoreLeftovers(t *testing.T, e *stacktest.Env, hiveTable string) {
	t.Helper()
	require.Empty(t, e.ClickHouse("SELECT name FROM system.tables WHERE database = '{db}' AND name LIKE '%staging%'"))
	require.Empty(t, e.List(hiveTable+"/.ch2hive/scratch"))
	require.Empty(t, e.List(hiveTable+"/.ch2hive/locks"))
}

// statementTrap holds up the first statement that begins with some words, before or after ClickHouse has run it.
type statementTrap struct {
	// Env's commands reach ClickHouse through the trap.
	*stacktest.Env
	sprung chan struct{}
	// release lets the run go on.
	release func()
}

func trapStatement(t *testing.T, e *stacktest.Env, words string, after bool) statementTrap {
	server, err := url.Parse(os.Getenv("CLICKHOUSE_HTTP"))
	require.NoError(t, err)
	sprung, released := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(sprung); <-released })
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		caught := strings.HasPrefix(string(body), words)
		if caught && !after {
			hold()
		}
		forward := httputil.NewSingleHostReverseProxy(server)
		forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
		forward.ModifyResponse = func(*http.Response) error {
			if caught && after {
				hold()
			}
			return nil
		}
		forward.ServeHTTP(w, r)
	}))
	trap := statementTrap{e.With("CH2HIVE_CLICKHOUSE=" + proxy.URL), sprung, sync.OnceFunc(func() { close(released) })}
	t.Cleanup(func() { trap.release(); proxy.Close() })
	return trap
}

// startInto starts a run, and returns once the trap holds it.
func (trap statementTrap) startInto(t *testing.T, args ...string) *stacktest.Process {
	t.Helper()
	process := trap.Start(args...)
	select {
	case <-trap.sprung:
	case <-process.Done():
		t.Fatalf("the run ended without the statement: %v", process.Wait())
	}
	return process
}
