package columnar

import (
	"bytes"
	"hash/maphash"
	"math"

	"ch2hive/export/batch"
)

// MaxTrialBytes is the size at which a dictionary is judged, however few values it has seen.
const MaxTrialBytes = 256 << 10

// Pays judges a dictionary by the first values of a group: it stays if repeats made up a seventh of their bytes.
// The rest of the group can only repeat more often, unless the data changes its nature.
func Pays(distinctBytes, allBytes int) bool { return 7*distinctBytes <= 6*allBytes }

// Trials remembers, for one Writer, the columns in which a dictionary did not pay. Trying it again in every group
// would take time, and on a wide table so much of the memory budget that all groups stayed small.
type Trials map[int]int

// Due reports whether a new group should try a dictionary for the column.
func (t Trials) Due(column int) bool {
	t[column]--
	return t[column] < 0
}

// Lost spares the column's next few groups the trial.
func (t Trials) Lost(column int) { t[column] = 7 }

var seed = maphash.MakeSeed()

// Dictionary numbers distinct strings from 0, in the order of their arrival. The zero value is empty.
type Dictionary struct {
	// Values holds the strings, a row each.
	Values batch.Column
	// slots is an open-addressed table of hash<<32 | number+1. A Go map would allocate for each string.
	slots []uint64
}

// Len returns the number of distinct strings.
func (d *Dictionary) Len() int { return len(d.Values.Spans) }

// Size returns the bytes of memory in use.
func (d *Dictionary) Size() int { return cap(d.Values.Data) + 8*cap(d.Values.Spans) + 8*len(d.slots) }

// AppendIDs appends the number of each span of data, and also returns the spans' total length.
func (d *Dictionary) AppendIDs(ids []int32, data []byte, spans []batch.Span) (_ []int32, length int) {
	warm(d.slots, len(spans))
	warm(d.Values.Spans, len(spans))
	warm(d.Values.Data, len(spans))
	// A LowCardinality source repeats its spans, and a span seen before needs no hashing.
	var recent [1024]struct {
		span batch.Span
		next int32 // the number plus one
	}
	for _, s := range spans {
		r := &recent[s.Start*0x9E3779B1>>22]
		if r.span != s || r.next == 0 {
			r.span, r.next = s, d.id(data, s)+1
		}
		ids = append(ids, r.next-1)
		length += int(s.End - s.Start)
	}
	return ids, length
}

func (d *Dictionary) id(data []byte, s batch.Span) int32 {
	if 2*d.Len() >= len(d.slots) {
		d.grow()
	}
	value, h := data[s.Start:s.End], headOf(data, s)
	hash, mask := hashWord(h.first^hashWord(h.second)), uint64(len(d.slots)-1)
	if len(value) > headBytes {
		hash = maphash.Bytes(seed, value)
	}
	hash &= math.MaxUint32
	i := hash & mask
	for ; d.slots[i] != 0; i = (i + 1) & mask {
		if d.slots[i]>>32 != hash {
			continue
		}
		id := int32(d.slots[i]) - 1
		if entry := d.Values.Spans[id]; int(entry.End-entry.Start) == len(value) && headOf(d.Values.Data, entry) == h &&
			(len(value) <= headBytes || bytes.Equal(d.Values.Data[entry.Start:entry.End], value)) {
			return id
		}
	}
	start := len(d.Values.Data)
	d.Values.Data = append(d.Values.Data, value...)
	d.Values.Spans = append(d.Values.Spans, batch.Span{Start: uint32(start), End: uint32(len(d.Values.Data))})
	d.slots[i] = hash<<32 | uint64(d.Len())
	return int32(d.Len() - 1)
}

func (d *Dictionary) grow() {
	old := d.slots
	d.slots = make([]uint64, max(256, 2*len(old)))
	mask := uint64(len(d.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := slot >> 32 & mask
		for d.slots[i] != 0 {
			i = (i + 1) & mask
		}
		d.slots[i] = slot
	}
}

// Spans returns where in Values.Data the numbered strings are.
func (d *Dictionary) Spans(ids []int32) []batch.Span {
	spans := make([]batch.Span, len(ids))
	for i, id := range ids {
		spans[i] = d.Values.Spans[id]
	}
	return spans
}
