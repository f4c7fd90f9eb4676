package plan

import (
	"context"
	"fmt"
	"slices"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/fault"
	"ch2hive/export/format"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// Reverse is a job fitted to the way back: from its Hive table into a ClickHouse table.
// Its Fields are only the Hive columns that come back, and it has no Sources.
type Reverse struct {
	*Plan
	// Selection has the ClickHouse column that each of Fields fills.
	Selection clickhouse.Selection
	// Places has the index of each of Fields among the Hive table's columns.
	Places []int
	// Date is nil for a whole table, and where the job's filter picks a day's rows.
	Date *clickhouse.DateColumn
	// Elsewhere says that the table is not the job's source, so that the job's SQL need not fit it.
	Elsewhere bool
	// caveats name the columns that come back otherwise than they left.
	caveats []string
	// unspelled says that the table had no rows to show how its date column spells times.
	unspelled bool
}

// NewReverse maps the Hive table to a ClickHouse table, and refuses a job that cannot be undone there.
func NewReverse(ctx context.Context, ch *clickhouse.Client, j job.Job, table *clickhouse.Table, target *Target, elsewhere bool) (r *Reverse, err error) {
	r = &Reverse{Plan: &Plan{Job: j, Target: target}, Selection: clickhouse.Selection{Table: table}, Elsewhere: elsewhere}
	if err := r.mapBack(); err != nil {
		return nil, err
	}
	if r.Selection, err = ch.Describe(ctx, r.Selection); err != nil {
		return nil, err
	}
	if _, err := batch.NewConverter(r.Fields, r.Selection.Fields(), r.Options()); err != nil {
		return nil, fault.Refused.Wrap(err)
	}
	return r, r.findDate(ctx, ch)
}

// Options are for a Converter from Fields to the Selection's. It leaves null_string to the caller.
func (r *Reverse) Options() batch.Options {
	return batch.Options{TimestampFormat: r.Job.TimestampFormat, FromHive: true}
}

// Whole reports whether each partition holds the whole table, and not a period's rows.
func (r *Reverse) Whole() bool { return r.Job.Snapshot() || r.Job.Merge != nil }

func (r *Reverse) mapBack() error {
	expressions, err := givenExpressions(r.Job, r.Table)
	if err != nil {
		return fault.Usage.Wrap(err)
	}
	var columns []hiveddl.Column
	for i, hive := range r.Table.Columns {
		column, found := r.columnFor(hive, expressions[i])
		if !found || slices.Contains(r.filled(), column.Name) {
			r.caveats = append(r.caveats, "the Hive column "+hive.Name+" is left out")
			continue
		}
		r.Selection.Columns, r.Places, columns = append(r.Selection.Columns, column), append(r.Places, i), append(columns, hive)
	}
	if r.Fields, err = format.Fields(columns); err != nil {
		return fault.Refused.Wrap(err)
	}
	return r.checkReversible(expressions)
}

// columnFor follows an expression only if it just renames. Another table may take any expression's results by their name.
func (r *Reverse) columnFor(hive hiveddl.Column, expression string) (column clickhouse.Column, found bool) {
	table := r.Selection.Table
	if tokens := chsql.Scan(expression); len(tokens) == 1 && tokens[0].IsName() {
		expression = tokens[0].Text
	}
	if _, found = table.Column(expression); found {
		column.Name = expression
	} else if expression == "" || r.Elsewhere {
		var err error
		column, err = matchByName(table, hive)
		if found = err == nil; found && expression != "" {
			r.caveats = append(r.caveats, fmt.Sprintf("column %s holds what %s gave", column.Name, expression))
		}
	}
	stored, _ := table.Column(column.Name)
	return column, found && stored.DefaultKind != "ALIAS"
}

func (r *Reverse) filled() []string { return clickhouse.Load{Inputs: r.Selection.Columns}.Filled() }

func (r *Reverse) checkReversible(expressions []string) error {
	table, filled := r.Selection.Table, r.filled()
	if len(filled) == 0 {
		return fault.Usage.Errorf("%v and %s have no column in common. Fix: check both names", r.Table.Name, table.Name)
	}
	for _, column := range table.Columns {
		isFilled := slices.Contains(filled, column.Name)
		if isFilled && column.Type.HasState() {
			return fault.Refused.Errorf("Hive holds the results of column %s, from which its %s cannot be rebuilt. Fix: restore --into a table with plain columns", column.Name, column.Type.Name)
		}
		if isFilled || r.Elsewhere || column.DefaultKind == "ALIAS" || indexOf(r.Table.PartitionKeys, column.Name) >= 0 {
			continue
		}
		for i, expression := range expressions {
			if chsql.Scan(expression).Mentions(column.Name) && !slices.Contains(r.Places, i) {
				return fault.Refused.Errorf("Hive holds column %s only as %s, which cannot be reversed. Fix: restore --into another table", column.Name, expression)
			}
		}
	}
	return nil
}

func (r *Reverse) findDate(ctx context.Context, ch *clickhouse.Client) (err error) {
	if !r.Whole() {
		if r.Date, err = r.dateColumn(ctx, ch, r.Selection); err != nil {
			return err
		}
		if r.Date == nil && (r.Job.Query != "" || !job.HasPlaceholder(r.Job.Where)) {
			return fault.Refused.Errorf("the job's query picks a day's rows, so nothing tells them apart in %s. Fix: name its --date-column", r.Selection.Table.Name)
		}
	}
	var dateType chtype.Type
	if r.Date != nil {
		dateType = r.Date.Type
	}
	if r.Zone, err = ch.ZoneOf(dateType); err != nil || r.Date == nil || r.Date.Spell == nil {
		return err
	}
	rows, err := ch.Count(ctx, r.Selection)
	r.unspelled = rows == 0
	return err
}
