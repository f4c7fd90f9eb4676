//go:build stack

package clickhouse

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/fault"
)

// typeCase holds values as SQL, and as they must be read. A decimal is read without its point.
type typeCase struct {
	name, values string
	want         []string
}

// classicTypes are those of every supported server.
var classicTypes = []typeCase{
	{"Int8", "(-128), (127)", []string{"-128", "127"}},
	{"UInt8", "(255)", []string{"255"}},
	{"Nullable(Int16)", "(-32768), (0), (NULL)", []string{"-32768", "0", "NULL"}},
	{"UInt16", "(65535)", []string{"65535"}},
	{"Int32", "(-2147483648)", []string{"-2147483648"}},
	{"Nullable(UInt32)", "(4294967295), (0), (NULL)", []string{"4294967295", "0", "NULL"}},
	{"Nullable(Int64)", "(-9223372036854775808), (0), (NULL)", []string{"-9223372036854775808", "0", "NULL"}},
	{"Nullable(UInt64)", "(18446744073709551615), (0), (NULL)", []string{"18446744073709551615", "0", "NULL"}},
	{"Nullable(Float32)", "(0.5), (-inf), (0), (NULL)", []string{"0.5", "-Inf", "0", "NULL"}},
	{"Float64", "(nan), (1e300)", []string{"NaN", "1e+300"}},
	{"Decimal(9, 2)", "(-1.25), (0)", []string{"-125", "0"}},
	{"Nullable(Decimal(18, 4))", "(1.5), (0), (NULL)", []string{"15000", "0", "NULL"}},
	{"Decimal(38, 1)", "(-1234567890123456789012345678901234567.8), (-0.1)", []string{"-12345678901234567890123456789012345678", "-1"}},
	{"Nullable(Date)", "('2024-02-29'), ('1970-01-01'), (NULL)", []string{"2024-02-29", "1970-01-01", "NULL"}},
	{"Nullable(DateTime)", "('2100-10-16 23:59:59'), ('1988-07-01 12:00:00'), (NULL)", []string{"2100-10-16 23:59:59", "1988-07-01 12:00:00", "NULL"}},
	{"DateTime('America/New_York')", "(1730611800), (1730615400), (1710054000)", []string{"2024-11-03 01:30:00", "2024-11-03 01:30:00", "2024-03-10 03:00:00"}},
	{"Nullable(String)", `('雷达'), (''), ('a\0\n\\'), (NULL)`, []string{"雷达", "", "a\x00\n\\", "NULL"}},
	{"Nullable(FixedString(3))", "('ab'), (''), (NULL)", []string{"ab\x00", "\x00\x00\x00", "NULL"}},
	{`Nullable(Enum8('it\'s' = -128, 'a, b)' = 127))`, `('it\'s'), ('a, b)'), (NULL)`, []string{"it's", "a, b)", "NULL"}},
	{"Enum16('' = -300, 'z' = 300)", "(''), ('z')", []string{"", "z"}},
	{"Nullable(UUID)", "('01234567-89ab-cdef-0123-456789abcdef'), (NULL)", []string{"01234567-89ab-cdef-0123-456789abcdef", "NULL"}},
	{"Array(UUID)", "(['01234567-89ab-cdef-0123-456789abcdef']), ([])", []string{"[01234567-89ab-cdef-0123-456789abcdef]", "[]"}},
	{"Array(Nullable(Int32))", "([NULL]), ([0]), ([]), ([0, NULL]), ([NULL, 0])", []string{"[NULL]", "[0]", "[]", "[0 NULL]", "[NULL 0]"}},
	{"Array(Array(String))", "([['a'], ['b', 'c']]), ([['a', 'b'], ['c']]), ([[]]), ([[], []]), ([])", []string{"[[a] [b c]]", "[[a b] [c]]", "[[]]", "[[] []]", "[]"}},
	{"Tuple(UInt8, Array(Date))", "((1, ['2024-01-02']))", []string{"[=1 =[2024-01-02]]"}},
}

