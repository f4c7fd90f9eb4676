package native

import (
	"encoding/binary"
	"io"
	"slices"

	"ch2hive/export/batch"
)

const (
	dictionaryVersion = 1
	// ownDictionary marks a column that brings its whole dictionary. The low byte is the log of the keys' width.
	ownDictionary, sharedDictionary = 1 << 9, 1 << 8
)

// input copies columns from a stream to the end of a block.
type input struct {
	r     Reader
	block *Block
	limit int
}

func (in input) topColumn(l *layout, c *column, rows int) error {
	for n := l.dictionaries(); n > 0 && rows > 0; n-- {
		if version, err := in.number(); err != nil {
			return err
		} else if version != dictionaryVersion {
			return ErrCorrupt
		}
	}
	return in.column(l, c, rows)
}

func (in input) column(l *layout, c *column, rows int) (err error) {
	*c = column{rows: rows, elems: c.elems}
	if l.LowCardinality {
		return in.dictionary(l, c)
	}
	if l.Nullable {
		if c.nulls, err = in.take(rows, 1); err != nil {
			return err
		}
	}
	if len(l.elems) == 0 {
		return in.scalars(l, c)
	}
	if l.values.Kind != batch.Struct {
		if rows, err = in.offsets(c); err != nil {
			return err
		}
	}
	c.elems = batch.Resize(c.elems, len(l.elems))
	for i := range l.elems {
		if err := in.column(&l.elems[i], &c.elems[i], rows); err != nil {
			return err
		}
	}
	return nil
}

func (in input) scalars(l *layout, c *column) (err error) {
	if l.width == 0 {
		return in.strings(c)
	}
	c.values, err = in.take(c.rows, l.width)
	return err
}

// offsets reads where each list ends, and returns the number of elements.
func (in input) offsets(c *column) (elements int, err error) {
	if c.values, err = in.take(c.rows, 8); err != nil || c.rows == 0 {
		return 0, err
	}
	return in.count(binary.LittleEndian.Uint64(in.block.data[c.values.end-8:]))
}

func (in input) dictionary(l *layout, c *column) error {
	c.elems = batch.Resize(c.elems, 1)
	entries := &c.elems[0]
	*entries = column{}
	if c.rows == 0 {
		return nil
	}
	flags, err := in.number()
	if err != nil {
		return err
	}
	if flags&(ownDictionary|sharedDictionary) != ownDictionary || byte(flags) > 3 {
		return ErrCorrupt
	}
	size, err := in.number()
	if err != nil {
		return err
	}
	if entries.rows, err = in.count(size); err != nil {
		return err
	}
	if err := in.scalars(l, entries); err != nil {
		return err
	}
	if keys, err := in.number(); err != nil {
		return err
	} else if keys != uint64(c.rows) {
		return ErrCorrupt
	}
	c.values, err = in.take(c.rows, 1<<byte(flags))
	return err
}

// strings reads in bulk although the column's size is unknown: each row that is left takes at least one more byte.
// It zeroes the lengths, so that a search of the whole buffer finds only what is in the values.
func (in input) strings(c *column) error {
	b := in.block
	base, first := len(b.data), len(b.spans)
	for at, left := 0, c.rows; ; {
		data, spans := b.data[base:], b.spans
		for ; left > 0 && at < len(data); left-- {
			size, head := uint64(data[at]), 1
			if size < 0x80 {
				data[at] = 0
			} else if size, head = binary.Uvarint(data[at:]); head == 0 {
				break
			} else if head < 0 || size > MaxBlockBytes {
				return ErrCorrupt
			} else {
				clear(data[at : at+head])
			}
			start := at + head
			at = start + int(size)
			spans = append(spans, batch.Span{Start: uint32(start), End: uint32(at)})
		}
		b.spans = spans
		if left == 0 && at == len(data) {
			c.values, c.spans = extent{base, len(b.data)}, extent{first, len(spans)}
			return nil
		}
		if _, err := in.take(max(at-len(data), 0)+left, 1); err != nil {
			return err
		}
	}
}

func (in input) number() (uint64, error) {
	e, err := in.take(1, 8)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint64(in.block.bytes(e)), nil
}

// count checks a number of values, each of which takes at least a byte.
func (in input) count(n uint64) (int, error) {
	if n > uint64(in.limit) {
		return 0, ErrTooLarge
	}
	return int(n), nil
}

func (in input) take(count, width int) (e extent, err error) {
	b := in.block
	e.start = len(b.data)
	if int64(count)*int64(width) > int64(in.limit-e.start) {
		return e, ErrTooLarge
	}
	b.data, err = appendRead(b.data, in.r, count*width)
	e.end = len(b.data)
	return e, err
}

// appendRead grows dst only as fast as bytes arrive, so a corrupt length costs little memory.
func appendRead(dst []byte, r io.Reader, n int) ([]byte, error) {
	for n > 0 {
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, max(len(dst)/2, 1024))
		}
		step := min(n, cap(dst)-len(dst))
		if _, err := io.ReadFull(r, dst[len(dst):len(dst)+step]); err != nil {
			return dst, err
		}
		dst, n = dst[:len(dst)+step], n-step
	}
	return dst, nil
}
