package columnar

import (
	"encoding/binary"

	"ch2hive/export/batch"
)

const headBytes = 16

// head is the start of a string, padded with zeros, as two big-endian words. Most strings that repeat fit in it,
// and hashing or comparing it takes no call and no branch on the length.
type head struct{ first, second uint64 }

var headMasks = func() (masks [headBytes + 1]head) {
	for n := range masks {
		masks[n] = head{^(^uint64(0) >> (8 * n)), ^(^uint64(0) >> (8 * max(n-8, 0)))}
	}
	return masks
}()

func headOf(data []byte, s batch.Span) head {
	from := data[s.Start:]
	if len(from) < headBytes {
		var padded [headBytes]byte
		copy(padded[:], from)
		from = padded[:]
	}
	mask := &headMasks[min(s.End-s.Start, headBytes)]
	return head{binary.BigEndian.Uint64(from) & mask.first, binary.BigEndian.Uint64(from[8:]) & mask.second}
}
