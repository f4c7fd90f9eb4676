package native

import (
	"encoding/binary"
	"fmt"
	"math"

	"ch2hive/export/batch"
)

// unpackScalars copies values as they are stored. What may fail, and so must know of NULLs, is left to finish.
func (b *Block) unpackScalars(l *layout, c *column, dst *batch.Column) {
	raw := b.bytes(c.values)
	dst.Ints, dst.High, dst.Floats, dst.Spans, dst.Data = dst.Ints[:0], dst.High[:0], dst.Floats[:0], dst.Spans[:0], nil
	switch {
	case l.width == 0:
		dst.Data, dst.Spans = raw, append(dst.Spans, b.spans[c.spans.start:c.spans.end]...)
	case l.values.Kind == batch.String && l.Enum == nil:
		dst.Data, dst.Spans = raw, batch.Resize(dst.Spans, c.rows)
		for i := range dst.Spans {
			dst.Spans[i] = batch.Span{Start: uint32(i * l.width), End: uint32((i + 1) * l.width)}
		}
	case l.values.Kind == batch.Float:
		dst.Floats = floats(dst.Floats, raw, l.width)
	case l.width == 16:
		split128(dst, raw)
	default:
		dst.Ints = widen(dst.Ints, raw, l.width, l.values.Unsigned || l.Base == "Date" || l.Base == "DateTime")
	}
}

func widen(dst []int64, raw []byte, width int, unsigned bool) []int64 {
	dst = batch.Resize(dst, len(raw)/width)
	// Sign-extending and then masking serves both signs with one loop a width.
	mask := int64(-1)
	if unsigned && width < 8 {
		mask = 1<<(8*width) - 1
	}
	switch width {
	case 1:
		for i, v := range raw {
			dst[i] = int64(int8(v)) & mask
		}
	case 2:
		for i := range dst {
			dst[i] = int64(int16(binary.LittleEndian.Uint16(raw[2*i:2*i+2]))) & mask
		}
	case 4:
		for i := range dst {
			dst[i] = int64(int32(binary.LittleEndian.Uint32(raw[4*i:4*i+4]))) & mask
		}
	default:
		for i := range dst {
			dst[i] = int64(binary.LittleEndian.Uint64(raw[8*i : 8*i+8]))
		}
	}
	return dst
}

func floats(dst []float64, raw []byte, width int) []float64 {
	dst = batch.Resize(dst, len(raw)/width)
	if width == 4 {
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i : 4*i+4])))
		}
		return dst
	}
	for i := range dst {
		dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i : 8*i+8]))
	}
	return dst
}

func split128(dst *batch.Column, raw []byte) {
	dst.Ints, dst.High = batch.Resize(dst.Ints, len(raw)/16), batch.Resize(dst.High, len(raw)/16)
	var wide int64
	for i := range dst.Ints {
		low, high := int64(binary.LittleEndian.Uint64(raw[16*i:])), int64(binary.LittleEndian.Uint64(raw[16*i+8:]))
		dst.Ints[i], dst.High[i] = low, high
		wide |= high ^ low>>63
	}
	if wide == 0 {
		dst.High = dst.High[:0]
	}
}

// finish turns stored numbers into the values that ClickHouse shows for them.
func finish(l *layout, dst *batch.Column) error {
	switch l.Base {
	case "Bool":
		for i, v := range dst.Ints {
			if v != 0 {
				dst.Ints[i] = 1
			}
		}
	case "UInt64":
		var all int64
		for _, v := range dst.Ints {
			all |= v
		}
		if all < 0 {
			dst.High = batch.Resize(dst.High, len(dst.Ints))
			clear(dst.High)
		}
	case "Enum8", "Enum16":
		return l.enum.name(dst)
	case "Date32":
		return checkRange(l, dst)
	case "DateTime":
		toWallClock(dst.Ints, l.zone)
	case "DateTime64":
		splitTicks(dst, l.Scale)
		toWallClock(dst.Ints, l.zone)
		return checkRange(l, dst)
	}
	return nil
}

func (e enumNames) name(dst *batch.Column) error {
	dst.Data, dst.Spans = e.data, batch.Resize(dst.Spans, len(dst.Ints))
	for i, number := range dst.Ints {
		switch at := number - e.first; {
		case uint64(at) < uint64(len(e.spans)) && e.spans[at] != unnamed:
			dst.Spans[i] = e.spans[at]
		case dst.IsNull(i):
			dst.Spans[i] = batch.Span{}
		default:
			return &batch.ValueError{Row: i, Problem: fmt.Sprintf("is stored as %d, which has no name in its Enum", number), Fix: "add it to the type in ClickHouse, or select the column's number with toInt16"}
		}
	}
	return nil
}

// checkRange holds a column to its type's range, which those who convert it rely on. The storage is wider.
func checkRange(l *layout, dst *batch.Column) error {
	for i, v := range dst.Ints {
		if (v < l.values.Min || v > l.values.Max) && !dst.IsNull(i) {
			return &batch.ValueError{Row: i, Problem: fmt.Sprintf("is stored as %d, which is outside the years that %s can show", v, l.Base), Fix: "correct the row in ClickHouse, or give the column an expression under `columns`"}
		}
	}
	return nil
}
