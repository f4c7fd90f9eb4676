package hdfsio

import (
	"context"
	"io"
	"io/fs"

	"github.com/colinmarc/hdfs/v2"
)

type reader struct {
	handle
	file   *hdfs.FileReader
	offset int64 // of the next Read
	at     int64 // where file stands, which ReadAt moves too
}

func (c *cluster) Open(ctx context.Context, path string) (Reader, error) {
	var file *hdfs.FileReader
	h, err := c.pool.open(ctx, "open", path, func(s *session) (err error) {
		if file, err = s.client.Open(path); err != nil {
			return err
		}
		switch entry := newEntry(file.Stat()); {
		case entry.Dir:
			return &serverError{message: "is a directory"}
		case entry.ErasureCoded:
			return ErrErasureCoded
		case entry.Size > 0:
			_, err = file.Read(nil) // finds the blocks now, before the name can come to mean another file
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &reader{handle: h, file: file}, nil
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.readSome(p, r.offset)
	r.offset += int64(n)
	return n, err
}

// ReadAt does without the library's, which reports a connection that was cut short as the end of the file.
func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: r.path, Err: fs.ErrInvalid}
	}
	var done int
	for done < len(p) {
		n, err := r.readSome(p[done:], offset+int64(done))
		if done += n; err != nil {
			return done, err
		}
	}
	return done, nil
}

// readSome returns io.EOF at the size that the file had when it was opened, and nowhere else.
func (r *reader) readSome(p []byte, offset int64) (int, error) {
	if err := r.usable("read"); err != nil {
		return 0, err
	}
	left := r.file.Stat().Size() - offset
	if left <= 0 {
		return 0, io.EOF
	}
	if err := r.seek(offset); err != nil {
		return 0, r.fail("read", err)
	}
	n, err := r.file.Read(p[:min(int64(len(p)), left)])
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return 0, r.fail("read", err)
	}
	r.at += int64(n)
	return n, nil
}

// seek goes by way of the end, which drops the current block. The library's short cut for a near offset
// takes it for an offset in that block, and would return another block's bytes.
func (r *reader) seek(offset int64) error {
	if offset == r.at {
		return nil
	}
	if _, err := r.file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	var err error
	r.at, err = r.file.Seek(offset, io.SeekStart)
	return err
}

func (r *reader) Close() error {
	if r.session != nil {
		_ = r.file.Close() // it only drops a connection
		r.release()
	}
	return nil
}
