package orc

import (
	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

const (
	// orcEpoch is 2015-01-01, from which ORC counts seconds.
	orcEpoch      = 1420070400
	nanosPerMilli = 1_000_000
)

// lastSecond has no spelling: readers expect seconds rounded toward zero once there are milliseconds, so -0.5 is 0.5 to them.
var lastSecond = columnar.Gap{
	Has:     func(seconds int64, nanos int32) bool { return seconds == -1 && nanos >= nanosPerMilli },
	Problem: "is within the last second before 1970, which Hive reads from ORC one second late",
	Fix:     "use a Parquet or text table or a string column, or say in `columns` what such values become",
}

type timestamps struct{ direct }

func (e *timestamps) add(c *batch.Column, rows []int32, group *stats) {
	s := e.scratch
	s.ints = batch.Resize(s.ints, len(rows))
	for i, row := range rows {
		s.ints[i] = c.Ints[row]*1000 + int64(c.Nano(int(row))/nanosPerMilli)
	}
	group.ints.Add(s.ints)
	for i, row := range rows {
		roundsUp := c.Ints[row] < 0 && c.Nano(int(row)) >= nanosPerMilli
		s.ints[i] = c.Ints[row] + int64(columnar.Bit(roundsUp)) - orcEpoch
	}
	e.runs[0].writeSigned(s.ints)
	words := s.resizeWords(len(rows))
	for i, row := range rows {
		words[i] = encodeNanos(uint64(c.Nano(int(row))))
	}
	e.runs[1].writeUnsigned(words)
}

// encodeNanos drops two or more trailing zeros, and counts them, less one, in the lowest 3 bits.
func encodeNanos(n uint64) uint64 {
	if n == 0 || n%100 != 0 {
		return n << 3
	}
	n /= 100
	zeros := uint64(1)
	for ; n%10 == 0; n /= 10 {
		zeros++
	}
	return n<<3 | zeros
}
