package export

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/export/restore"
)

// Restore replaces periods in ClickHouse with Hive's partitions, oldest first. It goes on past one that fails.
func (r *Runner) Restore(ctx context.Context, request Request, report func(Result)) error {
	if err := r.connectClickHouse(ctx); err != nil {
		return err
	}
	target, table, err := r.openTarget(ctx, !request.DryRun)
	if err != nil {
		return err
	}
	restorer := &restore.Restorer{
		ClickHouse: r.ch, Hive: r.hive, Catalog: r.catalog, HDFS: table,
		Log: r.Log, Watch: r.Watch, Threads: r.threads(), Force: request.Force,
	}
	p, err := restorer.Open(ctx, r.job, target, request.Into, request.DryRun)
	if err != nil {
		return err
	}
	defer restorer.Close()
	periods, err := restoredPeriods(p, request)
	if err != nil {
		return err
	}
	r.Log.Info(fmt.Sprintf("restoring %s (%s), %v -> %v", spanOf(periods), p.Zone, target.Table.Name, restorer.Into))
	for _, period := range periods {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report(r.restorePeriod(ctx, restorer, p, period, request.DryRun))
	}
	return nil
}

func restoredPeriods(p *plan.Reverse, request Request) ([]job.Period, error) {
	periods, err := job.Range(cmp.Or(request.Date, request.From), cmp.Or(request.Date, request.To), p.Partitioning.Unit(), p.Zone, time.Now())
	if len(periods) > 1 && p.Whole() {
		return nil, fault.Usage.Errorf("each of the job's partitions holds the whole table, and %d are chosen. Fix: name one with --date", len(periods))
	}
	return periods, err
}

func (r *Runner) restorePeriod(ctx context.Context, restorer *restore.Restorer, p *plan.Reverse, period job.Period, dryRun bool) Result {
	start, result := time.Now(), Result{Job: r.job.Label(), Period: period, Status: Restored}
	day, err := p.Day(period)
	if err != nil {
		return result.failed(err)
	}
	var outcome restore.Outcome
	if dryRun {
		outcome, err = restorer.Preview(ctx, day)
		result.Status, result.Steps = Planned, restoreSteps(restorer, day, outcome)
	} else {
		outcome, err = restorer.Restore(ctx, day)
	}
	result.Partition, result.Elapsed, result.Notes = day.Spec.Path(), time.Since(start), outcome.Notes
	result.Rows, result.Bytes, result.Files, result.SourceRows = outcome.Rows, outcome.Bytes, outcome.Files, outcome.Replaced
	if err != nil {
		return result.failed(err)
	}
	return result
}

func restoreSteps(restorer *restore.Restorer, day *plan.ReverseDay, outcome restore.Outcome) []Step {
	var columns []string
	for i, column := range day.Selection.Columns {
		columns = append(columns, fmt.Sprintf("%s %s <- %s %s", strings.Join(column.Stored(), ", "), column.Type.Name, day.Fields[i].Name, day.Fields[i].Type.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(day.Load.Constants)) {
		columns = append(columns, fmt.Sprintf("%s <- %q", name, day.Load.Constants[name]))
	}
	steps := []Step{
		{"read", []string{outcome.Reading}},
		{"columns", columns},
		{"replace", []string{fmt.Sprintf("%d rows of %s WHERE %s", outcome.Replaced, restorer.Into, day.Scope)}},
		{"swap", []string{outcome.Swapping}},
	}
	return slices.DeleteFunc(steps, func(s Step) bool { return s.Lines[0] == "" })
}
