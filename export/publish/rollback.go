package publish

import (
	"context"
	"path"
	"slices"

	"ch2hive/export/fault"
	"ch2hive/hdfsio/swap"
	"ch2hive/hiveddl"
)

// Kept describes the version that Rollback would put back, and changes nothing. Exists is false if there is none.
func (t *Table) Kept(ctx context.Context, spec hiveddl.Spec) (State, error) {
	dir, err := t.keptVersionDir(ctx, t.home(keptDir, keyOf(spec)))
	if err != nil {
		return State{}, err
	}
	return t.inspectDir(ctx, dir)
}

// keptVersionDir returns the only entry of a partition's place for kept versions, or else a path that does not exist.
func (t *Table) keptVersionDir(ctx context.Context, place string) (string, error) {
	entries, err := t.list(ctx, place)
	if len(entries) == 0 {
		return path.Join(place, "none"), err
	}
	return path.Join(place, entries[0].Name), nil
}

// Rollback exchanges the partition's files with the kept version, or with undo reverses that. It reports false,
// and does nothing, if the partition is already as asked. Nothing may be staged.
func (tx *Tx) Rollback(ctx context.Context, undo bool) (changed bool, err error) {
	old, err := tx.current(ctx)
	if err != nil || old.RolledBack() != undo {
		return false, err
	}
	err = tx.rollBack(ctx, old, undo)
	return err == nil, tx.explain(ctx, err)
}

func (tx *Tx) rollBack(ctx context.Context, old State, undo bool) error {
	kept, err := tx.Kept(ctx, tx.spec)
	switch {
	case err != nil:
		return err
	case len(kept.version) == 0:
		return fault.Refused.Errorf("%s has no other version to put back: one is kept for 7 days after a rewrite that changes the rows", tx.what)
	case kept.Damaged || kept.Manifest != nil && !kept.Intact:
		return fault.Refused.Errorf("%s: the kept version in %s no longer matches its manifest, so it stays there", tx.what, kept.Dir)
	}
	names, err := tx.newRenamer(ctx, tx.dir, kept.Dir)
	if err != nil {
		return err
	}
	m, gather := renamed(kept, names)
	m.Table, m.Partition, m.RolledBack = tx.config.Table.Name.String(), tx.spec.Path(), nil
	if !undo {
		m.RolledBack = new(tx.stamp())
	} else if m.Foreign {
		m = nil
	}
	if err := tx.prepare(ctx); err != nil {
		return err
	}
	tx.borrowing = true
	if err := tx.fs.Rename(ctx, path.Dir(kept.Dir), tx.at(borrowedKept)); err != nil {
		return err
	}
	return tx.publish(ctx, old, m, gather, true)
}

// renamed gives a kept version new names, and returns its manifest under those and the moves that gather it.
func renamed(kept State, names *renamer) (*Manifest, []swap.Move) {
	m := &Manifest{Foreign: true}
	if kept.Manifest != nil {
		m = kept.Manifest
	}
	sums := map[string]string{}
	for _, file := range m.Files {
		sums[file.Name] = file.CRC32C
	}
	m.Files = []File{}
	var gather []swap.Move
	for _, entry := range kept.version {
		if entry.Name == manifestName {
			continue
		}
		name := names.rename(entry.Name)
		gather = append(gather, swap.Move{From: path.Join(borrowedKept, path.Base(kept.Dir), entry.Name), To: name})
		if !entry.Dir {
			m.Files = append(m.Files, File{name, entry.Size, sums[entry.Name]})
		}
	}
	slices.SortFunc(m.Files, byName)
	return m, gather
}
