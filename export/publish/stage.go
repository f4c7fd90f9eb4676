package publish

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"sync"
)

// stage is the files that a run has written and not yet published.
type stage struct {
	*hold

	mu    sync.Mutex
	ready bool
	count int
	files map[string]*Writer
}

// Writer is a staged file.
type Writer struct {
	file  io.WriteCloser
	name  string
	size  int64
	crc   uint32
	blame func(error) error

	closed   bool
	closeErr error
}

// Write implements io.Writer.
func (w *Writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.size += int64(n)
	w.crc = crc32.Update(w.crc, castagnoli, p[:n])
	return n, w.blame(err)
}

// Size is the number of bytes written so far.
func (w *Writer) Size() int64 { return w.size }

// Close completes the file. Call it after an error too. It may be repeated.
func (w *Writer) Close() error {
	if !w.closed {
		w.closed, w.closeErr = true, w.blame(w.file.Close())
	}
	return w.closeErr
}

// Create starts a staged file whose name is never used again and ends in extension, such as ".csv.gz".
// It is safe for concurrent use. ctx governs the file until it is closed.
func (s *stage) Create(ctx context.Context, extension string) (*Writer, error) {
	w := &Writer{blame: func(err error) error { return s.explain(ctx, err) }}
	s.mu.Lock()
	err := s.prepare(ctx)
	w.name = s.nextName(extension)
	s.files[w.name] = w
	s.mu.Unlock()
	if err == nil {
		w.file, err = s.fs.Create(ctx, s.at(stagedDir, w.name))
	}
	if err != nil {
		return nil, w.blame(err)
	}
	return w, nil
}

func (s *stage) prepare(ctx context.Context) error {
	if s.ready {
		return nil
	}
	err := s.mkdir(ctx, stagedDir)
	s.ready = err == nil
	return err
}

func (s *stage) nextName(extension string) string {
	s.count++
	if extension != "" && !strings.HasPrefix(extension, ".") {
		extension = "." + extension
	}
	return fmt.Sprintf("part-%s-%05d%s", s.lock.Holder.ID, s.count, extension)
}

// Discard deletes the files of Create and Adopt, so that a read can start again. Close their writers first.
func (s *stage) Discard(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsettled {
		return errUnsettled
	}
	s.reset()
	return s.fs.RemoveAll(ctx, s.at(stagedDir))
}

func (s *stage) reset() { s.ready, s.files = false, map[string]*Writer{} }

var errUnsettled = errors.New("an earlier attempt to publish is unfinished; the next run completes it")

// reconcile returns the staged files, having checked that HDFS holds them, whole, and nothing else.
func (s *stage) reconcile(ctx context.Context) ([]File, error) {
	if s.unsettled {
		return nil, errUnsettled
	} else if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	files := make([]File, 0, len(s.files))
	for _, w := range s.files {
		if !w.closed || w.closeErr != nil {
			return nil, fmt.Errorf("the staged file %s was not written to its end", w.name)
		}
		files = append(files, File{w.name, w.size, hex32(w.crc)})
	}
	slices.SortFunc(files, byName)
	entries, err := s.fs.List(ctx, s.at(stagedDir))
	if err == nil && !sameFiles(files, entries) {
		err = fmt.Errorf("HDFS does not hold the bytes that were written to %s; run again", s.at(stagedDir))
	}
	return files, err
}
