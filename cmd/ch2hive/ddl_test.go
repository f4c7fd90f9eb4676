//go:build stack

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

func TestDDLPrintsRunnableSQL(t *testing.T) {
	t.Parallel()
	e := stacktest.New(t)
	e.ClickHouse(`CREATE TABLE {db}.t (day Date, "select" String COMMENT 'a;b') ENGINE = MergeTree ORDER BY day`)
	t.Cleanup(func() { e.Hive("DROP DATABASE IF EXISTS {db}_new CASCADE") })
	args := []string{"ddl", "--source", "{db}.t", "--target", "{db}_new.t"}
	e.Run(append(args, "--format", "avro")...).RequireCode(2, "must be text, parquet or orc")
	require.Equal(t, "planned", e.OK(append(args, "--apply", "--dry-run", "--json")...).Line().Status)

	statements := strings.Split(strings.TrimSuffix(e.OK(args...).Stdout, ";\n"), ";")
	require.Len(t, statements, 2)
	for _, statement := range statements {
		e.Hive(statement)
	}
	require.Equal(t, []string{"select", "string", "a;b"}, e.Hive("DESCRIBE {db}_new.t")[0])
	require.Equal(t, e.Expand("-- {db}_new.t: the table needs no change\n"), e.OK(args...).Stdout)
}

func TestAlterAddsColumnsAndAnEscapeCharacter(t *testing.T) {
	t.Parallel()
	e, day := stacktest.New(t), stacktest.DaysAgo(1)
	e.ClickHouse("CREATE TABLE {db}.t (day Date, id Int64, note String) ENGINE = MergeTree ORDER BY id")
	e.ClickHouse("INSERT INTO {db}.t SELECT '" + day + "', 1, 'a,b'")
	e.Hive("CREATE EXTERNAL TABLE {db}.t (id int) PARTITIONED BY (dt string) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
	e.OK(onSmallTable("sync")...)

	want := e.Expand("ALTER TABLE `{db}`.`t` ADD COLUMNS (`note` string);\nALTER TABLE `{db}`.`t` SET SERDEPROPERTIES ('escape.delim'='27');\n")
	e.OK(onSmallTable("sync", "--alter", "--dry-run")...)
	require.Equal(t, want, e.OK(onSmallTable("ddl")...).Stdout)

	e.OK(onSmallTable("sync", "--alter")...)
	require.Equal(t, stacktest.Rows{{"1", "a,b", day}}, e.Hive("SELECT * FROM {db}.t"))
}
