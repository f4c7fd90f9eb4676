package stacktest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// Comparison names the rows that must be the same in ClickHouse and in Hive.
type Comparison struct {
	Source, Target string
	// Where picks the source's rows, and TargetWhere, which defaults to it, the target's.
	Where, TargetWhere string
	// Columns gives the ClickHouse expression for each Hive column that has no source column of its name.
	Columns map[string]string
}

// RequireSameDay is RequireSame for one day of two tables that both have the given name and a column "day".
func (e *Env) RequireSameDay(table, day string) {
	e.t.Helper()
	e.RequireSame(Comparison{Source: table, Target: table, Where: "day = '" + day + "'"})
}

// RequireSame checks that ClickHouse has rows, and that both of Hive's readers give the same value in each cell.
// Arrays, maps and structs are compared as the JSON that each server prints.
func (e *Env) RequireSame(c Comparison) {
	e.t.Helper()
	columns := e.dataColumns(c.Target)
	var inSource, inTarget []string
	for _, column := range columns {
		inSource = append(inSource, column.expression(c.Columns))
		inTarget = append(inTarget, "`"+column.name+"`")
	}
	want := e.ClickHouse(selectFrom(inSource, c.Source, c.Where))
	require.NotEmpty(e.t, want, "ClickHouse has no rows to compare")
	normalize(want, columns)

	// The constant keeps Hive from seeing SELECT *, which it would answer without the vectorized reader.
	query := selectFrom(append(inTarget, "0"), c.Target, cmp.Or(c.TargetWhere, c.Where))
	for name, reader := range map[string]Reader{"row": RowReader, "vectorized": VectorizedReader} {
		got := e.Hive(query, reader...)
		normalize(got, columns)
		require.NoError(e.t, firstDifference(want, got, columns), "Hive's %s reader on %s", name, e.Expand(c.Target))
	}
}

func selectFrom(expressions []string, table, where string) string {
	return "SELECT " + strings.Join(expressions, ", ") + " FROM " + table + " WHERE " + cmp.Or(where, "1 = 1")
}

// column is a Hive column. Its kind is its type without arguments: decimal, array.
type column struct{ name, kind string }

// dataColumns leaves out the partition keys, which DESCRIBE prints last and then again under a heading.
func (e *Env) dataColumns(table string) []column {
	e.t.Helper()
	var columns []column
	inKeys := false
	for _, row := range e.Hive("DESCRIBE " + table) {
		name := strings.TrimSpace(row[0])
		switch {
		case name == "" || strings.HasPrefix(name, "#"):
			inKeys = true
		case inKeys:
			columns = columns[:len(columns)-1]
		default:
			columns = append(columns, column{name, strings.FieldsFunc(row[1], endsKind)[0]})
		}
	}
	return columns
}

func endsKind(r rune) bool { return r == '(' || r == '<' || r == ' ' }

func (c column) expression(given map[string]string) string {
	expression := cmp.Or(given[c.name], "`"+c.name+"`")
	if c.kind == "array" || c.kind == "map" || c.kind == "struct" {
		return "toJSONString(" + expression + ")"
	}
	return expression
}

// normalize gives equal values equal text, and sorts the rows.
func normalize(rows Rows, columns []column) {
	for _, row := range rows {
		for i, column := range columns {
			if row[i] != Null {
				row[i] = column.canonical(row[i])
			}
		}
	}
	slices.SortFunc(rows, slices.Compare)
}

func (c column) canonical(value string) string {
	switch c.kind {
	case "decimal", "timestamp":
		if strings.Contains(value, ".") {
			return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
		}
	case "float", "double":
		bits := map[string]int{"float": 32, "double": 64}[c.kind]
		if number, err := strconv.ParseFloat(value, bits); err == nil {
			return strconv.FormatFloat(number, 'g', -1, bits)
		}
	case "boolean":
		if truth, err := strconv.ParseBool(value); err == nil {
			return strconv.FormatBool(truth)
		}
	case "char":
		return strings.TrimRight(value, " ")
	}
	return value
}

func firstDifference(want, got Rows, columns []column) error {
	if len(got) != len(want) {
		return fmt.Errorf("ClickHouse has %d rows and Hive %d", len(want), len(got))
	}
	for r := range want {
		for i, column := range columns {
			if got[r][i] != want[r][i] {
				return fmt.Errorf("%s is %q in ClickHouse and %q in Hive\nClickHouse: %q\nHive:       %q",
					column.name, want[r][i], got[r][i], want[r], got[r][:len(columns)])
			}
		}
	}
	return nil
}
