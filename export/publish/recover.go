package publish

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/fault"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/lock"
	"ch2hive/hdfsio/swap"
	"ch2hive/hiveddl"
)

const (
	// Retention is how long a replaced version, or a piece that was never published, is kept.
	Retention = 7 * 24 * time.Hour
	// maxWatched is how many suspect locks Recover watches at once.
	maxWatched = 64
)

// Recover finishes the swaps and registrations of the table's dead runs, clears their staging, and deletes what has
// outlived Retention. It leaves live runs alone. One partition's failure does not stop the others, and an error
// need not stop the caller either: Begin makes sure of its own partition.
func (t *Table) Recover(ctx context.Context) error {
	// A scratch directory is made after its lock, so one that is listed first and then has no lock is an orphan.
	scratches, err := t.list(ctx, t.home(scratchDir))
	if err != nil {
		return err
	}
	held, err := t.locks.Survey(ctx)
	if err != nil {
		return err
	}
	errs := make([]error, len(held))
	var group errgroup.Group
	group.SetLimit(maxWatched)
	for i, seen := range held {
		group.Go(func() error { errs[i] = t.recoverLock(ctx, seen); return nil })
	}
	_ = group.Wait() // errs has them all
	for _, scratch := range scratches {
		if !slices.ContainsFunc(held, func(s lock.Sighting) bool { return s.Holder.ID == scratch.Name }) {
			errs = append(errs, t.fs.RemoveAll(ctx, t.home(scratchDir, scratch.Name)))
		}
	}
	return errors.Join(errors.Join(errs...), t.expire(ctx, keptDir), t.expire(ctx, piecesDir))
}

// recoverLock watches a holder with a fresh heartbeat only if it has a journal, since readers may then be failing.
func (t *Table) recoverLock(ctx context.Context, seen lock.Sighting) error {
	if !seen.Suspect() {
		work := swap.Workspace{FS: t.fs, Dir: path.Join(seen.Dir, workDir)}
		if pending, err := work.Pending(ctx); err != nil || !pending {
			return err
		}
	}
	l, err := t.locks.TakeOver(ctx, seen)
	if err != nil || l == nil {
		return err
	}
	h, err := t.holdOf(ctx, l, seen.Name, t.config.Table.Name.String()+" "+seen.Name)
	if err != nil {
		return err
	}
	return h.Close(ctx)
}

// inherit leaves the working directory of a dead holder empty, and its work done or undone.
func (h *hold) inherit(ctx context.Context) error {
	h.unsettled, h.borrowing = true, true
	if err := h.fs.RemoveAll(ctx, h.home(scratchDir, h.lock.Previous.ID)); err != nil {
		return err
	}
	var n note
	s, err := h.work.Load(ctx, &n)
	switch {
	case errors.Is(err, swap.ErrUnreadable):
		return fault.Refused.Wrap(err)
	case err != nil:
		return err
	case s != nil:
		if err := h.resume(context.WithoutCancel(ctx), s, n); h.unsettled {
			return err
		} else if err != nil {
			h.config.Log.Warn("an interrupted swap was given up", "partition", h.what, "why", err)
		}
		return nil
	}
	if err := h.giveBack(ctx); err != nil {
		return err
	}
	return h.clear(ctx)
}

func (h *hold) resume(ctx context.Context, s *swap.Swap, n note) (err error) {
	var spec hiveddl.Spec
	if n.Partition != "" {
		if spec, err = hiveddl.ParseSpec(n.Partition); err != nil {
			return err
		}
	}
	// A partition that a person has pointed elsewhere since stays there.
	registered, err := h.distrustStatistics(ctx, spec, s.Target(), n.Rows)
	if errors.Is(err, errMoved) {
		registered = true
	} else if err != nil {
		return err
	}
	if err = h.complete(ctx, s, n, spec, registered); err == nil {
		h.config.Log.Info("finished the work of an interrupted run", "partition", h.what, "run", n.Run)
	}
	return err
}

// expire needs no lock. It deletes only entries that it saw before it last saw their parent unchanged.
func (t *Table) expire(ctx context.Context, area string) error {
	expired := func(e hdfsio.Entry) bool { return time.Since(e.ModTime) > Retention }
	partitions, err := t.list(ctx, t.home(area))
	if err != nil {
		return err
	}
	for _, partition := range partitions {
		if !expired(partition) {
			continue
		}
		dir := t.home(area, partition.Name)
		entries, err := t.list(ctx, dir)
		if err != nil {
			return err
		}
		if now, err := t.fs.Stat(ctx, dir); err != nil || !expired(now) {
			continue
		}
		for _, entry := range entries {
			if err := t.fs.RemoveAll(ctx, path.Join(dir, entry.Name)); err != nil {
				return err
			}
		}
		if err := t.fs.Remove(ctx, dir); ignore(err, fs.ErrExist, fs.ErrNotExist) != nil {
			return err
		}
	}
	return nil
}
