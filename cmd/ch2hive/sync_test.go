//go:build stack

package main

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

const (
	statistics = stacktest.Statistics
	notes      = "{db}.notes"
)

// on returns a command's arguments for two tables of one name.
func on(table, command string, more ...string) []string {
	return append([]string{command, "--source", table, "--target", table}, more...)
}

// withStatistics returns the sample tables, with rows for yesterday.
func withStatistics(t *testing.T, rows int) (e *stacktest.Env, yesterday string) {
	t.Helper()
	e, yesterday = stacktest.New(t), stacktest.DaysAgo(1)
	e.CreateStatistics()
	e.FillStatistics(yesterday, rows)
	return e, yesterday
}

// withNotes returns two small tables, of which Hive's has the given kind and storage.
func withNotes(t *testing.T, kind, storage string) (e *stacktest.Env, yesterday string) {
	t.Helper()
	e = stacktest.New(t)
	e.ClickHouse("CREATE TABLE {db}.notes (id Int64, note Nullable(String), day Date) ENGINE = MergeTree PARTITION BY day ORDER BY id")
	e.Hive("CREATE " + kind + " TABLE {db}.notes (id bigint, note string) PARTITIONED BY (day string) " + storage)
	return e, stacktest.DaysAgo(1)
}

const commaSeparated = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"

func addNotes(e *stacktest.Env, day string, rows int, note string) {
	e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.notes SELECT number, %s, '%s' FROM numbers(%d)", note, day, rows))
}

func TestSyncCopiesYesterdayAndLateRows(t *testing.T) {
	e, day := withStatistics(t, 3000)
	e.FillStatistics(stacktest.DaysAgo(2), 10)
	e.FillStatistics(stacktest.DaysAgo(0), 10)

	first := e.With("TZ=Pacific/Pago_Pago").OK(on(statistics, "sync", "--json")...)
	require.Contains(t, strings.SplitN(first.Stderr, "\n", 2)[0], day+" (Asia/Shanghai)")
	line := first.Line()
	require.Equal(t, []any{"day=" + day, "written", 3000, 1}, []any{line.Partition, line.Status, line.Rows, line.Files})
	require.Equal(t, []string{"day=" + day}, e.Partitions(statistics))
	e.RequireSameDay(statistics, day)

	e.OK(on(statistics, "sync")...)
	e.FillStatistics(day, 500)
	require.Contains(t, e.OK(on(statistics, "sync", "--date", strings.ReplaceAll(day, "-", ""))...).Stdout, "3,500 rows")
	e.RequireSameDay(statistics, day)
	e.Hive("MSCK REPAIR TABLE " + statistics)
	require.Equal(t, []string{"day=" + day}, e.Partitions(statistics))
}

func TestSyncOverHTTPRegistersByMSCK(t *testing.T) {
	e, day := withStatistics(t, 500)
	e.With("CH2HIVE_CLICKHOUSE=" + e.Stack.HTTPURL).OK(on(statistics, "sync", "--register", "msck")...)
	e.RequireSameDay(statistics, day)
}

