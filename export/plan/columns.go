package plan

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// mapColumns finds what fills each Hive column.
func mapColumns(j job.Job, source *clickhouse.Table, target *hiveddl.Table) ([]clickhouse.Column, error) {
	expressions, err := givenExpressions(j, target)
	if err != nil {
		return nil, err
	}
	columns := make([]clickhouse.Column, len(target.Columns))
	for i, hive := range target.Columns {
		if _, isName := source.Column(expressions[i]); isName {
			columns[i].Name = expressions[i]
		} else if expressions[i] != "" {
			columns[i] = clickhouse.Column{Name: hive.Name, Expr: expressions[i]}
		} else if columns[i], err = matchByName(source, hive); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// givenExpressions returns what the job says for each Hive column, or the empty string.
func givenExpressions(j job.Job, target *hiveddl.Table) ([]string, error) {
	if len(j.ColumnList) > 0 {
		list := j.ColumnList
		// Kettle's files often end in the partition's own value, a field that Hive never read.
		for len(list) > len(target.Columns) && namesPartition(list[len(list)-1], j, target) {
			list = list[:len(list)-1]
		}
		if len(list) != len(target.Columns) {
			return nil, fmt.Errorf("`columns` lists %d expressions, but %v has %d columns besides its partition keys. Fix: give one for each, in order",
				len(j.ColumnList), target.Name, len(target.Columns))
		}
		return list, nil
	}
	expressions := make([]string, len(target.Columns))
	for _, name := range slices.Sorted(maps.Keys(j.Columns)) {
		i := indexOf(target.Columns, name)
		if i < 0 {
			return nil, fmt.Errorf("`columns` names %s, which is no data column of %v. Fix: put the Hive column before the colon, and the ClickHouse expression after it", name, target.Name)
		}
		expressions[i] = j.Columns[name]
	}
	return expressions, nil
}

func namesPartition(expression string, j job.Job, target *hiveddl.Table) bool {
	return slices.ContainsFunc(chsql.Scan(expression), func(token chsql.Token) bool {
		return token.IsName() && (token.Text == j.DateColumn || indexOf(target.PartitionKeys, token.Text) >= 0)
	})
}

func indexOf(columns []hiveddl.Column, name string) int {
	return slices.IndexFunc(columns, func(c hiveddl.Column) bool { return strings.EqualFold(c.Name, name) })
}

// named returns the source's columns of this name: the one spelled just so, else all that differ only in case.
func named(source *clickhouse.Table, name string) []string {
	if _, ok := source.Column(name); ok {
		return []string{name}
	}
	var names []string
	for _, column := range source.Columns {
		if strings.EqualFold(column.Name, name) {
			names = append(names, column.Name)
		}
	}
	return names
}

var oddCharacters = regexp.MustCompile(`[^\pL\p{Nd}_]`)

// HiveName is what a source column is called in Hive, whose formats take only letters, digits and _ in a name.
func HiveName(column string) string {
	return oddCharacters.ReplaceAllString(strings.ToLower(column), "_")
}

// renamed returns the source's columns of this HiveName.
func renamed(source *clickhouse.Table, name string) []string {
	var names []string
	for _, column := range source.Columns {
		if HiveName(column.Name) == name {
			names = append(names, column.Name)
		}
	}
	return names
}

func matchByName(source *clickhouse.Table, hive hiveddl.Column) (clickhouse.Column, error) {
	names := named(source, hive.Name)
	if len(names) == 0 {
		names = renamed(source, hive.Name)
	}
	switch {
	case len(names) == 1:
		return clickhouse.Column{Name: names[0]}, nil
	case len(names) > 1:
		return clickhouse.Column{}, fmt.Errorf("the Hive column %s could be %s. Fix: choose with `columns: {%[1]s: %[3]s}`", hive.Name, strings.Join(names, " or "), names[0])
	}
	if expr := zipNested(source, hive); expr != "" {
		return clickhouse.Column{Name: hive.Name, Expr: expr}, nil
	}
	return clickhouse.Column{}, fmt.Errorf("the Hive column %s has no source column of its name. Fix: say what fills it with `columns: {%[1]s: EXPRESSION}`; \"NULL\" leaves it empty", hive.Name)
}

// zipNested joins the arrays n.a and n.b, as which ClickHouse stores a Nested column, for Hive's n array<struct<a,b>>.
func zipNested(source *clickhouse.Table, hive hiveddl.Column) string {
	if hive.Type.Kind != hiveddl.Array || hive.Type.Elems[0].Type.Kind != hiveddl.Struct {
		return ""
	}
	var parameters, arrays []string
	for i, field := range hive.Type.Elems[0].Type.Elems {
		names := named(source, hive.Name+"."+field.Name)
		if len(names) != 1 {
			return ""
		}
		parameters, arrays = append(parameters, fmt.Sprintf("ch2hive_f%d", i)), append(arrays, chsql.Ident(names[0]))
	}
	return fmt.Sprintf("arrayMap((%[1]s) -> tuple(%[1]s), %s)", strings.Join(parameters, ", "), strings.Join(arrays, ", "))
}

// spelling is a column as the job would write it.
func spelling(c clickhouse.Column) string { return cmp.Or(c.Expr, c.Name) }

func (p *Plan) unmapped(s Source) []string {
	var used []string
	for _, column := range s.Selection.Columns {
		used = append(used, cmp.Or(column.Expr, chsql.Ident(column.Name)))
	}
	if s.Date != nil && s.Date.Type.IsDate() && p.Partitioning.Dated() && p.Partitioning.Unit() == job.Day {
		used = append(used, chsql.Ident(s.Date.Name)) // the partition's value says it all
	}
	tokens := chsql.Scan(strings.Join(used, "\n,"))
	var names []string
	for _, column := range s.Selection.Table.Columns {
		if column.DefaultKind != "ALIAS" && !tokens.Mentions(column.Name) && !p.ignores(column.Name) && !p.inPartition(column) {
			names = append(names, column.Name)
		}
	}
	return names
}

// inPartition reports whether a partition key of the column's name holds all that it has to say.
func (p *Plan) inPartition(column clickhouse.TableColumn) bool {
	finer := column.Type.IsDateTime() || column.Type.IsDate() && p.Partitioning.Unit() == job.Month
	return !finer && indexOf(p.Table.PartitionKeys, column.Name) >= 0
}

func (p *Plan) ignores(column string) bool {
	return slices.ContainsFunc(p.Job.IgnoreColumns, func(name string) bool { return strings.EqualFold(name, column) })
}
