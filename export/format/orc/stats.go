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
		low, high = widen(low, high, 0, 1)
		m = m.bytes(dates, typed(message{}.sint(minimum, low).sint(maximum, high)))
	case batch.Timestamp:
		low, high = widen(low, high, maxZoneMillis, dayMillis)
		m = m.bytes(timestamps, typed(message{}.sint(minimumUTC, low).sint(maximumUTC, high)))
	case batch.String:
		if least, greatest, ok := s.text.Range(); ok || s.count == 0 {
			m = m.bytes(strings, typed(message{}.bytes(minimum, least).bytes(maximum, greatest).sint(sum, s.sum)))
		}
	case batch.Binary:
		m = m.bytes(binaries, message{}.sint(1, s.sum))
	}
	return m.uint(hasNull, uint64(columnar.Bit(s.hasNull)))
}

const (
	dayMillis = 24 * 3600 * 1000
	// maxZoneMillis is more than any zone has ever been from UTC.
	maxZoneMillis = 16 * 3600 * 1000
	// maxJulianDays is the most that the Julian calendar differed from ours before it ended.
	maxJulianDays = 10
)

// widen moves bounds apart by as much as Hive may misplace a filter's constant, or it would skip rows that match.
// Hive 3.1 takes a timestamp in the server's zone and compares it with bounds in UTC, and takes old dates as Julian.
func widen(low, high, margin, day int64) (int64, int64) {
	marginAt := func(bound int64) int64 {
		if bound < (columnar.GregorianStart+maxJulianDays+1)*day {
			return margin + maxJulianDays*day
		}
		return margin
	}
	return low - marginAt(low), high + marginAt(high)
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
