//go:build stack

package clickhouse

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

func TestMergingTablesAreReadMerged(t *testing.T) { onBothPorts(t, checkMerging) }

func checkMerging(f fixture) {
	for i, c := range []struct{ engine, second, want string }{
		{"ReplacingMergeTree(v)", "(1, 7, 1)", "1|7|1"},
		{"SummingMergeTree(v)", "(1, 7, 1)", "1|12|1"},
		{"CollapsingMergeTree(sign)", "(1, 5, -1), (1, 7, 1)", "1|7|1"},
		{"VersionedCollapsingMergeTree(sign, v)", "(1, 5, -1), (1, 7, 1)", "1|7|1"},
	} {
		name := fmt.Sprint("t", i)
		f.exec("CREATE TABLE {db}."+name+" (k Int32, v UInt32, sign Int8) ENGINE = "+c.engine+" ORDER BY k", "SYSTEM STOP MERGES {db}."+name,
			"INSERT INTO {db}."+name+" VALUES (1, 5, 1)", "INSERT INTO {db}."+name+" VALUES "+c.second)
		assert.Equal(f, []string{c.want}, f.read(f.all(name)), c.engine)
	}
	assert.Equal(f, []string{"", "sign", "sign"}, []string{f.table("t0").Sign, f.table("t2").Sign, f.table("t3").Sign})
	unmerged := f.all("t2")
	unmerged.Table.Final = false
	assert.Len(f, f.read(unmerged), 3, "without FINAL, cancel rows are rows")
	f.exec("CREATE TABLE {db}.raw (k Int32, v UInt32, sign Int8) ENGINE = Null",
		"CREATE MATERIALIZED VIEW {db}.to_table TO {db}.t0 AS SELECT k, v, sign FROM {db}.raw",
		"CREATE MATERIALIZED VIEW {db}.states ENGINE = AggregatingMergeTree ORDER BY k AS SELECT k, uniqExactState(v) AS n FROM {db}.raw GROUP BY k",
		"INSERT INTO {db}.raw VALUES (1, 8, 1)", "INSERT INTO {db}.raw VALUES (1, 9, 1), (1, 8, 1)")
	assert.Equal(f, []string{"1|9|1"}, f.read(f.all("to_table")))
	assert.Equal(f, []string{"1|2"}, f.read(f.all("states")))
	assert.Equal(f, []string{"k"}, f.table("states").SortingColumns)
}

func TestMergingTablesAreFoundBehindOtherEngines(t *testing.T) {
	f := newFixture(t, nativeURL())
	f.exec("CREATE TABLE {db}.t (k Int32, v Int32) ENGINE = ReplacingMergeTree ORDER BY k", "SYSTEM STOP MERGES {db}.t",
		"INSERT INTO {db}.t VALUES (1, 1)", "INSERT INTO {db}.t VALUES (1, 2)",
		"CREATE VIEW {db}.view AS SELECT k, v FROM {db}.t",
		"CREATE TABLE {db}.merge AS {db}.t ENGINE = Merge({db}, '^t$')",
		"CREATE TABLE {db}.buffer AS {db}.t ENGINE = Buffer({db}, t, 1, 10, 100, 10000, 1000000, 10000000, 100000000)")
	for _, name := range []string{"view", "merge", "buffer"} {
		assert.Equal(t, []string{"1|2"}, f.read(f.all(name)), name)
	}
	assert.Len(t, f.read(f.query("SELECT * FROM {db}.t")), 2, "a job's own query is taken as written")
}

func TestASummedRowStaysWhicheverColumnsAreRead(t *testing.T) {
	f := newFixture(t, nativeURL())
	for i, engine := range []string{"SummingMergeTree", "SummingMergeTree((clicks, views))"} {
		name := fmt.Sprint("t", i)
		table := "{db}." + name
		f.exec("CREATE TABLE "+table+" (k Int32, clicks Int32, views Decimal(9, 2) DEFAULT 0, note String COMMENT 'Int8', twice Int64 ALIAS 2 * k, "+
			"INDEX i k TYPE minmax GRANULARITY 1) ENGINE = "+engine+" ORDER BY k", "SYSTEM STOP MERGES "+table,
			"INSERT INTO "+table+" VALUES (1, 1, 10, ''), (2, 0, 20, ''), (3, 5, 1, '')", "INSERT INTO "+table+" VALUES (1, 1, 10, ''), (2, 0, 20, ''), (3, -5, -1, '')",
			"CREATE VIEW "+table+"_all AS SELECT * FROM "+table, "CREATE VIEW "+table+"_some AS SELECT k, clicks FROM "+table,
			"CREATE TABLE "+table+"_lacking (k Int32, clicks Int32) ENGINE = Merge({db}, '^"+name+"$')")
		assert.Equal(t, []string{"clicks", "views"}, f.table(name).summed)
		for _, source := range []string{name, name + "_all"} {
			s := f.describe(Selection{Table: f.table(source), Columns: []Column{{Name: "k"}, {Name: "clicks"}}})
			assert.Equal(t, []string{"1|2", "2|0"}, f.read(s), source)
			count, err := f.Count(t.Context(), s)
			require.NoError(t, err)
			assert.EqualValues(t, 2, count, source)
		}
		assert.Len(t, f.read(f.all(name+"_some")), 6, "such a view is read as written")
		_, err := f.DescribeTable(t.Context(), f.db+"."+name+"_lacking")
		requireFault(t, err, fault.Refused, "lacks the summed column views")
	}
}

