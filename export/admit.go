package export

import (
	"context"
	"fmt"
	"slices"

	"ch2hive/export/clickhouse/native"
	"ch2hive/export/plan"
	"ch2hive/export/state"
)

// admit makes every check that comes before a day's rows are read, and returns what to do.
func (r *run) admit(ctx context.Context, d *day) (state.Action, error) {
	// A day that is not ready yet is worth a retry, whatever else is amiss. One that is expiring will never be readier.
	if !d.expiring() {
		if err := r.checkReady(ctx, d); err != nil {
			return state.Leave, err
		}
	}
	action, err := r.decide(d)
	if err != nil || action != state.Write {
		return action, err
	}
	if err := r.checkLoadable(d); err != nil {
		return state.Leave, err
	}
	if _, err := d.Format(); err != nil {
		return state.Leave, err
	}
	if err := r.table.CheckWritable(ctx, d.Spec, d.Partition); err != nil {
		return state.Leave, err
	}
	if err := d.CheckMerges(ctx, r.ch); err != nil {
		return state.Leave, err
	}
	return action, d.CheckKeys(ctx, r.ch)
}

func (r *run) checkReady(ctx context.Context, d *day) error {
	if d.source.Rows < r.job.MinRows {
		return fmt.Errorf("not ready: ClickHouse has %d rows, and min_rows is %d. Fix: run it again once the day is loaded", d.source.Rows, r.job.MinRows)
	}
	if r.job.Ready == "" {
		return nil
	}
	rows, err := r.ch.Query(ctx, plan.Expand(r.job.Ready, d.period))
	if err != nil {
		return fmt.Errorf("ready: %w", err)
	}
	answer := "no row"
	if len(rows) > 0 {
		if !slices.Contains([]string{"0", "false", "", native.Null}, rows[0][0]) {
			return nil
		}
		answer = fmt.Sprintf("%q", rows[0][0])
	}
	return fmt.Errorf("not ready: the `ready` query gave %s. Fix: run it again once the day is loaded", answer)
}
