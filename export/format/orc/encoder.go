package orc

import (
	"encoding/binary"
	"math"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// encoder writes the values of one column of a stripe.
type encoder interface {
	// mark starts a row group.
	mark()
	// add encodes the rows, of which none is NULL, and counts them into the row group's statistics.
	add(c *batch.Column, rows []int32, group *stats)
	// size returns the bytes of memory in use.
	size() int
	// finish returns the streams and the ColumnEncoding message.
	finish() ([]*stream, message)
}

// The values of ColumnEncoding.Kind, and the message's fields.
const (
	encodingDirect       = 0
	encodingDirectV2     = 2
	encodingDictionaryV2 = 3

	encodingKind, encodingDictionarySize = 1, 2
)

func newEncoder(t batch.Type, id int, s *scratch) encoder {
	data := s.newStream(streamData)
	switch kindOf(t) {
	case typeBoolean:
		return &booleans{scratch: s}
	case typeByte:
		return &tinyints{direct{s, encodingDirect, nil, []*stream{data}}}
	case typeShort, typeInt, typeLong, typeDate:
		return &integers{direct{s, encodingDirectV2, nil, []*stream{data}}}
	case typeFloat, typeDouble:
		return &floats{direct{s, encodingDirect, data, nil}, t.Bits}
	case typeDecimal:
		return &decimals{direct{s, encodingDirectV2, data, []*stream{s.newStream(streamSecondary)}}, t.Scale}
	case typeTimestamp:
		return &timestamps{direct{s, encodingDirectV2, nil, []*stream{data, s.newStream(streamSecondary)}}}
	case typeList, typeMap:
		return &lengths{direct{s, encodingDirectV2, nil, []*stream{s.newStream(streamLength)}}}
	case typeStruct:
		return &direct{scratch: s, encoding: encodingDirect}
	default:
		return newTexts(t, id, s)
	}
}

// direct is what encoders without a dictionary share. By itself it encodes a struct, which has no values.
type direct struct {
	scratch  *scratch
	encoding uint64
	// raw, unless nil, is a stream of bare bytes. The others hold runs.
	raw  *stream
	runs []*stream
}

func (d *direct) mark() {
	if d.raw != nil {
		d.raw.mark()
	}
	for _, s := range d.runs {
		s.mark(0)
	}
}

func (*direct) add(*batch.Column, []int32, *stats) {}

func (d *direct) size() int {
	total := 0
	if d.raw != nil {
		total = d.raw.size()
	}
	for _, s := range d.runs {
		total += s.size()
	}
	return total
}

func (d *direct) finish() ([]*stream, message) {
	streams := d.runs
	if d.raw != nil {
		streams = append([]*stream{d.raw}, streams...)
	}
	return streams, message{}.uint(encodingKind, d.encoding)
}

type booleans struct {
	scratch *scratch
	bitmap
}

func (e *booleans) add(c *batch.Column, rows []int32, group *stats) {
	for _, row := range rows {
		e.bitmap.add(byte(c.Ints[row]))
		group.sum += c.Ints[row]
	}
}

func (e *booleans) size() int { return cap(e.packed) }

func (e *booleans) finish() ([]*stream, message) {
	return []*stream{e.stream(e.scratch, streamData)}, message{}.uint(encodingKind, encodingDirect)
}

type tinyints struct{ direct }

func (e *tinyints) add(c *batch.Column, rows []int32, group *stats) {
	s := e.scratch
	values := columnar.Gather(&s.ints, c.Ints, rows)
	group.ints.Add(values)
	s.encoded = batch.Resize(s.encoded, len(values))
	for i, v := range values {
		s.encoded[i] = byte(v)
	}
	e.runs[0].writeBytes(s.encoded)
}

type integers struct{ direct }

func (e *integers) add(c *batch.Column, rows []int32, group *stats) {
	values := columnar.Gather(&e.scratch.ints, c.Ints, rows)
	group.ints.Add(values)
	e.runs[0].writeSigned(values)
}

type floats struct {
	direct
	bits int
}

func (e *floats) add(c *batch.Column, rows []int32, group *stats) {
	values := columnar.Gather(&e.scratch.floats, c.Floats, rows)
	group.floats.Add(values)
	out := e.scratch.encoded[:0]
	for _, v := range values {
		if e.bits == 32 {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(v)))
		} else {
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v))
		}
	}
	e.scratch.encoded = out
	e.raw.write(out)
}

// lengths encodes lists and maps.
type lengths struct{ direct }

func (e *lengths) add(c *batch.Column, rows []int32, _ *stats) {
	words := e.scratch.resizeWords(len(rows))
	for i, row := range rows {
		words[i] = uint64(c.Offsets[row+1] - c.Offsets[row])
	}
	e.runs[0].writeUnsigned(words)
}
