package publish

import (
	"context"
	"fmt"
	"path"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/retry"
)

// Scratch makes a directory for files that Hive reads or writes, and Close deletes it. Its path needs no escaping
// beyond the table's. It lies outside the lock's directory, which Hive would create again after a takeover.
func (h *hold) Scratch(ctx context.Context, name string) (hdfsio.Location, error) {
	h.hasScratch = true
	dir := h.home(scratchDir, h.lock.Holder.ID, name)
	return hdfsio.Location{Authority: h.root.Authority, Path: dir}, retry.MkdirBelow(ctx, h.fs, h.home(), dir)
}

// Adopt stages the visible files below dir, a path inside Scratch, under new names. It reads them for their checksums.
func (tx *Tx) Adopt(ctx context.Context, dir string) error {
	if !within(path.Clean(dir), tx.home(scratchDir, tx.lock.Holder.ID)) {
		return fmt.Errorf("%s is not in this run's scratch directory", dir)
	}
	if err := tx.prepare(ctx); err != nil {
		return tx.explain(ctx, err)
	}
	kept, err := tx.keptVersionDir(ctx, tx.home(keptDir, tx.key))
	if err != nil {
		return err
	}
	names, err := tx.newRenamer(ctx, tx.dir, kept, tx.at(stagedDir))
	if err != nil {
		return err
	}
	return tx.explain(ctx, tx.adopt(ctx, dir, names))
}

// adopt flattens subdirectories, which Hive makes for a UNION and does not always read.
func (tx *Tx) adopt(ctx context.Context, dir string, names *renamer) error {
	entries, err := tx.fs.List(ctx, dir)
	for _, entry := range entries {
		switch {
		case hdfsio.Hidden(entry.Name):
		case entry.Dir:
			err = tx.adopt(ctx, path.Join(dir, entry.Name), names)
		default:
			err = tx.adoptFile(ctx, dir, entry.Name, names.rename(entry.Name))
		}
		if err != nil {
			break
		}
	}
	return err
}

func (tx *Tx) adoptFile(ctx context.Context, dir, name, newName string) error {
	size, crc, err := tx.sum(ctx, path.Join(dir, name))
	if err != nil {
		return err
	}
	tx.files[newName] = &Writer{name: newName, size: size, crc: crc, closed: true}
	return tx.fs.Rename(ctx, path.Join(dir, name), tx.at(stagedDir, newName))
}
