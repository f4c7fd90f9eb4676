package formattest

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
)

const timestampLayout = "2006-01-02 15:04:05.999999999"

// Show spells a value so that equal values, and no others, give the same text. A map's order does not count.
func Show(t batch.Type, value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case *big.Int:
		return new(big.Rat).SetFrac(v, powerOfTen(t.Scale)).FloatString(t.Scale)
	case time.Time:
		if t.Kind == batch.Date {
			return v.Format(time.DateOnly)
		}
		return v.Format(timestampLayout)
	case string:
		return strconv.Quote(v)
	case Row:
		parts := make([]string, len(v))
		for i, part := range v {
			parts[i] = Show(PartType(t, i), part)
		}
		if t.Kind == batch.Map {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		return fmt.Sprint(v)
	}
}

// PartType returns the type of part i of a nested value. A map's part is a struct of a key and a value.
func PartType(t batch.Type, i int) batch.Type {
	switch t.Kind {
	case batch.List:
		return t.Elems[0].Type
	case batch.Map:
		return batch.Type{Kind: batch.Struct, Elems: t.Elems}
	default:
		return t.Elems[i].Type
	}
}

// RequireSame checks that got has the rows of want in any order, and shows a few of the cells that differ in each column.
func RequireSame(t testing.TB, fields []batch.Field, want, got []Row) {
	t.Helper()
	require.Equal(t, len(want), len(got), "number of rows")
	byID := map[any]Row{}
	for _, row := range got {
		byID[row[0]] = row
	}
	var differences []string
	counts := make([]int, len(fields))
	for _, row := range want {
		if byID[row[0]] == nil {
			require.FailNow(t, "a row is missing", "id %d", row[0])
		}
		for i, f := range fields {
			if w, g := Show(f.Type, row[i]), Show(f.Type, byID[row[0]][i]); w != g && counts[i] < 3 {
				counts[i]++
				differences = append(differences, fmt.Sprintf("%s %s, id %d: wrote %.200s, read %.200s", f.Name, f.Type.Name, row[0], w, g))
			}
		}
	}
	if len(differences) > 0 {
		slices.Sort(differences)
		require.FailNow(t, "cells differ", strings.Join(differences, "\n"))
	}
}
