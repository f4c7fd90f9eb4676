//go:build stack

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// mergeEnv has a log of changes in ClickHouse, and two jobs that merge it into {db}.users.
type mergeEnv struct {
	*stacktest.Env
	config string
}

// withUsers takes the statement that creates {db}.users, and further keys for the jobs.
func withUsers(t *testing.T, create, keys string) mergeEnv {
	t.Helper()
	e := stacktest.New(t)
	e.ClickHouse("CREATE TABLE {db}.log (id Nullable(Int64), `user` Nullable(String), tags Array(String), gone UInt8, day Date) ENGINE = MergeTree ORDER BY day")
	inTransaction(e, create)
	t.Cleanup(func() { inTransaction(e, "DROP TABLE {db}.users") })
	job := `{source: "{db}.log", target: "{db}.users", ignore_columns: [day], merge: {key: [ID], deleted: gone}` + keys
	return mergeEnv{e, e.File("jobs.yaml", fmt.Sprintf("jobs:\n  users: %s, where: \"ifNull(id < 100, 1)\"}\n  staff: %[1]s, where: id >= 100}\n", job))}
}

const userColumns = "(id bigint, `user` string, tags array<string>)"

// log adds rows, each as (id, user, tags, gone), and returns their day.
func (e mergeEnv) log(daysAgo int, rows string) string {
	day := stacktest.DaysAgo(daysAgo)
	e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.log SELECT *, '%s' FROM values('id Nullable(Int64), u Nullable(String), tags Array(String), gone UInt8', %s)", day, rows))
	return day
}

func (e mergeEnv) run(args ...string) stacktest.Result {
	return e.Run(append(args, "--config", e.config, "--json")...)
}

func inOrder(r stacktest.Result) (all []string) {
	for _, line := range r.Lines() {
		all = append(all, line.Status)
	}
	return all
}

