package plan

import (
	"context"
	"fmt"
	"slices"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// CheckKeys refuses rows to which a partition such as region=east would give another region than their own.
func (d *Day) CheckKeys(ctx context.Context, ch *clickhouse.Client) error {
	for i, selection := range d.Selections {
		for _, level := range d.Spec {
			column, agrees := d.agreement(d.Sources[i], level)
			if agrees == "" {
				continue
			}
			others, err := ch.Count(ctx, selection.Filtered("NOT ifNull("+agrees+", 0)"))
			if err != nil {
				return err
			}
			if others > 0 {
				return fault.Refused.Errorf("%d rows have another %s than the partition's %q. Fix: keep them out with `where`, or list the column in `ignore_columns`", others, column, level.Value)
			}
		}
	}
	return nil
}

// CheckMerges refuses a day that its engine's merges tie to other days, unless the job has chosen with `final`.
func (d *Day) CheckMerges(ctx context.Context, ch *clickhouse.Client) error {
	if d.Job.Final != nil {
		return nil
	}
	for i, selection := range d.Selections {
		date, period := d.Sources[i].Date, clickhouse.Period{Start: d.Period.Start(), End: d.Period.End()}
		if date != nil && d.Job.Merge == nil && ch.AddsUpPeriods(selection.Table, *date, period) {
			return fault.Refused.Errorf("%s adds up rows of one key, and neither its key nor its partitions keep days apart by %s, so an amount could reach Hive on two days. "+
				"Fix: copy it whole with `date_column: none`, or say `final: true` if no key spans days", selection.Table.Name, date.Name)
		}
		strays, err := ch.StrayCancels(ctx, selection)
		if err != nil {
			return err
		} else if strays > 0 {
			return fault.Refused.Errorf("%d cancel rows of %s undo rows outside this period, and FINAL would leave them out. "+
				"Fix: say `final: false` to copy every row with its sign, or `final: true` to do without them", strays, selection.Table.Name)
		}
	}
	return nil
}

// agreement returns the source's column of a key's name, and the condition under which it holds the key's value, if that needs checking.
func (d *Day) agreement(source Source, level hiveddl.KeyValue) (name, condition string) {
	names := named(source.Selection.Table, level.Key)
	if len(names) == 0 || d.ignores(level.Key) {
		return "", ""
	}
	column, _ := source.Selection.Table.Column(names[0])
	value := level.Value
	if slices.Contains(d.Partitioning.DateKeys(), level.Key) {
		if source.Date == nil || source.Date.Name == column.Name || !column.Type.IsDate() || d.Period.Unit() == job.Month {
			return "", ""
		}
		value = d.Period.Date()
	}
	return column.Name, fmt.Sprintf("toString(%s) = %s", chsql.Ident(column.Name), chsql.Literal(value))
}
