package hdfstest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"ch2hive/hdfsio"
)

// Open implements hdfsio.FS.
func (m *Model) Open(ctx context.Context, name string) (reader hdfsio.Reader, err error) {
	err = m.withExisting(ctx, "open", name, func(n *inode) error {
		if n.isDir() {
			return errors.New("is a directory")
		}
		reader = fileReader{bytes.NewReader(n.data)}
		return nil
	})
	return reader, err
}

type fileReader struct{ *bytes.Reader }

func (fileReader) Close() error { return nil }

// Create implements hdfsio.FS. The file is empty until it is closed.
func (m *Model) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	n, err := m.add(ctx, "create", name, false)
	if err != nil {
		return nil, err
	}
	return &fileWriter{model: m, inode: n, name: name}, nil
}

type fileWriter struct {
	bytes.Buffer
	model *Model
	inode *inode
	name  string
}

func (w *fileWriter) Close() error {
	w.model.mu.Lock()
	defer w.model.mu.Unlock()
	if w.inode.deleted {
		return &fs.PathError{Op: "close", Path: w.name, Err: fs.ErrNotExist}
	}
	w.inode.data, w.inode.modTime = w.Bytes(), now()
	return nil
}
