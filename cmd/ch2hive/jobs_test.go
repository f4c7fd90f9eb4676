//go:build stack

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// withEvents returns a source with a row every half hour around the night in which New York's clocks went back.
func withEvents(t *testing.T) *stacktest.Env {
	t.Helper()
	e := stacktest.New(t)
	e.ClickHouse(`CREATE TABLE {db}.events (id Int32, skuId Nullable(String), region String, at DateTime('America/New_York'), ymd UInt32, text String)
		ENGINE = MergeTree PARTITION BY toYYYYMMDD(at) ORDER BY id`)
	e.ClickHouse(`INSERT INTO {db}.events SELECT number, if(number % 2 = 0, NULL, 's'), if(number % 3 = 0, 'a/b:c', 'west'),
		toDateTime('2024-11-02 00:00:00', 'America/New_York') + number * 1800 AS at, toYYYYMMDD(at), formatDateTime(at, '%Y/%m/%d') FROM numbers(146)`)
	return e
}

func TestJobFile(t *testing.T) {
	e := withEvents(t)
	for table, keys := range map[string]string{
		"spelled": "(dt string)", "hourly": "(region string, pt string)", "monthly": "(year int, month int)",
		"by_number": "(ymd int)", "by_text": "(dt date)", "queried": "(dt string)", "late": "(dt string)",
	} {
		e.Hive(fmt.Sprintf("CREATE EXTERNAL TABLE {db}.%s (id int, sku string, at string) PARTITIONED BY %s", table, keys))
	}
	e.Hive("ALTER TABLE {db}.spelled ADD PARTITION (dt = '20200101')")
	e.Hive("CREATE TABLE {db}.whole (id int, sku string, at string)")
	metrics := t.TempDir()
	e = e.With("SKU=skuId", "CH2HIVE_CONFIG="+e.File("jobs.yaml", `
defaults: {source: {db}.events, columns: {sku: "${SKU}"}, ignore_columns: [ymd, text], metrics_dir: `+metrics+`}
jobs:
  late: {target: {db}.late, ready: "SELECT count() FROM {db}.events WHERE toDate(at) > {date} AND id < 0"}
  spelled: {target: {db}.spelled, timestamp_format: yyyy/MM/dd HH:mm:ss.SSS, null_string: ""}
  hourly: {target: {db}.hourly, partition: {region: "a/b:c", pt: "{yyyyMMddHH}"}, where: "region = 'a/b:c'", allow_empty: true}
  monthly: {target: {db}.monthly, partition: {year: "{yyyy}", month: "{M}"}, min_rows: 146}
  by_number: {target: {db}.by_number, columns: [id, skuId, at]}
  by_text: {target: {db}.by_text, date_column: text}
  queried: {target: {db}.queried, query: "SELECT * FROM {db}.events WHERE at >= {start} AND at < {end}", timezone: UTC}
  whole: {target: {db}.whole, date_column: none}
`))
	e.Run("sync").RequireCode(2, "--all")
	run := e.Run("sync", "late", "spelled", "monthly", "by_number", "by_text", "queried", "whole", "--date", "2024/11/03", "--json").RequireCode(1, "not ready")
	var got []string
	for _, line := range run.Lines() {
		got = append(got, fmt.Sprintf("%s %s %s %d", line.Job, line.Partition, line.Status, line.Rows))
	}
	require.Equal(t, []string{
		"late dt=2024-11-03 failed 0", "spelled dt=20241103 written 50", "monthly year=2024/month=11 written 146", "by_number ymd=20241103 written 50",
		"by_text dt=2024-11-03 written 50", "queried dt=2024-11-03 written 48", "whole  written 146",
	}, got)
	require.Equal(t, stacktest.Rows{{"48", "", "2024/11/03 00:00:00.000"}}, e.Hive("SELECT id, sku, `at` FROM {db}.spelled WHERE id = 48"))
	e.RequireSame(stacktest.Comparison{Source: "{db}.events", Target: "{db}.whole", Columns: map[string]string{"sku": "skuId"}})
	written, err := os.ReadDir(metrics)
	require.NoError(t, err)
	require.Len(t, written, len(got))
	text, err := os.ReadFile(filepath.Join(metrics, written[len(written)-1].Name()))
	require.NoError(t, err)
	require.Contains(t, string(text), " 146\n")

	e.Run("sync", "hourly", "--date", "2024-11-03T01", "--where", "1").RequireCode(3, "another region")
	require.Equal(t, 1, e.OK("sync", "hourly", "--date", "2024-11-03T01", "--json").Line().Rows)
	require.Len(t, e.OK("sync", "hourly", "--date", "2024-11-03", "--json").Lines(), 24)
	e.RequireSame(stacktest.Comparison{
		Source: "{db}.events", Target: "{db}.hourly", Where: "ymd = 20241103 AND region = 'a/b:c'", TargetWhere: "region = 'a/b:c'",
		Columns: map[string]string{"sku": "skuId", "pt": "formatDateTime(at, '%Y%m%d%H')"},
	})

	overview := e.Run("status", "--date", "2024-11-03").RequireCode(5).Stdout
	require.Len(t, strings.Split(strings.TrimSpace(overview), "\n"), 1+8, overview)
	require.Regexp(t, `late +- +1 missing`, overview)
}

