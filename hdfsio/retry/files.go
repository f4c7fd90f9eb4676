package retry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"ch2hive/hdfsio"
)

// maxSmallFile is above a manifest or a journal of half a million files.
const maxSmallFile = 128 << 20

// ReadFile returns the whole of a small file, starting again after a passing fault.
func ReadFile(ctx context.Context, fsys hdfsio.FS, name string) ([]byte, error) {
	return get(ctx, func(bool) ([]byte, error) {
		file, err := fsys.Open(ctx, name)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(file, maxSmallFile+1))
		if len(data) > maxSmallFile {
			err = fmt.Errorf("%s is larger than %d MiB", name, maxSmallFile>>20)
		}
		return data, errors.Join(err, file.Close())
	})
}

// WriteFile creates or replaces a small file, starting again after a passing fault.
// It is not atomic: write under a private name, then rename.
func WriteFile(ctx context.Context, fsys hdfsio.FS, name string, data []byte) error {
	return do(ctx, func(bool) error {
		file, err := fsys.Create(ctx, name)
		if errors.Is(err, fs.ErrExist) {
			if err = fsys.Remove(ctx, name); err == nil {
				file, err = fsys.Create(ctx, name)
			}
		}
		if err != nil {
			return err
		}
		_, _ = file.Write(data) // a write's error sticks, and Close returns it
		return file.Close()
	})
}

// MkdirBelow makes dir and its missing parents up to base, which it never creates.
// That keeps it safe inside a lock's directory, which must not come back once it has been taken away.
func MkdirBelow(ctx context.Context, fsys hdfsio.FS, base, dir string) error {
	if dir == base {
		return nil
	}
	err := fsys.Mkdir(ctx, dir)
	if parent := path.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != base {
		if err = MkdirBelow(ctx, fsys, base, parent); err == nil {
			err = fsys.Mkdir(ctx, dir)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
