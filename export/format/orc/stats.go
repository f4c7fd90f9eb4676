package orc

import (
	"math"
	"math/big"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// stats sums up a column's values in a row group, a stripe or a file.
type stats struct {
	count   uint64
	hasNull bool
	// sum counts the booleans that are true, or the bytes of strings.
	sum int64
	// ints holds a timestamp as milliseconds.
	ints   columnar.IntBounds
	floats columnar.FloatBounds
	text   columnar.TextBounds
}

func (s *stats) merge(other *stats) {
	s.count += other.count
	s.hasNull = s.hasNull || other.hasNull
	s.sum += other.sum
	s.ints.Merge(other.ints)
	s.floats.Merge(other.floats)
	s.text.Merge(other.text)
}

// Fields of the messages within ColumnStatistics.
const minimum, maximum, sum, minimumUTC, maximumUTC = 1, 2, 3, 3, 4

// encode returns the ColumnStatistics message. Readers take a typed part without bounds
// to mean that every value is NULL, so where bounds are unknown the whole part is left out.
func (s *stats) encode(t batch.Type) message {
	const count, ints, doubles, strings, buckets, decimals, dates, binaries, timestamps, hasNull = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
	m := message{}.uint(count, s.count)
	low, high := int64(s.ints.Min.Low), int64(s.ints.Max.Low)
	typed := func(bounds message) message {
		if s.count == 0 {
			return nil
		}
		return bounds
	}
	switch t.Kind {
	case batch.Bool:
		m = m.bytes(buckets, message{}.packed(1, uint64(s.sum)))
	case batch.Int:
		m = m.bytes(ints, typed(message{}.sint(minimum, low).sint(maximum, high)))
	case batch.Float:
		m = m.bytes(doubles, typed(s.floatBounds()))
	case batch.Decimal:
		m = m.bytes(decimals, typed(message{}.bytes(minimum, decimalText(s.ints.Min, t.Scale)).bytes(maximum, decimalText(s.ints.Max, t.Scale))))
	case batch.Date:
		m = m.bytes(dates, typed(message{}.sint(minimum, low).sint(maximum, high)))
	case batch.Timestamp:
		// Hive 3.1 cuts a filter's constant to milliseconds, so exact bounds would lose rows that lie within one of it.
		m = m.bytes(timestamps, typed(message{}.sint(minimumUTC, low-1).sint(maximumUTC, high+1)))
	case batch.String:
		if least, greatest, ok := s.text.Range(); ok || s.count == 0 {
			m = m.bytes(strings, typed(message{}.bytes(minimum, least).bytes(maximum, greatest).sint(sum, s.sum)))
		}
	case batch.Binary:
		m = m.bytes(binaries, message{}.sint(1, s.sum))
	}
	return m.uint(hasNull, uint64(columnar.Bit(s.hasNull)))
}

// floatBounds encloses everything when there is a NaN: Java sorts it last, and newer readers also heed a sum that is NaN.
func (s *stats) floatBounds() message {
	if low, high, ok := s.floats.Range(); ok {
		return message{}.double(minimum, low).double(maximum, high)
	}
	return message{}.double(minimum, math.Inf(-1)).double(maximum, math.NaN()).double(sum, math.NaN())
}

func decimalText(digits columnar.Wide, scale int) []byte {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return []byte(new(big.Rat).SetFrac(digits.Big(), unit).FloatString(scale))
}
