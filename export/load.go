package export

import (
	"context"
	"errors"

	"ch2hive/export/fault"
	"ch2hive/export/load"
	"ch2hive/export/merge"
	"ch2hive/export/publish"
	"ch2hive/export/verify"
)

// hiveFor runs the statements that touch the day's rows.
func (r *run) hiveFor(d *day) load.Hive {
	return load.Hive{Pool: r.hive, Transactional: d.Layout.Transactional}
}

// hiveRows is the partition as Hive reads it.
func (r *run) hiveRows(d *day) verify.Relation { return load.Held(r.hiveFor(d), d.Day) }

// checkLoadable refuses what stands in the way of a day that Hive writes.
func (r *run) checkLoadable(d *day) error {
	switch {
	case !d.HiveWrites():
		return nil
	case r.job.Pieces > 1:
		return fault.Usage.Errorf("Hive writes the files of this job in one statement, so it cannot run in pieces. Fix: leave out `pieces`")
	case d.Layout.Transactional && !d.held.Registered && !d.held.Empty():
		return fault.Refused.Errorf("%s has files, but Hive has no partition for them. Fix: register them, or move them away", d.held.Location)
	case d.Partition != nil && !d.Layout.Transactional:
		if err := d.Table.CheckStoredAlike(d.Partition); err != nil {
			return err
		}
	}
	if r.job.Merge != nil {
		return d.checkMergeable()
	}
	return nil
}

// withStaging copies the day's rows into a staging table, and calls use while that exists.
func (r *run) withStaging(ctx context.Context, d *day, lock load.Lock, use func(*load.Load, *load.Staging) error) error {
	l := &load.Load{Day: d.Day, Hive: r.hiveFor(d), HDFS: r.table, Lock: lock}
	tidy := func(err error) {
		if err != nil {
			r.Log.Warn("staging tables are left for the next run: " + err.Error())
		}
	}
	defer func() { tidy(l.Close(ctx)) }()
	staging, err := l.Stage(ctx)
	if err != nil {
		return err
	}
	tidy(l.Sweep(ctx))
	if d.source, err = r.copyRows(ctx, d, d.Selections, d.source.Rows, staging); err != nil {
		return err
	}
	return use(l, staging)
}

func (r *run) rowsToWrite(ctx context.Context, d *day, l *load.Load, staging *load.Staging) (load.Rows, error) {
	if r.job.Merge == nil {
		return l.All(staging, d.source.Rows), nil
	}
	if err := l.MoveApart(ctx, staging); err != nil {
		return load.Rows{}, err
	}
	return merge.Merge{Load: l, Staged: staging.Name}.Rows(ctx, d.source.Rows, d.heldRows)
}

// stageThroughHive stages files that Hive wrote and that have passed the check, and returns how many rows they hold.
func (r *run) stageThroughHive(ctx context.Context, d *day, tx *publish.Tx) (int64, error) {
	var rows load.Rows
	err := r.withStaging(ctx, d, tx, func(l *load.Load, staging *load.Staging) (err error) {
		if rows, err = r.rowsToWrite(ctx, d, l, staging); err != nil {
			return err
		}
		dir, err := l.WriteBeside(ctx, rows)
		if err != nil || rows.Count == 0 {
			return err
		}
		return tx.Adopt(ctx, dir)
	})
	return rows.Count, err
}

// countThroughHive counts the rows of files that only Hive reads, where it can be trusted to see them all.
func (r *run) countThroughHive(ctx context.Context, d *day) (int64, error) {
	switch {
	case d.held.Empty():
		return 0, nil
	case !d.held.Registered:
		return 0, errors.New("only Hive reads its files, and they are not registered")
	case len(d.held.Subdirs) > 0 && !d.Layout.Transactional:
		return 0, errors.New("only Hive reads its files, and it may miss those in subdirectories")
	}
	return r.hiveRows(d).Count(ctx)
}
