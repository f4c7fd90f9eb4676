// Package ddl works out the statements that make a Hive table fit a job's source. None of them drops or narrows anything.
package ddl

import (
	"context"
	"slices"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// Source is a job with its tables, from plan.DescribeSources.
type Source struct {
	Client *clickhouse.Client
	Job    job.Job
	Tables []*clickhouse.Table
}

// Change is what Hive needs.
type Change struct {
	Statements []string
	// Notes say what else a person should know.
	Notes []string
}

// nestedLimits is what is lost on a nested column in each format but ORC.
var nestedLimits = map[hiveddl.Format]string{
	hiveddl.Text:    "text cannot hold an array of one empty string or one NULL, and such a value stops a run; --format orc holds all",
	hiveddl.Parquet: "Hive 3.1 misreads NULLs in Parquet's nested columns unless hive.vectorized.execution.enabled=false; it reads --format orc rightly",
}

// Create returns the CREATE TABLE for the job's target. The format hiveddl.Other stands for the default:
// text, or ORC if a column is nested.
func (s Source) Create(ctx context.Context, name hiveddl.Name, format hiveddl.Format) (change Change, err error) {
	table := hiveddl.NewTable{Name: name, Format: format}
	if table.PartitionKeys, err = s.partitionKeys(); err != nil {
		return change, err
	}
	wanted, err := s.firstColumns(table.PartitionKeys)
	if err != nil {
		return change, err
	}
	if table.Columns, err = s.describe(ctx, wanted, table.PartitionKeys); err != nil {
		return change, err
	}
	if table.Comment, err = s.comment(ctx); err != nil {
		return change, err
	}
	switch nested := slices.ContainsFunc(table.Columns, isNested); {
	case format == hiveddl.Other && nested:
		table.Format = hiveddl.ORC
	case format == hiveddl.Other:
		table.Format = hiveddl.Text
	case nested && nestedLimits[format] != "":
		change.Notes = []string{nestedLimits[format]}
	}
	statement, err := hiveddl.CreateTable(table)
	change.Statements = []string{statement}
	return change, err
}

// Alter returns the new columns and the escape character that an existing table needs. There may be no statement.
func (s Source) Alter(ctx context.Context, table *hiveddl.Table) (change Change, err error) {
	layout, err := table.Layout(nil)
	if err != nil {
		return change, err
	}
	added, err := s.describe(ctx, s.newColumns(table), slices.Concat(table.Columns, table.PartitionKeys))
	if err != nil {
		return change, err
	}
	if len(added) > 0 {
		statement, err := hiveddl.AddColumns(table.Name, nil, added)
		if err != nil {
			return change, err
		}
		change.Statements = append(change.Statements, statement)
	}
	hasText := slices.ContainsFunc(slices.Concat(table.Columns, added), func(c hiveddl.Column) bool { return holdsText(c.Type) })
	if layout.Format == hiveddl.Text && !layout.Text.Escaped && hasText {
		change.Statements = append(change.Statements, hiveddl.SetEscape(table.Name))
	}
	return change, nil
}

// comment returns that of the first table.
func (s Source) comment(ctx context.Context) (string, error) {
	name := s.Tables[0].Name
	if name == (chsql.Name{}) || !s.Client.Version().AtLeast(21, 8) {
		return "", nil
	}
	rows, err := s.Client.Query(ctx, "SELECT comment FROM system.tables WHERE "+name.Matches("name"))
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}
