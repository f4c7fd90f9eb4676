package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"ch2hive/export/fault"
	"ch2hive/hdfsio/swap"
	"ch2hive/hiveddl"
)

// unknownRows is Hive's own mark for a count that it does not have.
const unknownRows = -1

// fate is what becomes of the files that a swap takes out.
type fate string

const (
	drop fate = "drop"
	keep fate = "keep"
	// keepFiles leaves out a manifest that did not describe them.
	keepFiles fate = "keep-files"
	// setAside is for files that are no whole version, and may yet be the only copy of something.
	setAside fate = "set-aside"
)

// note is this package's part of a journal.
type note struct {
	Partition string `json:"partition"`
	Rows      int64  `json:"rows"`
	Run       string `json:"run"`
	Old       fate   `json:"old"`
}

func fateOf(old State, differs bool) fate {
	switch {
	case old.Unfinished && len(old.version) > 0:
		return setAside
	case !differs, old.Empty() && !old.Intact:
		return drop
	case old.Intact, old.Manifest == nil && !old.Damaged:
		return keep
	}
	return keepFiles
}

// publish swaps in what is staged or named in gather. m is nil for files that are to have no manifest.
func (tx *Tx) publish(ctx context.Context, old State, m *Manifest, gather []swap.Move, differs bool) error {
	n := note{Partition: tx.spec.Path(), Rows: unknownRows, Run: tx.lock.Holder.ID, Old: fateOf(old, differs)}
	if m != nil {
		if !m.Foreign {
			n.Rows = m.Rows
		}
		if err := tx.writeRecord(ctx, tx.at(stagedDir, manifestName), m); err != nil {
			return err
		}
	}
	registered := false
	if old.Registered || old.Exists {
		var err error
		if registered, err = tx.distrustStatistics(ctx, tx.spec, tx.dir, n.Rows); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	tx.unsettled, tx.seen, tx.pieces = true, nil, nil
	tx.reset()
	s, err := tx.work.Prepare(ctx, swap.Plan{
		Target: tx.dir, Old: old.version, Staged: stagedDir, Gather: gather, Retired: path.Join(retiringDir, n.Run), Note: n,
	})
	if err != nil {
		return err
	}
	return tx.complete(ctx, s, n, tx.spec, registered)
}

// complete does all that follows the journal, and can be repeated from any point.
func (h *hold) complete(ctx context.Context, s *swap.Swap, n note, spec hiveddl.Spec, registered bool) error {
	if err := s.Finish(ctx); err != nil {
		return h.retreat(ctx, s, err)
	}
	if err := h.retire(ctx, n); err != nil {
		return err
	}
	if !registered {
		if err := h.register(ctx, spec, s.Target()); err != nil {
			return err
		}
	}
	return h.clear(ctx)
}

// retreat deals with a swap that failed. One that HDFS forbids is undone, so that the partition stays readable.
func (h *hold) retreat(ctx context.Context, s *swap.Swap, cause error) error {
	if fault.Passing(cause) {
		return fmt.Errorf("%s: the swap was interrupted, and the next run on this table finishes it: %w", h.what, cause)
	}
	if err := h.Check(ctx); err != nil {
		return err
	}
	switch err := s.Undo(ctx); {
	case errors.Is(err, swap.ErrDisturbed):
		if err := h.setAside(ctx, h.work.Dir, cause.Error()); err != nil {
			return err
		}
		h.unsettled = false
	case err != nil:
		return cause
	default:
		if err := h.giveBack(ctx); err != nil {
			return err
		}
		if err := h.clear(ctx); err != nil {
			return err
		}
	}
	if errors.Is(cause, swap.ErrDisturbed) || errors.Is(cause, fs.ErrPermission) {
		return fmt.Errorf("%s was not replaced: %w", h.what, cause)
	}
	return fault.Refused.Errorf("%s was not replaced, since HDFS refuses to rename files from %s to %s (an encryption zone or a quota?): %w",
		h.what, h.home(), s.Target(), cause)
}

// clear empties the working directory in one call, journal included.
func (h *hold) clear(ctx context.Context) error {
	if err := h.fs.RemoveAll(ctx, h.work.Dir); err != nil {
		return err
	}
	h.unsettled, h.borrowing = false, false
	return nil
}

// setAside moves dir to where nothing deletes it.
func (h *hold) setAside(ctx context.Context, dir, why string) error {
	name := h.key + "^" + h.lock.Holder.ID
	err := h.moveHome(ctx, dir, setAsideDir, name, path.Base(dir))
	if err == nil {
		h.config.Log.Warn("files were set aside; delete them once the partition is right",
			"partition", h.what, "directory", h.home(setAsideDir, name), "why", why)
	}
	return err
}
