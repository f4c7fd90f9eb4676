package publish

import (
	"context"
	"errors"
	"fmt"
	"path"

	"ch2hive/export/fault"
	"ch2hive/hdfsio/swap"
	"ch2hive/hiveddl"
)

// Tx holds a partition's lock. Only Create may be called concurrently. Always Close it.
type Tx struct {
	stage
	spec       hiveddl.Spec
	registered *hiveddl.Partition
	dir        string
	// seen is the last Inspect's result, on which the caller has based its decision to write.
	seen   *State
	pieces []Piece
}

// Begin locks a partition, and first completes whatever a dead run left there. A live holder gives kind Locked.
// registered is nil if Hive lacks the partition, or the table has none.
func (t *Table) Begin(ctx context.Context, spec hiveddl.Spec, registered *hiveddl.Partition) (*Tx, error) {
	dir, err := t.dirOf(spec, registered)
	if err != nil {
		return nil, err
	}
	if err := t.CheckWritable(ctx, spec, registered); err != nil {
		return nil, err
	}
	h, err := t.acquire(ctx, keyOf(spec), t.title(spec))
	if err != nil {
		return nil, err
	}
	tx := &Tx{stage: stage{hold: h}, spec: spec, registered: registered, dir: dir}
	tx.reset()
	return tx, nil
}

// Inspect is Table.Inspect under the lock. Commit then fails if another tool changes the partition meanwhile.
func (tx *Tx) Inspect(ctx context.Context) (State, error) {
	s, err := tx.Table.Inspect(ctx, tx.spec, tx.registered)
	if err != nil {
		return State{}, err
	}
	if !s.Registered && s.Exists {
		// The previous holder may have registered it since the caller asked.
		storage, err := tx.describe(ctx, tx.spec, tx.dir)
		if err != nil {
			return State{}, err
		}
		s.Registered = storage != nil
	}
	tx.seen = &s
	return s, nil
}

// current is the state that a change starts from.
func (tx *Tx) current(ctx context.Context) (State, error) {
	if tx.unsettled {
		return State{}, errUnsettled
	} else if tx.seen == nil {
		return tx.Inspect(ctx)
	}
	now, err := tx.listDir(ctx, tx.dir)
	if err == nil && !sameVersion(*tx.seen, now) {
		err = fmt.Errorf("%s: another program has changed %s during this run; stop it and run again", tx.what, tx.dir)
	}
	s := *tx.seen
	s.Exists = now.Exists
	return s, err
}

// Commit publishes the staged files and the taken pieces, or an empty partition if there are none, and registers it.
// It returns m as stored. Once the journal is written, cancelling ctx no longer stops it.
// After an error, Close the Tx: the partition is unchanged, or the next run completes the change.
func (tx *Tx) Commit(ctx context.Context, m Manifest) (Manifest, error) {
	err := tx.commit(ctx, &m)
	return m, tx.explain(ctx, err)
}

func (tx *Tx) commit(ctx context.Context, m *Manifest) error {
	files, err := tx.reconcile(ctx)
	if err != nil {
		return err
	}
	var gather []swap.Move
	for _, piece := range tx.pieces {
		files = append(files, piece.Files...)
		for _, file := range piece.Files {
			gather = append(gather, swap.Move{From: path.Join(borrowedPieces, piece.dirName(), file.Name), To: file.Name})
		}
	}
	if len(files) == 0 && m.Rows > 0 {
		return fmt.Errorf("%s: %d rows were read but no file is staged", tx.what, m.Rows)
	}
	old, err := tx.current(ctx)
	if err != nil {
		return err
	}
	tx.sign(m, tx.spec, files)
	return tx.publish(ctx, old, m, gather, !old.Intact || !old.Manifest.sameContent(m))
}

func (h *hold) sign(m *Manifest, spec hiveddl.Spec, files []File) {
	m.Files, m.Written, m.RolledBack, m.Foreign = files, h.stamp(), nil, false
	m.Table, m.Partition = h.config.Table.Name.String(), spec.Path()
}

// Register makes the partition's files known to Hive as they are.
func (tx *Tx) Register(ctx context.Context) error {
	s, err := tx.current(ctx)
	if err != nil {
		return err
	} else if !s.Exists || s.Unfinished {
		return fault.Refused.Errorf("%s: %s holds no whole version to register; write the partition again", tx.what, tx.dir)
	}
	return tx.register(ctx, tx.spec, tx.dir)
}

// ReplaceManifest describes the files of an Intact partition anew, and leaves them alone.
func (tx *Tx) ReplaceManifest(ctx context.Context, m Manifest) error {
	s, err := tx.current(ctx)
	if err == nil && !s.Intact {
		err = errors.New(tx.what + ": its files do not match its manifest; write the partition again")
	}
	if err == nil {
		tx.sign(&m, tx.spec, s.Manifest.Files)
		tx.seen = nil
		err = tx.install(ctx, &m, path.Join(tx.dir, manifestName))
	}
	return tx.explain(ctx, err)
}

// install replaces a manifest in one fenced rename.
func (h *hold) install(ctx context.Context, m *Manifest, name string) error {
	draft := path.Join(h.lock.Dir(), manifestName)
	if err := h.writeRecord(ctx, draft, m); err != nil {
		return err
	}
	return h.fs.Rename(ctx, draft, name)
}
