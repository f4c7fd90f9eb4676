package export

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/state"
)

// DefaultParallel is how many days are written at once. They share the run's cores, and so its memory.
const DefaultParallel = 4

// Sync writes or rewrites the periods of Request.Date, and repairs those of the job's lookback.
func (r *Runner) Sync(ctx context.Context, request Request, report func(Result)) error {
	if request.Piece > r.job.Pieces {
		return fault.Usage.Errorf("--piece is %d, which needs --pieces of at least that. Fix: count from 1, and give every run the same --pieces", request.Piece)
	}
	run, err := r.open(ctx, request, true)
	if err != nil {
		return err
	}
	periods, err := run.periodsOn(request.Date)
	if err != nil {
		return err
	}
	run.announce("sync", periods)
	var earlier []job.Period
	if request.Piece == 0 && !r.job.Snapshot() {
		earlier = periodsBefore(periods[0], r.job.Lookback)
	}
	// --force is for the day that was named, and never reaches the days before it.
	days := append(newDays(earlier, state.Permits{}), newDays(periods, state.Permits{Named: true, Force: request.Force})...)
	return run.writeDays(ctx, days, report)
}

// Backfill writes the periods from Request.From to Request.To that are missing or changed.
func (r *Runner) Backfill(ctx context.Context, request Request, report func(Result)) error {
	run, err := r.open(ctx, request, true)
	if err != nil {
		return err
	}
	periods, err := run.periodsBetween(request.From, request.To)
	if err != nil {
		return err
	}
	run.announce("backfill", periods)
	return run.writeDays(ctx, newDays(periods, state.Permits{Force: request.Force}), report)
}

// writeDays starts with the oldest day, which ClickHouse forgets first, and goes on past one that fails.
func (r *run) writeDays(ctx context.Context, days []*day, report func(Result)) (err error) {
	if err := r.warnOfTable(ctx); err != nil {
		return err
	}
	if r.job.Merge != nil {
		if days, err = r.withNeighbours(ctx, days); err != nil {
			return err
		}
	}
	asked := len(days)
	if days, err = r.survey(ctx, days); err != nil {
		return err
	}
	if len(days) == 0 {
		return fault.Usage.Errorf("every day asked for lies before the job's `since`, %v. Fix: check the dates, or move `since`", r.job.Since)
	}
	if len(days) < asked && !days[len(days)-1].permits.Named {
		r.Log.Info("days before " + days[0].period.String() + " do not count, as the job's data begins there")
	}
	if r.job.Merge != nil {
		return r.mergeDays(ctx, days, report)
	}
	pending := len(slices.DeleteFunc(slices.Clone(days), r.leftAlone))
	parallel := daysAtOnce(pending, r.Parallel, r.job.Threads)
	r.workers = max(1, r.threads()/parallel)
	r.otherWorkers = r.workers * (parallel - 1)

	var group errgroup.Group
	var reporting sync.Mutex
	group.SetLimit(parallel)
	for _, d := range days {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			start := time.Now()
			if len(days) == 1 {
				start = r.start
			}
			result := r.writeDay(ctx, d)
			result.Elapsed = time.Since(start)
			reporting.Lock()
			defer reporting.Unlock()
			report(result)
			return nil
		})
	}
	return group.Wait()
}

// daysAtOnce takes 0 for a number that was not given. Each day needs a worker, so a limit on threads limits the days too.
func daysAtOnce(pending, parallel, threads int) int {
	byDefault := min(DefaultParallel, cmp.Or(threads, DefaultParallel))
	return max(1, min(pending, cmp.Or(parallel, byDefault)))
}

// warnOfTable logs what does not stop a run. Stray files do stop one that is to register with MSCK.
func (r *run) warnOfTable(ctx context.Context) error {
	if unmapped := r.unmapped(); unmapped != "" {
		r.Log.Warn(unmapped)
	}
	err := r.table.CheckRoot(ctx)
	if fault.KindOf(err) == fault.Refused && r.job.Register != job.RegisterMSCK {
		r.Log.Warn(err.Error())
		return nil
	}
	return err
}
