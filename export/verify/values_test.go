//go:build stack

package verify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/timeformat"
)

// pair is a value in ClickHouse's SQL, and one in Hive's.
type pair struct{ source, target string }

func as(text, hiveType string) string { return fmt.Sprintf("CAST('%s' AS %s)", text, hiveType) }

var sameValues = []pair{
	{"true", "true"}, {"toUInt8(0)", "false"}, {"'T'", "true"}, {"true", "1"}, {"false", "'false'"},
	{"toInt64(-9223372036854775808)", as("-9223372036854775808", "bigint")},
	{"toUInt64(18446744073709551615)", as("18446744073709551615", "decimal(20,0)")},
	{"toInt128('-99999999999999999999999999999999999999')", as("-99999999999999999999999999999999999999", "decimal(38,0)")},
	{"toUInt256(100)", as("100", "decimal(10,3)")}, {"toDecimal256('1.50', 40)", "'1.5'"},
	{"toDecimal32('-0.5', 2)", as("-0.5", "decimal(38,30)")}, {"toDecimal64(100, 4)", "100"}, {"toDecimal64(0, 4)", as("0", "decimal(9,2)")},
	{"'+012.50'", as("12.5", "decimal(9,2)")}, {"'1.5E+3'", "1500"}, {"'-0.0e999'", "0"}, {"'-.5e-7'", as("-0.00000005", "decimal(20,10)")},
	{"1e30", as("1000000000000000019884624838656", "decimal(38,0)")}, {"toFloat32(-0.1)", as("-0.1", "decimal(5,2)")},
	{"toFloat32(-1234567890123)", "-1234567954432L"}, {"1e-7", as("0.0000001", "decimal(9,8)")},
	{"2e23", as("2e23", "double")}, {"-0.1", as("-0.1", "double")}, {"-nan", as("NaN", "double")}, {"-inf", as("-Infinity", "double")},
	{"-0.0", as("-0.0", "double")}, {"toFloat32(nan)", as("NaN", "float")}, {"toFloat32(-0.1)", as("-0.1", "float")}, {"0.5", as("0.5", "float")},
	{"toFloat32(0.1)", as("0.10000000149011612", "double")}, {"toInt64(-9007199254740992)", as("-9007199254740992", "double")},
	{"'1.7976931348623157e308'", as("1.7976931348623157e308", "double")}, {"'-Infinity'", as("-Infinity", "float")}, {"'NaN'", as("NaN", "double")},
	{"toDecimal128('0.30000000000000004', 30)", as("0.30000000000000004", "double")}, {"1e21", "'1e21'"}, {"toFloat32(0.1)", "'0.1'"},
	{"toDate32('1900-01-01')", as("1900-01-01", "date")}, {"toDate('2024-02-29')", as("2024-02-29 00:00:00", "timestamp")},
	{"toDateTime('2024-02-29 00:00:00')", as("2024-02-29", "date")}, {"'2024-02-29'", as("2024-02-29", "date")},
	{"toDateTime(0, 'America/New_York')", as("1969-12-31 19:00:00", "timestamp")},
	{"toDateTime64('1969-12-31 23:59:50.120', 6)", as("1969-12-31 23:59:50.12", "timestamp")},
	{"toDateTime64('2024-01-02 03:04:00', 3)", "'2024-01-02 03:04:00.000'"},
	{"'2024-01-02T3:04:05,500'", as("2024-01-02 03:04:05.5", "timestamp")},
	{`'雪😀,\n\\N'`, `'雪😀,\n\\N'`}, {"''", "''"}, {"NULL", "CAST(NULL AS int)"}, {"CAST(NULL AS Nullable(Enum8('a' = 1)))", "CAST(NULL AS string)"},
	{"'ab'", as("ab", "char(5)")}, {"toLowCardinality('ab ')", as("ab ", "varchar(5)")}, {"toFixedString(unhex('FF'), 2)", "unhex('FF00')"},
	{"CAST('a' AS Enum8('a' = 1))", "'a'"}, {"toIPv6('::1')", "'::1'"}, {"toIPv4('1.2.3.4')", "'1.2.3.4'"},
	{"toUUID('00000000-0000-0000-0000-00000000000a')", "'00000000-0000-0000-0000-00000000000a'"},
	{"['', NULL, 'a']", "array('', NULL, 'a')"}, {"[[1.5], [2.5, nan]]", "array(array(1.5D), array(2.5D, " + as("NaN", "double") + "))"},
	{"map('b', [1], 'a', [2, 3])", "map('a', array(2, 3), 'b', array(1))"},
	{"CAST(([toDate('2024-01-01')], 2) AS Tuple(B Array(Date), a Int8))", "named_struct('a', 2, 'b', array(" + as("2024-01-01", "date") + "))"},
	{"[map(1, ('x', [[toInt128(7)]]))]", "array(map(1, struct('x', array(array(7)))))"},
	{"[[[[[[[[[1]]]]]]]]]", "array(array(array(array(array(array(array(array(array(1)))))))))"},
}

