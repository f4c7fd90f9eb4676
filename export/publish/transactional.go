package publish

import (
	"context"
	"io/fs"

	"ch2hive/hdfsio/retry"
	"ch2hive/hiveddl"
)

// A transactional table's files are Hive's alone, so its manifests name none and are kept apart from them.

// Lock holds a partition of a transactional table. Always Close it.
type Lock struct {
	*hold
	spec hiveddl.Spec
}

// Lock locks a partition whose files Hive manages. A live holder gives kind Locked.
func (t *Table) Lock(ctx context.Context, spec hiveddl.Spec) (*Lock, error) {
	if err := t.checkReplicated(ctx, t.home()); err != nil {
		return nil, err
	}
	h, err := t.acquire(ctx, keyOf(spec), t.title(spec))
	if err != nil {
		return nil, err
	}
	return &Lock{h, spec}, nil
}

// StoredManifest returns what Lock.Store last stored for the partition, or nil if it is missing or damaged.
func (t *Table) StoredManifest(ctx context.Context, spec hiveddl.Spec) (*Manifest, error) {
	var m Manifest
	if err := t.readRecord(ctx, t.storedManifest(spec), &m); err != nil {
		return nil, ignore(err, fs.ErrNotExist, errDamaged)
	}
	return &m, nil
}

func (t *Table) storedManifest(spec hiveddl.Spec) string {
	return t.home(manifestsDir, keyOf(spec)+".json")
}

// Store replaces the partition's manifest in one step.
func (l *Lock) Store(ctx context.Context, m Manifest) error {
	if err := retry.MkdirBelow(ctx, l.fs, l.home(), l.home(manifestsDir)); err != nil {
		return err
	}
	l.sign(&m, l.spec, []File{})
	return l.explain(ctx, l.install(ctx, &m, l.storedManifest(l.spec)))
}