func TestAQueueIsRefused(t *testing.T) {
	f := newFixture(t, nativeURL())
	// The broker is a listener of the test's own, which hangs up.
	broker := newRelay(t, f.url, nil)
	broker.left.Store(0)
	f.exec("CREATE TABLE {db}.queue (n Int32) ENGINE = Kafka('" + broker.Addr().String() + "', 'topic', 'group', 'CSV')")
	_, err := f.DescribeTable(t.Context(), f.db+".queue")
	requireFault(t, err, fault.Refused, "with a materialized view")

	f.exec("CREATE TABLE {db}.stored (n Int32) ENGINE = MergeTree ORDER BY n", "CREATE MATERIALIZED VIEW {db}.feed TO {db}.stored AS SELECT n FROM {db}.queue")
	_, err = f.DescribeTable(t.Context(), f.db+".queue")
	requireFault(t, err, fault.Refused, "read "+f.db+".stored, which its view fills")
	_, err = f.DescribeQuery(t.Context(), f.sql("SELECT n + 1 FROM {db}.queue"))
	requireFault(t, err, fault.Refused, "consume")
	assert.Empty(t, f.read(f.all("feed")))
}

func TestExpiries(t *testing.T) {
	f := newFixture(t, nativeURL())
	start := time.Date(2024, 1, 31, 0, 0, 0, 0, f.Zone())
	periods := []Period{{start, start.AddDate(0, 0, 1)}, {start.AddDate(0, 0, 1), start.AddDate(0, 0, 2)}}
	for i, c := range []struct {
		date, column, ttl, want string
		doubt                   bool
	}{
		{date: "day"},
		{date: "day", ttl: "day + toIntervalDay(7)", want: "02-07 00:00"},
		{date: "at", ttl: "at + INTERVAL 1 MONTH, at + INTERVAL 36 HOUR WHERE n IN (1, 2)", want: "02-01 12:00"},
		{date: "day", ttl: "day + 1 RECOMPRESS CODEC(ZSTD), day + 2 TO VOLUME 'default', day + 9", want: "02-09 00:00"},
		{date: "day", ttl: "day + 5 GROUP BY day, n SET at = max(at), ttl = any(ttl), day + 4", want: "02-04 00:00"},
		{date: "day", column: "TTL day + 3", ttl: "day + 7", want: "02-03 00:00"},
		{date: "utc", ttl: "toStartOfDay(utc) + INTERVAL 2 DAY", want: "02-01 08:00"},
		{date: "n", ttl: "toDate(parseDateTimeBestEffort(toString(n))) + 7", want: "02-07 00:00"},
		{date: "day", ttl: "at + INTERVAL 7 DAY", want: "02-07 00:00", doubt: true},
		{date: "day", ttl: "day + n", doubt: true},
	} {
		name := fmt.Sprint("t", i)
		if c.ttl != "" {
			c.ttl = " TTL " + c.ttl
		}
		f.exec("CREATE TABLE {db}." + name + " (day Date, n UInt32, at DateTime, utc DateTime('UTC'), ttl String COMMENT 'TTL x' " + c.column + ") ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, n)" + c.ttl)
		s := f.all(name)
		assert.Equal(t, []string{"day"}, s.Table.PartitionColumns)
		column, _ := s.Table.Column(c.date)
		date := DateColumn{Name: c.date, Type: column.Type, Spell: func(t time.Time) string { return t.Format("20060102") }}
		got, err := f.Expiries(t.Context(), s, date, periods)
		require.NoError(t, err, c.ttl)
		assert.Equal(t, c.doubt, got[0].Doubt != "", c.ttl)
		if c.want == "" {
			assert.Zero(t, got[0].At, c.ttl)
			continue
		}
		assert.Equal(t, c.want, got[0].At.Format("01-02 15:04"), c.ttl)
		assert.Equal(t, 24*time.Hour, got[1].At.Sub(got[0].At), c.ttl)
	}

	date := DateColumn{Name: "day", Type: f.table("t1").Columns[0].Type}
	for want, s := range map[Expiry]Selection{
		{At: start.AddDate(0, 0, 7)}: f.describe(Selection{Table: f.table("t5"), Columns: []Column{{Name: "n"}}}),
		{At: start.AddDate(0, 0, 7), Doubt: f.sql("the TTL day + toIntervalDay(7) of {db}.t1 does not follow from the date column")}: f.query("SELECT day FROM {db}.t1"),
	} {
		got, err := f.Expiries(t.Context(), s, date, periods)
		require.NoError(t, err)
		assert.Equal(t, want, got[0])
	}
}

func TestATTLOnAnotherColumnIsJudgedByTheRows(t *testing.T) {
	f := newFixture(t, nativeURL())
	f.exec("CREATE TABLE {db}.t (day Date, until DateTime) ENGINE = MergeTree ORDER BY day TTL until",
		"INSERT INTO {db}.t VALUES ('2100-01-01', '2100-03-01 00:00:00'), ('2100-01-01', 0), ('2100-01-02', '2100-01-02 18:00:00')")
	s := f.all("t")
	day := func(n int) time.Time { return time.Date(2100, 1, n, 0, 0, 0, 0, f.Zone()) }
	periods := []Period{{day(1), day(2)}, {day(2), day(3)}, {day(3), day(4)}}
	got, err := f.Expiries(t.Context(), s, DateColumn{Name: "day", Type: s.Columns[0].Source}, periods)
	require.NoError(t, err)
	assert.Equal(t, []time.Time{day(60), day(2), day(3)}, []time.Time{got[0].At, got[1].At, got[2].At})
	assert.Contains(t, got[0].Doubt, "TTL until")

	filtered, err := f.Expiries(t.Context(), s.Filtered("day = '2100-01-01'"), DateColumn{}, periods[:1])
	require.NoError(t, err)
	assert.Equal(t, got[:1], filtered)
}