// nearValues are what a careless writer makes of a value.
var nearValues = []pair{
	{"''", "CAST(NULL AS string)"}, {"CAST(NULL AS Nullable(String))", "''"}, {"'N'", "CAST(NULL AS timestamp)"}, {"'x'", "CAST(NULL AS int)"},
	{"'1.9'", "1"}, {"toDecimal32('1.25', 2)", as("1.3", "decimal(5,1)")}, {"toUInt8(2)", "true"}, {"0.1", as("0.1", "float")},
	{"0.1", as("0.10000000000000002", "double")}, {"nan", "CAST(NULL AS double)"}, {"9007199254740993", as("9007199254740992", "double")},
	{"toDateTime('2024-01-02 03:04:05')", as("2024-01-02", "date")}, {"toDateTime(0)", as("1970-01-01 00:00:00", "timestamp")},
	{"toDateTime64('2024-01-02 03:04:05.000000001', 9)", as("2024-01-02 03:04:05", "timestamp")}, {"'abc'", as("ab", "varchar(2)")},
	{"[1, 2]", "array(2, 1)"}, {"['a', NULL]", "array('a', '')"}, {"[[1], [2, 3]]", "array(array(1, 2), array(3))"},
	{"map('a', 1, 'b', 2)", "map('a', 2, 'b', 1)"}, {"([1], [2])", "struct(array(2), array(1))"}, {"emptyArrayInt8()", "if(false, array(1), NULL)"},
}

// differing compares one row that holds all the pairs, and returns those that differ.
func differing(t *testing.T, connection clickhouse.Options, options batch.Options, pairs []pair) (found []pair) {
	t.Parallel()
	var sources, targets []string
	for i, p := range pairs {
		sources, targets = append(sources, fmt.Sprintf("materialize(%s) AS c%d", p.source, i)), append(targets, fmt.Sprintf("%s AS c%d", p.target, i))
	}
	s := connect(t, connection)
	report := s.compare(t, s.createTable(t, "SELECT "+strings.Join(targets, ", ")), options, "SELECT "+strings.Join(sources, ", "))
	for _, name := range report.Columns {
		var i int
		_, err := fmt.Sscanf(name, "c%d", &i)
		require.NoError(t, err)
		found = append(found, pairs[i])
	}
	require.Equal(t, report.Equal, len(found) == 0)
	return found
}

func TestSameValuesRaiseNoAlarm(t *testing.T) {
	require.Empty(t, differing(t, clickhouse.Options{}, batch.Options{}, sameValues))
}

func TestNearValuesDiffer(t *testing.T) {
	require.Equal(t, nearValues, differing(t, clickhouse.Options{}, batch.Options{}, nearValues))
}

func TestJobsSpellingsAreHonoured(t *testing.T) {
	options := batch.Options{TimestampFormat: timeformat.MustCompile("yy/M/dd H:mm:ss.SSS"), NullString: new("")}
	require.Empty(t, differing(t, clickhouse.Options{Timezone: time.UTC}, options, []pair{
		{"toDateTime('2024-01-02 11:04:05')", "'24/1/02 3:04:05.000'"},
		{"[toDateTime64('2024-11-02 20:04:05.123456', 6)]", "array('24/11/02 12:04:05.123')"},
		{"'24/1/02 3:04:05.120'", as("2024-01-02 03:04:05.12", "timestamp")},
		{"'2024-01-02'", as("2024-01-02 00:00:00", "timestamp")},
		{"toDate('2024-01-02')", "'2024-01-02'"},
		{"CAST(NULL AS Nullable(Int8))", "''"}, {"CAST(NULL AS Nullable(Int8))", "CAST(NULL AS int)"}, {"['a', NULL]", "array('a', NULL)"},
	}))
}
