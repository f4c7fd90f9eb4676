package hiveddl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustParse(t *testing.T, text string) Type {
	t.Helper()
	parsed, err := ParseType(text)
	require.NoError(t, err)
	return parsed
}

func TestParseType(t *testing.T) {
	assert.Equal(t, Type{Kind: Map, Elems: []Field{
		{Type: Type{Kind: Varchar, Length: 3}},
		{Type: Type{Kind: Struct, Elems: []Field{{"Xy", Type{Kind: Decimal, Precision: 10, Scale: 2}}}}},
	}}, mustParse(t, "map<varchar(3),struct<Xy:decimal(10,2)>>"))

	for text, want := range map[string]string{
		"DECIMAL":        "decimal(10,0)",
		" decimal( 5 ) ": "decimal(5,0)",
		"struct<`a`:int, `名`:array<char(255)>>": "struct<a:int,名:array<char(255)>>",
		"uniontype<int,void>":                   "uniontype<int,void>",
		"timestamp with local time zone('UTC')": "timestamp with local time zone",
	} {
		assert.Equal(t, want, mustParse(t, text).String())
	}
}

func TestParseTypeRefuses(t *testing.T) {
	for _, text := range []string{
		"", "text", "int(1)", "int>", "varchar", "char(256)", "decimal(39)", "decimal(2,3)", "array", "array<int",
		"array<int,int>", "map<int>", "struct<int>", "struct<>", strings.Repeat("array<", 1e6),
	} {
		_, err := ParseType(text)
		require.Error(t, err, "%.20s", text)
		assert.Less(t, len(err.Error()), 250)
	}
}

func TestSeparatorLevels(t *testing.T) {
	for text, want := range map[string]int{"int": 0, "array<array<int>>": 2, "struct<a:int,b:map<int,array<int>>>": 4} {
		assert.Equal(t, want, mustParse(t, text).SeparatorLevels(), text)
	}
}

func FuzzParseType(f *testing.F) {
	f.Add("map<char(1),struct<`a``b`:decimal(3,1),c d:uniontype<date>>>")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := ParseType(text); err == nil {
			require.Equal(t, parsed, mustParse(t, parsed.SQL()))
		}
	})
}
