package native

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
)

const (
	// MaxBlockBytes is the size of the largest block that can be decoded.
	MaxBlockBytes = 1 << 30
	maxColumns    = 100_000
	maxNameBytes  = 4 << 20
)

var (
	// ErrCorrupt means that the bytes are no block of this result.
	ErrCorrupt = errors.New("the reply is not in the Native format")
	// ErrTooLarge means that a block is over the Decoder's Limit.
	ErrTooLarge = errors.New("a block of rows is too large")
)

// Reader is a buffered stream. The decoder never reads past the end of a block.
type Reader interface {
	io.Reader
	io.ByteReader
}

// Header is what comes before a block's columns.
type Header struct {
	Columns, Rows int
	// Flagged says that a byte for custom serialization follows each type, as on the native port since 21.12.
	Flagged bool
}

// ReadHeader reads the start of a block of FORMAT Native. It returns io.EOF only between blocks.
func ReadHeader(r Reader) (Header, error) {
	columns, err := binary.ReadUvarint(r)
	if err != nil {
		return Header{}, err
	}
	rows, err := binary.ReadUvarint(r)
	if err != nil {
		return Header{}, midBlock(err)
	}
	if columns > maxColumns || rows > MaxBlockBytes {
		return Header{}, ErrCorrupt
	}
	return Header{Columns: int(columns), Rows: int(rows)}, nil
}

// Decoder decodes the blocks of one result.
type Decoder struct {
	// Types, unless nil, are what the columns must be.
	Types []chtype.Type
	Zones Zones
	// Limit, unless 0, lowers MaxBlockBytes.
	Limit int

	layouts []layout
	// headings holds each column's name and type, as the first block gave them.
	headings [][]byte
	heading  []byte
}

// Decode reads the columns that follow h into b.
func (d *Decoder) Decode(r Reader, h Header, b *Block) error {
	if d.layouts == nil {
		if h.Columns > maxColumns || d.Types != nil && h.Columns != len(d.Types) {
			return ErrCorrupt
		}
		d.layouts, d.headings = make([]layout, h.Columns), make([][]byte, h.Columns)
	}
	if h.Columns != len(d.layouts) || h.Columns == 0 && h.Rows > 0 {
		return ErrCorrupt
	}
	b.rows, b.layouts, b.columns = h.Rows, d.layouts, batch.Resize(b.columns, h.Columns)
	b.data, b.spans = b.data[:0], b.spans[:0]
	in := input{r, b, MaxBlockBytes}
	if d.Limit > 0 {
		in.limit = d.Limit
	}
	for i := range b.columns {
		if err := d.readHeading(r, i, h.Flagged); err != nil {
			return midBlock(err)
		}
		if err := in.topColumn(&d.layouts[i], &b.columns[i], h.Rows); err != nil {
			return midBlock(err)
		}
	}
	return nil
}

func (d *Decoder) readHeading(r Reader, i int, flagged bool) error {
	name, err := appendString(d.heading[:0], r)
	if err != nil {
		return err
	}
	if d.heading, err = appendString(name, r); err != nil {
		return err
	}
	if flagged {
		if custom, err := r.ReadByte(); err != nil {
			return err
		} else if custom != 0 {
			return ErrCorrupt
		}
	}
	if d.headings[i] == nil {
		d.headings[i] = bytes.Clone(d.heading)
		return d.bind(i, string(d.heading[len(name):]))
	}
	if !bytes.Equal(d.headings[i], d.heading) {
		return ErrCorrupt
	}
	return nil
}

func (d *Decoder) bind(i int, typeName string) error {
	sent, err := chtype.Parse(typeName)
	if err != nil {
		return ErrCorrupt
	}
	described := sent
	if d.Types != nil {
		described = d.Types[i]
	}
	d.layouts[i], err = newLayout(sent, described, d.Zones)
	if errors.Is(err, errOtherType) {
		return fmt.Errorf("column %d was described as %s but arrives as %s. Fix: run again, if the table was being altered", i+1, described.Name, sent.Name)
	}
	return err
}

func appendString(dst []byte, r Reader) ([]byte, error) {
	n, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	if n == 0 || n > maxNameBytes {
		return nil, ErrCorrupt
	}
	return appendRead(dst, r, int(n))
}

// midBlock keeps an end of input inside a block from passing for the end of the result.
func midBlock(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
