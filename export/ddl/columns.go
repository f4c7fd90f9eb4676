package ddl

import (
	"maps"
	"slices"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
	"ch2hive/export/plan"
	"ch2hive/hiveddl"
)

// wanted is a Hive column to be made.
type wanted struct {
	name, comment string
	// parts has the one column or expression that fills it, or the arrays of a Nested column.
	parts  []clickhouse.Column
	nested bool
}

func (s Source) wantExpression(name, expr string) wanted {
	if column, isName := s.Tables[0].Column(expr); isName {
		return wanted{name: name, comment: column.Comment, parts: []clickhouse.Column{{Name: expr}}}
	}
	column, _ := s.column(name)
	return wanted{name: name, comment: column.Comment, parts: []clickhouse.Column{{Name: name, Expr: expr}}}
}

// firstColumns returns the columns of a new table.
func (s Source) firstColumns(keys []hiveddl.Column) ([]wanted, error) {
	var columns []wanted
	for _, expr := range s.Job.ColumnList {
		if _, isName := s.Tables[0].Column(expr); !isName {
			return nil, fault.Usage.Errorf("`columns` is a list, so %s has no name. Fix: write it as a map, {hive_column: expression}", expr)
		}
		if !hasName(keys, expr) {
			columns = append(columns, s.wantExpression(plan.HiveName(expr), expr))
		}
	}
	for _, key := range keys {
		if column, _ := s.column(key.Name); column.Type.IsDateTime() && !s.accountsFor(column.Name) {
			return nil, fault.Usage.Errorf("the partition key %s would hide the source's column of that name, and lose its times. "+
				"Fix: name the key otherwise, or keep the column with `columns: {%[1]s_time: %s}`", key.Name, column.Name)
		}
	}
	if len(s.Job.ColumnList) == 0 {
		columns = s.missingFrom(nil, func(name string) bool { return hasName(keys, plan.HiveName(name)) })
	}
	if len(columns) == 0 {
		return nil, fault.Usage.Errorf("the source has no column besides the partition keys, and Hive needs one. Fix: add one in `columns`")
	}
	return columns, nil
}

// newColumns returns what an existing table lacks. A list in `columns` has a fixed length, so it can gain none.
func (s Source) newColumns(table *hiveddl.Table) []wanted {
	if len(s.Job.ColumnList) > 0 {
		return nil
	}
	var keys []string
	for _, key := range table.PartitionKeys {
		keys = append(keys, key.Name)
	}
	date, _ := s.dateColumn(keys) // a run reports a date column that is in doubt
	return s.missingFrom(table.Columns, func(name string) bool {
		return hasName(table.PartitionKeys, plan.HiveName(name)) || name == date.Name && date.Type.IsDate() && len(keys) > 0
	})
}

// missingFrom lists, in the source's order, its columns that reach Hive in no form, and those that `columns` adds.
func (s Source) missingFrom(existing []hiveddl.Column, inPartition func(name string) bool) (columns []wanted) {
	given := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Job.Columns)), func(name string) bool { return hasName(existing, name) })
	takeGiven := func(matches func(name string) bool) {
		for _, name := range given {
			if matches(name) {
				columns = append(columns, s.wantExpression(strings.ToLower(name), s.Job.Columns[name]))
			}
		}
		given = slices.DeleteFunc(given, matches)
	}
	for _, column := range s.Tables[0].Columns {
		takeGiven(func(name string) bool { return chsql.Scan(s.Job.Columns[name]).Mentions(column.Name) })
		if column.DefaultKind != "ALIAS" && !s.accountsFor(column.Name) && !inPartition(column.Name) && !fills(existing, column.Name) && s.allHave(column.Name) {
			columns = appendColumn(columns, column, existing)
		}
	}
	takeGiven(func(string) bool { return true })
	return columns
}

// appendColumn gathers the arrays n.a and n.b, as which ClickHouse stores a Nested column, into one column n.
func appendColumn(columns []wanted, column clickhouse.TableColumn, existing []hiveddl.Column) []wanted {
	part := clickhouse.Column{Name: column.Name}
	group, field, _ := strings.Cut(strings.ToLower(column.Name), ".")
	if column.Type.Base != "Array" || field == "" || plan.HiveName(field) != field || plan.HiveName(group) != group || hasName(existing, group) {
		return append(columns, wanted{name: plan.HiveName(column.Name), comment: column.Comment, parts: []clickhouse.Column{part}})
	}
	if i := slices.IndexFunc(columns, func(w wanted) bool { return w.nested && w.name == group }); i >= 0 {
		columns[i].parts = append(columns[i].parts, part)
		return columns
	}
	return append(columns, wanted{name: group, comment: column.Comment, parts: []clickhouse.Column{part}, nested: true})
}

// accountsFor reports whether the job itself says what becomes of a source column.
func (s Source) accountsFor(column string) bool {
	expressions := slices.Concat(slices.Collect(maps.Values(s.Job.Columns)), s.Job.ColumnList)
	if s.Job.Merge != nil {
		expressions = append(expressions, s.Job.Merge.Deleted)
	}
	names := slices.Concat(slices.Collect(maps.Keys(s.Job.Columns)), s.Job.IgnoreColumns)
	return slices.ContainsFunc(expressions, func(expr string) bool { return expr == column || chsql.Scan(expr).Mentions(column) }) ||
		slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column) })
}

// allHave is false for a column that some table of a source list could not fill.
func (s Source) allHave(column string) bool {
	return !slices.ContainsFunc(s.Tables, func(table *clickhouse.Table) bool {
		return !Source{Tables: []*clickhouse.Table{table}}.has(column)
	})
}

// fills reports whether a source column goes by its name into one of the Hive columns.
func fills(existing []hiveddl.Column, column string) bool {
	group, field, _ := strings.Cut(column, ".")
	return hasName(existing, column) || hasName(existing, plan.HiveName(column)) || slices.ContainsFunc(existing, func(c hiveddl.Column) bool {
		return strings.EqualFold(c.Name, group) && c.Type.Kind == hiveddl.Array &&
			slices.ContainsFunc(c.Type.Elems[0].Type.Elems, func(f hiveddl.Field) bool { return strings.EqualFold(f.Name, field) })
	})
}

func hasName(columns []hiveddl.Column, name string) bool {
	return slices.ContainsFunc(columns, func(c hiveddl.Column) bool { return strings.EqualFold(c.Name, name) })
}
