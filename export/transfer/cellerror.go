package transfer

import (
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
)

// CellError is a value that the target cannot hold, with all that a person needs to find it.
type CellError struct {
	*batch.ValueError
	// Where names the column and the row.
	Where string
	Value string
}

func (e *CellError) Error() string {
	return fmt.Sprintf("%s: %s %s. Fix: %s", e.Where, e.Value, e.Problem, e.Fix)
}

// explain names the row by its sorting key, or by its first columns if the selection has none of that.
func (t *Transfer) explain(bad *batch.ValueError, p parcel, rows *batch.Batch) *CellError {
	const mostShown = 3
	selection := t.Selections[p.selection]
	show := func(i int) string { return rows.Columns[i].Show(selection.Columns[i].Type, bad.Row) }
	inKey := func(c clickhouse.Column) bool { return slices.Contains(selection.Table.SortingColumns, c.Name) }
	hasKey := slices.ContainsFunc(selection.Columns, inKey)
	var identity []string
	for i, column := range selection.Columns {
		if len(identity) < mostShown && (!hasKey || inKey(column)) {
			identity = append(identity, column.Name+" = "+show(i))
		}
	}
	where := fmt.Sprintf("column %s of row %d (%s)", t.Fields[bad.Column].Name, p.rowsBefore+int64(bad.Row)+1, strings.Join(identity, ", "))
	return &CellError{bad, where, show(bad.Column)}
}
