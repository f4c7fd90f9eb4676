package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/batch"
	"ch2hive/export/format/parquet"
	"ch2hive/export/format/text"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

// These bound memory on a machine with many cores.
const (
	maxOpenFiles = 4
	maxParsers   = 16
)

// readFiles reads the partition's own files.
func (r *run) readFiles(ctx context.Context, from source, l *loader) error {
	if from.layout.Format == hiveddl.Parquet {
		return l.readParquet(ctx, from.Dir, from.Files, r.Fields)
	}
	return l.readText(ctx, from)
}

// eachFile opens several files at once.
func (l *loader) eachFile(ctx context.Context, dir string, files []hdfsio.Entry, read func(context.Context, hdfsio.Entry, hdfsio.Reader) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(l.Threads, maxOpenFiles))
	for _, entry := range files {
		group.Go(func() error {
			file, err := l.HDFS.FS().Open(ctx, path.Join(dir, entry.Name))
			if err == nil {
				err = read(ctx, entry, file)
				_ = file.Close() // it was only read
			}
			return inFile(entry.Name, err)
		})
	}
	return group.Wait()
}

func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("file %s: %w", name, err)
}

// readParquet reads files whose columns are stored, which become the plan's Fields in turn.
func (l *loader) readParquet(ctx context.Context, dir string, files []hdfsio.Entry, stored []batch.Field) error {
	return l.eachFile(ctx, dir, files, func(ctx context.Context, entry hdfsio.Entry, file hdfsio.Reader) error {
		if entry.Size == 0 { // Hive leaves such files for tasks that had no rows
			return nil
		}
		sink, err := l.newSink()
		if err != nil {
			return err
		}
		converter, err := batch.NewConverter(stored, l.Fields, batch.Options{FromHive: true})
		if err != nil {
			return err
		}
		return parquet.Read(file, entry.Size, stored, parquet.ReadOptions{}, func(b *batch.Batch) error {
			rows, err := converter.Convert(b)
			if err != nil {
				return err
			}
			return sink.put(ctx, rows)
		})
	})
}

// chunk is some lines of a file.
type chunk struct {
	file string
	text []byte
}

// readText decompresses each file on one core, and parses on all.
func (l *loader) readText(ctx context.Context, from source) error {
	parsers := min(l.Threads, maxParsers)
	chunks, buffers := make(chan chunk, parsers), make(chan []byte, 2*parsers+maxOpenFiles)
	for range cap(buffers) {
		buffers <- nil
	}
	group, ctx := errgroup.WithContext(ctx)
	for range parsers {
		group.Go(func() error { return l.parse(ctx, from, chunks, buffers) })
	}
	group.Go(func() error {
		defer close(chunks)
		return l.eachFile(ctx, from.Dir, from.Files, func(ctx context.Context, entry hdfsio.Entry, file hdfsio.Reader) error {
			plain, err := text.Decompress(entry.Name, file)
			if err != nil {
				return err
			}
			return cut(ctx, entry.Name, text.NewChunks(plain, from.layout), chunks, buffers)
		})
	})
	return group.Wait()
}

// cut never waits for a buffer, as there is one for every place where a chunk can be.
func cut(ctx context.Context, name string, lines *text.Chunks, chunks chan<- chunk, buffers chan []byte) error {
	for ctx.Err() == nil {
		buffer := <-buffers
		next, err := lines.Next(buffer)
		if err != nil {
			if buffers <- buffer; errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		select {
		case chunks <- chunk{name, next}:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (l *loader) parse(ctx context.Context, from source, chunks <-chan chunk, buffers chan<- []byte) error {
	parser, err := text.NewParser(from.fields, from.layout.Text)
	if err != nil {
		return err
	}
	sink, err := l.newSink()
	if err != nil {
		return err
	}
	wanted := batch.Batch{Columns: make([]batch.Column, len(l.Places))}
	put := func(all *batch.Batch) error {
		wanted.Rows = all.Rows
		for i, place := range l.Places {
			wanted.Columns[i] = all.Columns[place]
		}
		return sink.put(ctx, &wanted)
	}
	for c := range chunks {
		if err := parser.Parse(c.text, put); err != nil {
			return inFile(c.file, err)
		}
		buffers <- c.text
	}
	return nil
}
