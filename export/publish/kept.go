package publish

import (
	"context"
	"io/fs"
	"path"
	"time"
)

// retire gives the files that a swap took out their fate. A kept version is kept/<partition>/<run>/: the run's name
// lets expiry delete it without the lock, and never hit a later one.
func (h *hold) retire(ctx context.Context, n note) error {
	if n.Old == drop {
		return nil
	}
	retiring := h.at(retiringDir)
	if found, err := h.exists(ctx, retiring); err != nil || !found {
		return err
	}
	switch n.Old {
	case setAside:
		return h.setAside(ctx, retiring, "they were left by a swap that could not be finished")
	case keepFiles:
		if err := h.fs.RemoveAll(ctx, path.Join(retiring, n.Run, manifestName)); err != nil {
			return err
		}
	}
	if err := h.fs.SetModTime(ctx, retiring, time.Now()); err != nil {
		return err
	}
	if err := h.fs.Rename(ctx, h.home(keptDir, h.key), h.at("displaced")); ignore(err, fs.ErrNotExist) != nil {
		return err
	}
	return h.moveHome(ctx, retiring, keptDir, h.key)
}

// giveBack returns the kept version and the pieces that were moved into the working directory for a swap that did
// not happen. One whose place has been taken since is out of date.
func (h *hold) giveBack(ctx context.Context) error {
	if !h.borrowing {
		return nil
	}
	if err := h.fs.Rename(ctx, h.at(borrowedKept), h.home(keptDir, h.key)); ignore(err, fs.ErrNotExist, fs.ErrExist) != nil {
		return err
	}
	pieces, err := h.list(ctx, h.at(borrowedPieces))
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		err := h.moveHome(ctx, h.at(borrowedPieces, piece.Name), piecesDir, h.key, piece.Name)
		if ignore(err, fs.ErrExist) != nil {
			return err
		}
	}
	return nil
}
