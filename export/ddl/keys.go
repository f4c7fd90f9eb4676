package ddl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/export/timeformat"
	"ch2hive/hiveddl"
)

// partitionKeys returns those of the job's `partition`, else one for the day. A merge needs none.
func (s Source) partitionKeys() ([]hiveddl.Column, error) {
	names := slices.Sorted(maps.Keys(s.Job.Partition))
	// Fixed values come first, and then years before months before days.
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(finest(s.Job.Partition[a]), finest(s.Job.Partition[b]))
	})
	if len(names) == 0 && s.Job.Merge == nil {
		name, err := s.dayKey()
		if err != nil {
			return nil, err
		}
		names = []string{name}
	}
	keys := make([]hiveddl.Column, len(names))
	for i, name := range names {
		keys[i] = hiveddl.Column{Name: strings.ToLower(name), Type: hiveddl.Type{Kind: hiveddl.String}}
		if column, ok := s.column(name); ok {
			keys[i].Comment = column.Comment
		}
	}
	return keys, nil
}

func finest(template string) timeformat.Unit {
	format, err := timeformat.CompileTemplate(template)
	if err != nil { // fixed text
		return timeformat.Literal
	}
	return format.Finest()
}

// dayKey is the date column itself if that is a date. A time has more to say than a partition, so it stays a column.
func (s Source) dayKey() (string, error) {
	date, err := s.dateColumn(nil)
	if err != nil {
		return "", err
	}
	if date.Type.IsDate() {
		return plan.HiveName(date.Name), nil
	}
	name := "dt"
	for s.has(name) || s.Job.Columns[name] != "" {
		name += "_day"
	}
	return name, nil
}

// dateColumn returns no column if an expression or the job's own SQL picks a day's rows, or nothing does.
func (s Source) dateColumn(keys []string) (column clickhouse.TableColumn, err error) {
	name := s.Job.DateColumn
	if name == "" && !job.HasPlaceholder(s.Job.Query) && !job.HasPlaceholder(s.Job.Where) {
		name, err = plan.DefaultDateColumn(s.Tables[0], keys, job.Day)
	}
	column, _ = s.column(name)
	return column, err
}

// column finds a column of the first table: the one spelled just so, else one that differs only in case.
func (s Source) column(name string) (clickhouse.TableColumn, bool) {
	for _, column := range s.Tables[0].Columns {
		if _, exact := s.Tables[0].Column(name); column.Name == name || !exact && strings.EqualFold(column.Name, name) {
			return column, true
		}
	}
	return clickhouse.TableColumn{}, false
}

func (s Source) has(name string) bool {
	_, ok := s.column(name)
	return ok
}
