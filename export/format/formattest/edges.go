package formattest

import (
	"math"
	"math/big"
	"strings"
	"time"

	"ch2hive/export/batch"
)

// Edges returns the values of a scalar type that formats most often get wrong.
func Edges(t batch.Type) []any {
	switch t.Kind {
	case batch.Bool:
		return []any{int64(0), int64(1)}
	case batch.Int:
		greatest := int64(math.MaxInt64) >> (64 - t.Bits)
		return []any{-greatest - 1, int64(-1), int64(0), int64(1), greatest}
	case batch.Float:
		edges := []any{math.NaN(), math.Inf(-1), math.Inf(1), math.Copysign(0, -1), 0.0, -1.5, float64(float32(0.1)), math.MaxFloat32, math.SmallestNonzeroFloat32}
		if t.Bits == 64 {
			edges = append(edges, math.MaxFloat64, math.SmallestNonzeroFloat64, 2e23)
		}
		return edges
	case batch.Decimal:
		greatest := new(big.Int).Sub(powerOfTen(t.Precision), big.NewInt(1))
		return []any{new(big.Int).Neg(greatest), big.NewInt(-1), big.NewInt(0), big.NewInt(1), powerOfTen(t.Precision - 1), greatest}
	case batch.Date:
		return edgeDates
	case batch.Timestamp:
		return edgeTimestamps
	case batch.Binary:
		return []any{"", "\x00", "\xff\xfe", "abcd", `\N`, "\n"}
	default:
		var edges []any
		for _, s := range edgeStrings {
			edges = append(edges, fit(t, s))
		}
		return edges
	}
}

var (
	edgeDates = times(time.DateOnly, "0001-01-01", "1000-03-01", "1582-10-04", "1582-10-10", "1582-10-15", "1899-12-31",
		"1969-12-31", "1970-01-01", "2024-02-29", "9999-12-31")
	edgeTimestamps = times(time.DateTime, "0001-01-01 00:00:00", "1500-03-01 12:00:00.5", "1582-10-10 00:00:00",
		"1899-12-31 23:59:59.999999999", "1969-12-31 23:59:58.5", "1969-12-31 23:59:59", "1969-12-31 23:59:59.000999999",
		"1969-12-31 23:59:59.5", "1970-01-01 00:00:00", "1970-01-01 00:00:00.000000001",
		"1986-05-04 02:30:00", "2024-03-10 02:30:00", // skipped by the clocks of Shanghai and of New York
		"2014-12-31 23:59:59.25", "2024-10-16 08:00:00.0005", "9999-12-31 23:59:59.999999999")
	edgeStrings = []string{
		"", " ", "a", "a ", " a", "a\x01", "ab", `\N`, "NULL", `C:\new\`, "a,b", "line\nend\r", `"`, "\x00", "\ufeffbom", "雷达",
		"，", "😀", "a，", "a😀", "\ud7ff", strings.Repeat("z", 70) + "a", strings.Repeat("z", 70) + "b", strings.Repeat("长", 700),
	}
)

func times(layout string, texts ...string) []any {
	var values []any
	for _, text := range texts {
		t, err := time.Parse(layout, text)
		if err != nil {
			panic(err)
		}
		values = append(values, t)
	}
	return values
}
