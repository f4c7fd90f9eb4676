package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/merge"
	"ch2hive/export/publish"
	"ch2hive/export/state"
)

// histories are those of every job that merges into the partition. They outlast another tool's changes, unless it
// emptied or dropped the partition.
func (d *day) histories() map[string]merge.History {
	all := map[string]merge.History{}
	if d.held.Manifest == nil || !d.held.Registered || d.held.Empty() && !d.held.Intact {
		return all
	}
	for name, last := range d.held.Manifest.Merged {
		all[name] = append(slices.Clip(d.held.Manifest.MergedBefore[name]), last)
	}
	return all
}

func (r *run) mergeFacts(d *day) merge.Day {
	return merge.Day{
		Now:     publish.Merge{Period: d.period.String(), Rows: d.source.Rows, Fingerprint: fingerprint(d.source), Mapping: r.plan.MappingHash()},
		History: d.histories()[r.job.Label()], Expiring: d.expiring(), PastSnapshot: r.pastSnapshot(d.period),
		Registered: d.held.Registered, AllowEmpty: r.job.AllowEmpty,
	}
}

// noteMerge adds the day to the histories. The manifest's own fingerprint goes, as the rows are no one day's.
func (r *run) noteMerge(d *day, m *publish.Manifest) {
	facts := r.mergeFacts(d)
	then, merged := facts.History.Find(facts.Now.Period)
	m.Partial = facts.Expiring && (!merged || then.Partial)
	facts.Now.Partial = m.Partial
	histories := d.histories()
	histories[r.job.Label()] = facts.History.With(facts.Now)
	m.Fingerprint, m.Merged, m.MergedBefore = "", map[string]publish.Merge{}, map[string][]publish.Merge{}
	for name, h := range histories {
		m.Merged[name], m.MergedBefore[name] = h[len(h)-1], h[:len(h)-1]
	}
}

// checkMergeable refuses a partition of which a merge might not see all.
func (d *day) checkMergeable() error {
	switch {
	case !d.held.Registered && !d.held.Empty():
		return fault.Refused.Errorf("%s has files that Hive does not know, and a merge would lose their rows. Fix: register the partition with MSCK REPAIR TABLE", d.held.Location)
	case len(d.held.Subdirs) > 0 && !d.Layout.Transactional && d.uncounted != nil:
		return fault.Refused.Errorf("%s has subdirectories whose rows a merge could lose. Fix: move their files up into it", d.held.Location)
	case d.held.Damaged && !d.permits.Force:
		return fault.Refused.Errorf("the manifest in %s is damaged, so this day may be older than one that is merged. Fix: `backfill --force` from this day to the newest", d.held.Location)
	}
	return nil
}

// withNeighbours adds the days that order calls for: those since the last merged one, which could never be merged
// afterwards, and with --force those up to it, which the older days may undo.
func (r *run) withNeighbours(ctx context.Context, days []*day) (_ []*day, err error) {
	if r.plan.Partitioning.Dated() {
		return days, nil
	}
	newest := days[len(days)-1]
	probe := &day{period: newest.period}
	if probe.Day, err = r.plan.Day(ctx, r.catalog, newest.period); err != nil {
		return nil, err
	}
	if err := r.inspect(ctx, probe); err != nil {
		return nil, err
	}
	if probe.held.Unfinished {
		return nil, fault.Locked.Errorf("another run is replacing the files of %s; wait for it to end", probe.held.Location)
	}
	last := r.mergeFacts(probe).History.Last()
	if last == "" || r.job.Snapshot() {
		return days, nil
	}
	var before []*day
	for p := days[0].period.Prev(); p.String() > last; p = p.Prev() {
		before = append(before, &day{period: p, implied: true})
	}
	slices.Reverse(before)
	for p := newest.period.Next(); newest.permits.Force && p.String() <= last; p = p.Next() {
		days = append(days, &day{period: p, permits: state.Permits{Force: true}, implied: true})
	}
	return append(before, days...), nil
}

// mergeDays goes one day at a time, and stops at one that fails.
func (r *run) mergeDays(ctx context.Context, days []*day, report func(Result)) error {
	r.workers = r.threads()
	var failed job.Period
	for _, d := range days {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if d.implied && d.err == nil && d.source.Rows == 0 && !d.expiring() {
			continue
		}
		start, result := time.Now(), r.result(d)
		if failed.IsZero() || r.leftAlone(d) {
			result = r.mergeDay(ctx, d)
		} else {
			result.Status, result.Notes = Waiting, []string{fmt.Sprintf("days merge in order, and %v did not", failed)}
		}
		if failed.IsZero() && result.Err != nil && !result.Wrote() && !errors.Is(result.Err, merge.ErrAside) {
			failed = d.period
		}
		result.Elapsed = time.Since(start)
		report(result)
	}
	return nil
}

func (r *run) mergeDay(ctx context.Context, d *day) Result {
	if d.err == nil && len(d.Layout.Missing) > 0 { // the day before may have added them
		d.Day, d.err = r.plan.Day(ctx, r.catalog, d.period)
	}
	return r.writeDay(ctx, d)
}
