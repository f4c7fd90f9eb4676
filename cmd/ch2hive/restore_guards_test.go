//go:build stack

package main

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"ch2hive/cmd/internal/stacktest"
)

// guardCase restores one day of the Hive table (n int, s string).
type guardCase struct {
	name, day string
	// columns and clauses follow those that every ClickHouse table here has, rows is what it holds, and job has further keys.
	columns, clauses, rows, job string
	// refusal, unless empty, is in the error of a run without flags.
	refusal string
	// flags, unless nil, make the run succeed, after which query gives want.
	flags       []string
	query, want string
}

const (
	plainDay, emptyDay, nullDay = "2024-10-16", "2024-10-17", "2024-10-18"
	timesDay, skippedDay        = "2024-10-27", "2024-03-31"
)

var guardCases = []guardCase{
	{name: "expired", clauses: "TTL day + 7", refusal: "--into", flags: []string{"--into", "{db}.kept"}, query: "SELECT * FROM {db}.kept", want: "('2024-10-16',1,'a') ('2024-10-16',300,'')"},
	{name: "expired by another column", clauses: "TTL toDate(n)", refusal: "TTL"},
	{name: "missing", day: "2024-01-01", refusal: "no partition"},
	{name: "damaged", day: "2024-01-02", refusal: "cut.gz: it is damaged"},
	{name: "empty", day: emptyDay, rows: "('2024-10-17', 1, '')", refusal: "--force", flags: []string{"--force"}},
	{name: "fewer", rows: "('2024-10-16', 1, ''), ('2024-10-16', 2, ''), ('2024-10-16', 3, '')", refusal: "--allow-shrink", flags: []string{"--allow-shrink"}, want: "(1,'a') (300,'')"},
	{name: "null", day: nullDay, refusal: "column n of the row with n = NULL"},
	{name: "range", columns: "n UInt8, s String", refusal: "300 is outside UInt8's range"},
	{name: "enum", columns: "n Int32, s Enum8('a' = 1)", refusal: "none of the names"},
	{name: "server's cast", columns: "n Int32, s Nullable(UUID)", refusal: "would change"},
	{name: "state", columns: "n Int32, s AggregateFunction(any, String)", refusal: "cannot be rebuilt"},
	{name: "expression", job: "columns: {s: 'substring(s, 1, 1)'}", refusal: "cannot be reversed", flags: []string{"--into", "{db}.cut"}, query: "SELECT n, s FROM {db}.cut", want: "(1,'a') (300,'')"},
	{name: "rename", columns: "n Int32, other String", job: "columns: {s: other}", flags: []string{}, want: "(1,'a') (300,'')"},
	{name: "filter", job: "where: n > 0", rows: "('2024-10-16', -1, '')", refusal: "`where` keeps out"},
	{name: "filter that keeps nothing out", job: "where: n > 0", rows: "('2024-10-16', 5, '')", flags: []string{}, want: "(1,'a') (300,'')"},
	{name: "column with values", columns: "n Int32, more Int32 DEFAULT n + 1", rows: "('2024-10-16', 1, 9)", refusal: "lacks column more", flags: []string{"--force"}, want: "(1,2) (300,301)"},
	{name: "column with defaults", columns: "n Int32, more Int32 DEFAULT n + 1", rows: "('2024-10-16', 5, 6)", flags: []string{}, want: "(1,2) (300,301)"},
	{name: "null_string", columns: "n Int32, s Nullable(String)", job: "null_string: ''", rows: "('2024-10-16', 300, '')", refusal: "equal null_string", flags: []string{"--force"}, want: "(1,'a') (300,NULL)"},
	{name: "variant", columns: "n Int32, s Variant(Int64, String)", rows: "('2024-10-16', 1, 7)", refusal: "from their text"},
	{name: "cut time", day: timesDay, columns: "n Int32, s DateTime64(3, 'UTC')", job: "timestamp_format: yyyy-MM-dd HH:mm:ss", rows: "('2024-10-27', 1, '2024-10-27 02:30:00.456')", refusal: "only as fine"},
	{name: "outside the day", day: timesDay, columns: "n Int32, s DateTime('UTC')", job: "date_column: s + 86400", refusal: "2 of the partition's 2 rows"},
	{name: "skipped time", day: skippedDay, columns: "n Int32, s DateTime('Europe/Berlin')", refusal: "skipped"},
	{
		name: "repeated time", day: timesDay, columns: "n Int32, s DateTime('Europe/Berlin')", rows: "('2024-10-27', 1, 1729992600)", refusal: "showed twice",
		flags: []string{"--force"}, query: "SELECT toUInt32(s) FROM {db}.t", want: "(1729989000) (1730026800)",
	},
}

