package native

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
)

// Heading names a column of an INSERT's blocks, and its type there.
type Heading struct{ Name, Type string }

// Encoded is a block on its way to the server. Its memory is reused.
type Encoded struct {
	Rows    int
	Columns [][]byte
	// Repeated counts the timestamps that their zone's clocks showed twice. Each became the earlier instant.
	Repeated int64
}

// Size returns the number of bytes that the rows take.
func (e *Encoded) Size() (size int) {
	for _, column := range e.Columns {
		size += len(column)
	}
	return size
}

// Encoder turns batches into blocks. It serves one goroutine.
type Encoder struct {
	layouts []layout
	numbers map[*layout]map[string]int64
	clocks  map[*layout]*wallClock
	ints    []int64
}

// NewEncoder takes plain types. Its batches are in their Batch types, and its blocks in their SentType.
func NewEncoder(types []chtype.Type, zones Zones) (*Encoder, error) {
	e := &Encoder{layouts: make([]layout, len(types)), numbers: map[*layout]map[string]int64{}, clocks: map[*layout]*wallClock{}}
	for i, t := range types {
		var err error
		if e.layouts[i], err = newLayout(t, t, zones); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// SentType spells the simplest type that stores a plain type's values. The server casts it to the real one.
func SentType(t chtype.Type) string {
	name := t.Base
	switch {
	case t.Enum != nil:
		name = fmt.Sprintf("Int%d", 8*t.Width())
	case t.Base == "Decimal":
		name = fmt.Sprintf("Decimal(%d, %d)", t.Precision, t.Scale)
	case t.Base == "DateTime64", t.Base == "FixedString":
		name = fmt.Sprintf("%s(%d)", t.Base, t.Scale+t.Length)
	case len(t.Elems) > 0:
		parts := make([]string, len(t.Elems))
		for i, elem := range t.Elems {
			parts[i] = SentType(elem.Type)
		}
		name += "(" + strings.Join(parts, ", ") + ")"
	}
	if t.Nullable {
		return "Nullable(" + name + ")"
	}
	return name
}

// Encode fills dst with the rows. A value that its type cannot store is a *batch.ValueError.
func (e *Encoder) Encode(dst *Encoded, b *batch.Batch) error {
	dst.Rows, dst.Columns = b.Rows, batch.Resize(dst.Columns, len(e.layouts))
	for i := range e.layouts {
		var bad *batch.ValueError
		if dst.Columns[i], bad = e.appendColumn(dst.Columns[i][:0], &e.layouts[i], &b.Columns[i], b.Rows); bad != nil {
			bad.Column = i
			return bad
		}
	}
	dst.Repeated = 0
	for _, clock := range e.clocks {
		dst.Repeated, clock.repeated = dst.Repeated+clock.repeated, 0
	}
	return nil
}

func (e *Encoder) appendColumn(dst []byte, l *layout, c *batch.Column, rows int) ([]byte, *batch.ValueError) {
	if l.Nullable {
		var nulls []byte
		dst, nulls = extend(dst, rows)
		for i, null := range c.Nulls[:min(rows, len(c.Nulls))] {
			nulls[i] = min(null, 1)
		}
	}
	switch kind := l.values.Kind; {
	case len(l.elems) > 0:
		return e.appendNested(dst, l, c, rows)
	case l.Enum != nil:
		return e.appendEnums(dst, l, c, rows)
	case kind == batch.String:
		return appendStrings(dst, l, c, rows)
	case kind == batch.Timestamp:
		return e.appendInstants(dst, l, c, rows)
	case kind == batch.Float:
		return appendFloats(dst, c.Floats[:rows], l.width), nil
	case l.width == 16:
		for row := range rows {
			high, low := c.Wide(row)
			dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, low), uint64(high))
		}
		return dst, nil
	}
	return appendInts(dst, c.Ints[:rows], l.width), nil
}

func (e *Encoder) appendNested(dst []byte, l *layout, c *batch.Column, rows int) (_ []byte, bad *batch.ValueError) {
	isList, partRows := l.values.Kind != batch.Struct, rows
	if isList && rows > 0 {
		for _, end := range c.Offsets[1 : rows+1] {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(end))
		}
		partRows = int(c.Offsets[rows])
	}
	for i := range l.elems {
		if dst, bad = e.appendColumn(dst, &l.elems[i], &c.Elems[i], partRows); bad != nil {
			if isList {
				bad.Row = rowOf(c.Offsets, bad.Row)
			}
			return dst, bad.Inside()
		}
	}
	return dst, nil
}

// extend appends n zeros, and returns them too.
func extend(dst []byte, n int) (all, added []byte) {
	all = append(dst, make([]byte, n)...)
	return all, all[len(dst):]
}

func appendInts(dst []byte, values []int64, width int) []byte {
	dst, raw := extend(dst, len(values)*width)
	switch width {
	case 1:
		for i, v := range values {
			raw[i] = byte(v)
		}
	case 2:
		for i, v := range values {
			binary.LittleEndian.PutUint16(raw[2*i:], uint16(v))
		}
	case 4:
		for i, v := range values {
			binary.LittleEndian.PutUint32(raw[4*i:], uint32(v))
		}
	default:
		for i, v := range values {
			binary.LittleEndian.PutUint64(raw[8*i:], uint64(v))
		}
	}
	return dst
}

func appendFloats(dst []byte, values []float64, width int) []byte {
	for _, f := range values {
		if width == 4 {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f)))
		} else {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
		}
	}
	return dst
}
