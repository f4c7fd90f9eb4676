//go:build stack

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
	"ch2hive/hiveddl"
)

func onSmallTable(command string, more ...string) []string {
	return append([]string{command, "--source", "{db}.t", "--target", "{db}.t"}, more...)
}

func TestVerifyChecksAnotherToolsFiles(t *testing.T) {
	t.Parallel()
	e, day := stacktest.New(t), stacktest.DaysAgo(1)
	e.ClickHouse("CREATE TABLE {db}.t (day Date, id Int8, at DateTime, note Nullable(String), n Nullable(Int8)) ENGINE = MergeTree ORDER BY id")
	e.ClickHouse("INSERT INTO {db}.t SELECT '" + day + "', 1, '2024-01-02 03:04:05', NULL, NULL")
	e.Hive("CREATE EXTERNAL TABLE {db}.t (id int, `at` string, note string, n int) PARTITIONED BY (day string) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
	e.Run(onSmallTable("verify")...).RequireCode(5, "Hive has no such partition")

	e.MkdirHDFS("t/day=" + day)
	e.WriteHDFS("t/day="+day+"/kettle.csv", []byte("1,2024/01/02 03:04:05.000,,\n"))
	e.Run(onSmallTable("verify")...).RequireCode(5, "has files, but Hive has no partition")

	e.Hive("MSCK REPAIR TABLE {db}.t")
	shown := e.Run(onSmallTable("verify")...).RequireCode(5, "they differ in at, note").Stdout
	require.Contains(t, shown, `ClickHouse id="1" *at="2024-01-02 03:04:05" *note=NULL n=NULL`)
	require.Contains(t, shown, `Hive       id="1" *at="2024/01/02 03:04:05.000" *note="" n=NULL`)

	jobs := e.File("jobs.yaml", `jobs: {t: {source: "{db}.t", target: "{db}.t", timestamp_format: "yyyy/MM/dd HH:mm:ss.SSS", null_string: ""}}`)
	require.Equal(t, "equal", e.OK("verify", "--config", jobs, "--json").Line().Status)
	otherFormat := e.File("other.yaml", `jobs: {t: {source: "{db}.t", target: "{db}.t", timestamp_format: yyyyMMddHHmmss}}`)
	require.Contains(t, e.Run("verify", "--config", otherFormat).RequireCode(5).Stdout, `*at="20240102030405"`)

	e.ClickHouse("TRUNCATE TABLE {db}.t")
	e.Run(onSmallTable("verify")...).RequireCode(3, "no manifest describes its files")
}

func TestVerifyChecksAForgottenDayAgainstTheManifest(t *testing.T) {
	t.Parallel()
	e, day := stacktest.New(t), stacktest.DaysAgo(2)
	e.ClickHouse("CREATE TABLE {db}.t (day Date, id Int8, note String) ENGINE = MergeTree ORDER BY id")
	e.ClickHouse("INSERT INTO {db}.t SELECT '" + day + "', number, 'x' FROM numbers(3)")
	e.OK(onSmallTable("ddl", "--apply")...)
	e.OK(onSmallTable("sync", "--date", day)...)

	e.ClickHouse("ALTER TABLE {db}.t MODIFY COLUMN note String TTL day + 1 SETTINGS mutations_sync = 1")
	require.Contains(t, e.OK(onSmallTable("verify", "--date", day)...).Stdout, "a TTL has reached this day in ClickHouse, so the files were checked against the manifest")

	e.ClickHouse("TRUNCATE TABLE {db}.t")
	lines := e.Run(onSmallTable("verify", "--from", day, "--json")...).RequireCode(5).Lines()
	require.Equal(t, []string{"intact", "differs"}, []string{lines[0].Status, lines[1].Status})
	require.Equal(t, 3, lines[0].Rows)

	names := e.List("t/day=" + day)
	file := "t/day=" + day + "/" + names[slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, ".gz") })]
	content := e.ReadHDFS(file)
	content[len(content)/2]++
	e.RemoveHDFS(file)
	e.WriteHDFS(file, content)
	e.Run(onSmallTable("verify", "--date", day)...).RequireCode(5, "has the checksum")
}

func TestVerifyReadsATransactionalTable(t *testing.T) {
	t.Parallel()
	e := stacktest.New(t)
	e.ClickHouse("CREATE TABLE {db}.t ENGINE = Memory AS SELECT 1 AS id")
	e.Hive("CREATE TABLE {db}.t (id int) STORED AS ORC TBLPROPERTIES ('transactional'='true')", hiveddl.TransactionSettings...)
	t.Cleanup(func() { e.Hive("DROP TABLE {db}.t", hiveddl.TransactionSettings...) })
	e.Hive("INSERT INTO {db}.t VALUES (1)", hiveddl.TransactionSettings...)
	require.Equal(t, "equal", e.OK(onSmallTable("verify", "--date-column", "none", "--json")...).Line().Status)
}
