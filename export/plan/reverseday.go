package plan

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// ReverseDay is the plan for bringing one partition back.
type ReverseDay struct {
	*Reverse
	Period job.Period
	Spec   hiveddl.Spec
	Load   clickhouse.Load
	// Scope holds the ClickHouse rows that the partition replaces.
	Scope clickhouse.Scope
}

// Day plans one period. It calls no server.
func (r *Reverse) Day(period job.Period) (d *ReverseDay, err error) {
	d = &ReverseDay{Reverse: r, Period: period, Load: clickhouse.Load{Inputs: r.Selection.Columns, Constants: map[string]string{}}}
	if d.Spec, err = r.Spec(period); err != nil {
		return nil, err
	}
	for _, level := range d.Spec {
		if column, ok := d.keyColumn(level); ok {
			d.fill(column, d.valueOf(column, level))
		}
	}
	if r.Date != nil && r.Date.Type.IsDate() && period.Unit() == job.Day {
		if column, ok := r.Selection.Table.Column(r.Date.Name); ok {
			d.fill(column, period.Date())
		}
	}
	return d, d.setScope(r.Date)
}

// Within returns the plan for a partition that has only the table's first n columns. The others then count as ones that Hive lacks.
func (d *ReverseDay) Within(n int) (*ReverseDay, error) {
	kept, _ := slices.BinarySearch(d.Places, n)
	whole, narrow := *d.Plan, *d.Reverse
	whole.Fields, narrow.Plan = d.Fields[:kept], &whole
	narrow.Places, narrow.Selection.Columns = d.Places[:kept], d.Selection.Columns[:kept]
	return narrow.Day(d.Period)
}

// keyColumn finds the ClickHouse column that is named like a partition key.
func (d *ReverseDay) keyColumn(level hiveddl.KeyValue) (clickhouse.TableColumn, bool) {
	names := named(d.Selection.Table, level.Key)
	if len(names) != 1 || d.ignores(level.Key) {
		return clickhouse.TableColumn{}, false
	}
	return d.Selection.Table.Column(names[0])
}

func (d *ReverseDay) isDated(level hiveddl.KeyValue) bool {
	return slices.Contains(d.Partitioning.DateKeys(), level.Key)
}

func (d *ReverseDay) fill(column clickhouse.TableColumn, value string) {
	if column.DefaultKind != "ALIAS" && !slices.Contains(d.filled(), column.Name) {
		d.Load.Constants[column.Name] = value
	}
}

// valueOf spells a partition's value as the column takes it, since the two may spell a date differently.
func (d *ReverseDay) valueOf(column clickhouse.TableColumn, level hiveddl.KeyValue) string {
	switch {
	case !d.isDated(level):
	case column.Type.IsDate():
		return d.Period.Date()
	case column.Type.IsDateTime():
		return strconv.FormatInt(d.Period.Start().Unix(), 10)
	case d.Date != nil && d.Date.Name == column.Name && !d.unspelled:
		return d.Date.Spell(d.Period.Start())
	}
	return level.Value
}

func (d *ReverseDay) setScope(date *clickhouse.DateColumn) error {
	d.Scope = clickhouse.Scope{Date: date, Period: clickhouse.Period{Start: d.Period.Start(), End: d.Period.End()}}
	if date != nil {
		filter, err := date.Filter(d.Period.Start(), d.Period.End())
		if err != nil {
			return err
		}
		d.Scope.Where = []string{filter}
	} else if !d.Whole() {
		d.Scope.Where = []string{d.Filter()}
	}
	for _, level := range d.Spec {
		if column, ok := d.keyColumn(level); ok && !d.isDated(level) {
			d.Scope.Fixed = append(d.Scope.Fixed, column.Name)
			d.Scope.Where = append(d.Scope.Where, fmt.Sprintf("toString(%s) = %s", chsql.Ident(column.Name), chsql.Literal(level.Value)))
		}
	}
	return nil
}

// LearnSpelling fits the scope to the staged rows, if the table itself had none to show how its date column spells times.
func (d *ReverseDay) LearnSpelling(ctx context.Context, ch *clickhouse.Client, staged *clickhouse.Table) error {
	if !d.unspelled {
		return nil
	}
	date := *d.Date
	if err := findSpelling(ctx, ch, clickhouse.Selection{Table: staged}, &date); err != nil {
		return err
	}
	return d.setScope(&date)
}

// Filter is the job's `where` for this period, or nothing.
func (d *ReverseDay) Filter() string { return Expand(d.Job.Where, d.Period) }

// Held selects the rows that ClickHouse has in the scope now.
func (d *ReverseDay) Held() clickhouse.Selection {
	held := d.Selection
	held.Where = d.Scope.Where
	return held
}

// Fills reports whether a column gets its values from Hive.
func (d *ReverseDay) Fills(column string) bool {
	_, isConstant := d.Load.Constants[column]
	return isConstant || slices.Contains(d.filled(), column)
}

// Caveats names the columns that do not simply come back.
func (d *ReverseDay) Caveats() []string {
	caveats := slices.Clone(d.caveats)
	if !d.Partitioning.Dated() {
		caveats = append(caveats, "Hive keeps no version for each date, so these are the rows that it holds now")
	}
	for _, column := range d.Selection.Table.Columns {
		if column.DefaultKind != "ALIAS" && !d.Fills(column.Name) {
			caveats = append(caveats, "column "+column.Name+" gets its default, since Hive lacks it")
		}
	}
	return caveats
}
