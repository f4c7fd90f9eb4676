package text

import (
	"io"

	"github.com/klauspost/compress"
	"github.com/klauspost/compress/flate"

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
	return &writer{file: f, rows: rowEncoder{format: f.format}, matched: newSegment(deflateLevel)}
}

func (f *file) Close() error {
	if err := f.add(segmentOf(f.format.footer)); err != nil {
		return err
	}
	return f.close()
}

type writer struct {
	file *file
	rows rowEncoder
	text []byte
	// Text goes to coded for the next codedSegments, and else to matched.
	matched, coded *segment
	codedSegments  int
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

// compress turns to Huffman codes alone for a while where they would beat the matches. Finding no match,
// the library stores text as it is, which makes long hex or base64 values up to twice the size.
func (w *writer) compress(text []byte) error {
	s := w.segment()
	if s.write(text); s.deflated.Len() < segmentBytes {
		return nil
	}
	coded := float64(compress.ShannonEntropyBits(text)) / 8 / float64(len(text))
	if w.codedSegments > 0 {
		w.codedSegments--
	} else if coded < float64(s.deflated.Len())/float64(s.size) {
		w.codedSegments = 7
	}
	return w.file.add(s)
}

func (w *writer) segment() *segment {
	if w.codedSegments == 0 {
		return w.matched
	}
	if w.coded == nil {
		w.coded = newSegment(flate.HuffmanOnly)
	}
	return w.coded
}

func (w *writer) Close() error { return w.file.add(w.segment()) }
