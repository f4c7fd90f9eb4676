package orc

import (
	"slices"

	"ch2hive/export/format/internal/columnar"
)

// bitmap gathers a stripe's booleans. They become a stream only at its end, because a row group may start within a byte.
type bitmap struct {
	packed []byte
	n      int
	starts []int
}

func (b *bitmap) add(bit byte) {
	if b.n&7 == 0 {
		b.packed = append(b.packed, 0)
	}
	b.packed[b.n>>3] |= bit << (7 - b.n&7)
	b.n++
}

func (b *bitmap) addOnes(n int) {
	for ; n > 0 && b.n&7 != 0; n-- {
		b.add(1)
	}
	for ; n >= 8; n -= 8 {
		b.packed, b.n = append(b.packed, 0xFF), b.n+8
	}
	for ; n > 0; n-- {
		b.add(1)
	}
}

// addPresent adds a one for each row that is not NULL.
func (b *bitmap) addPresent(nulls []byte, rows []int32) {
	for ; len(rows) > 0 && b.n&7 != 0; rows = rows[1:] {
		b.add(columnar.Bit(nulls[rows[0]] == 0))
	}
	for eight := range slices.Chunk(rows, 8) {
		var packed byte
		for _, row := range eight {
			packed = packed<<1 | columnar.Bit(nulls[row] == 0)
		}
		b.packed = append(b.packed, packed<<(8-len(eight)))
	}
	b.n += len(rows)
}

// mark notes that a row group starts here.
func (b *bitmap) mark() { b.starts = append(b.starts, b.n) }

func (b *bitmap) stream(s *scratch, kind uint64) *stream {
	out, done := s.newStream(kind), 0
	for _, start := range b.starts {
		out.writeBytes(b.packed[done : start/8])
		out.mark(0, uint64(start%8))
		done = start / 8
	}
	out.writeBytes(b.packed[done:])
	return out
}
