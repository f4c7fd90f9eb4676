//go:build stack

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// restoredTypes has a ClickHouse type, its Hive type, and two values.
var restoredTypes = [][4]string{
	{"Bool", "boolean", "true", "false"},
	{"Int8", "tinyint", "-128", "127"},
	{"UInt8", "smallint", "0", "255"},
	{"Nullable(Int32)", "int", "-2147483648", "NULL"},
	{"UInt32", "bigint", "4294967295", "1"},
	{"Int64", "bigint", "-9223372036854775808", "9223372036854775807"},
	{"UInt64", "decimal(20,0)", "18446744073709551615", "0"},
	{"Int128", "string", "'-170141183460469231731687303715884105728'", "'1'"},
	{"Nullable(UInt256)", "string", "'115792089237316195423570985008687907853269984665640564039457584007913129639935'", "NULL"},
	{"Float32", "float", "0.1", "-inf"},
	{"Float64", "double", "nan", "-5e-324"},
	{"Float32", "double", "0.1", "-0.0"},
	{"Float64", "string", "1e21", "0.30000000000000004"},
	{"BFloat16", "float", "1.5", "-256"},
	{"Decimal(9, 2)", "decimal(9,2)", "-9999999.99", "0.5"},
	{"Decimal(18, 18)", "decimal(18,18)", "'0.999999999999999999'", "0"},
	{"Nullable(Decimal(38, 10))", "decimal(38,10)", "'-9999999999999999999999999999.9999999999'", "NULL"},
	{"Decimal(60, 5)", "string", "'1234567890123456789012345678901234567890.5'", "-1"},
	{"String", "string", `'雷达,a\nb\r\\N\x1b'`, "''"},
	{"Nullable(String)", "varchar(4)", `'\\N'`, "NULL"},
	{"String", "binary", `'\xff\x00'`, "''"},
	{"String", "char(4)", "'ab'", "'abcd'"},
	{"FixedString(3)", "binary", "'abc'", "'a'"},
	{"LowCardinality(Nullable(String))", "string", "'a'", "NULL"},
	{"Enum8('a' = -1, 'b' = 5)", "string", "'a'", "'b'"},
	{"Nullable(Enum16('c' = 1000))", "string", "'c'", "NULL"},
	{"Nullable(UUID)", "string", "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'", "NULL"},
	{"IPv4", "string", "'192.0.2.1'", "'0.0.0.0'"},
	{"IPv6", "string", "'2001:db8::1'", "'::ffff:192.0.2.1'"},
	{"Date", "date", "'1970-01-01'", "'2149-06-06'"},
	{"Date32", "string", "'1900-01-01'", "'2299-12-31'"},
	{"DateTime", "timestamp", "0", "4294967295"},
	{"Nullable(DateTime('America/New_York'))", "string", "'2024-07-01 00:00:00'", "NULL"},
	{"DateTime64(9, 'UTC')", "timestamp", "'1969-12-31 23:59:57.999999999'", "'2262-04-11 23:47:16.854775807'"},
	{"DateTime64(3)", "string", "'1988-07-01 12:00:00.100'", "'2024-10-16 00:00:00'"},
	{"Array(Nullable(Int16))", "array<smallint>", "[1, NULL]", "[]"},
	{"Array(Array(LowCardinality(String)))", "array<array<string>>", "[['a', 'b'], ['c']]", "[]"},
	{"Array(UUID)", "array<string>", "['61f0c404-5cb3-11e7-907b-a6006ad3dba0']", "[]"},
	{"Map(String, Nullable(DateTime))", "map<string,timestamp>", "map('a', toDateTime('2024-10-16 01:02:03'), 'b', NULL)", "map()"},
	{"Tuple(n UInt8, s Nullable(String))", "struct<s:string,n:int>", "(1, 'x')", "(2, NULL)"},
	{"Point", "struct<x:double,y:double>", "(1.5, 2)", "(0, 0)"},
	{"SimpleAggregateFunction(max, Int64)", "bigint", "1", "2"},
	{"JSON", "string", `'{"a":1,"b":{"c":"d"}}'`, "'{}'"},
	{"Nested(a Int32, b String)", "array<struct<a:int,b:string>>", "[1, 2], ['x', 'y']", "[], []"},
}

