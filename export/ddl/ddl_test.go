//go:build stack

package ddl_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/ddl"
	"ch2hive/export/format"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/hiveddl"
)

var target = hiveddl.Name{Database: "d", Table: "t"}

func connect(t *testing.T) *clickhouse.Client {
	client, err := clickhouse.Connect(t.Context(), clickhouse.Options{URL: os.Getenv("CH2HIVE_CLICKHOUSE")})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func describe(t *testing.T, client *clickhouse.Client, j job.Job) ddl.Source {
	tables, err := plan.DescribeSources(t.Context(), client, j)
	require.NoError(t, err)
	return ddl.Source{Client: client, Job: j, Tables: tables}
}

func parseType(t *testing.T, name string) hiveddl.Type {
	parsed, err := hiveddl.ParseType(name)
	require.NoError(t, err)
	return parsed
}

func TestDocsTypeTable(t *testing.T) {
	families := map[string][]string{
		"boolean": {"boolean"}, "integers": {"tinyint", "smallint", "int", "bigint"}, "decimal": {"decimal(9,2)"},
		"floats": {"float", "double"}, "date": {"date"}, "timestamp": {"timestamp"}, "strings": {"string", "varchar(5)", "char(5)"},
		"binary": {"binary"}, "array": {"array<int>"}, "map": {"map<string,int>"}, "struct": {"struct<a:int,b:string>"},
	}
	page, err := os.ReadFile("../../docs/types.md")
	require.NoError(t, err)
	rows := regexp.MustCompile("(?m)^\\| (`[A-Z].*) \\| `(.*)` \\| (.*) \\|$").FindAllStringSubmatch(string(page), -1)
	require.Greater(t, len(rows), 20)
	client := connect(t)
	for _, row := range rows {
		mayFill := strings.Split(strings.Replace(row[3], "any scalar", "boolean, integers, decimal, floats, date, timestamp, strings, binary", 1), ", ")
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			source := describe(t, client, job.Job{DateColumn: job.NoDateColumn, Query: fmt.Sprintf("SELECT defaultValueOfTypeName($$%s$$) AS c", name[1])})
			change, err := source.Create(t.Context(), target, hiveddl.ORC)
			require.NoError(t, err)
			require.Contains(t, change.Statements[0], "`c` "+parseType(t, row[2]).SQL()+"\n", name[1])

			selection, err := client.Describe(t.Context(), clickhouse.Selection{Table: source.Tables[0]})
			require.NoError(t, err)
			for family, types := range families {
				for _, hiveType := range types {
					fields, err := format.Fields([]hiveddl.Column{{Name: "c", Type: parseType(t, hiveType)}})
					require.NoError(t, err)
					_, err = batch.NewConverter(selection.Fields(), fields, batch.Options{})
					require.Equal(t, slices.Contains(mayFill, family), err == nil, "%s into %s", name[1], hiveType)
				}
			}
		}
	}
}

func TestCreateFollowsTheJob(t *testing.T) {
	client, name := connect(t), "default.ddl_"+rand.Text()
	require.NoError(t, client.Exec(t.Context(), "CREATE TABLE "+name+` (day Date, at DateTime COMMENT 'it''s when', "Unit Price" UInt8,
		n Nested(a Int8, B String), raw String, twice ALIAS 2) ENGINE = MergeTree PARTITION BY day ORDER BY at COMMENT 'orders'`))
	defer func() { require.NoError(t, client.Exec(t.Context(), "DROP TABLE "+name)) }()
	require.NoError(t, client.Exec(t.Context(), "INSERT INTO "+name+" (raw) SELECT unhex('FF')"))
	const at, price, nested, raw = "at timestamp COMMENT 'it\\'s when', ", "unit_price smallint, ", "n array<struct<a:tinyint,b:string>>, ", "raw binary "
	few := []string{"n.a", "N.B", "Unit Price"}

	for _, c := range []struct {
		job  job.Job
		want string
	}{
		{job.Job{}, "( " + at + price + nested + raw + ") COMMENT 'orders' PARTITIONED BY (day string) STORED AS ORC"},
		{job.Job{DateColumn: "at", IgnoreColumns: few}, "( day date, " + at + raw + ") COMMENT 'orders' PARTITIONED BY (dt string) ROW FORMAT"},
		{job.Job{Columns: map[string]string{"hexed": "hex(raw)", "one": "1"}}, nested + "hexed string, one smallint )"},
		{job.Job{Partition: map[string]string{"m": "{MM}", "y": "{yyyy}", "zone": "east"}}, "PARTITIONED BY (zone string, y string, m string)"},
		{job.Job{Merge: &job.Merge{Key: []string{"at"}, Deleted: "raw != ''"}}, "b:string>> ) COMMENT 'orders' STORED AS ORC"},
		{job.Job{ColumnList: []string{"raw", "at", "day"}}, "( raw binary, at timestamp COMMENT 'it\\'s when' )"},
		{job.Job{ColumnList: []string{"hex(raw)"}}, "hex(raw) has no name"},
		{job.Job{Partition: map[string]string{"at": "{yyyyMMdd}"}}, "would hide the source's column"},
		{job.Job{Columns: map[string]string{"unit_price": "1"}}, "two columns would be named unit_price"},
	} {
		c.job.Sources = []string{name}
		change, err := describe(t, client, c.job).Create(t.Context(), target, hiveddl.Other)
		got := strings.Join(strings.Fields(strings.ReplaceAll(fmt.Sprint(change.Statements, err), "`", "")), " ")
		require.Contains(t, got, c.want)
	}
}
