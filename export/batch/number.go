package batch

import (
	"math/bits"
	"strconv"
)

// maxDigits is the most that a Decimal holds, and that always fit in 127 bits.
const maxDigits = 38

// number is a whole number of up to 128 bits with a sign: an Int, or a Decimal without its point.
type number struct {
	negative  bool
	high, low uint64
}

func (c *Column) number(i int) number {
	high, low := c.Wide(i)
	n := number{high < 0, uint64(high), low}
	if n.negative {
		n.high, n.low = negate(n.high, n.low)
	}
	return n
}

// setNumber stores row i. It needs High at full length, which narrow drops afterwards if it can.
func (c *Column) setNumber(i int, n number) {
	if n.negative {
		n.high, n.low = negate(n.high, n.low)
	}
	c.High[i], c.Ints[i] = int64(n.high), int64(n.low)
}

func (c *Column) narrow() {
	for i, high := range c.High {
		if high != c.Ints[i]>>63 && !c.IsNull(i) {
			return
		}
	}
	c.High = nil
}

func negate(high, low uint64) (uint64, uint64) {
	low, borrow := bits.Sub64(0, low, 0)
	high, _ = bits.Sub64(0, high, borrow)
	return high, low
}

func (n number) isZero() bool { return n.high|n.low == 0 }

// exceeds compares magnitudes.
func (n number) exceeds(m number) bool { return n.high > m.high || n.high == m.high && n.low > m.low }

// pushDigit makes the magnitude n*10 + digit, and reports whether that still fits.
func (n number) pushDigit(digit uint64) (number, bool) {
	carry, low := bits.Mul64(n.low, 10)
	over, high := bits.Mul64(n.high, 10)
	low, lowCarry := bits.Add64(low, digit, 0)
	high, highCarry := bits.Add64(high, carry, lowCarry)
	return number{n.negative, high, low}, over|highCarry == 0
}

func (n number) divide(by uint64) (quotient number, remainder uint64) {
	high, remainder := bits.Div64(0, n.high, by)
	low, remainder := bits.Div64(remainder, n.low, by)
	return number{n.negative, high, low}, remainder
}

// appendTo writes the number with the point scale digits from its end, and no trailing zeros after the point.
func (n number) appendTo(dst []byte, scale int) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	var buffer [maxDigits + 2]byte
	digits := n.appendDigits(buffer[:0])
	whole := len(digits) - scale
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	if len(digits) == 0 {
		return dst
	}
	dst = append(dst, '.')
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func (n number) appendDigits(dst []byte) []byte {
	if n.high == 0 {
		return strconv.AppendUint(dst, n.low, 10)
	}
	// The magnitude is at most 2^127, so its top part fits in 64 bits.
	top, rest := n.divide(1e19)
	dst = strconv.AppendUint(dst, top.low, 10)
	for power := uint64(1e18); power > 1 && rest < power; power /= 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, rest, 10)
}

// AppendNumber writes row i of an Int or a Decimal as ClickHouse does: in full, with no trailing zeros after the point.
func (c *Column) AppendNumber(dst []byte, i, scale int) []byte {
	return c.number(i).appendTo(dst, scale)
}