var recentTypes = []typeCase{
	{"Nullable(Bool)", "(true), (false), (NULL)", []string{"1", "0", "NULL"}},
	{"Nullable(Date32)", "('1900-01-01'), ('2299-12-31'), (NULL)", []string{"1900-01-01", "2299-12-31", "NULL"}},
	{"Nullable(DateTime64(3))", "('1969-12-31 23:59:59.999'), ('1900-06-01 00:00:00.001'), ('9999-12-31 23:59:59.999'), (NULL)", []string{"1969-12-31 23:59:59.999", "1900-06-01 00:00:00.001", "9999-12-31 23:59:59.999", "NULL"}},
	{"DateTime64(9, 'Europe/Berlin')", "('2200-07-01 12:00:00.123456789')", []string{"2200-07-01 12:00:00.123456789"}},
	{"DateTime64(0, 'America/New_York')", "('1850-07-01 12:00:00'), ('2500-07-01 12:00:00'), ('1900-01-01 00:00:00')", []string{"1850-07-01 12:00:00", "2500-07-01 12:00:00", "1900-01-01 00:00:00"}},
	{"Array(DateTime('UTC'))", "([86400])", []string{"[1970-01-02 00:00:00]"}},
	{"LowCardinality(String)", "('a'), (''), ('b')", []string{"a", "", "b"}},
	{"LowCardinality(Nullable(String))", "('a'), (''), (NULL)", []string{"a", "", "NULL"}},
	{"LowCardinality(FixedString(2))", "('a')", []string{"a\x00"}},
	{"LowCardinality(Nullable(UInt64))", "(18446744073709551615), (0), (NULL)", []string{"18446744073709551615", "0", "NULL"}},
	{"LowCardinality(DateTime('UTC'))", "(86400)", []string{"1970-01-02 00:00:00"}},
	{"Array(LowCardinality(String))", "([])", []string{"[]"}},
	{"Map(LowCardinality(String), Array(LowCardinality(Nullable(String))))", "({'k': ['v', NULL]}), ({'k': ['v', '']}), ({})", []string{"[k [v NULL]]", "[k [v ]]", "[]"}},
	{"Tuple(a Int8, `b c` Tuple(d UUID))", "((1, ('01234567-89ab-cdef-0123-456789abcdef')))", []string{"[a=1 b c=[d=01234567-89ab-cdef-0123-456789abcdef]]"}},
	{"Nested(a Int8, b String)", "([(1, 'x')])", []string{"[[a=1 b=x]]"}},
	{"SimpleAggregateFunction(max, Nullable(Int32))", "(7), (NULL)", []string{"7", "NULL"}},
	{"Int128", "(-170141183460469231731687303715884105728)", []string{"-170141183460469231731687303715884105728"}},
	{"Map(IPv4, Nullable(UInt256))", "({'1.2.3.4': 340282366920938463463374607431768211456, '0.0.0.0': NULL})", []string{"[1.2.3.4 340282366920938463463374607431768211456 0.0.0.0 NULL]"}},
	{"Decimal(76, 40)", "(-1.0000000000000000000000000000000000000001)", []string{"-1.0000000000000000000000000000000000000001"}},
	{"Nullable(IPv4)", "('10.0.0.1'), (NULL)", []string{"10.0.0.1", "NULL"}},
	{"Array(Array(IPv6))", "([['2001:db8::1', '::ffff:1.2.3.4']])", []string{"[[2001:db8::1 ::ffff:1.2.3.4]]"}},
	{"JSON", `('{"a": {"b": 18446744073709551615}, "c": "x"}')`, []string{`{"a":{"b":18446744073709551615},"c":"x"}`}},
	{"Variant(String, UInt8)", "('x'), (''), (7), (NULL)", []string{"x", "", "7", "NULL"}},
	{"Map(String, Dynamic)", "({'a': 1.5, 'b': NULL})", []string{"[a 1.5 b NULL]"}},
	{"Polygon", "([[(1, 2.5)]])", []string{"[[[=1 =2.5]]]"}},
	{"BFloat16", "(1.5)", []string{"1.5"}},
	{"Time64(3)", "('-100:02:03.456')", []string{"-100:02:03.456"}},
}

