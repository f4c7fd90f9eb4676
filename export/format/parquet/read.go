package parquet

import (
	"errors"
	"fmt"
	"io"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
)

// ErrUnsupported matches, through errors.Is, a file that only Hive can say how it reads. Types and codecs are
// refused before the first batch, but a value, such as a date whose calendar is in doubt, only when it is reached.
var ErrUnsupported = errors.New("this Parquet file must be read through Hive")

func unsupportedf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))
}

const (
	// A batch ends at whichever limit it reaches first.
	readBatchRows  = 64 << 10
	readBatchBytes = 16 << 20
	// readAhead is shared among the columns, as each read from HDFS is a round trip.
	readAhead = 16 << 20
)

// ReadOptions is what Read needs to know of Hive, and of the other readers of the file.
type ReadOptions struct {
	// Zone is that of Hive's servers, in which they show the timestamps of a file that names none.
	// If it is nil, such timestamps are ErrUnsupported.
	Zone *time.Location
	// CopiedFrom, if set, says that Hive made the file from wall clocks of this zone. Hive moves one that its own zone skipped
	// to just after the gap, so a timestamp that may have come there in that way is ErrUnsupported.
	CopiedFrom *time.Location
	// Shares, if set, deals the row groups out among so many readers. This one is number Share, from 0.
	Share, Shares int
}

// CountRows returns the number of rows that a file's footer states for its row groups, which are what Hive reads.
func CountRows(r io.ReaderAt, size int64) (int64, error) {
	f, err := open(r, size)
	if err != nil {
		return 0, err
	}
	var rows int64
	for _, group := range f.Metadata().RowGroups {
		if rows += group.NumRows; group.NumRows < 0 || rows < 0 {
			return 0, errors.New("the Parquet file's footer is damaged")
		}
	}
	return rows, nil
}

func open(r io.ReaderAt, size int64, options ...parquetgo.FileOption) (*parquetgo.File, error) {
	return parquetgo.OpenFile(r, size, append(options, parquetgo.SkipPageIndex(true), parquetgo.SkipBloomFilters(true))...)
}

// Read hands each the rows of a file as Hive shows them in a table with these columns: matched by name,
// ignoring case, and NULL where the file has none. It reuses the batch, and stops at the first error from each.
func Read(r io.ReaderAt, size int64, fields []batch.Field, options ReadOptions, each func(*batch.Batch) error) error {
	f, err := open(r, size, parquetgo.ReadBufferSize(min(readAhead/max(len(fields), 1), 256<<10)))
	if err != nil {
		return err
	}
	if err := checkCodecs(f.Metadata()); err != nil {
		return err
	}
	root, err := parseSchema(f.Metadata().Schema)
	if err != nil {
		return err
	}
	rd := &reader{clock: newClock(f, options), each: each, batch: batch.Batch{Columns: make([]batch.Column, len(fields))}}
	if rd.columns, err = rd.planFields(fields, root); err != nil {
		return err
	}
	rd.reset()
	for i, group := range f.RowGroups() {
		if i%max(options.Shares, 1) != options.Share {
			continue
		}
		if err := rd.readGroup(group); err != nil {
			return err
		}
	}
	return rd.emit()
}

func checkCodecs(m *meta.FileMetaData) error {
	for _, group := range m.RowGroups {
		for _, c := range group.Columns {
			if codec := c.MetaData.Codec; codec == meta.LZO || codec == meta.Lz4 {
				return unsupportedf("it is compressed with Hadoop's %s", codec)
			}
		}
	}
	return nil
}

type reader struct {
	clock   clock
	columns []*assembler
	cursors []*cursor
	each    func(*batch.Batch) error
	batch   batch.Batch
	// bytes is about how much memory the batch fills.
	bytes int
}

func (r *reader) readGroup(group parquetgo.RowGroup) error {
	chunks := group.ColumnChunks()
	for _, c := range r.cursors {
		c.open(chunks[c.leaf])
		defer c.close()
	}
	for range group.NumRows() {
		for i, a := range r.columns {
			if err := a.read(&r.batch.Columns[i]); err != nil {
				return fmt.Errorf("column %s: %w", a.field.Name, err)
			}
		}
		if r.batch.Rows++; r.batch.Rows >= readBatchRows || r.bytes >= readBatchBytes {
			if err := r.emit(); err != nil {
				return err
			}
		}
	}
	for _, c := range r.cursors {
		if _, err := c.peek(); !errors.Is(err, errShortColumn) {
			return errors.Join(err, errors.New("a Parquet column does not end with its row group"))
		}
	}
	return nil
}

func (r *reader) emit() error {
	if r.batch.Rows == 0 {
		return nil
	}
	narrow(r.batch.Columns)
	err := r.each(&r.batch)
	r.reset()
	return err
}

func (r *reader) reset() {
	for i, a := range r.columns {
		empty(&r.batch.Columns[i], &a.field.Type)
	}
	r.batch.Rows, r.bytes = 0, 0
}
