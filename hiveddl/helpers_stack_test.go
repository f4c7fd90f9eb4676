//go:build stack

package hiveddl

import (
	"context"
	"crypto/rand"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/require"

	"ch2hive/hiveddl/hs2"
)

// realHive is a database of its own in the stack's Hive.
type realHive struct {
	*Catalog
	t        *testing.T
	pool     *hs2.Pool
	database string
}

func newRealHive(t *testing.T) *realHive {
	url, err := hs2.ParseURL(os.Getenv("CH2HIVE_HIVE"))
	require.NoError(t, err, `run: scripts/stack up && eval "$(scripts/stack env)"`)
	pool := hs2.NewPool(hs2.Config{URL: url})
	h := &realHive{NewCatalog(pool), t, pool, "ddl_" + strings.ToLower(rand.Text()[:10])}
	h.exec("CREATE DATABASE {db}")
	t.Cleanup(func() {
		defer pool.Close()
		require.NoError(t, pool.Exec(context.Background(), "DROP DATABASE "+h.database+" CASCADE"))
	})
	return h
}

func (h *realHive) name(table string) Name { return Name{h.database, table} }

func (h *realHive) exec(statements ...string) {
	h.t.Helper()
	for _, sql := range statements {
		require.NoError(h.t, h.pool.Exec(h.t.Context(), strings.ReplaceAll(sql, "{db}", h.database)), sql)
	}
}

// run takes the results of a builder that can fail.
func (h *realHive) run(sql string, err error) {
	h.t.Helper()
	require.NoError(h.t, err)
	h.exec(sql)
}

func (h *realHive) query(sql string, settings ...string) (texts [][]string) {
	h.t.Helper()
	rows, err := h.pool.Query(h.t.Context(), strings.ReplaceAll(sql, "{db}", h.database), settings...)
	require.NoError(h.t, err, sql)
	for _, row := range rows {
		var text []string
		for _, c := range row {
			if c == nil {
				c = new("<null>")
			}
			text = append(text, *c)
		}
		texts = append(texts, text)
	}
	return texts
}

// requireBothReaders runs a query through Hive's row reader and through its vectorized one.
func (h *realHive) requireBothReaders(want [][]string, sql string) {
	h.t.Helper()
	require.ElementsMatch(h.t, want, h.query(sql, "hive.vectorized.execution.enabled=false"), "row reader")
	require.ElementsMatch(h.t, want, h.query(sql, "hive.vectorized.execution.enabled=true", "hive.fetch.task.conversion=none"), "vectorized reader")
}

func (h *realHive) table(name string) *Table {
	h.t.Helper()
	table, err := h.Table(h.t.Context(), h.name(name))
	require.NoError(h.t, err)
	return table
}

func (h *realHive) layout(name string, spec Spec) (Layout, error) {
	h.t.Helper()
	partition, err := h.Partition(h.t.Context(), h.name(name), spec)
	require.NoError(h.t, err)
	require.NotNil(h.t, partition)
	return h.table(name).Layout(partition)
}

// put makes content the only data in a directory, behind Hive's back.
func (h *realHive) put(location, content string) {
	h.t.Helper()
	namenode, dir := splitLocation(location)
	client, err := hdfs.New(namenode)
	require.NoError(h.t, err)
	defer client.Close()
	require.NoError(h.t, client.RemoveAll(dir))
	require.NoError(h.t, client.MkdirAll(dir, 0o777))
	file, err := client.Create(path.Join(dir, "data-"+rand.Text()))
	require.NoError(h.t, err)
	_, err = file.Write([]byte(content))
	require.NoError(h.t, err)
	require.Eventually(h.t, func() bool { return file.Close() == nil }, time.Minute, 20*time.Millisecond, "the NameNode never completed the file")
}

// withoutSettings makes the server turn down every statement that has a setting, as an authorizer does.
type withoutSettings struct{ Querier }

func (q withoutSettings) Query(ctx context.Context, sql string, settings ...string) ([][]*string, error) {
	if len(settings) > 0 {
		settings = append(settings, "hive.conf.restricted.list=")
	}
	return q.Querier.Query(ctx, sql, settings...)
}
