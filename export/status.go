package export

import (
	"cmp"
	"context"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/state"
)

// statusDays is how many days Status shows unless it is told where to begin.
const statusDays = 14

// Status reports the state of each period, oldest first, and then what is amiss with the table. It changes nothing.
func (r *Runner) Status(ctx context.Context, request Request, report func(Result)) error {
	run, err := r.open(ctx, request, false)
	if err != nil {
		return err
	}
	periods, err := run.statusPeriods()
	if err != nil {
		return err
	}
	days, err := run.survey(ctx, newDays(periods, state.Permits{}))
	if err != nil {
		return err
	}
	for _, d := range days {
		result := run.result(d)
		if d.err == nil {
			result.Differs, result.Notes = run.facts(d).Differs(), d.notes()
		}
		report(result)
	}
	if unmapped := run.unmapped(); unmapped != "" {
		report(Result{Job: r.job.Label(), Status: Unmapped, Differs: true, Notes: []string{unmapped}})
	}
	if err = run.table.CheckRoot(ctx); fault.KindOf(err) == fault.Refused {
		r.Log.Warn(err.Error())
		return nil
	}
	return err
}

func (r *run) statusPeriods() ([]job.Period, error) {
	last := cmp.Or(r.Date, r.To, job.Yesterday)
	periods, err := r.periodsBetween(cmp.Or(r.Date, r.From, last), last)
	if err != nil || !r.Date.IsZero() || !r.From.IsZero() || r.job.Snapshot() && !r.plan.Partitioning.Dated() {
		return periods, err
	}
	return append(periodsBefore(periods[0], statusDays-1), periods...), nil
}
