//go:build stack

package main

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
	"ch2hive/hiveddl"
)

const fullyTransactional = "STORED AS ORC TBLPROPERTIES ('transactional'='true')"

var transactionSettings = append([]string{"hive.stats.column.autogather=false"}, hiveddl.TransactionSettings...)

// inTransaction runs a statement that touches a transactional table.
func inTransaction(e *stacktest.Env, sql string) stacktest.Rows {
	return e.Hive(sql, transactionSettings...)
}

func withTransactionalNotes(t *testing.T, storage string) (e *stacktest.Env, yesterday string) {
	t.Helper()
	e = stacktest.New(t)
	e.ClickHouse("CREATE TABLE {db}.notes (id Int64, note Nullable(String), day Date) ENGINE = MergeTree PARTITION BY day ORDER BY id")
	inTransaction(e, "CREATE TABLE {db}.notes (id bigint, note string) PARTITIONED BY (day string) "+storage)
	t.Cleanup(func() { inTransaction(e, "DROP TABLE {db}.notes") })
	return e, stacktest.DaysAgo(1)
}

func requireNoStaging(t *testing.T, e *stacktest.Env, table string) {
	t.Helper()
	require.Empty(t, e.Hive("SHOW TABLES IN {db} LIKE 'ch2hive*'"))
	require.Empty(t, e.List(table+"/.ch2hive/scratch"))
}

func TestHiveWritesABucketedAvroTable(t *testing.T) {
	e, day := stacktest.New(t), stacktest.DaysAgo(1)
	e.ClickHouse(`CREATE TABLE {db}.t (id Int64, note Nullable(String), price Decimal(12, 2), tags Array(String), day Date)
		ENGINE = MergeTree ORDER BY id`)
	e.Hive(`CREATE EXTERNAL TABLE {db}.t (id bigint, note string, price decimal(12,2), tags array<string>) PARTITIONED BY (day string)
		CLUSTERED BY (id) INTO 2 BUCKETS STORED AS AVRO TBLPROPERTIES ('external.table.purge'='true')`)
	fill := func(from, rows int) {
		e.ClickHouse(fmt.Sprintf(`INSERT INTO {db}.t SELECT number, if(number %% 3 = 0, NULL, '雷达,\n'), number / 4, arrayMap(toString, range(number %% 3)), '%s'
			FROM numbers(%d, %d)`, day, from, rows))
	}
	fill(0, 40)
	require.Contains(t, e.OK(on("{db}.t", "sync", "--dry-run")...).Stdout, "it is bucketed")
	line := e.OK(on("{db}.t", "sync", "--json")...).Line()
	require.Equal(t, []any{"written", 40, 2}, []any{line.Status, line.Rows, line.Files})

	fill(40, 10)
	require.Equal(t, "written", e.OK(on("{db}.t", "backfill", "--from", day, "--to", day, "--json")...).Line().Status)
	e.RequireSameDay("{db}.t", day)
	bucket := "SELECT id FROM {db}.t TABLESAMPLE (BUCKET 1 OUT OF 2 ON id)"
	require.ElementsMatch(t, e.Hive(bucket, "hive.mapred.mode=nonstrict"), e.Hive("SELECT id FROM {db}.t WHERE (murmur_hash(id) & 2147483647) % 2 = 0"))
	require.Equal(t, 40, e.OK(on("{db}.t", "rollback", "--date", day, "--json")...).Line().Rows)
	e.Run(on("{db}.t", "sync", "--pieces", "2")...).RequireCode(2, "cannot run in pieces")
	requireNoStaging(t, e, "t")
}

func TestWhatHivesWriterDamagesIsNotPublished(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
		WITH SERDEPROPERTIES ('serialization.encoding'='GBK') TBLPROPERTIES ('skip.header.line.count'='1')`)
	addNotes(e, day, 3, "'雷达'")
	e.OK(on(notes, "sync")...)
	require.Equal(t, stacktest.Rows{{"雷达"}, {"雷达"}, {"雷达"}}, e.Hive("SELECT note FROM {db}.notes", stacktest.RowReader...))
	before := e.List("notes/day=" + day)

	addNotes(e, day, 1, "'😀'")
	e.Run(on(notes, "sync")...).RequireCode(3, "changes values of note")
	require.Equal(t, before, e.List("notes/day="+day))
	requireNoStaging(t, e, "notes")
}

func TestStagingTablesOfAKilledRunAreDropped(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'")
	addNotes(e, day, 20_000, "hex(MD5(toString(number)))")
	staging := e.DB + "_staging"
	e.Hive("CREATE DATABASE " + staging)
	t.Cleanup(func() { _, _ = e.Stack.Hive.Query(context.Background(), "DROP DATABASE "+staging+" CASCADE") })
	sync := on(notes, "sync", "--staging-database", staging)

	proxy := stacktest.NewProxy(t, e.Stack.ClickHouseURL)
	reading := proxy.AfterAnswer(200_000, stacktest.Stall)
	killed := e.With("CH2HIVE_CLICKHOUSE=" + proxy.URL).Start(sync...)
	select {
	case <-reading:
	case <-killed.Done():
		t.Fatal(killed.Wait())
	}
	killed.Kill()
	require.Len(t, e.Hive("SHOW TABLES IN "+staging), 1)

	e.OK(sync...)
	e.RequireSameDay(notes, day)
	require.Empty(t, e.Hive("SHOW TABLES IN "+staging))
	requireNoStaging(t, e, "notes")
}

func TestSyncOfATransactionalTable(t *testing.T) {
	e, day := withTransactionalNotes(t, fullyTransactional)
	status := func() string { return e.Run(on(notes, "status", "--date", day, "--json")...).Line().Status }
	addNotes(e, day, 3, `'a\nb'`)

	require.Equal(t, 3, e.OK(on(notes, "sync", "--verify", "--json")...).Line().Rows)
	requireNoStaging(t, e, "notes")
	require.Equal(t, "ok", status())

	// A write that changes no row is like a compaction.
	inTransaction(e, "UPDATE {db}.notes SET note = note WHERE id = 0")
	require.Equal(t, "ok", status())
	inTransaction(e, fmt.Sprintf("INSERT INTO {db}.notes PARTITION (day='%s') VALUES (9, 'theirs')", day))
	require.Equal(t, "foreign", status())
	e.Run(on(notes, "sync")...).RequireCode(3, "Hive holds 4 rows and ClickHouse only 3")
	e.OK(on(notes, "sync", "--allow-shrink")...)
	require.ElementsMatch(t, stacktest.Rows{{"0", "610A62"}, {"1", "610A62"}, {"2", "610A62"}}, inTransaction(e, "SELECT id, hex(note) FROM {db}.notes"))
	e.Run(on(notes, "rollback", "--date", day)...).RequireCode(3, "transactional")

	e.ClickHouse("TRUNCATE TABLE {db}.notes")
	e.OK(on(notes, "sync", "--force")...)
	require.Empty(t, inTransaction(e, "SELECT id FROM {db}.notes"))
}

func TestAnInsertOnlyTableIsRehearsed(t *testing.T) {
	e, day := withTransactionalNotes(t, "STORED AS TEXTFILE TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')")
	addNotes(e, day, 2, "'plain'")
	e.OK(on(notes, "sync")...)
	addNotes(e, day, 1, `'two\nlines'`)
	e.Run(on(notes, "sync")...).RequireCode(3, "turns 3 rows into 4")
	require.ElementsMatch(t, stacktest.Rows{{"0", "plain"}, {"1", "plain"}}, inTransaction(e, "SELECT id, note FROM {db}.notes"))
}
