package export

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/clickhouse"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/export/state"
)

// lookups is how many days are looked up in Hive and HDFS at once.
const lookups = 4

func newDays(periods []job.Period, permits state.Permits) []*day {
	days := make([]*day, len(periods))
	for i, period := range periods {
		days[i] = &day{period: period, permits: permits}
	}
	return days
}

// survey learns the state of days, which are in order, and returns those that count. It takes no lock and changes nothing.
// A fault of one day goes into its err.
func (r *run) survey(ctx context.Context, days []*day) ([]*day, error) {
	var group errgroup.Group
	group.SetLimit(lookups + 1)
	group.Go(func() error { return r.surveySources(ctx, days) })
	for _, d := range days {
		group.Go(func() error {
			if d.Day, d.err = r.plan.Day(ctx, r.catalog, d.period); d.err == nil {
				d.err = r.inspect(ctx, d)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	group.Go(func() error { return r.fingerprintSources(ctx, days) })
	for _, d := range days {
		// Counting reads every file, which an archive of years does not deserve each time that someone looks.
		skim := !d.permits.Named && !d.permits.Force && d.expiring() && d.held.Registered
		group.Go(func() error {
			if r.job.Merge != nil && d.manifest() == nil && !d.held.Empty() {
				d.heldRows = state.Uncounted // no state of a merge depends on it
			} else if d.err == nil {
				d.err = r.countHeld(ctx, d, skim)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r.dropUncounted(ctx, days)
}

// surveySources counts each day's rows, and finds when a TTL reaches them.
func (r *run) surveySources(ctx context.Context, days []*day) error {
	if err := r.summarize(ctx, days, r.ch.CountEach); err != nil {
		return err
	}
	if r.job.Snapshot() {
		return nil // it has whatever the table holds now
	}
	return r.eachQuery(days, func(source plan.Source, selection clickhouse.Selection, days []*day) error {
		var date clickhouse.DateColumn
		if source.Date != nil {
			date = *source.Date
		}
		periods := make([]clickhouse.Period, len(days))
		for i, d := range days {
			periods[i] = clickhouse.Period{Start: d.period.Start(), End: d.period.End()}
		}
		expiries, err := r.ch.Expiries(ctx, selection, date, periods)
		for i, expiry := range expiries {
			earliest := &days[i].expiry
			if earliest.At.IsZero() || !expiry.At.IsZero() && expiry.At.Before(earliest.At) {
				earliest.At = expiry.At
			}
			earliest.Doubt += expiry.Doubt
		}
		return err
	})
}

// fingerprintSources costs ClickHouse a pass over the rows, so it leaves out the days whose state is plain without,
// and those that are about to be read whatever it is.
func (r *run) fingerprintSources(ctx context.Context, days []*day) error {
	return r.summarize(ctx, slices.DeleteFunc(slices.Clone(days), func(d *day) bool {
		if r.job.Merge != nil {
			then, merged := r.mergeFacts(d).History.Find(d.period.String())
			return !merged || then.Rows != d.source.Rows
		}
		m := d.manifest()
		willRead := (d.permits.Force || d.permits.Named && !d.expiring()) && !r.DryRun
		return willRead || m == nil || m.Rows != d.source.Rows || m.Mapping.Hash != r.plan.MappingHash()
	}), r.ch.SummarizeEach)
}

type summarizer func(ctx context.Context, s clickhouse.Selection, filters []string) ([]clickhouse.Summary, error)

// summarize sets each day's source to the sum over all source tables.
func (r *run) summarize(ctx context.Context, days []*day, each summarizer) error {
	for _, d := range days {
		d.source = clickhouse.Summary{}
	}
	return r.eachQuery(days, func(source plan.Source, selection clickhouse.Selection, days []*day) (err error) {
		filters := make([]string, len(days))
		for i, d := range days {
			if filters[i], err = source.Filter(d.period); err != nil {
				return err
			}
		}
		sums, err := each(ctx, selection, filters)
		for i, sum := range sums {
			days[i].source = days[i].source.Add(sum)
		}
		return err
	})
}

// eachQuery visits each source with as many days at a time as one query can cover.
func (r *run) eachQuery(days []*day, visit func(plan.Source, clickhouse.Selection, []*day) error) error {
	for _, source := range r.plan.Sources {
		size := 1
		if source.DatedByColumn() {
			size = max(len(days), 1)
		}
		for some := range slices.Chunk(days, size) {
			if err := visit(source, source.Undated(some[0].period), some); err != nil {
				return err
			}
		}
	}
	return nil
}
