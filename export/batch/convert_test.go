package batch

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/timeformat"
)

var (
	boolean   = Type{Kind: Bool, Name: "boolean"}
	tinyint   = Type{Kind: Int, Name: "tinyint", Bits: 8}
	bigint    = Type{Kind: Int, Name: "bigint", Bits: 64}
	unsigned  = Type{Kind: Int, Name: "UInt64", Bits: 64, Unsigned: true}
	single    = Type{Kind: Float, Name: "float", Bits: 32}
	double    = Type{Kind: Float, Name: "double", Bits: 64}
	text      = Type{Kind: String, Name: "string", Nullable: true}
	raw       = Type{Kind: Binary, Name: "binary"}
	date      = Type{Kind: Date, Name: "Date", Max: 65535}
	seconds   = Type{Kind: Timestamp, Name: "DateTime", Max: math.MaxUint32}
	timestamp = Type{Kind: Timestamp, Name: "timestamp", Scale: 9, Min: timeformat.MinWall, Max: timeformat.MaxWall}
)

func decimal(precision, scale int) Type {
	return Type{Kind: Decimal, Name: "decimal", Precision: precision, Scale: scale}
}

func stringsOf(values ...string) Column {
	var c Column
	for _, v := range values {
		c.Spans = append(c.Spans, Span{uint32(len(c.Data)), uint32(len(c.Data) + len(v))})
		c.Data = append(c.Data, v...)
	}
	return c
}

func convertColumn(t *testing.T, c Column, rows int, from, to Type, options Options) (Column, error) {
	t.Helper()
	converter, err := NewConverter([]Field{{"c", from}}, []Field{{"c", to}}, options)
	require.NoError(t, err)
	out, err := converter.Convert(&Batch{Rows: rows, Columns: []Column{c}})
	if err != nil {
		return Column{}, err
	}
	return out.Columns[0], nil
}

// through reads value as the first type, converts it to each further one, and spells the result.
func through(t *testing.T, value string, types ...Type) (string, error) {
	t.Helper()
	column, from := stringsOf(value), text
	for _, to := range append(types, text) {
		var err error
		if column, err = convertColumn(t, column, 1, from, to, Options{}); err != nil {
			return "", err
		}
		from = to
	}
	return string(column.Bytes(0)), nil
}

func TestValuesArriveExactly(t *testing.T) {
	nines := strings.Repeat("9", 38)
	for _, c := range []struct {
		value    string
		from, to Type
		want     string
	}{
		{"-128", bigint, tinyint, "-128"},
		{"-9223372036854775808", bigint, decimal(19, 0), "-9223372036854775808"},
		{"18446744073709551615", unsigned, decimal(22, 2), "18446744073709551615"},
		{"9223372036854775807", unsigned, bigint, "9223372036854775807"},
		{"-" + nines, decimal(38, 0), decimal(38, 0), "-" + nines},
		{"0." + nines, decimal(38, 38), text, "0." + nines},
		{"100000000000000000001", decimal(38, 0), text, "100000000000000000001"},
		{"-0.050", decimal(10, 3), decimal(2, 2), "-0.05"},
		{"12.00", decimal(10, 2), tinyint, "12"},
		{"12.34", decimal(10, 2), single, "12.34"},
		{"9007199254740992", bigint, double, "9007199254740992"},
		{"0.1", single, double, "0.10000000149011612"},
		{"0.1", double, decimal(5, 3), "0.1"},
		{"4611686018427387904", double, bigint, "4611686018427387904"},
		{"nan", double, single, "nan"},
		{"-Infinity", double, single, "-inf"},
		{"1e21", double, text, "1e21"},
		{"0.0000001", double, text, "1e-7"},
		{"1.9999999999999998E23", double, text, "2e23"},
		{"1e2", text, tinyint, "100"},
		{"1." + strings.Repeat("0", 60), text, tinyint, "1"},
		{"1", tinyint, boolean, "true"},
		{"FALSE", boolean, tinyint, "0"},
		{"2024-02-29", date, seconds, "2024-02-29 00:00:00"},
		{"2024-02-29T00:00:00", seconds, date, "2024-02-29"},
		{"1969-12-31 23:59:59.5", timestamp, text, "1969-12-31 23:59:59.500000000"},
		{"雷达", raw, Type{Kind: String, Length: 2}, "雷达"},
	} {
		got, err := through(t, c.value, c.from, c.to)
		require.NoError(t, err, "%+v", c)
		require.Equal(t, c.want, got, "%+v", c)
	}
}

