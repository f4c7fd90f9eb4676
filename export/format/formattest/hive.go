package formattest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// Hive is a database and a directory of one test's own, on the servers that "scripts/stack env" names.
type Hive struct {
	t      *testing.T
	pool   *hs2.Pool
	fs     hdfsio.FS
	name   string
	tables int
}

// NewHive makes the database, and drops it when the test ends.
func NewHive(t *testing.T) *Hive {
	t.Helper()
	url, err := hs2.ParseURL(os.Getenv("CH2HIVE_HIVE"))
	require.NoError(t, err, `run: scripts/stack up && eval "$(scripts/stack env)"`)
	clusters, err := hdfsio.NewClusters(os.Getenv, nil)
	require.NoError(t, err)
	t.Cleanup(clusters.Close)
	h := &Hive{t: t, pool: hs2.NewPool(hs2.Config{URL: url}), name: "formats_" + strings.ToLower(rand.Text()[:10])}
	t.Cleanup(h.pool.Close)
	h.fs, err = clusters.FS("")
	require.NoError(t, err)
	require.NoError(t, h.fs.Mkdir(t.Context(), "/"+h.name))
	h.Exec(fmt.Sprintf("CREATE DATABASE %s LOCATION '/%[1]s'", h.name))
	t.Cleanup(func() {
		require.NoError(t, h.pool.Exec(context.Background(), "DROP DATABASE "+h.name+" CASCADE"))
		require.NoError(t, h.fs.RemoveAll(context.Background(), "/"+h.name))
	})
	return h
}

// Exec runs a statement.
func (h *Hive) Exec(sql string, settings ...string) {
	h.t.Helper()
	require.NoError(h.t, h.pool.Exec(h.t.Context(), sql, settings...), sql)
}

// Query returns the rows of a statement.
func (h *Hive) Query(sql string, settings ...string) ([]hs2.Row, error) {
	return h.pool.Query(h.t.Context(), sql, settings...)
}

// Table is an external table without partitions.
type Table struct {
	hive   *Hive
	Name   string
	Fields []batch.Field
	dir    string
	files  int
}

// Create makes a table. Storage is the clause from ROW FORMAT to STORED AS, and properties may be a TBLPROPERTIES clause.
func (h *Hive) Create(fields []batch.Field, storage, properties string) *Table {
	h.t.Helper()
	h.tables++
	t := &Table{hive: h, Name: fmt.Sprintf("%s.t%d", h.name, h.tables), Fields: fields, dir: fmt.Sprintf("/%s/t%d", h.name, h.tables)}
	h.Exec(fmt.Sprintf("CREATE EXTERNAL TABLE %s (%s) %s LOCATION '%s' %s", t.Name, Columns(fields), storage, t.dir, properties))
	return t
}

// Layout returns the table's layout, as ch2hive learns it from Hive.
func (t *Table) Layout() hiveddl.Layout {
	test := t.hive.t
	test.Helper()
	name, err := hiveddl.ParseName(t.Name)
	require.NoError(test, err)
	table, err := hiveddl.NewCatalog(t.hive.pool).Table(test.Context(), name)
	require.NoError(test, err)
	layout, err := table.Layout(nil)
	require.NoError(test, err)
	return layout
}

// Add puts a file into the table.
func (t *Table) Add(file []byte, extension string) {
	test := t.hive.t
	test.Helper()
	t.files++
	w, err := t.hive.fs.Create(test.Context(), fmt.Sprintf("%s/part-%d%s", t.dir, t.files, extension))
	require.NoError(test, err)
	_, err = w.Write(file)
	require.NoError(test, err)
	require.NoError(test, w.Close())
}

// Files returns the contents of the table's files.
func (t *Table) Files() (files [][]byte) {
	test := t.hive.t
	test.Helper()
	entries, err := t.hive.fs.List(test.Context(), t.dir)
	require.NoError(test, err)
	for _, e := range slices.DeleteFunc(entries, func(e hdfsio.Entry) bool { return e.Dir }) {
		r, err := t.hive.fs.Open(test.Context(), path.Join(t.dir, e.Name))
		require.NoError(test, err)
		data, err := io.ReadAll(r)
		require.NoError(test, err)
		require.NoError(test, r.Close())
		files = append(files, data)
	}
	return files
}

const (
	// fetch reads by rows, without a job.
	fetch = "hive.fetch.task.conversion=more"
	// pushDown makes Hive hand filters to the file's reader, which skips data by its statistics.
	pushDown = "hive.optimize.index.filter=true"
)

// Rows returns what Hive's row reader finds where the condition holds.
func (t *Table) Rows(where string) []Row {
	test := t.hive.t
	test.Helper()
	cells, err := t.hive.Query("SELECT * FROM "+t.Name+" WHERE "+where, fetch, pushDown)
	require.NoError(test, err)
	rows := make([]Row, len(cells))
	for i := range rows {
		rows[i] = make(Row, len(t.Fields))
		for j, f := range t.Fields {
			if rows[i][j], err = parseCell(f.Type, cells[i][j]); err != nil {
				require.NoError(test, err, "%s %s, id %s: %q", f.Name, f.Type.Name, *cells[i][0], *cells[i][j])
			}
		}
	}
	return rows
}

// RequireRows checks every cell through Hive's row reader.
func (t *Table) RequireRows(want []Row) {
	t.hive.t.Helper()
	RequireSame(t.hive.t, t.Fields, want, t.Rows("true"))
}

// RequireVectorized checks every cell through Hive's vectorized reader,
// but for those types that misread, unless nil, says it gets wrong even in Hive's own files.
func (t *Table) RequireVectorized(want []Row, misread func(batch.Type) bool) {
	test := t.hive.t
	test.Helper()
	var fields []batch.Field
	var names []string
	kept := make([]Row, len(want))
	for i, f := range t.Fields {
		if misread != nil && misread(f.Type) {
			continue
		}
		fields, names = append(fields, f), append(names, f.Name)
		for j := range kept {
			kept[j] = append(kept[j], want[j][i])
		}
	}
	// A job's results come back as text, which cannot hold every value. Hive's binary format can.
	copied := t.hive.Create(fields, "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe' STORED AS SEQUENCEFILE", "")
	insert := fmt.Sprintf("INSERT INTO %s SELECT %s FROM %s", copied.Name, strings.Join(names, ", "), t.Name)
	settings := []string{"hive.vectorized.execution.enabled=true", "hive.stats.autogather=false", "hive.stats.column.autogather=false", "hive.merge.mapfiles=false"}
	plan, err := t.hive.Query("EXPLAIN "+insert, settings...)
	require.NoError(test, err)
	require.True(test, slices.ContainsFunc(plan, func(line hs2.Row) bool { return strings.Contains(*line[0], "vectorized") }), "Hive would not vectorize %s", insert)
	t.hive.Exec(insert, settings...)
	copied.RequireRows(kept)
}
