package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// wordValues encodes the types whose values fit in 64 bits. A float is taken by its bits, so NaN and -0 stay what they are.
type wordValues struct {
	scratch *scratch
	kind    batch.Kind
	// width is the bytes of a PLAIN value. A boolean takes one until its page is packed.
	width  int
	ints   columnar.IntBounds
	floats columnar.FloatBounds
	// dictionary is nil once it is given up.
	dictionary *columnar.WordDictionary
}

func newWordValues(t batch.Type, s *scratch) *wordValues {
	v := &wordValues{scratch: s, kind: t.Kind, width: max(4, t.Bits/8)}
	switch t.Kind {
	case batch.Bool:
		v.width = 1
		return v
	case batch.Decimal:
		v.width = decimalBytes(t.Precision)
	case batch.Date:
		v.width = 4
	}
	v.dictionary = &columnar.WordDictionary{}
	return v
}

func (v *wordValues) add(p *pending, c *batch.Column, rows []int32) {
	words := v.gather(c, rows)
	if v.dictionary == nil {
		p.plain = v.appendPlain(p.plain, words)
		return
	}
	p.ids = v.dictionary.AppendIDs(p.ids, words)
}

func (v *wordValues) gather(c *batch.Column, rows []int32) []int64 {
	s := v.scratch
	if v.kind != batch.Float {
		words := columnar.Gather(&s.ints, c.Ints, rows)
		v.ints.Add(words)
		return words
	}
	floats := columnar.Gather(&s.floats, c.Floats, rows)
	v.floats.Add(floats)
	s.ints = batch.Resize(s.ints, len(floats))
	for i, f := range floats {
		s.ints[i] = v.floatBits(f)
	}
	return s.ints
}

func (v *wordValues) floatBits(f float64) int64 {
	if v.width == 4 {
		return int64(math.Float32bits(float32(f)))
	}
	return int64(math.Float64bits(f))
}

// appendPlain stores 8 bytes for each word, and lets the next word overwrite those beyond its width.
func (v *wordValues) appendPlain(dst []byte, words []int64) []byte {
	at, width := len(dst), v.width
	end := at + width*len(words)
	dst = slices.Grow(dst, end-at+8)[:end+8]
	if v.kind == batch.Decimal {
		for i, w := range words {
			binary.BigEndian.PutUint64(dst[at+i*width:], uint64(w)<<(64-8*width))
		}
	} else {
		for i, w := range words {
			binary.LittleEndian.PutUint64(dst[at+i*width:], uint64(w))
		}
	}
	return dst[:end]
}

func (v *wordValues) keepDictionary(first *pending) bool {
	if len(first.ids) > 0 && columnar.Pays(v.distinct(), len(first.ids)) {
		return true
	}
	words := make([]int64, len(first.ids))
	for i, id := range first.ids {
		words[i] = v.dictionary.Values[id]
	}
	*first = pending{plain: v.appendPlain(first.plain, words)}
	v.dictionary = nil
	return false
}

func (v *wordValues) distinct() int { return len(v.dictionary.Values) }

func (v *wordValues) dictionaryPage() []byte { return v.appendPlain(nil, v.dictionary.Values) }

func (v *wordValues) bounds() meta.Statistics {
	low, high, ok := int64(v.ints.Min.Low), int64(v.ints.Max.Low), v.ints.Any
	if least, greatest, finite := v.floats.Range(); finite {
		low, high, ok = v.floatBits(least), v.floatBits(greatest), true
	}
	if !ok {
		return meta.Statistics{}
	}
	return meta.Statistics{MinValue: v.appendPlain(nil, []int64{low}), MaxValue: v.appendPlain(nil, []int64{high})}
}

func (v *wordValues) size() int {
	if v.dictionary == nil {
		return 0
	}
	return v.dictionary.Size()
}
