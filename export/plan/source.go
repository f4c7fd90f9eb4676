package plan

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/fault"
	"ch2hive/export/job"
)

// Source is one ClickHouse table or query, mapped to the target's columns.
type Source struct {
	// Selection has a column for each of the target's. Its rows are those of no particular day: see On.
	Selection clickhouse.Selection
	// Date is nil for a snapshot, and where the job's own SQL picks a day's rows.
	Date *clickhouse.DateColumn
	// Unmapped are the columns that reach Hive in no form, and that the job does not ignore.
	Unmapped []string

	job  *job.Job
	zone *time.Location
}

// DescribeSources asks ClickHouse about the job's tables or query. It needs no Hive.
func DescribeSources(ctx context.Context, ch *clickhouse.Client, j job.Job) ([]*clickhouse.Table, error) {
	if j.Query != "" {
		table, err := ch.DescribeQuery(ctx, Expand(j.Query, anyDay()))
		return []*clickhouse.Table{table}, err
	}
	tables := make([]*clickhouse.Table, len(j.Sources))
	for i, name := range j.Sources {
		var err error
		if tables[i], err = ch.DescribeTable(ctx, name); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(tables[:i], func(t *clickhouse.Table) bool { return t.Name == tables[i].Name }) {
			return nil, fault.Usage.Errorf("`source` names %v twice, which would double its rows. Fix: remove one", tables[i].Name)
		}
		if j.Final != nil {
			tables[i].Final = *j.Final
		}
	}
	return tables, nil
}

// anyDay fills placeholders where only the types of the result matter.
func anyDay() job.Period { return job.PeriodAt(time.Now().UTC(), job.Day) }

// Expand replaces {date}, {start} and {end} in the job's SQL.
func Expand(sql string, period job.Period) string {
	instant := func(t time.Time) string {
		return fmt.Sprintf("toDateTime(%d, %s)", t.Unix(), chsql.Literal(t.Location().String()))
	}
	return job.Expand(sql, job.Literals{Date: chsql.Literal(period.Date()), Start: instant(period.Start()), End: instant(period.End())})
}

func (p *Plan) newSource(ctx context.Context, ch *clickhouse.Client, table *clickhouse.Table) (s Source, err error) {
	s = Source{job: &p.Job, Selection: clickhouse.Selection{Table: table}}
	if s.Selection.Columns, err = mapColumns(p.Job, table, p.Table); err != nil {
		return s, fault.Usage.Wrap(err)
	}
	if p.Deletes() {
		flag, err := p.deletedFlag(table)
		if err != nil {
			return s, err
		}
		s.Selection.Columns = append(s.Selection.Columns, flag)
	}
	if s.Selection, err = ch.Describe(ctx, s.Undated(anyDay())); err != nil {
		return s, err
	}
	if _, err := batch.NewConverter(s.Selection.Fields(), p.Fields, p.Options()); err != nil {
		return s, fault.Refused.Wrap(err)
	}
	if s.Date, err = p.dateColumn(ctx, ch, s.Selection); err != nil {
		return s, err
	}
	if err := p.checkPlaceholders(s.Date); err != nil {
		return s, err
	}
	s.Unmapped = p.unmapped(s)
	var dateType chtype.Type
	if s.Date != nil {
		dateType = s.Date.Type
	}
	s.zone, err = ch.ZoneOf(dateType)
	return s, err
}

// Undated returns the rows that the job's own SQL picks for a period, before the date column narrows them.
func (s Source) Undated(period job.Period) clickhouse.Selection {
	selection := s.Selection
	selection.Query, selection.Where = Expand(s.job.Query, period), []string{Expand(s.job.Where, period)}
	return selection
}

// Filter returns the date column's condition for a period, which holds for every row if there is no such column.
func (s Source) Filter(period job.Period) (string, error) {
	if s.Date == nil {
		return "1", nil
	}
	return s.Date.Filter(period.Start(), period.End())
}

// On returns a period's rows.
func (s Source) On(period job.Period) (clickhouse.Selection, error) {
	filter, err := s.Filter(period)
	return s.Undated(period).Filtered(filter), err
}

// DatedByColumn reports whether the date column alone tells one period's rows from another's, so that one query can cover many.
func (s Source) DatedByColumn() bool { return s.Date != nil && !hasPlaceholder(*s.job) }

func hasPlaceholder(j job.Job) bool {
	return job.HasPlaceholder(j.Query) || job.HasPlaceholder(j.Where)
}
