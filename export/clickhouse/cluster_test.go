//go:build stack && slow

package clickhouse

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

const (
	entryNative, entryHTTP = "clickhouse://127.0.0.1:23010", "http://127.0.0.1:23014"
	firstReplica           = "127.0.1.1:23011"
	shardRows              = 20000
)

// loadCluster gives shard 1 the even numbers and shard 2 the odd ones, each twice. The entry server holds no rows.
func loadCluster(t *testing.T) {
	const columns = " (day Date, n UInt64, text String) "
	for address, remainder := range map[string]string{firstReplica: "0", "127.1.0.1:23012": "0", "127.1.1.1:23013": "1"} {
		f := fixture{T: t, Client: connect(t, Options{URL: "clickhouse://" + address}), db: "default"}
		insert := "INSERT INTO t SELECT today(), number * 2 + " + remainder + ", repeat('x', 10) FROM numbers(20000)"
		f.exec("CREATE TABLE t"+columns+"ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY n TTL day + 7", "SYSTEM STOP MERGES t", insert, insert)
	}
	f := fixture{T: t, Client: connect(t, Options{URL: entryNative}), db: "default"}
	f.exec("CREATE TABLE everywhere" + columns + "ENGINE = Distributed(pair, default, t)")
	f.exec("CREATE TABLE lenient" + columns + "ENGINE = Distributed(pair, default, t) SETTINGS skip_unavailable_shards = 1")
	f.exec("CREATE TABLE aliased (n UInt64, text String ALIAS 'entry') ENGINE = Distributed(pair, default, t)")
}

func (f fixture) directShards(s Selection) int {
	routes, err := f.route(f.Context(), s)
	require.NoError(f, err)
	return len(routes)
}

func TestCluster(t *testing.T) {
	kill := startVariant(t, "cluster", "23010")
	loadCluster(t)
	enter := func(t *testing.T, url string) fixture {
		return fixture{t, connect(t, Options{URL: url}), url, "default"}
	}

	for name, url := range map[string]string{"native": entryNative, "http": entryHTTP, "clipped": as(entryNative, "clipped", ""), "fixed": as(entryHTTP, "fixed", "")} {
		t.Run(name, func(t *testing.T) { checkShards(enter(t, url)) })
	}
	t.Run("read only", func(t *testing.T) { checkShards(enter(t, as(entryNative, "reader", "s3cret"))) })

	t.Run("a limit that cannot be undone", func(t *testing.T) {
		_, err := enter(t, as(entryNative, "stuck", "")).DescribeTable(t.Context(), "everywhere")
		requireFault(t, err, fault.Usage, "'limit' setting in readonly mode")
	})

	t.Run("only the entry server is in reach", func(t *testing.T) {
		// The shards have no HTTP at the relay's port.
		f := enter(t, newRelay(t, entryHTTP, nil).url(entryHTTP))
		s := f.all("everywhere")
		assert.Zero(t, f.directShards(s))
		assert.Len(t, f.read(s), 2*shardRows)
		direct := enter(t, entryNative).pieces(s, 3)
		for i, piece := range f.pieces(s, 3) {
			assert.Equal(t, direct[i].From(), piece.From())
		}
	})

	f := enter(t, entryNative)
	s := f.all("everywhere")
	t.Run("an alias is the entry server's", func(t *testing.T) {
		aliased := f.all("aliased").Filtered("n = 1")
		assert.Zero(t, f.directShards(aliased))
		assert.Len(t, f.read(aliased), 1)
	})

	t.Run("a replica dies in mid-read", func(t *testing.T) {
		// More than the sockets can buffer.
		wide := f.describe(Selection{Table: s.Table, Columns: []Column{{Name: "text", Expr: "repeat(text, 200)"}}, Where: []string{"n % 2 = 0"}})
		_, err := f.Read(t.Context(), wide, 1, func(block *Block) error {
			kill("a1")
			return discard(block)
		})
		require.ErrorContains(t, err, firstReplica)
		assert.True(t, fault.Passing(err))
		assert.Equal(t, 2, f.directShards(s))
		assert.Len(t, f.read(s), 2*shardRows)
	})

	t.Run("a shard is missing", func(t *testing.T) {
		clipped := enter(t, as(entryNative, "clipped", ""))
		reader := enter(t, as(entryHTTP, "reader", "s3cret"))
		lenient, inQuery := f.all("lenient"), f.query("SELECT * FROM lenient")
		kill("b")
		var tries sync.WaitGroup
		for _, f := range []fixture{f, clipped, reader} {
			for _, s := range []Selection{s, lenient, inQuery} {
				tries.Go(func() {
					_, err := f.Read(t.Context(), s, 1, discard)
					assert.True(t, fault.Passing(err), "%s: %v", s.From(), err)
				})
			}
		}
		tries.Wait()
	})
}

func checkShards(f fixture) {
	s := f.all("everywhere")
	assert.True(f, s.Table.Final)
	assert.True(f, s.Table.HasTTL())
	assert.Equal(f, []string{"day"}, s.Table.PartitionColumns)
	assert.Equal(f, 2, f.directShards(s))
	assert.Len(f, f.read(s), 2*shardRows)
	assert.Equal(f, 1, f.directShards(f.pieces(s, 5)[0]))

	repeated := f.describe(Selection{Table: s.Table, Columns: []Column{{Name: "n"}, {Name: "n"}, {Name: "c", Expr: "'c'"}}, Where: []string{"_shard_num = 2 AND n < 3"}})
	assert.Equal(f, []string{"1|1|c"}, f.read(repeated), "what only the entry server understands is read through it")
}
