package publish

import (
	"context"
	"errors"
	"path"
	"time"

	"ch2hive/export/fault"
	"ch2hive/hdfsio/lock"
	"ch2hive/hdfsio/retry"
	"ch2hive/hdfsio/swap"
)

// cleanupTime bounds Close. What it does not get done, the next run does.
const cleanupTime = 20 * time.Second

// The entries of a run's working directory, beside those of package swap.
const (
	workDir        = "work" // inside the lock's directory, so that one call clears it
	stagedDir      = "new"
	retiringDir    = "retiring"
	borrowedKept   = "borrowed-kept"
	borrowedPieces = "borrowed-pieces"
)

// hold is a lock with its working directory.
type hold struct {
	*Table
	key, what string
	lock      *lock.Lock
	work      swap.Workspace
	// unsettled means that the working directory may hold a journal, which must outlive this run.
	unsettled bool
	// borrowing means that it may hold a kept version or pieces.
	borrowing  bool
	hasScratch bool
	closed     bool
}

// acquire takes a lock, and completes what a dead holder left.
func (t *Table) acquire(ctx context.Context, key, what string) (*hold, error) {
	l, err := t.locks.Acquire(ctx, key)
	if held, is := errors.AsType[*lock.HeldError](err); is {
		return nil, fault.Locked.Errorf("%s is %w; wait for that run to end", what, held)
	} else if err != nil {
		return nil, err
	}
	return t.holdOf(ctx, l, key, what)
}

func (t *Table) holdOf(ctx context.Context, l *lock.Lock, key, what string) (*hold, error) {
	h := &hold{Table: t, key: key, what: what, lock: l}
	h.work = swap.Workspace{FS: t.fs, Dir: path.Join(l.Dir(), workDir), Root: t.root.Path}
	if l.Previous != nil {
		t.config.Log.Info("taking over from a run that has ended", "partition", what, "run", l.Previous.String())
		if err := h.inherit(ctx); err != nil {
			err = h.explain(ctx, err)
			_ = h.Close(ctx) // err is the cause, and the next run tries again
			return nil, err
		}
	}
	return h, nil
}

func (h *hold) at(names ...string) string { return path.Join(h.work.Dir, path.Join(names...)) }

// mkdir never recreates the lock's directory, which would undo the fencing.
func (h *hold) mkdir(ctx context.Context, names ...string) error {
	return retry.MkdirBelow(ctx, h.fs, h.lock.Dir(), h.at(names...))
}

func (h *hold) stamp() Stamp {
	holder := h.lock.Holder
	return Stamp{holder.ID, holder.User, holder.Host, h.config.Version, time.Now().UTC().Truncate(time.Second)}
}

// Check fails with kind Locked if another run has taken over.
// Call it before a Hive statement that changes data, since HDFS cannot fence that.
func (h *hold) Check(ctx context.Context) error {
	err := h.lock.Check(ctx)
	if errors.Is(err, lock.ErrLost) {
		return fault.Locked.Errorf("%s: %w, because this one gave no sign of life for 30 s", h.what, err)
	}
	return err
}

// explain puts a takeover in the place of the error that it caused.
func (h *hold) explain(ctx context.Context, err error) error {
	if err != nil && !fault.Passing(err) {
		if lost := h.Check(ctx); errors.Is(lost, lock.ErrLost) {
			return lost
		}
	}
	return err
}

// Close deletes what was not published and frees the lock, even if ctx has been cancelled.
// A swap or a registration that failed is left for the next run, which need not wait. Close may be repeated.
func (h *hold) Close(ctx context.Context) (err error) {
	if h.closed {
		return nil
	}
	h.closed = true
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	if h.hasScratch {
		err = h.fs.RemoveAll(ctx, h.home(scratchDir, h.lock.Holder.ID))
	}
	if h.unsettled {
		return errors.Join(err, h.lock.Abandon(ctx))
	}
	if returnErr := h.giveBack(ctx); returnErr != nil {
		return errors.Join(returnErr, h.lock.Abandon(ctx))
	}
	return errors.Join(err, h.lock.Release(ctx))
}