func TestSyncOfEveryPlainType(t *testing.T) {
	e, day := stacktest.New(t), stacktest.DaysAgo(1)
	e.ClickHouse(`CREATE TABLE {db}.t (i8 Int8, u32 UInt32, u64 Nullable(UInt64), f32 Float32, f64 Nullable(Float64), d Decimal(30, 6),
		b Bool, flag UInt8, born Date32, at DateTime('America/New_York'), fine DateTime64(6), Kind LowCardinality(Nullable(String)), v String, day Date)
		ENGINE = MergeTree ORDER BY i8`)
	e.Hive(`CREATE TABLE {db}.t (i8 tinyint, u32 bigint, u64 decimal(20,0), f32 float, f64 double, d decimal(32,8),
		b boolean, flag boolean, born date, at timestamp, fine timestamp, kind string, v varchar(3)) PARTITIONED BY (day date)
		TBLPROPERTIES ('skip.header.line.count'='2', 'skip.footer.line.count'='1', 'serialization.null.format'='NULL')`)
	e.ClickHouse(fmt.Sprintf(`INSERT INTO {db}.t VALUES
		(-128, 4294967295, 18446744073709551615, 0.1, -1e300, -123456789012345678901234.000001, true, 1, '1900-01-01', '2024-11-03 01:30:00', '1969-12-31 23:59:59.000001', '雷达', '雷达站', '%[1]s'),
		(127, 0, NULL, 3.5, NULL, 0, false, 0, '2299-12-31', '2024-03-10 03:00:00', '2024-02-29 00:00:00', NULL, '', '%[1]s'),
		(0, 1, 0, -0.25, 5e-324, 0.5, false, 1, '1970-01-01', '1970-01-02 00:00:00', '2200-01-01 12:00:00.5', '', '"\\N', '%[1]s')`, day))
	e.OK(on("{db}.t", "sync")...)
	e.RequireSame(stacktest.Comparison{Source: "{db}.t", Target: "{db}.t", Columns: map[string]string{"kind": "Kind", "flag": "flag = 1 ? 'true' : 'false'"}})
}

func TestTextThatNeedsAnEscapeStopsTheRunUntilTheTableHasOne(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	addNotes(e, day, 5, `['', NULL, '雷达 "quoted"', 'C:\\new\\', 'it''s'][number + 1]`)
	require.Contains(t, e.OK(on(notes, "sync", "--dry-run")...).Stdout, "escape.delim")
	require.Empty(t, e.Partitions(notes))
	e.OK(on(notes, "sync")...)
	e.RequireSameDay(notes, day)

	var fix string
	for _, value := range []string{`'a,b'`, `'a\nb'`, `'a\rb'`, `'\\N'`} {
		e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.notes VALUES (77, %s, '%s')", value, day))
		refused := e.Run(on(notes, "sync", "--json", "--where", "id != 77 OR note = "+value)...).RequireCode(3, "column note", "id = 77")
		fix = refused.Line().Error[strings.Index(refused.Line().Error, "ALTER TABLE"):]
	}
	e.RequireSame(stacktest.Comparison{Source: notes, Target: notes, Where: "id != 77", TargetWhere: "true"})

	e.Hive(fix)
	e.RequireSame(stacktest.Comparison{Source: notes, Target: notes, Where: "id != 77", TargetWhere: "true"})
	e.ClickHouse(fmt.Sprintf(`INSERT INTO {db}.notes VALUES (78, '\x1b,\x1bn\r\n\\', '%s')`, day))
	e.OK(on(notes, "sync")...)
	e.RequireSameDay(notes, day)
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	e, day := stacktest.New(t), stacktest.DaysAgo(1)
	e.ClickHouse("CREATE TABLE {db}.t (id Int32, n Int32, d Decimal(9, 3), s String, day Date) ENGINE = MergeTree ORDER BY id")
	e.Hive("CREATE TABLE {db}.t (id int, n tinyint, d decimal(5,2), s varchar(2)) PARTITIONED BY (day string)")
	e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.t VALUES (1, 300, 0, '', '%[1]s'), (2, 0, 1.005, '', '%[1]s'), (3, 0, 0, 'abc', '%[1]s')", day))
	for id, want := range map[string]string{"1": "column n", "2": "column d", "3": "column s"} {
		e.Run(on("{db}.t", "sync", "--where", "id = "+id)...).RequireCode(3, want, "id = "+id, "Fix:")
	}
	e.Run(on("{db}.t", "sync", "--date", stacktest.DaysAgo(2))...).RequireCode(3, "no rows")
	require.Empty(t, e.Partitions("{db}.t"))
}

