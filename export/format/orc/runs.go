package orc

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"ch2hive/export/batch"
)

// Each call here writes whole runs, so a row group always starts at the start of one.

const (
	maxIntRun = 512
	// minIntRepeat is the fewest equal integers that are worth ending a packed run for.
	minIntRepeat = 16

	directRun = 1 << 6
	deltaRun  = 3 << 6
)

// writeSigned encodes integers in run-length encoding version 2.
func (s *stream) writeSigned(values []int64) {
	words := s.scratch.resizeWords(len(values))
	for i, v := range values {
		words[i] = zigzag(v)
	}
	s.writeWords(words, true)
}

// writeUnsigned is writeSigned for lengths and dictionary numbers.
func (s *stream) writeUnsigned(words []uint64) { s.writeWords(words, false) }

func (s *scratch) resizeWords(n int) []uint64 {
	s.words = batch.Resize(s.words, n)
	return s.words
}

func (s *stream) writeWords(words []uint64, signed bool) {
	out := s.scratch.encoded[:0]
	for len(words) > 0 {
		run := words[:min(len(words), maxIntRun)]
		n := repeats(run)
		if n >= minIntRepeat {
			out = appendRepeat(out, run[0], n)
		} else {
			n = untilRepeat(run)
			out = appendVarying(out, run[:n], signed)
		}
		words = words[n:]
	}
	s.scratch.encoded = out
	s.write(out)
}

// writeRepeated writes the same word n times.
func (s *stream) writeRepeated(word uint64, n int) {
	var buf [16]byte
	for ; n >= minIntRepeat; n -= min(n, maxIntRun) {
		s.write(appendRepeat(buf[:0], word, min(n, maxIntRun)))
	}
	rest := s.scratch.resizeWords(n)
	for i := range rest {
		rest[i] = word
	}
	s.writeUnsigned(rest)
}

// appendRepeat writes a delta run whose step is 0.
func appendRepeat(dst []byte, word uint64, n int) []byte {
	return append(binary.AppendUvarint(appendRunHeader(dst, deltaRun, 0, n), word), 0)
}

// repeats counts the values at the start that are equal.
func repeats[T comparable](values []T) int {
	n := 1
	for n < len(values) && values[n] == values[0] {
		n++
	}
	return n
}

// untilRepeat counts the words before a long repeat. It looks only here and there, so it may miss a repeat's start.
func untilRepeat(words []uint64) int {
	const half = minIntRepeat / 2
	for i := half; i+minIntRepeat <= len(words); i += half {
		w := words[i : i+minIntRepeat]
		if (w[0]^w[1])|(w[0]^w[half])|(w[0]^w[minIntRepeat-1]) == 0 && repeats(w) == minIntRepeat {
			return i
		}
	}
	return len(words)
}

// appendVarying writes one run: as steps if the values only rise and that is shorter, else as they are.
func appendVarying(dst []byte, run []uint64, signed bool) []byte {
	var all uint64
	for _, w := range run {
		all |= w
	}
	width := alignedWidth(all)
	if len(run) >= minIntRepeat && all < 1<<62 && (!signed || all&1 == 0) && run[0] < run[len(run)-1] && slices.IsSorted(run) {
		if out, ok := appendRising(dst, run, signed, width); ok {
			return out
		}
	}
	return appendPacked(appendRunHeader(dst, directRun, widthCode(width), len(run)), run, width)
}

// appendRising writes a delta run of values that are not negative, if its steps are narrower than limit.
func appendRising(dst []byte, run []uint64, signed bool, limit int) ([]byte, bool) {
	var buf [maxIntRun]uint64
	steps := buf[:len(run)-1]
	var all uint64
	for i := range steps {
		if steps[i] = run[i+1] - run[i]; signed {
			steps[i] /= 2 // undoes the zigzag
		}
		all |= steps[i]
	}
	fixed := repeats(steps) == len(steps)
	width := max(2, alignedWidth(all))               // the code for 1 bit means a fixed step here
	if !fixed && (width >= limit || steps[0] == 0) { // readers take the direction from the first step
		return dst, false
	}
	code := widthCode(width)
	if fixed {
		code = 0
	}
	dst = binary.AppendUvarint(appendRunHeader(dst, deltaRun, code, len(run)), run[0])
	if dst = binary.AppendVarint(dst, int64(steps[0])); fixed {
		return dst, true
	}
	return appendPacked(dst, steps[1:], width), true
}

func appendRunHeader(dst []byte, kind, widthCode byte, n int) []byte {
	return append(dst, kind|widthCode<<1|byte((n-1)>>8), byte(n-1))
}

// alignedWidth returns enough bits for v, such that no value straddles a byte: that is faster, and deflate finds more in it.
func alignedWidth(v uint64) int {
	switch n := bits.Len64(v); {
	case n <= 2:
		return max(n, 1)
	case n <= 4:
		return 4
	default:
		return (n + 7) &^ 7
	}
}

func widthCode(width int) byte {
	if width <= 24 {
		return byte(width - 1)
	}
	return byte(23 + width/8)
}

// appendPacked writes each word in width bits, the highest first.
func appendPacked(dst []byte, words []uint64, width int) []byte {
	at := len(dst)
	end := at + (len(words)*width+7)/8
	dst = slices.Grow(dst, end-at+8)[:end+8]
	if width == 8 {
		out := dst[at:][:len(words)]
		for i, w := range words {
			out[i] = byte(w)
		}
		return dst[:end]
	}
	if width > 8 {
		for i, w := range words {
			binary.BigEndian.PutUint64(dst[at+i*(width>>3):], w<<((64-width)&63))
		}
		return dst[:end]
	}
	for each := 64 / width; len(words) > 0; at += 8 {
		n := min(each, len(words))
		var packed uint64
		for _, w := range words[:n] {
			packed = packed<<(width&63) | w
		}
		binary.BigEndian.PutUint64(dst[at:], packed<<(64-n*width))
		words = words[n:]
	}
	return dst[:end]
}

const (
	minByteRepeat = 3
	maxByteRepeat = 130
	maxByteList   = 128
)

// writeBytes encodes bytes in byte run-length encoding.
func (s *stream) writeBytes(values []byte) {
	for len(values) > 0 {
		n := repeats(values[:min(len(values), maxByteRepeat)])
		if n >= minByteRepeat {
			s.write([]byte{byte(n - minByteRepeat), values[0]})
		} else {
			n = untilByteRepeat(values[:min(len(values), maxByteList)])
			s.write([]byte{byte(-n)})
			s.write(values[:n])
		}
		values = values[n:]
	}
}

// untilByteRepeat counts the bytes before a repeat of 8 or more. Shorter ones are left to the compressor.
func untilByteRepeat(values []byte) int {
	for i := 1; i+8 <= len(values); i++ {
		if binary.LittleEndian.Uint64(values[i:]) == uint64(values[i])*0x0101010101010101 {
			return i
		}
	}
	return len(values)
}
