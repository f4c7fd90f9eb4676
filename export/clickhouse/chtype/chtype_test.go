package chtype

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
)

var examples = map[string]batch.Type{
	"UInt64":                              {Kind: batch.Int, Bits: 64, Unsigned: true},
	"LowCardinality(Nullable(String))":    {Kind: batch.String, Nullable: true},
	"SimpleAggregateFunction(f(1), Int8)": {Kind: batch.Int, Bits: 8},
	"Decimal64(3)":                        {Kind: batch.Decimal, Precision: 18, Scale: 3},
	"Date":                                {Kind: batch.Date, Max: 65535},
	"DateTime64(3, 'UTC')":                {Kind: batch.Timestamp, Scale: 3, Min: -62135596800, Max: 253402300799},
	"DateTime64(9)":                       {Kind: batch.Timestamp, Scale: 9, Min: -9223458436, Max: 9223458436},
	"Tuple(`a b` Bool, Date Float32)": {Kind: batch.Struct, Elems: []batch.Field{
		{Name: "a b", Type: batch.Type{Kind: batch.Bool, Name: "Bool"}},
		{Name: "Date", Type: batch.Type{Kind: batch.Float, Name: "Float32", Bits: 32}},
	}},
}

func TestBatchTypes(t *testing.T) {
	for name, want := range examples {
		parsed, err := Parse(name)
		require.NoError(t, err)
		want.Name = name
		assert.Equal(t, want, parsed.Batch())
	}
}

func TestParseKeepsArguments(t *testing.T) {
	parsed, err := Parse("Tuple(\n    a DateTime('Asia/Tokyo'),\n    b Enum8('x\\'), (' = -1))")
	require.NoError(t, err)
	assert.Equal(t, `Tuple(a DateTime('Asia/Tokyo'), b Enum8('x\'), (' = -1))`, parsed.Name)
	assert.Equal(t, "Asia/Tokyo", parsed.Elems[0].Type.Zone)
	assert.Equal(t, map[int16]string{-1: "x'), ("}, parsed.Elems[1].Type.Enum)
}

func TestParseRejectsBrokenNames(t *testing.T) {
	for _, name := range []string{
		"", "Array", "Array(Int8", "Array(Int8))", "Array(Int8) x", "Map(String)", "Nullable()", "Decimal(5, 6)", "FixedString(0)",
		"DateTime64(10)", "Enum8(a = 1)", "Enum8()", "Enum16('a' = 40000)", strings.Repeat("Array(", 200) + "Int8" + strings.Repeat(")", 200),
	} {
		_, err := Parse(name)
		assert.Error(t, err, name)
	}
}

func FuzzParse(f *testing.F) {
	for name := range examples {
		f.Add(name)
	}
	f.Add("Map(UUID, Nested(a Variant(Int8, String), b Polygon, c Array(AggregateFunction(sum, Int8))))")
	f.Fuzz(func(t *testing.T, name string) {
		parsed, err := Parse(name)
		if err != nil {
			return
		}
		again, err := Parse(parsed.Name)
		require.NoError(t, err)
		require.Equal(t, parsed, again)
		if sql, err := parsed.Plain("x"); err == nil && sql == "x" {
			require.NotZero(t, parsed.Batch().Kind)
		}
	})
}
