// Package retry repeats HDFS calls that met a passing fault, without ever doing one twice.
package retry

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/cenkalti/backoff/v5"

	"ch2hive/hdfsio"
)

// patience outlasts a NameNode failover, which takes up to a minute when the old one hangs and must be fenced.
const patience = 2 * time.Minute

// Wrap returns an FS that repeats calls to inner after an *hdfsio.UnavailableError.
// Reads and writes of an open file are not repeated; ReadFile and WriteFile do that for small files.
func Wrap(inner hdfsio.FS) hdfsio.FS {
	if _, wrapped := inner.(patient); wrapped {
		return inner
	}
	return patient{inner}
}

type patient struct{ inner hdfsio.FS }

// get calls try until it ends in anything but a passing fault. again is true once a reply may have been lost.
func get[T any](ctx context.Context, try func(again bool) (T, error)) (T, error) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 100*time.Millisecond, 5*time.Second
	again := false
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try(again)
		again = true
		if err != nil && !unavailable(err) {
			return result, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(patience))
}

func do(ctx context.Context, try func(again bool) error) error {
	_, err := get(ctx, func(again bool) (struct{}, error) { return struct{}{}, try(again) })
	return err
}

func unavailable(err error) bool {
	_, is := errors.AsType[*hdfsio.UnavailableError](err)
	return is
}

func (p patient) Stat(ctx context.Context, path string) (hdfsio.Entry, error) {
	return get(ctx, func(bool) (hdfsio.Entry, error) { return p.inner.Stat(ctx, path) })
}

func (p patient) List(ctx context.Context, dir string) ([]hdfsio.Entry, error) {
	return get(ctx, func(bool) ([]hdfsio.Entry, error) { return p.inner.List(ctx, dir) })
}

func (p patient) Open(ctx context.Context, path string) (hdfsio.Reader, error) {
	return get(ctx, func(bool) (hdfsio.Reader, error) { return p.inner.Open(ctx, path) })
}

func (p patient) SetModTime(ctx context.Context, path string, t time.Time) error {
	return do(ctx, func(bool) error { return p.inner.SetModTime(ctx, path, t) })
}

func (p patient) Mkdir(ctx context.Context, path string) error {
	return do(ctx, func(again bool) error {
		err := p.inner.Mkdir(ctx, path)
		if again && errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}

func (p patient) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	if _, err := p.Stat(ctx, path); err == nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return get(ctx, func(again bool) (io.WriteCloser, error) {
		// A lost reply leaves an empty file that nobody can write to.
		if again {
			if err := p.removeIfEmpty(ctx, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		return p.inner.Create(ctx, path)
	})
}

func (p patient) removeIfEmpty(ctx context.Context, path string) error {
	entry, err := p.inner.Stat(ctx, path)
	if err != nil || entry.Dir || entry.Size > 0 {
		return err
	}
	return p.inner.Remove(ctx, path)
}
