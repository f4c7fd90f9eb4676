package export

import (
	"context"
	"errors"
	"slices"

	"ch2hive/export/clickhouse"
	"ch2hive/export/ddl"
	"ch2hive/export/fault"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// The statuses that DDL gives, besides Planned.
const (
	Applied  Status = "applied"
	UpToDate Status = "up-to-date"
)

// DDL reports the statements that the job's target needs, and runs them unless the request is a dry run.
func (r *Runner) DDL(ctx context.Context, request Request, report func(Result)) error {
	change, err := r.changeTable(ctx, request)
	if err != nil {
		return err
	}
	result := Result{Job: r.job.Label(), Status: Applied, Notes: change.Notes, Steps: []Step{{"statements", change.Statements}}}
	switch {
	case len(change.Statements) == 0:
		result.Status, result.Steps = UpToDate, nil
	case request.DryRun:
		result.Status = Planned
	}
	report(result)
	return nil
}

func (r *Runner) changeTable(ctx context.Context, request Request) (change ddl.Change, err error) {
	name, err := hiveddl.ParseName(r.job.Target)
	if err != nil {
		return change, fault.Usage.Errorf("target: %w", err)
	}
	tables, err := r.describeSources(ctx)
	if err != nil {
		return change, err
	}
	source := ddl.Source{Client: r.ch, Job: r.job, Tables: tables}
	table, err := r.catalog.Table(ctx, name)
	switch {
	case errors.Is(err, hiveddl.ErrNoTable):
		return r.createTable(ctx, source, name, request)
	case err != nil:
		return change, err
	}
	change, err = r.alterTable(ctx, source, table, request.DryRun)
	if layout, _ := table.Layout(nil); request.Format != hiveddl.Other && request.Format != layout.Format {
		change.Notes = append(change.Notes, "the table exists and keeps its format; --format is for a new one")
	}
	return change, err
}

func (r *Runner) createTable(ctx context.Context, source ddl.Source, name hiveddl.Name, request Request) (ddl.Change, error) {
	change, err := source.Create(ctx, name, request.Format)
	if err != nil {
		return change, err
	}
	databases, err := r.hive.Query(ctx, "SHOW DATABASES")
	if err != nil {
		return change, err
	}
	if !slices.ContainsFunc(databases, func(row hs2.Row) bool { return *row[0] == name.Database }) {
		change.Statements = slices.Insert(change.Statements, 0, "CREATE DATABASE IF NOT EXISTS "+hiveddl.QuoteName(name.Database))
	}
	if request.DryRun {
		return change, nil
	}
	for _, statement := range change.Statements {
		if err := r.hive.Exec(ctx, statement); err != nil {
			return change, err
		}
	}
	return change, nil
}

// alterForRun is the job's `alter`. It reports whether the table has changed.
func (r *Runner) alterForRun(ctx context.Context, sources []*clickhouse.Table, table *hiveddl.Table, dryRun bool) (bool, error) {
	change, err := r.alterTable(ctx, ddl.Source{Client: r.ch, Job: r.job, Tables: sources}, table, dryRun)
	if err != nil {
		return false, err
	}
	verb := "ran "
	if dryRun {
		verb = "would first run "
	}
	for _, statement := range change.Statements {
		r.Log.Info(verb + statement)
	}
	return len(change.Statements) > 0 && !dryRun, nil
}

// alterTable takes a statement that fails as done if nothing is needed afterwards: another run may have been quicker.
func (r *Runner) alterTable(ctx context.Context, source ddl.Source, table *hiveddl.Table, dryRun bool) (ddl.Change, error) {
	change, err := source.Alter(ctx, table)
	if err != nil || dryRun {
		return change, err
	}
	if slices.Contains(change.Statements, hiveddl.SetEscape(table.Name)) {
		if err := r.checkEscapeUnused(ctx, table); err != nil {
			return change, err
		}
	}
	var failure error
	for _, statement := range change.Statements {
		failure = errors.Join(failure, r.hive.Exec(ctx, statement))
	}
	if failure == nil {
		return change, nil
	}
	if table, err = r.catalog.Table(ctx, table.Name); err == nil {
		if left, err := source.Alter(ctx, table); err == nil && len(left.Statements) == 0 {
			return change, nil
		}
	}
	return change, failure
}
