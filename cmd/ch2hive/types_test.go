//go:build stack

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// typeCase is a ClickHouse type with two values, and what Hive prints for them.
type typeCase struct {
	name         string
	values, read [2]string
}

func shownAsIs(name, first, second string) typeCase {
	return typeCase{name, [2]string{"'" + first + "'", "'" + second + "'"}, [2]string{first, second}}
}

var scalarCases = []typeCase{
	shownAsIs("Bool", "false", "true"),
	shownAsIs("Int8", "-128", "127"), shownAsIs("Int16", "-32768", "32767"), shownAsIs("Int32", "-2147483648", "2147483647"),
	shownAsIs("Int64", "-9223372036854775808", "9223372036854775807"),
	shownAsIs("UInt8", "0", "255"), shownAsIs("UInt16", "0", "65535"), shownAsIs("UInt32", "0", "4294967295"),
	shownAsIs("UInt64", "0", "18446744073709551615"),
	shownAsIs("Int128", "-170141183460469231731687303715884105728", "1"), shownAsIs("UInt128", "0", "340282366920938463463374607431768211455"),
	shownAsIs("Int256", "-1", "57896044618658097711785492504343953926634992332820282019728792003956564819967"),
	shownAsIs("UInt256", "0", "115792089237316195423570985008687907853269984665640564039457584007913129639935"),
	{"Float32", [2]string{"inf", "0.5"}, [2]string{"+Inf", "0.5"}},
	{"Float64", [2]string{"nan", "-2e23"}, [2]string{"NaN", "-2e+23"}},
	shownAsIs("Decimal(9, 2)", "-9999999.99", "0.01"),
	shownAsIs("Decimal(38, 10)", "-9999999999999999999999999999.9999999999", "0.0000000001"),
	shownAsIs("Decimal(76, 2)", "-1"+strings.Repeat("0", 70)+".25", "0.5"),
	shownAsIs("Date", "1970-01-01", "2149-06-06"), shownAsIs("Date32", "1900-01-01", "2299-12-31"),
	shownAsIs("DateTime", "1988-07-01 12:00:00", "2106-02-07 06:28:15"),
	shownAsIs("DateTime('America/New_York')", "2024-03-10 03:00:00", "2024-11-03 01:30:00"),
	shownAsIs("DateTime64(9)", "1969-06-30 23:59:59.999999999", "2262-01-01 00:00:00.000000001"),
	{"String", [2]string{`'a,b\n\r\\N\x01\x1b雪😀'`, `'\\N'`}, [2]string{"a,b\n\r\\N\x01\x1b雪😀", `\N`}},
	{"FixedString(3)", [2]string{"'ab'", "'abc'"}, [2]string{"ab\x00", "abc"}},
	{"String", [2]string{`'\xff\x00,'`, "'abcd'"}, [2]string{"\xff\x00,", "abcd"}},
	shownAsIs("Enum8('a,b' = -1, 'c' = 2)", "a,b", "c"),
	shownAsIs("UUID", "00000000-0000-0000-0000-000000000000", "61f0c404-5cb3-11e7-907b-a6006ad3dba0"),
	shownAsIs("IPv4", "0.0.0.0", "255.255.255.255"), shownAsIs("IPv6", "::ffff:1.2.3.4", "2001:db8::1"),
}

var otherCases = []typeCase{
	{"Nullable(String)", [2]string{"NULL", "''"}, [2]string{stacktest.Null, ""}},
	shownAsIs("LowCardinality(Nullable(String))", "NULL", " "),
	shownAsIs("JSON", `{"a":{"b":"x"}}`, "{}"),
	{"Array(Nullable(Int32))", [2]string{"[1, NULL]", "[]"}, [2]string{"[1,null]", "[]"}},
	{"Map(String, Array(UInt64))", [2]string{"map('k,', [18446744073709551615])", "map()"}, [2]string{`{"k,":[18446744073709551615]}`, "{}"}},
	{"Tuple(Key Date, b Tuple(Int8, String))", [2]string{"('2024-02-29', (1, ''))", "('1970-01-01', (2, 'x'))"}, [2]string{
		`{"key":"2024-02-29","b":{"col1":1,"col2":""}}`, `{"key":"1970-01-01","b":{"col1":2,"col2":"x"}}`,
	}},
}