func TestManagedTableNeverCountsFromStaleStatistics(t *testing.T) {
	e, day := withNotes(t, "", "")
	e.Hive(fmt.Sprintf("INSERT INTO {db}.notes PARTITION (day = '%s') VALUES (1000, 'by Hive')", day))
	addNotes(e, day, 5, "'ours'")
	e.OK(on(notes, "sync")...)
	require.Equal(t, stacktest.Rows{{"5", "4"}}, e.Hive("SELECT count(*), max(id) FROM {db}.notes"))
}

func TestPartitionKeepsItsOwnLocationAndGainsNewColumns(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	e.Hive(fmt.Sprintf("ALTER TABLE {db}.notes ADD PARTITION (day = '%s') LOCATION '/user/hive/warehouse/{db}.db/elsewhere'", day))
	addNotes(e, day, 5, "'x'")
	e.ClickHouse("ALTER TABLE {db}.notes ADD COLUMN extra Int32 DEFAULT id * 2")
	require.Contains(t, e.OK(on(notes, "sync")...).Stderr, "extra")
	e.Hive("ALTER TABLE {db}.notes ADD COLUMNS (extra int)")
	e.OK(on(notes, "sync")...)
	e.RequireSameDay(notes, day)
}

func TestReaderSeesWholeDaysThroughRewrites(t *testing.T) {
	const rewrites, rows = 12, 200
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	for version := range rewrites + 1 {
		addNotes(e, day, rows, fmt.Sprintf("'v%d'", version))
	}
	write := func(version int) { e.OK(on(notes, "sync", "--where", fmt.Sprintf("note = 'v%d'", version))...) }
	write(0)

	done, answers := make(chan struct{}), 0
	var reader sync.WaitGroup
	reader.Go(func() {
		for last := false; !last; {
			select {
			case <-done:
				last = true
			default:
			}
			got, err := e.TryHive("SELECT note FROM {db}.notes")
			if err != nil {
				continue
			}
			answers++
			if assert.Len(t, got, rows) {
				assert.Equal(t, slices.Repeat(got[:1], rows), got)
			}
		}
	})
	func() {
		defer reader.Wait()
		defer close(done)
		for version := 1; version <= rewrites; version++ {
			write(version)
		}
	}()
	require.Positive(t, answers)
}

func TestMistakesGiveOneLineAndNoPassword(t *testing.T) {
	e, _ := withStatistics(t, 10)
	host := strings.TrimPrefix(e.Stack.HTTPURL, "http://")
	closed := closedAddress(t)
	for name, c := range map[string]struct {
		args []string
		code int
		want string
	}{
		"wrong password":  {[]string{"--clickhouse", "http://reader:hunter2@" + host}, 2, "password"},
		"no ClickHouse":   {[]string{"--clickhouse", "clickhouse://u:hunter2@" + closed}, 1, closed},
		"no Hive":         {[]string{"--hive", "hive2://u:hunter2@" + closed}, 1, closed},
		"broken URL":      {[]string{"--clickhouse", "clickhouse//u:hunter2@host"}, 2, "clickhouse://"},
		"no source":       {[]string{"--source", "{db}.nope"}, 2, "nope"},
		"no target":       {[]string{"--target", "{db}.nope"}, 2, "nope"},
		"bad where":       {[]string{"--where", "nope = 1"}, 2, "nope"},
		"not a date":      {[]string{"--date-column", "device_no"}, 2, "device_no"},
		"future, no rows": {[]string{"--date", "2099-01-01"}, 3, "no rows"},
	} {
		result := e.Run(on(statistics, "sync", c.args...)...).RequireCode(c.code, c.want)
		require.Equal(t, 1, strings.Count(result.Stderr, "error:"), "%s: %s", name, result)
		require.NotContains(t, result.String(), "goroutine", name)
		require.NotContains(t, result.Stdout+result.Stderr, "hunter2", name)
	}
	e.With("HADOOP_USER_NAME=nobody").Run(on(statistics, "sync")...).RequireCode(2, "nobody", "denied")
	require.Empty(t, e.Partitions(statistics))
}

// closedAddress returns a loopback port that was free a moment ago.
func closedAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}