func TestValuesThatWouldChangeAreRefused(t *testing.T) {
	for _, c := range []struct {
		value    string
		from, to Type
		want     string
	}{
		{"128", bigint, tinyint, "outside tinyint's range of -128 to 127"},
		{"-1", bigint, unsigned, "outside UInt64's range"},
		{"9223372036854775808", unsigned, bigint, "outside bigint's range"},
		{"1000", bigint, decimal(5, 2), "-999.99 to 999.99"},
		{"4" + strings.Repeat("0", 37), decimal(38, 0), decimal(38, 1), "outside"},
		{"1.005", decimal(10, 3), decimal(10, 2), "more digits after the point"},
		{"0.5", double, bigint, "more digits after the point"},
		{"nan", double, decimal(10, 2), "cannot be read"},
		{"9007199254740993", bigint, double, "rounded"},
		{"16777217", bigint, single, "rounded"},
		{"0.1", double, single, "rounded"},
		{"0.12345678901234567891", decimal(38, 20), double, "rounded"},
		{"1e-400", text, double, "rounded"},
		{"1e400", text, double, "rounded"},
		{"2", tinyint, boolean, "neither 0 nor 1"},
		{"", text, bigint, "cannot be read"},
		{" 1", text, bigint, "cannot be read"},
		{"0x10", text, double, "cannot be read"},
		{"2024-02-30", text, date, "cannot be read"},
		{"2024-01-01 00:00:00Z", text, timestamp, "cannot be read"},
		{"2024-01-01 00:00:00.1234567891", text, timestamp, "cannot be read"},
		{"2024-01-01 00:00:01", seconds, date, "more precise"},
		{"2024-01-01 00:00:00.001", timestamp, seconds, "more precise"},
		{"1969-12-31", timestamp, date, "1970-01-01 to 2149-06-06"},
		{"\xff", raw, text, "not UTF-8"},
		{"雷达站", text, Type{Kind: String, Length: 2}, "is 3 long"},
		{"a ", text, Type{Kind: String, Length: 2, Padded: true}, "ends in a space"},
	} {
		c.from.Nullable = c.from.Kind == String
		_, err := through(t, c.value, c.from, c.to)
		require.ErrorContains(t, err, c.want, "%+v", c)
	}
}

func TestCharacterSplitOverTwoValuesIsNotUTF8(t *testing.T) {
	_, err := convertColumn(t, stringsOf("ok", "雷"[:1], "雷"[1:]), 3, text, text, Options{})
	var bad *ValueError
	require.ErrorAs(t, err, &bad)
	require.Equal(t, 1, bad.Row)
}

func TestNulls(t *testing.T) {
	column, nullable := Column{Nulls: []byte{0, 1}, Ints: []int64{5, 999}}, bigint
	nullable.Nullable = true
	_, err := convertColumn(t, column, 2, nullable, tinyint, Options{})
	require.ErrorContains(t, err, "allows none", "what lies under a NULL is no value")

	blank := ""
	out, err := convertColumn(t, column, 2, nullable, text, Options{NullString: &blank})
	require.NoError(t, err)
	require.Equal(t, []string{`"5"`, `""`}, []string{out.Show(text, 0), out.Show(text, 1)})
}

func TestNestedErrorsNameTheTopRow(t *testing.T) {
	mapOf := func(value Type) Type { return Type{Kind: Map, Elems: []Field{{Type: text}, {Type: value}}} }
	column := Column{Offsets: []uint32{0, 0, 2, 4}, Elems: []Column{stringsOf("a", "b", "c", "c"), {Ints: []int64{1, 300, 3, 4}}}}
	var bad *ValueError

	_, err := convertColumn(t, column, 3, mapOf(bigint), mapOf(tinyint), Options{})
	require.ErrorAs(t, err, &bad)
	require.Equal(t, `["a": 1, "b": 300]`, column.Show(mapOf(bigint), bad.Row))

	_, err = convertColumn(t, column, 3, mapOf(bigint), mapOf(bigint), Options{})
	require.ErrorAs(t, err, &bad)
	require.Equal(t, 2, bad.Row)
	require.ErrorContains(t, err, "same key twice")
}

func TestStructFieldsMatchByName(t *testing.T) {
	from := Type{Kind: Struct, Elems: []Field{{"Lon", bigint}, {"lat", bigint}}}
	to := Type{Kind: Struct, Elems: []Field{{"lat", bigint}, {"lon", bigint}}}
	out, err := convertColumn(t, Column{Elems: []Column{{Ints: []int64{1}}, {Ints: []int64{2}}}}, 1, from, to, Options{})
	require.NoError(t, err)
	require.Equal(t, "(2, 1)", out.Show(to, 0))

	to.Elems[0].Name = "height"
	_, err = NewConverter([]Field{{"c", from}}, []Field{{"c", to}}, Options{})
	require.ErrorContains(t, err, "same fields")
}

// requireSameAsRational checks that a decimal type takes exactly the numbers that it can hold.
func requireSameAsRational(t *testing.T, value string, to Type) {
	t.Helper()
	got, err := through(t, value, to)
	want, ok := new(big.Rat).SetString(value)
	if err != nil && (!ok || strings.ContainsAny(value, "/_xXoObBpP")) {
		return
	}
	require.True(t, ok, value)
	ten := func(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
	scaled := new(big.Rat).Mul(want, new(big.Rat).SetInt(ten(to.Scale)))
	fits := scaled.IsInt() && scaled.Num().CmpAbs(ten(to.Precision)) < 0
	require.Equal(t, fits, err == nil, "%s into %+v: %v", value, to, err)
	if fits {
		back, _ := new(big.Rat).SetString(got)
		require.Zero(t, want.Cmp(back), "%s became %s", value, got)
	}
}

func TestDecimalsAgreeWithRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func() string {
		out := make([]byte, 1+random.IntN(30))
		for i := range out {
			out[i] = "00000123456789999"[random.IntN(17)]
		}
		return string(out)
	}
	for range 5000 {
		precision := 1 + random.IntN(38)
		requireSameAsRational(t, "-+"[random.IntN(2):][:1]+digits()+"."+digits()[:random.IntN(2)]+"0", decimal(precision, random.IntN(precision+1)))
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"-12.50", "1e3", ".5", "5.", "1e-2", strings.Repeat("9", 39)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if at := strings.IndexAny(value, "eEpP"); at >= 0 && len(value)-at > 4 {
			return // big.Rat would work out the whole power
		}
		requireSameAsRational(t, value, decimal(38, 6))
	})
}
