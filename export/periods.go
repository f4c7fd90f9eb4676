package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ch2hive/export/job"
	"ch2hive/export/state"
)

// periodsOn returns the periods that a date means, by default yesterday's.
func (r *run) periodsOn(date job.Date) ([]job.Period, error) {
	date = cmp.Or(date, job.Yesterday)
	return r.periodsBetween(date, date)
}

func (r *run) periodsBetween(from, to job.Date) ([]job.Period, error) {
	periods, err := job.Range(from, to, r.plan.Partitioning.Unit(), r.plan.Zone, r.start)
	if err == nil && r.job.Snapshot() && !r.plan.Partitioning.Dated() {
		return periods[len(periods)-1:], nil // every period has the same rows and the same partition
	}
	return periods, err
}

// periodsBefore returns the periods of the given number of days before first, oldest first.
func periodsBefore(first job.Period, days int) (periods []job.Period) {
	limit := first.Start().AddDate(0, 0, -days)
	for p := first.Prev(); days > 0 && p.End().After(limit); p = p.Prev() {
		periods = append(periods, p)
	}
	slices.Reverse(periods)
	return periods
}

// announce is a run's first log line.
func (r *run) announce(verb string, periods []job.Period) {
	r.Log.Info(fmt.Sprintf("%s %s (%s), %s -> %v", verb, spanOf(periods), r.plan.Zone, r.sourceName(), r.plan.Table.Name))
}

func spanOf(periods []job.Period) string {
	if len(periods) == 1 {
		return periods[0].String()
	}
	return periods[0].String() + " to " + periods[len(periods)-1].String()
}

// pastSnapshot reports whether the period ended before yesterday began, so that the source no longer shows it.
func (r *run) pastSnapshot(period job.Period) bool {
	yesterday := job.PeriodAt(r.start.In(r.plan.Zone), job.Day).Prev()
	return r.job.Snapshot() && r.plan.Partitioning.Dated() && !period.End().After(yesterday.Start())
}

// dropUncounted leaves out the days of a range that lie before `since`: by default, the first day that either side has.
func (r *run) dropUncounted(ctx context.Context, days []*day) ([]*day, error) {
	if !r.job.Since.IsZero() {
		since, err := r.periodsOn(r.job.Since)
		return slices.DeleteFunc(days, func(d *day) bool { return err == nil && !d.permits.Named && d.period.Before(since[0]) }), err
	}
	first := slices.IndexFunc(days, func(d *day) bool {
		return d.permits.Named || d.implied || d.err != nil || !slices.Contains([]state.State{state.Empty, state.Lost}, r.facts(d).State())
	})
	if first == 0 {
		return days, nil
	}
	earlier, err := r.anythingBefore(ctx, days[0].period)
	if err != nil || earlier {
		return days, err
	}
	if first < 0 {
		first = len(days) - 1 // a range with nothing in it is no success
	}
	return days[first:], nil
}

func (r *run) anythingBefore(ctx context.Context, period job.Period) (bool, error) {
	if r.plan.HasBefore(period, r.plan.Zone) {
		return true, nil
	}
	for _, source := range r.plan.Sources {
		if !source.DatedByColumn() {
			continue
		}
		// Ten years reach past any TTL, and leave out the rows whose date was never set.
		start := period.Start()
		filter, err := source.Date.Filter(time.Date(start.Year()-10, 1, 1, 0, 0, 0, 0, start.Location()), start)
		if err != nil {
			return false, err
		}
		if rows, err := r.ch.Count(ctx, source.Undated(period).Filtered(filter)); err != nil || rows > 0 {
			return true, err
		}
	}
	return false, nil
}