func TestRestoreGuards(t *testing.T) {
	e := stacktest.New(t)
	createTextTable(e, "h", "n int, s string")
	hiveDay(e, "h", plainDay, "1,a\n300,\n")
	hiveDay(e, "h", "2024-01-02", "1,a\n")
	e.WriteHDFS("h/day=2024-01-02/cut.gz", []byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"))
	hiveDay(e, "h", emptyDay, "")
	hiveDay(e, "h", nullDay, "\\N,a\n")
	hiveDay(e, "h", timesDay, "1,2024-10-27 02:30:00\n2,2024-10-27 12:00:00\n")
	hiveDay(e, "h", skippedDay, "1,2024-03-31 02:30:00\n")
	for _, c := range guardCases {
		t.Run(c.name, func(t *testing.T) { c.check(t, e.For(t)) })
	}
	requireNoRestoreLeftovers(t, e, "h")
}

func (c guardCase) check(t *testing.T, e *stacktest.Env) {
	e.ClickHouse("CREATE OR REPLACE TABLE {db}.t (day Date, " + cmp.Or(c.columns, "n Int32, s String") + ") ENGINE = MergeTree PARTITION BY day ORDER BY n " + c.clauses)
	if c.rows != "" {
		e.ClickHouse("INSERT INTO {db}.t VALUES " + c.rows)
	}
	jobs := e.File("jobs.yaml", "jobs:\n  j:\n    source: {db}.t\n    target: {db}.h\n    "+c.job+"\n")
	args := []string{"restore", "j", "--config", jobs, "--date", cmp.Or(c.day, plainDay)}
	if c.refusal != "" {
		before := sortedRows(e, "SELECT day, n FROM {db}.t")
		e.Run(args...).RequireCode(3, c.refusal, "Fix: ")
		assert.Equal(t, before, sortedRows(e, "SELECT day, n FROM {db}.t"))
	}
	if c.flags != nil {
		e.OK(append(args, c.flags...)...)
		assert.Equal(t, c.want, sortedRows(e, cmp.Or(c.query, "SELECT * EXCEPT day FROM {db}.t")))
	}
}

func TestRestoreReplacesOnlyItsOwnPartOfATable(t *testing.T) {
	e := stacktest.New(t)
	e.Hive("CREATE EXTERNAL TABLE {db}.h (n int, stamp bigint) PARTITIONED BY (region string, pt string) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
	e.WriteHDFS("h/region=east/pt=2024101613/rows.txt", []byte("1,20241016130000\n2,20241016135959\n"))
	e.Hive("MSCK REPAIR TABLE {db}.h")
	e.ClickHouse("CREATE TABLE {db}.t (region String, stamp UInt64, n Int32) ENGINE = MergeTree ORDER BY n")
	jobs := e.File("jobs.yaml", "jobs:\n  j: {source: {db}.t, target: {db}.h, date_column: stamp, partition: {region: east, pt: '{yyyyMMddHH}'}}\n")
	args := []string{"restore", "j", "--config", jobs, "--date", "2024-10-16T13"}

	e.OK(args...) // with no rows to show how the column spells times
	e.ClickHouse("INSERT INTO {db}.t VALUES ('west', 20241016130000, 3), ('east', 20241016140000, 4)")
	e.OK(args...)
	assert.Equal(t, "('east',1) ('east',2) ('east',4) ('west',3)", sortedRows(e, "SELECT region, n FROM {db}.t"))
}

func TestRestoreRefusesOtherRulesThanTheExportsAndMergesAcrossDays(t *testing.T) {
	e := stacktest.New(t)
	e.Hive("CREATE EXTERNAL TABLE {db}.t (n int, seen timestamp) PARTITIONED BY (day string)")
	e.ClickHouse("CREATE TABLE {db}.t (n Int32, seen DateTime) ENGINE = MergeTree PARTITION BY toDate(seen) ORDER BY n")
	e.ClickHouse("CREATE TABLE {db}.merging AS {db}.t ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(seen) ORDER BY n")
	e.ClickHouse("INSERT INTO {db}.t VALUES (5, '2024-10-16 12:00:00')")
	jobs := e.File("jobs.yaml", "jobs: {j: {source: {db}.t, target: {db}.t, timezone: UTC, columns: {n: n * 100}}}")
	e.OK("sync", "--config", jobs, "--date", plainDay)

	restore := on("{db}.t", "restore", "--date", plainDay)
	e.Run(restore...).RequireCode(3, `timezone "UTC"`)
	e.Run(append(restore, "--timezone", "UTC")...).RequireCode(3, "holds n * 100")
	e.Run(append(restore, "--timezone", "UTC", "--into", "{db}.merging")...).RequireCode(3, "other periods")
	assert.Equal(t, "(5,'2024-10-16 12:00:00')", sortedRows(e, "SELECT * FROM {db}.t"))
}

func TestRestoreOfADayOlderThanAColumn(t *testing.T) {
	e := stacktest.New(t)
	createTextTable(e, "t", "n int")
	hiveDay(e, "t", plainDay, "1\n")
	e.Hive("ALTER TABLE {db}.t ADD COLUMNS (z int)")
	e.ClickHouse("CREATE TABLE {db}.t (day Date, n Int32, z Int32 DEFAULT 7) ENGINE = MergeTree PARTITION BY day ORDER BY n")
	e.ClickHouse("INSERT INTO {db}.t VALUES ('2024-10-16', 1, 5)")
	e.Run(on("{db}.t", "restore", "--date", plainDay)...).RequireCode(3, "lacks column z")
	e.ClickHouse("TRUNCATE TABLE {db}.t")
	e.OK(on("{db}.t", "restore", "--date", plainDay)...)
	assert.Equal(t, "(1,7)", sortedRows(e, "SELECT n, z FROM {db}.t"))
}
