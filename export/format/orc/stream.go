package orc

import (
	"bytes"
	"cmp"
	"math"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// blockBytes is the most that one compressed block holds.
const blockBytes = 128 << 10

// The values of Stream.Kind.
const (
	streamPresent        = 0
	streamData           = 1
	streamLength         = 2
	streamDictionaryData = 3
	streamSecondary      = 5
	streamRowIndex       = 6
)

// scratch is the memory that the columns of one Writer use in turn.
type scratch struct {
	compressors []columnar.Compressor
	trials      columnar.Trials
	// err is a compressor's error. It is looked at before anything is appended to the file.
	err     error
	ints    []int64
	floats  []float64
	spans   []batch.Span
	words   []uint64
	encoded []byte
}

// stream is a sequence of bytes, which it compresses a block at a time.
type stream struct {
	scratch    *scratch
	kind       uint64
	open       []byte
	blocks     [][]byte
	length     uint64
	compressor int
	// text says that it holds the contents of strings.
	text bool
	// marks holds where each row group starts, in the numbers that a reader needs to seek there.
	marks [][]uint64
}

func (s *scratch) newStream(kind uint64) *stream { return &stream{scratch: s, kind: kind} }

// streamOf returns a closed stream that holds data.
func (s *scratch) streamOf(data []byte) *stream {
	out := &stream{scratch: s}
	out.write(data)
	out.close()
	return out
}

// write leaves a full block open until more comes, so that a mark always names a block that exists.
func (s *stream) write(p []byte) {
	for len(s.open)+len(p) > blockBytes {
		room := blockBytes - len(s.open)
		s.open, p = append(s.open, p[:room]...), p[room:]
		s.close()
	}
	s.open = append(s.open, p...)
}

// close ends the open block.
func (s *stream) close() {
	if len(s.open) == 0 {
		return
	}
	var header []byte
	body := s.open
	if len(s.scratch.compressors) > 0 {
		packed := s.compress()
		original := len(packed) >= len(body)
		if !original {
			body = packed
		}
		h := len(body)<<1 | int(columnar.Bit(original))
		header = []byte{byte(h), byte(h >> 8), byte(h >> 16)}
	}
	s.blocks = append(s.blocks, bytes.Join([][]byte{header, body}, nil))
	s.length += uint64(len(header) + len(body))
	s.open = s.open[:0]
}

// compress holds a trial now and then, and keeps to its winner in between.
func (s *stream) compress() []byte {
	const blocksPerTrial = 64
	if len(s.blocks)%blocksPerTrial == 0 && len(s.scratch.compressors) > 1 {
		s.compressor = s.trial()
	}
	return s.scratch.compress(s.compressor, s.open)
}

// trial returns the compressor that suits the open block. Each is slower than the one before, and has to earn that.
// Words may repeat only far apart, but a sample and the first two compressors are enough for numbers.
func (s *stream) trial() (best int) {
	const sampleBytes = 16 << 10
	sample, entrants := s.open, len(s.scratch.compressors)
	if !s.text {
		sample, entrants = sample[:min(len(sample), sampleBytes)], 2
	}
	least := math.MaxInt32
	for i := range entrants {
		if size := len(s.scratch.compress(i, sample)); size+size/16 < least {
			best, least = i, size
		}
	}
	return best
}

func (s *scratch) compress(compressor int, block []byte) []byte {
	packed, err := s.compressors[compressor](block)
	s.err = cmp.Or(s.err, err)
	return packed
}

// mark notes that a row group starts here. Within says how far into the next run, for a stream of runs.
func (s *stream) mark(within ...uint64) {
	position := []uint64{s.length, uint64(len(s.open))}
	if len(s.scratch.compressors) == 0 {
		position = []uint64{s.length + uint64(len(s.open))}
	}
	s.marks = append(s.marks, append(position, within...))
}

// position returns a row group's mark, once the stream is whole. Hive fetches nothing for a row group that starts at
// the very end, and then fails to seek there. Such a group reads no value, so the last byte serves as well.
func (s *stream) position(group int) []uint64 {
	mark := s.marks[group]
	if end := s.length + uint64(len(s.open)); end > 0 && mark[0] == end {
		mark[0]--
	}
	return mark
}

func (s *stream) size() int { return int(s.length) + cap(s.open) + 64*len(s.marks) }
