package restore

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/batch"
	"ch2hive/export/format/text"
	"ch2hive/hdfsio"
)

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
		return l.eachFile(ctx, from.Dir, from.Files, 1, func(ctx context.Context, entry hdfsio.Entry, file hdfsio.Reader, _ int) error {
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