// fillSource makes {db}.t with a column c0, c1 and so on for each case, and two rows of yesterday.
func fillSource(e *stacktest.Env, cases []typeCase) {
	day := stacktest.DaysAgo(1)
	var columns string
	var rows [2]string
	for i, c := range cases {
		columns += fmt.Sprintf(", c%d %s", i, c.name)
		rows[0], rows[1] = rows[0]+", "+c.values[0], rows[1]+", "+c.values[1]
	}
	e.ClickHouse("CREATE TABLE {db}.t (day Date, id Int8, `n.a` Array(Int8), `n.b` Array(String), `Odd: name` Int8" + columns + ") ENGINE = MergeTree PARTITION BY day ORDER BY id")
	e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.t SELECT '%[1]s', 0, [1], ['x'], 7%[2]s", day, rows[0]))
	e.ClickHouse(fmt.Sprintf("INSERT INTO {db}.t SELECT '%[1]s', 1, [], [], 8%[2]s", day, rows[1]))
}

// inEachFormat has ddl make a table and sync fill it. Then it calls check.
func inEachFormat(t *testing.T, cases []typeCase, check func(t *testing.T, e *stacktest.Env, target string)) {
	t.Parallel()
	shared := stacktest.New(t)
	fillSource(shared, cases)
	for _, format := range []string{"text", "parquet", "orc"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			e, target := shared.For(t), "{db}.as_"+format
			e.OK("ddl", "--source", "{db}.t", "--target", target, "--format", format, "--apply")
			require.Contains(t, e.OK("sync", "--source", "{db}.t", "--target", target, "--verify", "--json").Stdout, `"equal":true`)
			check(t, e, target)
		})
	}
}

func TestEveryTypeInEveryFormat(t *testing.T) {
	cases := slices.Concat(otherCases, scalarCases)
	inEachFormat(t, cases, func(t *testing.T, e *stacktest.Env, target string) {
		rows := e.Hive("SELECT * FROM "+target, stacktest.RowReader...)
		require.Len(t, rows, 2)
		if rows[0][0] != "0" {
			rows[0], rows[1] = rows[1], rows[0]
		}
		require.Equal(t, []string{"0", `[{"a":1,"b":"x"}]`, "7"}, rows[0][:3])
		for i, c := range cases {
			require.Equal(t, c.read, [2]string{rows[0][3+i], rows[1][3+i]}, c.name)
		}
	})
}

// randomCase nests scalars to a random depth. It avoids the values that text cannot hold.
func randomCase(r *rand.Rand, depth int) typeCase {
	if depth == 0 {
		c := scalarCases[r.IntN(len(scalarCases))]
		if r.IntN(2) == 0 {
			c.name, c.values[1] = "Nullable("+c.name+")", "NULL"
		}
		return typeCase{name: c.name, values: [2]string{cast(c.values[0], c.name), cast(c.values[1], c.name)}}
	}
	a, b := randomCase(r, depth-1), randomCase(r, r.IntN(depth))
	pair := func(format string) [2]string {
		return [2]string{fmt.Sprintf(format, a.values[0], a.values[1]), fmt.Sprintf(format, a.values[1], a.values[0])}
	}
	switch r.IntN(3) {
	case 0:
		return typeCase{name: "Array(" + a.name + ")", values: pair("[%s, %s]")}
	case 1:
		return typeCase{name: "Map(Int16, " + a.name + ")", values: pair("map(300, %s, -1, %s)")}
	}
	name := fmt.Sprintf("Tuple(%s, %s)", a.name, b.name)
	return typeCase{name: name, values: [2]string{"(" + a.values[0] + ", " + b.values[1] + ")", "(" + a.values[1] + ", " + b.values[0] + ")"}}
}

func cast(value, to string) string { return "CAST(" + value + " AS " + to + ")" }

func TestRandomSchemasInEveryFormat(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 1))
	cases := make([]typeCase, 24)
	for i := range cases {
		cases[i] = randomCase(r, i%4)
	}
	inEachFormat(t, cases, func(t *testing.T, e *stacktest.Env, target string) {
		require.Contains(t, e.OK("ddl", "--source", "{db}.t", "--target", target).Stdout, "needs no change")
	})
}