func TestEveryTypeIsReadExactly(t *testing.T) {
	onBothPorts(t, func(f fixture) {
		f = f.via(Options{URL: f.url, Settings: map[string]string{"allow_suspicious_low_cardinality_types": "1", "flatten_nested": "0"}})
		checkTypes(f, slices.Concat(classicTypes, recentTypes))
	})
}

// checkTypes also checks that no two values have the same hash.
func checkTypes(f fixture, cases []typeCase) {
	for i, c := range cases {
		f.Run(c.name, func(t *testing.T) {
			f, name := fixture{t, f.Client, f.url, f.db}, fmt.Sprint("t", i)
			f.exec("CREATE TABLE {db}."+name+" (v "+c.name+") ENGINE = Memory", "INSERT INTO {db}."+name+" VALUES "+c.values)
			s := f.all(name)
			assert.ElementsMatch(t, c.want, f.read(s))
			assert.Equal(t, c.name, s.Columns[0].Type.Name)
			for _, version := range []chconn.Version{f.Version(), "18.16"} {
				rows, err := f.Query(t.Context(), "SELECT uniqExact("+s.hashOfValues(version)+") "+s.From())
				require.NoError(t, err)
				assert.Equal(t, fmt.Sprint(len(c.want)), rows[0][0], version)
			}
		})
	}
}

func TestAggregateStatesAreFinalized(t *testing.T) {
	f := newFixture(t, nativeURL())
	s := f.query("SELECT uniqExactState(number) AS n, [sumState(toInt128(number))] AS wide, NULL AS nothing, [] AS none FROM numbers(4)")
	assert.Equal(t, []string{"4|[6]|NULL|[]"}, f.read(s))
	assert.Equal(t, "UInt64", s.Columns[0].Source.Name)
	assert.Equal(t, "Array(Int128)", s.Columns[1].Source.Name)
}

func TestUnreadableTypesAreRefused(t *testing.T) {
	f := newFixture(t, nativeURL())
	for _, expr := range []string{"toIntervalDay(1)", "tuple(sumState(1))", "tuple()"} {
		table, err := f.DescribeQuery(t.Context(), "SELECT "+expr+" AS odd")
		require.NoError(t, err)
		_, err = f.Describe(t.Context(), Selection{Table: table})
		assert.ErrorContains(t, err, "column odd: type ")
		assert.Equal(t, fault.Refused, fault.KindOf(err))
	}
}

func TestAValueThatClickHouseCannotShowIsAnError(t *testing.T) {
	f := newFixture(t, nativeURL())
	s := f.query("SELECT 1 AS a, [toDate32(0), toDate32(0) + number * 100000] AS d FROM numbers(3)")
	_, err := f.Read(t.Context(), s, 1, func(block *Block) error { return block.Unpack(new(batch.Batch)) })
	var bad *batch.ValueError
	require.ErrorAs(t, err, &bad)
	assert.Equal(t, []int{1, 2}, []int{bad.Column, bad.Row})
}

func TestTimezoneOverridesEveryColumn(t *testing.T) {
	f := newFixture(t, httpURL()).via(Options{URL: httpURL(), Timezone: time.FixedZone("", -3600)})
	s := f.query("SELECT toDateTime(86400) AS a, toDateTime64(86400, 1, 'Asia/Tokyo') AS b")
	assert.Equal(t, []string{"1970-01-01 23:00:00|1970-01-01 23:00:00"}, f.read(s))
}
