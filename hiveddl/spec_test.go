package hiveddl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseName(t *testing.T) {
	name, err := ParseName(" `DWD`.Orders_2\r\n")
	require.NoError(t, err)
	assert.Equal(t, "`dwd`.`orders_2`", name.SQL())
	for _, text := range []string{"", "orders", "a.b.c", "a.", "a.b;", "`a.b`", "a.${b}"} {
		_, err := ParseName(text)
		assert.ErrorContains(t, err, "write database.table", text)
	}
}

func TestSpecSpellings(t *testing.T) {
	spec := Spec{{"region", "it's 东/西"}, {"at", "12:00"}}
	assert.Equal(t, "region=it%27s 东%2F西/at=12%3A00", spec.Path())
	assert.Equal(t, "PARTITION (`region`=\"it's 东/西\", `at`='12:00')", spec.SQL())
	assert.Equal(t, "`region` = 'it\\'s 东/西' AND `at` = '12:00'", spec.Where())
}

func TestParseSpecRefuses(t *testing.T) {
	for _, line := range []string{"", "day", "=1", "day=1/", "day=%4", `{"partitions":[{"name":"day=1"}]}`} {
		_, err := ParseSpec(line)
		assert.ErrorContains(t, err, "is not a partition name", line)
	}
}

func TestValidateRefuses(t *testing.T) {
	for _, value := range []string{"", " a", "a\n", "a\tb", "\xff", `a\b`, `'"`, "${x}", "x__HIVE_DEFAULT_PARTITION__", strings.Repeat(":", 90)} {
		assert.ErrorContains(t, Spec{{"day", value}}.Validate(), "cannot be a value of the partition key day", value)
	}
}

func TestTableSpec(t *testing.T) {
	table := Table{Name: Name{"d", "t"}, PartitionKeys: []Column{{Name: "day", Type: Type{Kind: Date}}, {Name: "hour", Type: Type{Kind: TinyInt}}}}
	spec, err := table.Spec(map[string]string{"HOUR": "07", "day": "2024-1-2"})
	require.NoError(t, err)
	assert.Equal(t, "day=2024-01-02/hour=7", spec.Path())

	for want, values := range map[string]map[string]string{
		"one value for each":      {"day": "2024-01-02"},
		"its keys (day, hour)":    {"day": "2024-01-02", "DAY": "2024-01-03"},
		"no partition key region": {"region": "east"},
		`cannot hold "20240102"`:  {"day": "20240102", "hour": "1"},
		`cannot hold "128"`:       {"day": "2024-01-02", "hour": "128"},
	} {
		_, err := table.Spec(values)
		assert.ErrorContains(t, err, want)
	}

	assert.NoError(t, table.CheckTwins(spec, []Spec{spec, {{"day", "2024-01-02"}, {"hour", "08"}}}))
	assert.ErrorIs(t, table.CheckTwins(spec, []Spec{{{"day", "2024-01-02"}, {"hour", "07"}}}), ErrUnsupported)
}

func FuzzSpecPath(f *testing.F) {
	f.Add("a=b/%41+\x00中")
	f.Fuzz(func(t *testing.T, value string) {
		_, _ = ParseSpec(value)
		spec := Spec{{"a", value}, {"b", value}}
		parsed, err := ParseSpec(spec.Path())
		require.NoError(t, err)
		require.Equal(t, spec, parsed)
	})
}
