package formattest

import (
	"encoding/hex"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"ch2hive/export/batch"
)

// Row holds a value for each column: nil, an int64 (also for a boolean), a *big.Int of a decimal's digits, a float64,
// a time.Time in UTC, a string (also for a binary), or a Row of a list's elements, a struct's fields or a map's pairs.
type Row = []any

// Rand returns a generator that gives the same numbers for the same seed.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Rows makes n rows of Fields, with ids from firstID. Each column takes a random character, as each encoding needs
// its own: few values or many, in runs or sorted, and from no NULLs to nothing else.
func Rows(r *rand.Rand, fields []batch.Field, firstID, n int) []Row {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = append(make(Row, 0, len(fields)), int64(firstID+i))
	}
	for _, f := range fields[1:] {
		g := generator{r, pick(r, 0, 0, 0.1, 0.1, 0.5)}
		for i, v := range g.column(f.Type, n) {
			rows[i] = append(rows[i], v)
		}
	}
	return rows
}

// LargeRows makes a few rows of Fields(String, Binary) whose values, of about 1 MB, span many compressed blocks.
func LargeRows(r *rand.Rand, firstID int) (rows []Row) {
	for id := range int64(3) {
		noise := make([]byte, 1<<20)
		for i := range noise {
			noise[i] = byte(r.Uint32())
		}
		rows = append(rows, Row{int64(firstID) + id, strings.Repeat(hex.EncodeToString(noise[:35_000]), 15), string(noise)})
	}
	return rows
}

// Modernize moves dates and times before 1901 to later centuries and cuts them to microseconds,
// for programs that convert older ones in their own ways or hold no nanoseconds.
func Modernize(rows []Row) {
	for _, row := range rows {
		for i, v := range row {
			switch v := v.(type) {
			case time.Time:
				if row[i] = v.Truncate(time.Microsecond); v.Year() < 1901 {
					row[i] = v.Truncate(time.Microsecond).AddDate(2400, 0, 0)
				}
			case Row:
				Modernize([]Row{v})
			}
		}
	}
}

type generator struct {
	*rand.Rand
	nulls float64
}

func (g generator) column(t batch.Type, n int) []any {
	values := make([]any, n)
	distinct, stay := pick(g.Rand, 3, 200, n, n), pick(g.Rand, 0, 0, 0.97)
	for i := range values {
		switch {
		case i > 0 && g.Float64() < stay:
			values[i] = values[i-1]
		case i >= distinct:
			values[i] = values[g.IntN(distinct)]
		default:
			values[i] = g.nullable(t, false)
		}
	}
	if t.Kind == batch.Int && g.nulls == 0 && g.IntN(2) == 0 {
		slices.SortFunc(values, func(a, b any) int { return big.NewInt(a.(int64)).Cmp(big.NewInt(b.(int64))) })
	}
	if g.IntN(8) == 0 {
		clear(values[:pick(g.Rand, n/2, n)])
	}
	return values
}

func (g generator) nullable(t batch.Type, nested bool) any {
	if g.Float64() < g.nulls {
		return nil
	}
	return g.value(t, nested)
}

func (g generator) value(t batch.Type, nested bool) any {
	parts := Row{}
	switch t.Kind {
	case batch.List:
		for range g.IntN(4) {
			parts = append(parts, g.nullable(t.Elems[0].Type, true))
		}
	case batch.Map:
		for range g.IntN(4) {
			key := g.value(t.Elems[0].Type, true)
			taken := func(pair any) bool { return Show(t.Elems[0].Type, pair.(Row)[0]) == Show(t.Elems[0].Type, key) }
			if !slices.ContainsFunc(parts, taken) {
				parts = append(parts, Row{key, g.nullable(t.Elems[1].Type, true)})
			}
		}
	case batch.Struct:
		for _, f := range t.Elems {
			parts = append(parts, g.nullable(f.Type, true))
		}
	default:
		if t.Kind == batch.Binary && nested {
			return pick(g.Rand, "abcd", "x", "QUJD", "0123456789") // Hive prints these unquoted and unescaped
		}
		if edges := Edges(t); g.IntN(3) == 0 {
			return pick(g.Rand, edges...)
		}
		return g.scalar(t)
	}
	return parts
}

func (g generator) scalar(t batch.Type) any {
	switch t.Kind {
	case batch.Bool:
		return g.Int64N(2)
	case batch.Int:
		return int64(g.Uint64()) >> (63 - g.IntN(t.Bits))
	case batch.Float:
		if t.Bits == 32 {
			return float64(math.Float32frombits(g.Uint32()))
		}
		return pick(g.Rand, math.Float64frombits(g.Uint64()), float64(g.IntN(10000))/100)
	case batch.Decimal:
		n := new(big.Int).Lsh(new(big.Int).SetUint64(g.Uint64()), 64)
		n.Add(n, new(big.Int).SetUint64(g.Uint64())).Mod(n, powerOfTen(1+g.IntN(t.Precision)))
		return n.Mul(n, big.NewInt(pick[int64](g.Rand, 1, -1)))
	case batch.Date:
		return time.Unix(g.day()*day, 0).UTC()
	case batch.Timestamp:
		unit := pick[int64](g.Rand, 1, 10, 1e3, 1e6, 1e8, 1e9)
		return time.Unix(g.day()*day+g.Int64N(day), g.Int64N(1e9)/unit*unit).UTC()
	case batch.Binary:
		b := make([]byte, g.IntN(12))
		for i := range b {
			b[i] = byte(g.Uint32())
		}
		return string(b)
	default:
		letters := pick(g.Rand, []rune("abcXYZ019"), []rune("abcXYZ019"), []rune("aN \\,\"'\t\n\r\x01\x02\x1bé雷达，😀"))
		text := make([]rune, g.IntN(16))
		for i := range text {
			text[i] = pick(g.Rand, letters...)
		}
		return fit(t, string(text))
	}
}

func (g generator) day() int64 {
	return pick(g.Rand, firstDay+g.Int64N(lastDay-firstDay), g.Int64N(lastDay), g.Int64N(50_000)-25_000)
}

// fit makes s a value of a varchar or a char.
func fit(t batch.Type, s string) string {
	if runes := []rune(s); t.Length > 0 && len(runes) > t.Length {
		s = string(runes[:t.Length])
	}
	if t.Padded {
		return strings.TrimRight(s, " ")
	}
	return s
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
