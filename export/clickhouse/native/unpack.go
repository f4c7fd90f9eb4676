package native

import (
	"encoding/binary"
	"errors"

	"ch2hive/export/batch"
)

// Unpack fills dst with the block's rows, reusing its memory. Each Column's Data is the block's own:
// do not write to it, and be done with it before Release.
// A value that ClickHouse stores but cannot show is a *batch.ValueError.
func (b *Block) Unpack(dst *batch.Batch) error {
	dst.Rows, dst.Columns = b.rows, batch.Resize(dst.Columns, len(b.layouts))
	for i := range b.layouts {
		if err := b.unpack(&b.layouts[i], &b.columns[i], &dst.Columns[i]); err != nil {
			if bad, ok := errors.AsType[*batch.ValueError](err); ok {
				bad.Column = i
			}
			return err
		}
	}
	return nil
}

func (b *Block) unpack(l *layout, c *column, dst *batch.Column) error {
	dst.Nulls, dst.High, dst.Nanos = append(dst.Nulls[:0], b.bytes(c.nulls)...), dst.High[:0], dst.Nanos[:0]
	switch {
	case l.LowCardinality:
		return b.unpackDictionary(l, c, dst)
	case len(l.elems) > 0:
		return b.unpackNested(l, c, dst)
	}
	b.unpackScalars(l, c, dst)
	return finish(l, dst)
}

func (b *Block) unpackNested(l *layout, c *column, dst *batch.Column) error {
	isList := l.values.Kind != batch.Struct
	if isList {
		raw := b.bytes(c.values)
		dst.Offsets = batch.Resize(dst.Offsets, c.rows+1)
		dst.Offsets[0] = 0
		for i := range c.rows {
			end := binary.LittleEndian.Uint64(raw[8*i:])
			if end < uint64(dst.Offsets[i]) || end > MaxBlockBytes {
				return ErrCorrupt
			}
			dst.Offsets[i+1] = uint32(end)
		}
	}
	dst.Elems = batch.Resize(dst.Elems, len(l.elems))
	for i := range l.elems {
		if err := b.unpack(&l.elems[i], &c.elems[i], &dst.Elems[i]); err != nil {
			if bad, ok := errors.AsType[*batch.ValueError](err); ok && isList {
				bad.Row = rowOf(dst.Offsets, bad.Row)
			}
			return err
		}
	}
	return nil
}

// rowOf finds the list that holds an element.
func rowOf(offsets []uint32, element int) int {
	row := 0
	for int(offsets[row+1]) <= element {
		row++
	}
	return row
}

// unpackDictionary unpacks each entry once, into a spare part of dst, and then picks by key.
func (b *Block) unpackDictionary(l *layout, c *column, dst *batch.Column) error {
	spare := batch.Resize(dst.Elems, 2)
	dst.Elems = spare[:0]
	entries, keys := &spare[0], &spare[1]
	b.unpackScalars(l, &c.elems[0], entries)
	raw := b.bytes(c.values)
	keys.Ints = widen(keys.Ints, raw, max(len(raw)/max(c.rows, 1), 1), true)
	for _, key := range keys.Ints {
		if uint64(key) >= uint64(c.elems[0].rows) {
			return ErrCorrupt
		}
	}
	if l.Nullable {
		dst.Nulls = batch.Resize(dst.Nulls, c.rows)
		for i, key := range keys.Ints {
			dst.Nulls[i] = 0
			if key == 0 {
				dst.Nulls[i] = 1
			}
		}
	}
	dst.Data = entries.Data
	dst.Spans = pick(dst.Spans, entries.Spans, keys.Ints)
	dst.Ints = pick(dst.Ints, entries.Ints, keys.Ints)
	dst.High = pick(dst.High, entries.High, keys.Ints)
	dst.Floats = pick(dst.Floats, entries.Floats, keys.Ints)
	return finish(l, dst)
}

func pick[T any](dst, entries []T, keys []int64) []T {
	if len(entries) == 0 {
		return dst[:0]
	}
	dst = batch.Resize(dst, len(keys))
	for i, key := range keys {
		dst[i] = entries[key]
	}
	return dst
}
