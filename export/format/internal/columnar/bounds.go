package columnar

import (
	"bytes"
	"math"
	"math/big"
	"unicode/utf8"

	"ch2hive/export/batch"
)

// GregorianStart is 1582-10-15, in days since 1970. Before it, Java's old and new libraries differ on the calendar.
const GregorianStart = -141427

// Wide is a 128-bit integer in two's complement.
type Wide struct {
	High int64
	Low  uint64
}

// Widen extends v's sign.
func Widen(v int64) Wide { return Wide{v >> 63, uint64(v)} }

func (a Wide) less(b Wide) bool { return a.High < b.High || a.High == b.High && a.Low < b.Low }

// Big returns the same number.
func (a Wide) Big() *big.Int {
	n := big.NewInt(a.High)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Low))
}

// IntBounds is the least and the greatest of some integers, if Any.
type IntBounds struct {
	Any      bool
	Min, Max Wide
}

// Add takes in the values.
func (b *IntBounds) Add(values []int64) {
	if len(values) == 0 {
		return
	}
	low, high := values[0], values[0]
	for _, v := range values {
		low, high = min(low, v), max(high, v)
	}
	b.Merge(IntBounds{true, Widen(low), Widen(high)})
}

// AddWide takes in one value.
func (b *IntBounds) AddWide(v Wide) { b.Merge(IntBounds{true, v, v}) }

// Merge takes in the values of other.
func (b *IntBounds) Merge(other IntBounds) {
	if !other.Any {
		return
	}
	if !b.Any || other.Min.less(b.Min) {
		b.Min = other.Min
	}
	if !b.Any || b.Max.less(other.Max) {
		b.Max = other.Max
	}
	b.Any = true
}

// FloatBounds encloses some floats.
type FloatBounds struct {
	any       bool
	low, high float64
}

// Add takes in the values.
func (b *FloatBounds) Add(values []float64) {
	if len(values) == 0 {
		return
	}
	if !b.any {
		*b = FloatBounds{true, values[0], values[0]}
	}
	low, high := b.low, b.high
	for _, v := range values {
		if !(v >= low && v <= high) { // rare, and true of NaN, which min and max pass on
			low, high = min(low, v), max(high, v)
		}
	}
	b.low, b.high = low, high
}

// Merge takes in the values of other.
func (b *FloatBounds) Merge(other FloatBounds) {
	if other.any {
		b.Add([]float64{other.low, other.high})
	}
}

// Range returns the bounds, unless there is no value or one is NaN. A bound of zero
// encloses both zeros, because Java orders them in statistics and SQL finds them equal.
func (b *FloatBounds) Range() (low, high float64, ok bool) {
	low, high = b.low, b.high
	if low == 0 {
		low = math.Copysign(0, -1)
	}
	if high == 0 {
		high = 0
	}
	return low, high, b.any && !math.IsNaN(low)
}

const (
	// maxBound is the length in bytes beyond which a string's bound is shortened.
	maxBound = 64
	// lastOrdered is the last character before UTF-16's surrogates. ORC compares bounds in UTF-16 and Hive compares
	// rows in UTF-8, which disagree on later characters such as "，" and emoji. So no bound holds one.
	lastOrdered = 0xD7FF
)

// TextBounds encloses some UTF-8 strings.
type TextBounds struct {
	any bool
	// low and high are cut a character beyond maxBound, which keeps their order and shows that they are long.
	low, high []byte
	// Their first eight bytes show most strings to lie between them.
	lowStart, highStart uint64
}

// Add takes in each span of data.
func (b *TextBounds) Add(data []byte, spans []batch.Span) {
	for _, s := range spans {
		if start := headOf(data, s).first; start <= b.lowStart || start >= b.highStart {
			b.addOne(data[s.Start:s.End])
		}
	}
}

func (b *TextBounds) addOne(v []byte) {
	v = v[:min(len(v), maxBound+utf8.UTFMax)]
	if !b.any || bytes.Compare(v, b.low) < 0 {
		b.low, b.lowStart = append(b.low[:0], v...), headOf(v, batch.Span{End: uint32(len(v))}).first
	}
	if !b.any || bytes.Compare(v, b.high) > 0 {
		b.high, b.highStart = append(b.high[:0], v...), headOf(v, batch.Span{End: uint32(len(v))}).first
	}
	b.any = true
}

// Merge takes in the values of other.
func (b *TextBounds) Merge(other TextBounds) {
	if other.any {
		b.addOne(other.low)
		b.addOne(other.high)
	}
}

// Range returns two short strings between which all values lie, if there are any. They need not be values themselves.
func (b *TextBounds) Range() (low, high []byte, ok bool) {
	low, high = safePrefix(b.low), safePrefix(b.high)
	if len(high) == len(b.high) {
		return low, high, b.any
	}
	for len(high) > 0 {
		last, size := utf8.DecodeLastRune(high)
		high = high[:len(high)-size]
		if last < lastOrdered {
			return low, utf8.AppendRune(high, last+1), true
		}
	}
	return nil, nil, false
}

// safePrefix returns a copy of as much of v as a bound may hold.
func safePrefix(v []byte) []byte {
	n := 0
	for n < min(len(v), maxBound) {
		r, size := utf8.DecodeRune(v[n:])
		if r > lastOrdered {
			break
		}
		n += size
	}
	return append([]byte{}, v[:n]...)
}
