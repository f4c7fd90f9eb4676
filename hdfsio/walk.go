package hdfsio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Hidden reports whether Hadoop's readers skip an entry of this name.
func Hidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// ReadVisible opens each file below dir that Hadoop's readers would read: those with bytes, and no Hidden name on their way.
// A missing dir has none.
func ReadVisible(ctx context.Context, fsys FS, dir string, read func(name string, file Reader, size int64) error) error {
	entries, err := fsys.List(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case Hidden(entry.Name):
		case entry.Dir:
			err = ReadVisible(ctx, fsys, name, read)
		case entry.Size > 0:
			var file Reader
			if file, err = fsys.Open(ctx, name); err == nil {
				err = read(name, file, entry.Size)
				_ = file.Close() // it was only read
			}
			if err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
		if err != nil {
			break
		}
	}
	return err
}
