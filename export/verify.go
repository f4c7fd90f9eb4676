package export

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/state"
	"ch2hive/export/verify"
)

// The statuses that Verify gives.
const (
	Equal   Status = "equal"
	Intact  Status = "intact"
	Differs Status = "differs"
)

// Verify compares what Hive reads with what ClickHouse holds, for each period of the request. It changes nothing.
func (r *Runner) Verify(ctx context.Context, request Request, report func(Result)) error {
	run, err := r.open(ctx, request, false)
	if err != nil {
		return err
	}
	last := cmp.Or(request.Date, request.To, job.Yesterday)
	periods, err := run.periodsBetween(cmp.Or(request.From, last), last)
	if err != nil {
		return err
	}
	run.announce("verify", periods)
	days := newDays(periods, state.Permits{})
	if err := run.surveySources(ctx, days); err != nil {
		return err
	}
	for _, d := range days {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		start, result := time.Now(), Result{Job: r.job.Label(), Period: d.period, SourceRows: d.source.Rows, Expires: d.expiry.At}
		if err := run.verifyDay(ctx, d, &result); err != nil {
			result = result.failed(err)
		}
		result.Elapsed = time.Since(start)
		report(result)
	}
	return nil
}

func (r *run) verifyDay(ctx context.Context, d *day, result *Result) (err error) {
	if d.Day, err = r.plan.Day(ctx, r.catalog, d.period); err != nil {
		return err
	}
	result.Partition = d.Spec.Path()
	if d.held, err = r.table.Snapshot(ctx, d.Spec, d.Partition); err != nil {
		return err
	}
	result.Files, result.Bytes = len(d.held.Files), d.heldBytes()
	switch {
	case !d.held.Registered && d.held.Empty():
		return fault.Differs.Errorf("Hive has no such partition, and ClickHouse has %d rows for it. Fix: run sync for this date", d.source.Rows)
	case !d.held.Registered:
		return fault.Differs.Errorf("%s has files, but Hive has no partition for them. Fix: run backfill for this date", d.held.Location)
	}
	err = r.judge(ctx, d, result)
	// What Hive read during a rewrite proves nothing either way.
	if swapped := r.table.Confirm(ctx, d.held); swapped != nil {
		result.Comparison = nil
		return swapped
	}
	return err
}

// judge takes ClickHouse's word for a day as long as that is good, and else the manifest's.
func (r *run) judge(ctx context.Context, d *day, result *Result) error {
	var doubt string
	switch {
	case r.job.Merge != nil:
		doubt = "a merged table holds more than one day's rows"
	case r.pastSnapshot(d.period):
		doubt = "the source is a snapshot of the present"
	case d.source.Rows == 0 && !d.held.Empty():
		doubt = "ClickHouse has no rows for this day"
	default:
		result.Status = Equal
		if err := r.compare(ctx, d, result); fault.KindOf(err) != fault.Differs || !d.expiring() {
			return err
		}
		doubt = "a TTL has reached this day in ClickHouse"
	}
	result.Status, result.Comparison = Intact, nil
	if err := r.checkManifest(ctx, d, result); err != nil {
		return fmt.Errorf("%s, and %w", doubt, err)
	}
	result.Notes = append(result.Notes, doubt+", so the files were checked against the manifest")
	return nil
}

// verifyWritten is the job's `verify`. A merge is checked as it is made, since its result is not the day's rows.
func (r *run) verifyWritten(ctx context.Context, d *day, result *Result) error {
	if !r.job.Verify || result.Status != Written || r.job.Merge != nil {
		return nil
	}
	if err := r.compare(ctx, d, result); err != nil {
		return fmt.Errorf("the day is published, but not verified: %w", err)
	}
	return nil
}

// checkManifest reads every byte of the files, and has Hive count their rows.
func (r *run) checkManifest(ctx context.Context, d *day, result *Result) (err error) {
	manifest := d.held.Manifest
	if d.Layout.Transactional { // Hive compacts the files as it likes, so this manifest lists none
		if manifest, err = r.table.StoredManifest(ctx, d.Spec); err != nil {
			return err
		}
	}
	switch {
	case d.held.Damaged:
		return fault.Differs.Errorf("the manifest in %s is damaged", d.held.Location)
	case manifest == nil || manifest.Foreign:
		return fault.Refused.Errorf("no manifest describes its files, so there is nothing to compare them with")
	case !d.held.Intact && !d.Layout.Transactional:
		return fault.Differs.Errorf("the files in %s are not those of the manifest, by name or size", d.held.Location)
	}
	for _, file := range manifest.Files {
		found, err := r.table.Checksum(ctx, d.held.Dir, file.Name)
		if err != nil {
			return err
		}
		if found != file {
			return fault.Differs.Errorf("%s has the checksum %s where the manifest has %s", file.Name, found.CRC32C, file.CRC32C)
		}
	}
	if result.Rows, err = r.hiveRows(d).Count(ctx); err == nil && result.Rows != manifest.Rows {
		return fault.Differs.Errorf("Hive reads %d rows where the manifest has %d", result.Rows, manifest.Rows)
	}
	return err
}

// compare runs a day's comparison and keeps it in result. A difference is an error.
func (r *run) compare(ctx context.Context, d *day, result *Result) error {
	report, err := verify.Comparison{ClickHouse: r.ch, Sources: d.Selections, Target: r.hiveRows(d), Options: d.Options()}.Run(ctx)
	if err != nil {
		return err
	}
	result.Comparison, result.Rows, result.SourceRows = &report, report.HiveRows, report.ClickHouseRows
	return report.Err()
}