func TestRestoreGivesBackEveryType(t *testing.T) {
	e := stacktest.New(t)
	const day = "2024-10-16"
	var parts [4][]string
	for i, c := range restoredTypes {
		for j, part := range [4]string{fmt.Sprintf("C%d %s", i, c[0]), fmt.Sprintf("c%d %s", i, c[1]), c[2], c[3]} {
			parts[j] = append(parts[j], part)
		}
	}
	list := func(j int) string { return strings.Join(parts[j], ", ") }
	e.ClickHouse("CREATE TABLE {db}.t (day Date, made UInt64 MATERIALIZED rand64(), next ALIAS day + 1, " + list(0) + ") ENGINE = MergeTree PARTITION BY day ORDER BY C1")
	e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.t VALUES ('%[1]s', %s), ('%[1]s', %[3]s)", day, list(2), list(3)))
	const query = "SELECT *, made, next FROM {db}."
	want := sortedRows(e, query+"t")

	for format, storage := range map[string]string{
		"text":    "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('field.delim'=',', 'escape.delim'='27')",
		"parquet": "STORED AS PARQUET",
		"orc":     "STORED AS ORC",
	} {
		t.Run(format, func(t *testing.T) {
			e := e.For(t)
			e.Hive("CREATE EXTERNAL TABLE {db}." + format + "_t (made string, `next` date, " + list(1) + ") PARTITIONED BY (day string) " + storage)
			e.OK("sync", "--source", "{db}.t", "--target", "{db}."+format+"_t", "--date", day)
			if format == "text" {
				e = e.With("CH2HIVE_CLICKHOUSE=" + os.Getenv("CLICKHOUSE_HTTP"))
			}
			run := e.OK(restoreArgs(format+"_t", "t", day, "--into", "{db}.from_"+format)...)
			assert.Equal(t, format == "orc", strings.Contains(run.Stderr, "reading through Hive"), run.Stderr)
			assert.Equal(t, 2, run.Line().Rows)
			assert.Equal(t, want, sortedRows(e, query+"from_"+format))
			requireNoRestoreLeftovers(t, e, format+"_t")
		})
	}
}

func TestRestoreReadsWhatHiveWrote(t *testing.T) {
	e := stacktest.New(t)
	const day = "2024-10-16"
	const columns = "n int, s string, d date, stamp timestamp, f double, m decimal(10,2), list array<string>"
	e.ClickHouse("CREATE TABLE {db}.t (day Date, n Int32, s Nullable(String), d Nullable(Date32), stamp Nullable(DateTime64(9, 'UTC')), " +
		"f Nullable(Float64), m Nullable(Decimal(10, 2)), list Array(String)) ENGINE = MergeTree PARTITION BY day ORDER BY n")
	// The second time is one that the servers' zone skipped.
	createTextTable(e, "seed", columns)
	hiveDay(e, "seed", day, "1,雷达,1900-01-01,2024-10-16 01:02:03.123456789,2e23,1.5,a\x02b\n2,\\N,,1988-04-17 02:30:00,,,c\n")
	for name, storage := range map[string]string{
		"text": "STORED AS TEXTFILE", "parquet": "STORED AS PARQUET", "acid": "STORED AS ORC TBLPROPERTIES ('transactional'='true')",
	} {
		t.Run(name, func(t *testing.T) {
			e, settings := e.For(t), []string{"hive.vectorized.execution.enabled=false"}
			if name == "acid" {
				settings = append(settings, "hive.support.concurrency=true", "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager")
				t.Cleanup(func() { e.Hive("DROP TABLE {db}.acid_t", settings...) })
			}
			e.Hive("CREATE TABLE {db}."+name+"_t ("+columns+") PARTITIONED BY (day string) "+storage, settings...)
			e.Hive("INSERT INTO {db}."+name+"_t PARTITION (day='"+day+"') SELECT n, s, d, stamp, f, m, list FROM {db}.seed", settings...)
			run := e.OK(restoreArgs(name+"_t", "t", day)...)
			assert.Equal(t, name == "acid", strings.Contains(run.Stderr, "reading through Hive"), run.Stderr)
			times := e.Hive("SELECT concat(CAST(stamp AS string), if(n = 1, '', '.000000000')) FROM {db}."+name+"_t", settings...)
			assert.ElementsMatch(t, times, e.ClickHouse("SELECT toString(stamp) FROM {db}.t"))
			assert.Equal(t, "(1,'雷达','1900-01-01',2e23,1.5,['a','b']) (2,NULL,NULL,NULL,NULL,['c'])", sortedRows(e, "SELECT * EXCEPT (day, stamp) FROM {db}.t"))
			e.ClickHouse("TRUNCATE TABLE {db}.t")
		})
	}
}

func TestRestoreShowsOddTextAsHiveDoes(t *testing.T) {
	e := stacktest.New(t)
	createTextTable(e, "t", "n int, m decimal(4,1), s varchar(2)")
	e.ClickHouse("CREATE TABLE {db}.t (day Date, n Nullable(Int32), m Nullable(Decimal(4, 1)), s Nullable(String)) ENGINE = MergeTree PARTITION BY day ORDER BY day")
	hiveDay(e, "t", "2024-10-15", "\ufeff1,1.5,a,2024-10-15\r\n2\r\n3,,\r\n")
	hiveDay(e, "t", "2024-10-16", "1.9,1.25,abc\nx,1e1\n")

	run := e.OK("restore", "--source", "{db}.t", "--target", "{db}.t", "--from", "2024-10-15", "--to", "2024-10-16")
	require.Equal(t, 1, strings.Count(run.Stderr, "reading through Hive"), run.Stderr)
	assert.Equal(t, "(1,1.5,'a') (2,NULL,NULL) (3,NULL,'')", sortedRows(e, "SELECT n, m, s FROM {db}.t WHERE day = '2024-10-15'"))
	assert.Equal(t, "(1,1.3,'ab') (NULL,10,NULL)", sortedRows(e, "SELECT n, m, s FROM {db}.t WHERE day = '2024-10-16'"))
	requireNoRestoreLeftovers(t, e, "t")
}
