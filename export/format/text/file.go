package text

import (
	"io"

	"ch2hive/export/batch"
	"ch2hive/export/format"
)

// segmentBytes of compressed text go to the file at a time.
const segmentBytes = 1 << 20

type file struct {
	format *Format
	*member
}

// Create starts a file with the header lines that the table skips.
func (f *Format) Create(w io.Writer) (format.File, error) {
	m, err := newMember(w)
	if err != nil {
		return nil, err
	}
	return &file{f, m}, m.add(segmentOf(f.header))
}

func (f *file) NewWriter(int) format.Writer {
	return &writer{file: f, rows: rowEncoder{format: f.format}, segment: newSegment()}
}

func (f *file) Close() error {
	if err := f.add(segmentOf(f.format.footer)); err != nil {
		return err
	}
	return f.close()
}

type writer struct {
	file    *file
	rows    rowEncoder
	text    []byte
	segment *segment
}

func (w *writer) Write(b *batch.Batch) error {
	w.rows.load(b)
	for row := 0; row < b.Rows; {
		text, rows, err := w.rows.appendStep(w.text[:0], row)
		if err != nil {
			return err
		}
		w.text, row = text, row+rows
		if err := w.compress(text); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) compress(text []byte) error {
	if w.segment.write(text); w.segment.deflated.Len() < segmentBytes {
		return nil
	}
	return w.file.add(w.segment)
}

func (w *writer) Close() error { return w.file.add(w.segment) }
