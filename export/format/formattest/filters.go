package formattest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/format"
	"ch2hive/hiveddl"
)

// RequireFilters fills the empty table with small groups of edge values, and checks
// that Hive finds the same rows for each comparison whether or not it skips groups by their statistics.
// Rows with a value for which excused, unless nil, is true may differ.
//
// A group has values in one column only. So one query can try every column, joined by OR, and none keeps a group for another.
func (t *Table) RequireFilters(f format.Format, excused func(value any) bool, settings ...string) {
	test := t.hive.t
	test.Helper()
	groups := edgeGroups(t.Fields)
	for _, rows := range groups {
		DropRefused(test, Rand(0), f, t.Fields, rows)
	}
	t.Add(WriteGroups(test, f, t.Fields, groups), f.Extension())

	conditions := []string{"c1 IS NULL", "c1 IS NOT NULL"}
	for i := range edgeStrings {
		for _, operator := range []string{"=", "<", "<=", ">", ">="} {
			var terms []string
			for _, field := range t.Fields[1:] {
				if edges := Edges(field.Type); i < len(edges) {
					terms = append(terms, field.Name+" "+operator+" "+literal(field.Type, edges[i]))
				}
			}
			conditions = append(conditions, strings.Join(terms, " OR "))
		}
	}
	// Outside WHERE a condition reaches no reader.
	truth, err := t.hive.Query(fmt.Sprintf("SELECT id, %s FROM %s", strings.Join(conditions, ", "), t.Name), fetch)
	require.NoError(test, err)
	rows := slices.Concat(groups...)
	for i, condition := range conditions {
		found, err := t.hive.Query("SELECT id FROM "+t.Name+" WHERE "+condition, append([]string{fetch, pushDown}, settings...)...)
		require.NoError(test, err, condition)
		ids := map[string]bool{}
		for _, row := range found {
			ids[*row[0]] = true
		}
		var wrong []string
		for id, row := range truth {
			if want := row[i+1] != nil && *row[i+1] == "true"; want != ids[*row[0]] && (excused == nil || !slices.ContainsFunc(rows[id], excused)) {
				wrong = append(wrong, t.describe(rows[id]))
			}
		}
		assert.Empty(test, slices.Compact(wrong), "WHERE %s", condition)
	}
}

func (t *Table) describe(row Row) string {
	for i, f := range t.Fields[1:] {
		if row[i+1] != nil {
			return fmt.Sprintf("%s %s %.40s", f.Name, f.Type.Name, Show(f.Type, row[i+1]))
		}
	}
	return "NULL"
}

// edgeGroups has each edge alone, and with its neighbour and a NULL. Ids count from 0.
func edgeGroups(fields []batch.Field) (groups [][]Row) {
	var id int64
	for i, f := range fields[1:] {
		edges := Edges(f.Type)
		for j, v := range edges {
			for _, values := range [][]any{{v}, {v, nil, edges[(j+1)%len(edges)]}} {
				var rows []Row
				for _, v := range values {
					row := make(Row, len(fields))
					row[0], row[i+1] = id, v
					rows, id = append(rows, row), id+1
				}
				groups = append(groups, rows)
			}
		}
	}
	return groups
}

func literal(t batch.Type, v any) string {
	text := strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(Show(t, v))
	switch t.Kind {
	case batch.String:
		text = v.(string)
	case batch.Bool:
		return fmt.Sprint(v == int64(1))
	}
	return fmt.Sprintf("CAST(%s AS %s)", hiveddl.QuoteString(text), t.Name)
}

// RequireSkips shows that Hive uses the statistics of every column: it adds to the empty table a file
// of the low row whose data is wrecked, and one of the high row, and asks for the high one.
func (t *Table) RequireSkips(f format.Format, low, high Row, settings ...string) {
	test := t.hive.t
	test.Helper()
	wrecked := WriteGroups(test, f, t.Fields, [][]Row{{low}})
	copy(wrecked[4:], slices.Repeat([]byte{0xFF}, 40))
	t.Add(wrecked, f.Extension())
	t.Add(WriteGroups(test, f, t.Fields, [][]Row{{high}}), f.Extension())

	settings = append([]string{fetch, pushDown}, settings...)
	_, err := t.hive.Query("SELECT * FROM "+t.Name+" WHERE id >= 0", settings...)
	require.Error(test, err, "the wrecked file was read")
	for i, field := range t.Fields {
		rows, err := t.hive.Query(fmt.Sprintf("SELECT * FROM %s WHERE %s >= %s", t.Name, field.Name, literal(field.Type, high[i])), settings...)
		assert.NoError(test, err, field.Type.Name)
		assert.Len(test, rows, 1, field.Type.Name)
	}
}