func TestSnapshotsAndSourceLists(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", "STORED AS ORC")
	e.ClickHouse("CREATE TABLE {db}.more (ID UInt8, note Enum8('x' = 1), day Date) ENGINE = Log")
	e.ClickHouse("INSERT INTO {db}.more VALUES (200, 'x', '2000-01-01')")
	addNotes(e, "2001-01-01", 1, "'y'")
	e = e.With("CH2HIVE_CONFIG=" + e.File("jobs.yaml", "jobs: {both: {source: [{db}.notes, {db}.more], target: {db}.notes, date_column: none, lookback: 3}}"))
	e.OK("sync")
	require.ElementsMatch(t, stacktest.Rows{{"x"}, {"y"}}, notesIn(e, day))
	e.Run("sync", "--date", stacktest.DaysAgo(2)).RequireCode(3, "snapshot")
	e.OK("sync", "--date", stacktest.DaysAgo(2), "--force")
	require.Equal(t, daysAgo("ok", "archived"), statuses(e.OK("status", "--json")))
}

func TestADateColumnInTwoSpellingsIsRefused(t *testing.T) {
	e := withEvents(t)
	e.Hive("CREATE EXTERNAL TABLE {db}.events (id int) PARTITIONED BY (text string)")
	e.ClickHouse("INSERT INTO {db}.events (id, text) VALUES (-1, '2024-11-03')")
	e.Run(on("{db}.events", "sync", "--date", "2024-11-03")...).RequireCode(2, "2024/11/02", "2024-11-03", "spelling")
}

func TestJobsThatWouldLoseOrDoubleRowsAreRefused(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	addNotes(e, day, 2, "'a'")
	addNotes(e, stacktest.DaysAgo(2), 1, "'another day'")
	e = e.With("CH2HIVE_CONFIG=" + e.File("jobs.yaml", `
defaults: {source: {db}.notes, target: {db}.notes}
jobs:
  first: {where: "day <= {date}"}
  rival: {columns: {note: "'b'"}}
  respelled: {partition: {day: "{yyyyMMdd}"}}
  twice: {source: [{db}.notes, '"{db}".notes']}
`))
	e.Run("sync", "--all").RequireCode(2, "the job first has filled", "a second time", "twice")
	require.Equal(t, stacktest.Rows{{"a"}, {"a"}}, e.Hive("SELECT note FROM {db}.notes"))

	e.Hive("ALTER TABLE {db}.notes SET TBLPROPERTIES ('skip.header.line.count'='1')")
	require.Equal(t, "remapped", e.OK("status", "first", "--date", day, "--json").Line().Status)
	require.NotContains(t, e.Run("status", "first", "--clickhouse", e.Stack.HTTPURL+"/db;password=hunter2").RequireCode(2).Stderr, "hunter2")
}

