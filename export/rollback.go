package export

import (
	"cmp"
	"context"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/export/publish"
	"ch2hive/export/state"
	"ch2hive/hiveddl"
)

// Rollback puts back the version of Request.Date that the last rewrite replaced, or with Request.Undo reverses that.
func (r *Runner) Rollback(ctx context.Context, request Request, report func(Result)) error {
	target, table, err := r.openTarget(ctx, !request.DryRun)
	if err != nil {
		return err
	}
	zone, err := r.zoneFor(ctx, request.Date, target)
	if err != nil {
		return err
	}
	periods, err := request.Date.Periods(target.Partitioning.Unit(), zone, time.Now())
	if err != nil {
		return err
	}
	for _, period := range periods {
		start, result := time.Now(), Result{Job: r.job.Label(), Period: period}
		spec, err := target.Spec(period)
		if err == nil {
			result.Partition = spec.Path()
			err = r.rollbackPartition(ctx, table, target, spec, request, &result)
		}
		if result.Elapsed = time.Since(start); err != nil {
			result = result.failed(err)
		}
		report(result)
	}
	return nil
}

// zoneFor asks ClickHouse only for a date that depends on the clock, so that a rollback works while ClickHouse is down.
func (r *Runner) zoneFor(ctx context.Context, date job.Date, target *plan.Target) (*time.Location, error) {
	if date != job.Yesterday && date != job.Today || r.job.Timezone != "" {
		return time.LoadLocation(r.job.Timezone)
	}
	sources, err := r.describeSources(ctx)
	if err != nil {
		return nil, err
	}
	p, err := plan.New(ctx, r.ch, r.job, sources, target)
	if err != nil {
		return nil, err
	}
	return p.Zone, nil
}

func (r *Runner) rollbackPartition(ctx context.Context, table *publish.Table, target *plan.Target, spec hiveddl.Spec, request Request, result *Result) (err error) {
	partition, err := target.Partition(ctx, r.catalog, spec)
	if err != nil {
		return err
	}
	layout, err := target.Table.Layout(partition)
	if err != nil {
		return err
	}
	if layout.Transactional {
		return fault.Refused.Errorf("%v is transactional, so Hive keeps no earlier version. Fix: write the day again with sync", target.Table.Name)
	}
	if r.job.Merge != nil && !request.Undo {
		if err := r.checkLastMerge(ctx, table, spec, partition, result.Period); err != nil {
			return err
		}
	}
	if request.DryRun {
		return previewRollback(ctx, table, spec, partition, request.Undo, result)
	}
	tx, err := table.Begin(ctx, spec, partition)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, tx.Close(ctx)) }()
	changed, err := tx.Rollback(ctx, request.Undo)
	if err != nil {
		return err
	}
	if result.Status = Status(state.RolledBack); request.Undo {
		result.Status = Restored
	}
	if !changed {
		result.Notes = []string{"it was so already"}
	}
	held, err := tx.Inspect(ctx)
	result.holding(held)
	return err
}

// checkLastMerge refuses to undo another day's merge than the one that was named.
func (r *Runner) checkLastMerge(ctx context.Context, table *publish.Table, spec hiveddl.Spec, partition *hiveddl.Partition, period job.Period) error {
	held, err := table.Inspect(ctx, spec, partition)
	if err != nil || held.Manifest == nil || held.RolledBack() {
		return err
	}
	if last := held.Manifest.Merged[r.job.Label()].Period; last != period.String() {
		return fault.Refused.Errorf("only the last merge can be rolled back, and this job's was of %s. Fix: name that date", cmp.Or(last, "no day"))
	}
	return nil
}

func previewRollback(ctx context.Context, table *publish.Table, spec hiveddl.Spec, partition *hiveddl.Partition, undo bool, result *Result) error {
	held, err := table.Inspect(ctx, spec, partition)
	if err != nil {
		return err
	}
	action := "none: it is so already"
	if held.RolledBack() == undo {
		if held, err = table.Kept(ctx, spec); err != nil {
			return err
		}
		if !held.Exists {
			return fault.Refused.Errorf("no earlier version is kept")
		}
		action = "put back the files in " + held.Dir
	}
	result.holding(held)
	result.Status, result.Steps = Planned, []Step{{"action", []string{action}}}
	return nil
}

func (r *Result) holding(held publish.State) {
	d := day{held: held}
	r.Rows, r.Files, r.Bytes = state.Uncounted, len(held.Files), d.heldBytes()
	if m := d.manifest(); m != nil {
		r.Rows = m.Rows
	}
}
