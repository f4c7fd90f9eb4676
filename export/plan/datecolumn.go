package plan

import (
	"context"
	"slices"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
	"ch2hive/export/job"
)

// dateColumn returns nil if no column is to pick a day's rows.
func (p *Plan) dateColumn(ctx context.Context, ch *clickhouse.Client, s clickhouse.Selection) (*clickhouse.DateColumn, error) {
	name := p.Job.DateColumn
	if name == job.NoDateColumn || name == "" && job.HasPlaceholder(p.Job.Query) {
		return nil, nil
	}
	if name == "" {
		var err error
		name, err = DefaultDateColumn(s.Table, p.Partitioning.DateKeys(), p.Partitioning.Unit())
		if err != nil && job.HasPlaceholder(p.Job.Where) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if job.HasPlaceholder(p.Job.Where) && !chsql.Scan(p.Job.Where).Mentions(name) {
			return nil, fault.Usage.Errorf("`where` has a placeholder and %s would pick a day's rows too, so a row on which they disagree would reach no partition. Fix: say which column counts with `date_column`", name)
		}
	}
	date := &clickhouse.DateColumn{Name: name}
	if names := named(s.Table, name); len(names) == 1 {
		column, _ := s.Table.Column(names[0])
		date.Name, date.Type = column.Name, column.Type
	} else {
		s.Columns = []clickhouse.Column{{Name: "date_column", Expr: name}}
		described, err := ch.Describe(ctx, s)
		if err != nil {
			return nil, err
		}
		date.Expr, date.Type = name, described.Columns[0].Source
	}
	if date.Type.IsText() || date.Type.IsInt() {
		if job.HasPlaceholder(p.Job.Query) {
			return nil, fault.Usage.Errorf("a `query` with a placeholder may give no rows from which to learn how %s spells dates. Fix: leave `date_column` out, or make it an expression that gives a date or a time", name)
		}
		if job.HasPlaceholder(p.Job.Where) {
			s.Where = nil // it was filled in for a day that may have no rows
		}
		return date, findSpelling(ctx, ch, s, date)
	}
	return new(ch.Fit(*date)), nil
}

// checkPlaceholders refuses SQL that takes {date} for the period, where that is not a day.
func (p *Plan) checkPlaceholders(date *clickhouse.DateColumn) error {
	sql, unit := p.Job.Query+"\n"+p.Job.Where, p.Partitioning.Unit()
	onlyDate := job.HasPlaceholder(sql) && job.Expand(sql, job.Literals{Date: "{date}"}) == sql
	if onlyDate && !p.Job.Snapshot() && (unit == job.Month || unit == job.Hour && date == nil) {
		return fault.Usage.Errorf("each partition holds one %s, but the job's SQL picks rows by {date}, which is one day. Fix: compare with {start} and {end}", unit)
	}
	return nil
}

// DefaultDateColumn returns the column named like a partition key, else the one in the source's PARTITION BY,
// else its only date or time column. It passes over dates where the periods are hours.
func DefaultDateColumn(source *clickhouse.Table, dateKeys []string, unit job.Unit) (string, error) {
	var likeKey, inPartitionBy, times []string
	for _, column := range source.Columns {
		isTime := column.Type.IsDateTime() || column.Type.IsDate() && unit != job.Hour
		// With keys such as year, month and day, a number named day is only a part of the date.
		isSpelled := len(dateKeys) == 1 && (column.Type.IsText() || column.Type.IsInt())
		if (isTime || isSpelled) && slices.ContainsFunc(dateKeys, func(key string) bool { return strings.EqualFold(key, column.Name) }) {
			likeKey = append(likeKey, column.Name)
		}
		if isTime && slices.Contains(source.PartitionColumns, column.Name) {
			inPartitionBy = append(inPartitionBy, column.Name)
		}
		if isTime {
			times = append(times, column.Name)
		}
	}
	for _, candidates := range [][]string{likeKey, inPartitionBy, times} {
		if len(candidates) == 1 {
			return candidates[0], nil
		}
	}
	if len(times) == 0 {
		return "", fault.Usage.Errorf("the source has no column that says which %s a row belongs to. Fix: name one with `date_column`, or write `date_column: none` to copy the whole table", unit)
	}
	return "", fault.Usage.Errorf("a row's %s could come from %s. Fix: choose with `date_column: %s` or --date-column", unit, strings.Join(times, " or "), times[0])
}
