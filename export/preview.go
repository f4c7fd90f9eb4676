package export

import (
	"cmp"
	"context"
	"fmt"

	"ch2hive/export/state"
	"ch2hive/hiveddl"
)

// preview makes the checks of a real run, and fills in what that run would do.
func (r *run) preview(ctx context.Context, d *day, result *Result) error {
	action, err := r.admit(ctx, d)
	if err != nil {
		return err
	}
	result.Status, result.Notes = Planned, d.notes()
	add := func(name string, lines ...string) {
		if len(lines) > 0 {
			result.Steps = append(result.Steps, Step{name, lines})
		}
	}
	if action == state.Register {
		add("action", fmt.Sprintf("register the %d rows that are there", d.heldRows))
	} else {
		verb := "write"
		if r.job.Merge != nil {
			verb = fmt.Sprintf("by the key %v, merge", r.plan.Key)
		}
		add("action", fmt.Sprintf("%s %d rows; the day is %s", verb, d.source.Rows, result.State))
		add("query", queries(d.Selections)...)
		add("columns", r.columnLines()...)
		add("format", describeFormat(d))
	}
	add("location", d.held.Location)
	add("hive", r.statements(d)...)
	if d.LacksEscape() {
		result.Notes = append(result.Notes, fmt.Sprintf("the table has no escape character, so the first %q or line end in a string will stop a run. Fix: %s",
			d.Layout.Text.Separators[0], escapeFix(d)))
	}
	return nil
}

func (r *run) columnLines() (lines []string) {
	width := 0
	for _, field := range r.plan.Fields {
		width = max(width, len(field.Name)+len(field.Type.Name)+1)
	}
	for _, source := range r.plan.Sources {
		for i, column := range source.Selection.Columns {
			field := r.plan.Fields[i]
			lines = append(lines, fmt.Sprintf("%-*s <- %s %s", width, field.Name+" "+field.Type.Name, cmp.Or(column.Expr, column.Name), column.Type.Name))
		}
	}
	return lines
}

func describeFormat(d *day) string {
	if d.HiveWrites() {
		return "the table's, which Hive writes from staged ORC because " + cmp.Or(d.Layout.Reason, "the job is a merge")
	}
	return describeLayout(d.Layout)
}

func describeLayout(l hiveddl.Layout) string {
	switch l.Format {
	case hiveddl.Text:
		escape := "none"
		if l.Text.Escaped {
			escape = fmt.Sprintf("%q", l.Text.Escape)
		}
		return fmt.Sprintf("gzipped text; delimiter %q, escape %s, NULL %q, header lines %d, footer lines %d", l.Text.Separators[0], escape, l.Text.Null, l.Header, l.Footer)
	case hiveddl.OpenCSV:
		return fmt.Sprintf("gzipped CSV; separator %q, quote %q, escape %q, header lines %d, footer lines %d", l.CSV.Separator, l.CSV.Quote, l.CSV.Escape, l.Header, l.Footer)
	default:
		return fmt.Sprintf("%v; codec %s", l.Format, cmp.Or(l.Codec, "Hive's default"))
	}
}

// statements lists what the run would change in Hive's metadata.
func (r *run) statements(d *day) (lines []string) {
	storage := &d.Table.Storage
	if d.Partition != nil {
		storage = &d.Partition.Storage
	}
	if statement, err := hiveddl.AddColumns(d.Table.Name, d.Spec, d.Layout.Missing); err == nil && len(d.Layout.Missing) > 0 {
		lines = append(lines, statement)
	}
	if d.Layout.Transactional {
		return append(lines, "one transaction, from a staging table")
	}
	if !d.held.Registered {
		return append(lines, r.registration().Statement(d.Table.Name, d.Spec, d.held.Location))
	}
	if storage.TrustsStatistics() {
		lines = append(lines, hiveddl.UpdateStatistics(d.Table.Name, d.Spec, d.source.Rows))
	}
	return lines
}