func TestSQLThatDisagreesWithThePeriodIsRefused(t *testing.T) {
	e := withEvents(t)
	e.Hive("CREATE EXTERNAL TABLE {db}.t (id int) PARTITIONED BY (pt string)")
	e.Hive("CREATE EXTERNAL TABLE {db}.timed (id int) PARTITIONED BY (`at` string)")
	e = e.With("CH2HIVE_CONFIG=" + e.File("jobs.yaml", `
defaults: {source: {db}.events, target: {db}.t, ignore_columns: [skuId, region, ymd, text]}
jobs:
  hourly: {query: "SELECT id FROM {db}.events WHERE toDate(at) = {date}", partition: {pt: "{yyyyMMddHH}"}}
  monthly: {where: "toDate(at) = {date}", partition: {pt: "{yyyyMM}"}}
  two_dates: {where: "toDate(text) = {date}"}
  unlearnable: {query: "SELECT * FROM {db}.events WHERE at >= {start} AND at < {end}", date_column: ymd}
  spelled: {where: "toDate(at) = {date}", date_column: ymd}
  timed: {target: {db}.timed}
`))
	for name, want := range map[string]string{
		"hourly": "one hour", "monthly": "one month", "two_dates": "which column counts", "unlearnable": "how ymd spells dates",
	} {
		e.Run("sync", name, "--date", "2024-11-03").RequireCode(2, want)
	}
	require.Equal(t, 50, e.OK("sync", "spelled", "--date", "2024-11-03", "--json").Line().Rows)
	require.Contains(t, e.OK("sync", "timed", "--date", "2024-11-03").Stderr, "nothing copies the source's at")
}

func TestUnpaddedDaysAreToldApart(t *testing.T) {
	e, _ := withNotes(t, "EXTERNAL", commaSeparated)
	e.ClickHouse("CREATE TABLE {db}.old ENGINE = Log AS SELECT toInt64(1) AS id, 'a' AS note, toDate(arrayJoin(['2024-01-11', '2024-11-01'])) AS day")
	jobs := e.File("jobs.yaml", `jobs: {t: {source: "{db}.old", target: "{db}.notes", partition: {day: "{yyyy-M-d}"}}}`)
	e.OK("sync", "--config", jobs, "--date", "2024-01-11")
	e.OK("sync", "--config", jobs, "--date", "2024-11-01")
	require.ElementsMatch(t, []string{"day=2024-1-11", "day=2024-11-1"}, e.Partitions(notes))
}

func TestARenamedPartitionKeepsItsFiles(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	addNotes(e, day, 1, "'renamed'")
	e.OK(on(notes, "sync")...)
	e.Hive("ALTER TABLE {db}.notes PARTITION (day = '" + day + "') RENAME TO PARTITION (day = '2020-01-01')")
	addNotes(e, day, 1, "'new'")
	e.Run(on(notes, "sync")...).RequireCode(3, "perhaps a renamed one")
	require.Equal(t, stacktest.Rows{{"renamed"}}, e.Hive("SELECT note FROM {db}.notes"))
}

func TestHiveMayCompileInTheBackground(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	addNotes(e, day, 1, "'a'")
	e = e.With("CH2HIVE_HIVE=" + e.Stack.HiveURL + "/?hive.server2.async.exec.async.compile=true")
	e.OK(on(notes, "sync", "--verify")...)
	require.Equal(t, stacktest.Rows{{"a"}}, notesIn(e, day))
}

func TestAMergingTableKeepsEachDaysOwnRows(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	e.ClickHouse("CREATE TABLE {db}.merging (id Int64, note String, day Date, seen Date) ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY id")
	for _, row := range [][2]string{{"replaced", day}, {"kept", day}, {"later", stacktest.DaysAgo(0)}} {
		e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.merging VALUES (1, '%s', '%s', '%s')", row[0], row[1], day))
	}
	e.Run(on(notes, "sync", "--source", "{db}.merging", "--date-column", "seen")...).RequireCode(3, "another day")
	e.OK(on(notes, "sync", "--source", "{db}.merging")...)
	require.Equal(t, stacktest.Rows{{"kept"}}, notesIn(e, day))
}
