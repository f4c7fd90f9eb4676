package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

const (
	secondsPerDay = 86400
	// julianEpoch is the Julian day number of 1970-01-01, from which an INT96 counts.
	julianEpoch = 2440588
	int96Bytes  = 12
)

// byteValues encodes strings, and as strings of a fixed width, timestamps and wide decimals.
type byteValues struct {
	scratch *scratch
	kind    batch.Kind
	// width is 0 where each value is preceded by its length.
	width int
	// ordered is false for char(n): Hive pads the constants of a filter, and compares rows without padding.
	ordered bool
	text    columnar.TextBounds
	ints    columnar.IntBounds
	// dictionary is nil once it is given up. length is the bytes that went through it.
	dictionary *columnar.Dictionary
	length     int
}

func newByteValues(t batch.Type, s *scratch) *byteValues {
	v := &byteValues{scratch: s, kind: t.Kind, ordered: t.Kind == batch.String && !t.Padded, dictionary: &columnar.Dictionary{}}
	switch t.Kind {
	case batch.Timestamp:
		v.width = int96Bytes
	case batch.Decimal:
		v.width = decimalBytes(t.Precision)
	}
	return v
}

func (v *byteValues) add(p *pending, c *batch.Column, rows []int32) {
	s, data := v.scratch, c.Data
	var spans []batch.Span
	switch {
	case v.width == 0:
		spans = columnar.Gather(&s.spans, c.Spans, rows)
	case v.dictionary == nil:
		p.plain = v.appendFixed(p.plain, c, rows)
		return
	default:
		s.fixed, s.spans = v.appendFixed(s.fixed[:0], c, rows), batch.Resize(s.spans, len(rows))
		for i := range s.spans {
			s.spans[i] = batch.Span{Start: uint32(i * v.width), End: uint32((i + 1) * v.width)}
		}
		data, spans = s.fixed, s.spans
	}
	if v.dictionary == nil {
		p.plain = v.appendPlain(p.plain, data, spans)
		return
	}
	var length int
	p.ids, length = v.dictionary.AppendIDs(p.ids, data, spans)
	v.length += length
}

func (v *byteValues) appendFixed(dst []byte, c *batch.Column, rows []int32) []byte {
	if v.kind == batch.Decimal {
		for _, row := range rows {
			high, low := c.Wide(int(row))
			v.ints.AddWide(columnar.Wide{High: high, Low: low})
			dst = v.appendDecimal(dst, columnar.Wide{High: high, Low: low})
		}
		return dst
	}
	for _, row := range rows {
		seconds := c.Ints[row] + julianEpoch*secondsPerDay // never negative
		dst = binary.LittleEndian.AppendUint64(dst, uint64(seconds%secondsPerDay*1e9+int64(c.Nano(int(row)))))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(seconds/secondsPerDay))
	}
	return dst
}

func (v *byteValues) appendDecimal(dst []byte, n columnar.Wide) []byte {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], uint64(n.High))
	binary.BigEndian.PutUint64(b[8:], n.Low)
	return append(dst, b[16-v.width:]...)
}

// appendPlain also takes the bounds of strings: each passes here, in a data page or in the dictionary's.
func (v *byteValues) appendPlain(dst, data []byte, spans []batch.Span) []byte {
	if v.ordered {
		v.text.Add(data, spans)
	}
	for _, s := range spans {
		if v.width == 0 {
			dst = binary.LittleEndian.AppendUint32(dst, s.End-s.Start)
		}
		dst = append(dst, data[s.Start:s.End]...)
	}
	return dst
}

func (v *byteValues) keepDictionary(first *pending) bool {
	d := v.dictionary
	if len(first.ids) > 0 && columnar.Pays(len(d.Values.Data)+d.Len(), v.length+len(first.ids)) {
		return true
	}
	*first = pending{plain: v.appendPlain(nil, d.Values.Data, d.Spans(first.ids))}
	v.dictionary = nil
	return false
}

func (v *byteValues) distinct() int { return v.dictionary.Len() }

func (v *byteValues) dictionaryPage() []byte {
	entries := &v.dictionary.Values
	return v.appendPlain(make([]byte, 0, len(entries.Data)+4*len(entries.Spans)), entries.Data, entries.Spans)
}

// bounds gives none for timestamps, since the format defines no order for INT96.
func (v *byteValues) bounds() meta.Statistics {
	if low, high, ok := v.text.Range(); ok {
		return meta.Statistics{MinValue: low, MaxValue: high, IsMinValueExact: thrift.New(false), IsMaxValueExact: thrift.New(false)}
	}
	if v.ints.Any {
		return meta.Statistics{MinValue: v.appendDecimal(nil, v.ints.Min), MaxValue: v.appendDecimal(nil, v.ints.Max)}
	}
	return meta.Statistics{}
}

func (v *byteValues) size() int {
	if v.dictionary == nil {
		return 0
	}
	return v.dictionary.Size()
}
