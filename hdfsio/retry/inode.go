package retry

import (
	"context"
	"errors"
	"io/fs"
)

// The calls here note an inode's number first. After a lost reply it tells whether the call took effect,
// even if someone else has used the name since.

func (p patient) Rename(ctx context.Context, from, to string) error {
	source, err := p.Stat(ctx, from)
	if err != nil {
		return err
	}
	return do(ctx, func(again bool) error {
		if !again {
			return p.inner.Rename(ctx, from, to)
		}
		err := p.expect(ctx, from, source.ID)
		if err == nil {
			err = p.inner.Rename(ctx, from, to)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return p.expect(ctx, to, source.ID)
		}
		return err
	})
}

func (p patient) Remove(ctx context.Context, path string) error {
	target, err := p.Stat(ctx, path)
	if err != nil {
		return err
	}
	return p.remove(ctx, path, target.ID, p.inner.Remove)
}

func (p patient) RemoveAll(ctx context.Context, path string) error {
	target, err := p.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return p.remove(ctx, path, target.ID, p.inner.RemoveAll)
}

func (p patient) remove(ctx context.Context, path string, id uint64, call func(context.Context, string) error) error {
	return do(ctx, func(again bool) error {
		if !again {
			return call(ctx, path)
		}
		err := p.expect(ctx, path, id)
		if err == nil {
			err = call(ctx, path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// expect fails with fs.ErrNotExist unless path names this inode.
func (p patient) expect(ctx context.Context, path string, id uint64) error {
	entry, err := p.inner.Stat(ctx, path)
	if err == nil && entry.ID != id {
		return &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
	}
	return err
}
