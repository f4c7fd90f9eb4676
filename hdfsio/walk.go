package hdfsio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// ReadVisible opens each file below dir that Hadoop's readers would read: those with bytes, and no name that starts with . or _.
// A missing dir has none.
func ReadVisible(ctx context.Context, fsys FS, dir string, read func(name string, file Reader, size int64) error) error {
	entries, err := fsys.List(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case strings.HasPrefix(entry.Name, ".") || strings.HasPrefix(entry.Name, "_"):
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