// users returns the table's rows in order, on one line.
func (e mergeEnv) users() string {
	var lines []string
	for _, row := range e.Hive("SELECT * FROM {db}.users", slices.Concat(transactionSettings, stacktest.RowReader)...) {
		lines = append(lines, strings.Join(row, " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestMergeRewritesTextInDateOrder(t *testing.T) {
	e := withUsers(t, "CREATE EXTERNAL TABLE {db}.users "+userColumns+` ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
		WITH SERDEPROPERTIES ('field.delim'=',', 'escape.delim'='27') TBLPROPERTIES ('skip.header.line.count'='1')`, "")
	e.WriteHDFS("users/theirs.csv", []byte("id,user,tags\n1,old,x\n8,kept,\n\\N,no key,y\n"))
	const theirs = `8 kept []; <NULL> no key ["y"]`
	first := e.log(4, `(1, 'a,\nb', [], 0), (2, 'two', ['t'], 0), (7, 'never there', [], 1)`)
	line := e.run("sync", "users", "--date", first).RequireCode(0).Line()
	require.Equal(t, []any{"written", 4}, []any{line.Status, line.Rows})
	require.Equal(t, "1 a,\nb []; 2 two [\"t\"]; "+theirs, e.users())

	// Yesterday's run first merges the day that was missed, and goes no further while that one is refused.
	e.log(3, `(2, '', [], 1), (3, 'three', [], 0), (3, 'twice', [], 0)`)
	e.log(1, `(3, NULL, ['last'], 0), (100, 'boss', [], 0)`)
	require.Equal(t, []string{"refused", "waiting"}, inOrder(e.run("sync", "users").RequireCode(3, `duplicate keys, such as "3"`)))
	e.ClickHouse("ALTER TABLE {db}.log DELETE WHERE `user` = 'twice' SETTINGS mutations_sync = 1")
	require.Equal(t, []string{"written", "written"}, inOrder(e.run("sync", "users").RequireCode(0)))
	merged := "1 a,\nb []; 3 <NULL> [\"last\"]; " + theirs
	require.Equal(t, merged, e.users())

	files := e.List("users")
	require.Equal(t, []string{"ok", "ok", "empty", "ok"}, inOrder(e.run("sync", "users", "--lookback", "3").RequireCode(0)))
	e.run("status", "users").RequireCode(0)
	require.Equal(t, "intact", e.run("verify", "users", "--date", "yesterday").RequireCode(0).Line().Status)
	e.log(4, `(3, 'late and old', [], 0)`)
	e.run("sync", "users", "--date", first).RequireCode(3, "could undo it")
	require.Equal(t, "changed", e.run("status", "users", "--date", first).RequireCode(5).Line().Status)
	e.run("sync", "users", "--date", "today").RequireCode(3, "no rows")
	e.run("sync", "users", "--date", "today", "--allow-empty").RequireCode(0)
	require.Equal(t, files, e.List("users"))
	requireNoStaging(t, e.Env, "users")
}

func TestMergeIntoATransactionalPartition(t *testing.T) {
	e := withUsers(t, "CREATE TABLE {db}.users "+userColumns+" PARTITIONED BY (region string) "+fullyTransactional, ", partition: {region: east}")
	inTransaction(e.Env, "INSERT INTO {db}.users PARTITION (region='west') SELECT 1, 'west', array('w')")
	first := e.log(2, `(1, 'one', [], 0), (2, 'two', [], 0)`)
	e.log(1, `(1, 'new', ['t'], 0), (2, '', [], 1), (5, '', [], 1), (100, 'boss', [], 0)`)
	e.run("backfill", "users", "--from", first, "--to", "yesterday").RequireCode(0)
	e.run("sync", "staff").RequireCode(0)
	const merged = `1 new ["t"] east; 1 west ["w"] west; 100 boss [] east`
	require.Equal(t, merged, e.users())
	for _, file := range inTransaction(e.Env, "SELECT INPUT__FILE__NAME FROM {db}.users") {
		require.Contains(t, file[0], "/delta_", "MERGE adds to the table, where a rewrite would make a new base")
	}
	require.Equal(t, "ok", e.run("sync", "users").RequireCode(0).Line().Status, "each job has its own history")

	e.log(2, `(3, 'late', [], 0)`)
	require.Equal(t, []string{"written", "written"}, inOrder(e.run("sync", "users", "--date", first, "--force").RequireCode(0)))
	require.Equal(t, merged+"; 3 late [] east", e.users())

	e.log(1, `(NULL, 'nobody', [], 0)`)
	e.run("sync", "users").RequireCode(3, "NULL in the key")
}

func TestMergeRewritesWhatMergeIntoCannotChange(t *testing.T) {
	e := withUsers(t, "CREATE TABLE {db}.users "+userColumns+" CLUSTERED BY (`user`) INTO 2 BUCKETS "+fullyTransactional, "")
	inTransaction(e.Env, "INSERT INTO {db}.users SELECT id, 'old', array('x') FROM (SELECT explode(array(1, 2, 3)) AS id) ids")
	e.log(1, `(1, 'new', [], 0), (2, '', [], 1)`)
	e.run("sync", "users").RequireCode(0)
	require.Equal(t, `1 new []; 3 old ["x"]`, e.users())
}

func TestMergeKeepsEveryType(t *testing.T) {
	e := stacktest.New(t)
	e.ClickHouse(`CREATE TABLE {db}.t (code String, born Date32, price Nullable(Decimal(38, 10)), at DateTime64(6), f Float32, v String,
		m Map(String, Int32), s Tuple(a Int8, b Nullable(String)), day Date) ENGINE = ReplacingMergeTree ORDER BY (code, born)`)
	e.Hive(`CREATE EXTERNAL TABLE {db}.t (code string, born date, price decimal(38,10), at timestamp, f float, v varchar(3),
		m map<string,int>, s struct<a:tinyint,b:string>) PARTITIONED BY (shard int) STORED AS ORC`)
	config := e.File("jobs.yaml", `jobs: {t: {source: "{db}.t", target: "{db}.t", date_column: day, ignore_columns: [day], partition: {shard: 7}, merge: {key: [code, born, shard]}}}`)
	e.ClickHouse(fmt.Sprintf(`INSERT INTO {db}.t VALUES ('', '1900-01-01', '-1234567890123456789012345678.0000000001', '1969-12-31 23:59:58.000001', 0.1, '雷达站', {}, (1, NULL), '%[1]s'),
		('', '2024-02-29', 1, '2024-02-29 00:00:00', 1, '', {'a': 1}, (2, ''), '%[1]s')`, stacktest.DaysAgo(2)))
	e.OK("sync", "t", "--config", config, "--date", stacktest.DaysAgo(2))
	e.ClickHouse(fmt.Sprintf(`INSERT INTO {db}.t VALUES ('', '2024-02-29', NULL, '2200-01-01 12:00:00.5', -0.25, 'x', {'b': 2}, (3, 'y'), '%s')`, stacktest.DaysAgo(1)))
	e.OK("sync", "t", "--config", config)
	e.ClickHouse("OPTIMIZE TABLE {db}.t FINAL")
	e.RequireSame(stacktest.Comparison{Source: "{db}.t", Target: "{db}.t", Where: "1 = 1", Columns: map[string]string{"shard": "7"}})
	e.Run("rollback", "t", "--config", config, "--date", stacktest.DaysAgo(2)).RequireCode(3, "last merge")
	require.Equal(t, 2, e.OK("rollback", "t", "--config", config, "--date", stacktest.DaysAgo(1), "--json").Line().Rows)
	require.Equal(t, "missing", e.Run("status", "t", "--config", config, "--date", "yesterday", "--json").Line().Status)
}
