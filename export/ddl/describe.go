package ddl

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/hiveddl"
)

// sampledRows is how many rows decide between string and binary. Other bytes in a later row stop a run.
const sampledRows = 1_000_000

// describe gives each column its type. None may be named like another, or like one that is taken.
func (s Source) describe(ctx context.Context, all []wanted, taken []hiveddl.Column) ([]hiveddl.Column, error) {
	if len(all) == 0 {
		return nil, nil
	}
	types, err := s.partTypes(ctx, all)
	if err != nil {
		return nil, err
	}
	var columns []hiveddl.Column
	for _, w := range all {
		if hasName(slices.Concat(taken, columns), w.name) {
			return nil, fault.Usage.Errorf("two columns would be named %s in Hive, which ignores case. Fix: rename each with `columns: {NAME: %s}`, or use `ignore_columns`", w.name, w.parts[0].Name)
		}
		column := hiveddl.Column{Name: w.name, Type: types[0], Comment: w.comment}
		if w.nested {
			column.Type = zipped(w.parts, types)
		}
		columns, types = append(columns, column), types[len(w.parts):]
	}
	return columns, nil
}

func zipped(parts []clickhouse.Column, arrays []hiveddl.Type) hiveddl.Type {
	item := hiveddl.Type{Kind: hiveddl.Struct}
	for i, part := range parts {
		_, name, _ := strings.Cut(strings.ToLower(part.Name), ".")
		item.Elems = append(item.Elems, hiveddl.Field{Name: name, Type: arrays[i].Elems[0].Type})
	}
	return hiveddl.Type{Kind: hiveddl.Array, Elems: []hiveddl.Field{{Type: item}}}
}

// partTypes returns the Hive type of each part of each column.
func (s Source) partTypes(ctx context.Context, all []wanted) ([]hiveddl.Type, error) {
	yesterday := job.PeriodAt(time.Now().In(s.Client.Zone()).AddDate(0, 0, -1), job.Day)
	selection := clickhouse.Selection{Table: s.Tables[0], Query: plan.Expand(s.Job.Query, yesterday)}
	for _, w := range all {
		selection.Columns = append(selection.Columns, w.parts...)
	}
	selection, err := s.Client.Describe(ctx, selection)
	if err != nil {
		return nil, err
	}
	rawBytes, err := s.findRawBytes(ctx, selection)
	if err != nil {
		return nil, err
	}
	types := make([]hiveddl.Type, len(selection.Columns))
	for i, column := range selection.Columns {
		types[i] = typeFor(column.Type, column.Source, rawBytes[i])
	}
	return types, nil
}

// findRawBytes reports which columns hold strings that are not UTF-8, since ClickHouse's types do not say.
func (s Source) findRawBytes(ctx context.Context, selection clickhouse.Selection) ([]bool, error) {
	found := make([]bool, len(selection.Columns))
	var asked []int
	var checks, results []string
	for i, column := range selection.Columns {
		if column.Source.Contains(chtype.Type.IsText) {
			asked = append(asked, i)
			checks = append(checks, fmt.Sprintf("ifNull(isValidUTF8(toString(%s)), 1) = 0 AS ch2hive_%d", column.Plain(), i))
			results = append(results, fmt.Sprintf("max(ch2hive_%d)", i))
		}
	}
	if len(asked) == 0 || !s.Client.Version().AtLeast(20, 3) {
		return found, nil
	}
	rows, err := s.Client.Query(ctx, fmt.Sprintf("SELECT %s FROM (SELECT %s %s LIMIT %d)",
		strings.Join(results, ", "), strings.Join(checks, ", "), selection.From(), sampledRows))
	for i, result := range slices.Concat(rows...) {
		found[asked[i]] = result == "1"
	}
	return found, err
}
