//go:build stack

package publish_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
	"ch2hive/export/publish"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

type realWorld struct {
	*world
	hive *hs2.Pool
}

// onStack creates a managed table of one string column.
func onStack(t *testing.T, spec hiveddl.Spec, clauses string) realWorld {
	url, err := hs2.ParseURL(os.Getenv("CH2HIVE_HIVE"))
	require.NoError(t, err)
	hive := hs2.NewPool(hs2.Config{URL: url})
	t.Cleanup(func() { hive.Close() })
	clusters, err := hdfsio.NewClusters(os.Getenv, nil)
	require.NoError(t, err)
	t.Cleanup(clusters.Close)

	catalog, name := hiveddl.NewCatalog(hive), hiveddl.Name{Database: "publish_" + strings.ToLower(rand.Text()), Table: "t"}
	w := realWorld{&world{T: t, catalog: catalog, spec: spec, how: hiveddl.ByAdd, process: killed()}, hive}
	w.exec("CREATE DATABASE " + name.Database)
	t.Cleanup(func() { w.exec("DROP DATABASE " + name.Database + " CASCADE") })
	w.exec(fmt.Sprintf("CREATE TABLE %s (v string) %s", name, clauses))
	w.table, err = catalog.Table(ctx, name)
	require.NoError(t, err)
	root, err := hdfsio.ParseLocation(w.table.Location)
	require.NoError(t, err)
	w.root = root.Path
	w.fs, err = clusters.FS(root.Authority)
	require.NoError(t, err)
	return w
}

func (w realWorld) sql(text string) string {
	if w.table == nil {
		return text
	}
	return strings.ReplaceAll(text, "{t}", w.table.Name.SQL())
}

func (w realWorld) exec(sql string) { require.NoError(w, w.hive.Exec(ctx, w.sql(sql))) }

func (w realWorld) query(sql string) string {
	rows, err := w.hive.Query(ctx, w.sql(sql))
	if err != nil {
		require.ErrorContains(w, err, "not a gzip file")
		return failed
	}
	var cells []string
	for _, row := range rows {
		cells = append(cells, *row[0])
	}
	slices.Sort(cells)
	return strings.Join(cells, " ")
}

func (w realWorld) read() string { return w.query("SELECT v FROM {t}") }

// Stopping after a call leaves what stopping before the next one does, so one kind covers every state.
func TestHiveReadsAWholeVersionAtEveryStopOfARewrite(t *testing.T) {
	w := onStack(t, day, "PARTITIONED BY (day string)")
	old, round, errors := "v0", 0, 0
	w.must(old)
	everyCall(t, hdfstest.StopAfter, func(f *hdfstest.Fault) {
		round++
		next := fmt.Sprintf("a%d b%d", round, round)
		_ = w.start(f.Hook).write(next)
		got := w.read()
		require.Contains(t, []string{old, next, failed}, got)
		if got == failed {
			errors++
		}
		w.must(next)
		require.Equal(t, next, w.read())
		w.requireTidy()
		old = next
	})
	assert.GreaterOrEqual(t, errors, 6, "the guard stays in while three entries leave and three arrive")
	w.exec("MSCK REPAIR TABLE {t}")
	assert.Equal(t, "day=1", w.query("SHOW PARTITIONS {t}"))
}

func TestHiveNeverCountsFromStaleStatistics(t *testing.T) {
	for name, c := range map[string]struct {
		spec    hiveddl.Spec
		clauses string
	}{"partitioned": {day, "PARTITIONED BY (day string)"}, "unpartitioned": {nil, ""}} {
		t.Run(name, func(t *testing.T) {
			w := onStack(t, c.spec, c.clauses)
			w.exec("INSERT OVERWRITE TABLE {t} " + c.spec.SQL() + " SELECT 'hive'")
			killAtEnd := func(call hdfstest.Call, do func() error) error {
				if call.Op == "RemoveAll" {
					return hdfstest.ErrStopped
				}
				return do()
			}
			require.Error(t, w.start(killAtEnd).write("a b c"))
			assert.Equal(t, "3", w.query("SELECT count(*) FROM {t}"))

			require.NoError(t, w.start().Recover(ctx))
			w.exec("ANALYZE TABLE {t} " + c.spec.SQL() + " COMPUTE STATISTICS")
			require.NoError(t, w.start().rollback(false))
			assert.Equal(t, "1", w.query("SELECT count(*) FROM {t}"))
			assert.Equal(t, "hive", w.read())
		})
	}
}

func TestRepairRegistersAndNamesAStrayFile(t *testing.T) {
	w := onStack(t, eastDay, "PARTITIONED BY (region string, day string)")
	w.how = hiveddl.ByMSCK
	w.put(w.root+"/statistics.gz", "stray")
	err := w.start().sync("a b")
	require.ErrorContains(t, err, "statistics.gz")
	assert.Equal(t, fault.Refused, fault.KindOf(err))

	require.NoError(t, w.fs.Remove(ctx, w.root+"/statistics.gz"))
	require.NoError(t, w.start().Recover(ctx))
	assert.Equal(t, "a b", w.read())
	w.at(hiveddl.Spec{{Key: "region", Value: "a/b c"}, {Key: "day", Value: "12:00"}}).must("c")
	assert.Equal(t, "a b c", w.read())
	w.requireTidy()
}

func TestAdoptedFilesStillWorkAsBuckets(t *testing.T) {
	w := onStack(t, day, "PARTITIONED BY (day string) CLUSTERED BY (v) INTO 2 BUCKETS")
	require.NoError(t, w.start().locked(func(tx *publish.Tx) error {
		scratch, err := tx.Scratch(ctx, "out")
		require.NoError(t, err)
		twin := w.table.Name.Database + ".twin"
		w.exec(fmt.Sprintf("CREATE EXTERNAL TABLE %s (v string) CLUSTERED BY (v) INTO 2 BUCKETS LOCATION '%s'", twin, scratch))
		w.exec("INSERT OVERWRITE TABLE " + twin + " VALUES ('a'), ('b'), ('c'), ('d'), ('e'), ('f')")
		want := w.query("SELECT v FROM " + twin + " TABLESAMPLE (BUCKET 2 OUT OF 2)")
		require.NoError(t, tx.Adopt(ctx, scratch.Path))
		_, err = tx.Commit(ctx, publish.Manifest{Rows: 6})
		assert.NotEmpty(t, want)
		assert.Equal(t, want, w.query("SELECT v FROM {t} TABLESAMPLE (BUCKET 2 OUT OF 2)"))
		return err
	}))
	assert.Equal(t, "a b c d e f", w.read())
	w.requireTidy()
}

func TestACustomLocationIsWrittenUnlessItIsShared(t *testing.T) {
	w := onStack(t, day, "PARTITIONED BY (day string)")
	custom := w.table.Location + "/by hand/1"
	w.exec(hiveddl.AddPartition(w.table.Name, day, custom))
	w.must("a")
	w.at(otherDay).must("b")
	w.must("c")
	assert.Equal(t, "b c", w.read())

	w.exec(hiveddl.AddPartition(w.table.Name, hiveddl.Spec{{Key: "day", Value: "3"}}, custom))
	err := w.start().sync("d")
	assert.ErrorContains(t, err, "overlaps another partition")
	assert.Equal(t, fault.Refused, fault.KindOf(err))
}
