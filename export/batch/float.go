package batch

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// AppendFloat writes the shortest text that gives f back, spelled as ClickHouse does: 0.1, 1e21, 1e-7, nan, inf.
func AppendFloat(dst []byte, f float64, width int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case size == 0 || size >= round(1e-6, width) && size < round(1e21, width):
		return strconv.AppendFloat(dst, f, 'f', -1, width)
	}
	var buffer [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], f, 'e', -1, width), []byte("e"))
	dst = append(append(dst, mantissa...), 'e')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}

func round(f float64, width int) float64 {
	if width == 32 {
		return float64(float32(f))
	}
	return f
}

func inexact(to Type) *ValueError {
	return &ValueError{
		Problem: "would be rounded in " + to.Name,
		Fix:     "give the target column a wider type, or write the rounding out in `columns`, as toFloat" + strconv.Itoa(to.Bits) + "(x)",
	}
}

func floatToFloat(c pair) step {
	if c.from.Bits <= c.to.Bits {
		return unchanged(c)
	}
	return func(in, _ *Column, rows int) *ValueError {
		return eachValue(in, rows, func(row int) *ValueError {
			if f := in.Floats[row]; round(f, c.to.Bits) != f && !math.IsNaN(f) {
				return inexact(c.to)
			}
			return nil
		})
	}
}

// toFloats fills a column of floats from any kind of column.
func toFloats(read func(in *Column, row int) (float64, *ValueError)) step {
	var floats []float64
	return func(in, out *Column, rows int) *ValueError {
		floats = Resize(floats, rows)
		out.Floats = floats
		return eachValue(in, rows, func(row int) (err *ValueError) {
			floats[row], err = read(in, row)
			return err
		})
	}
}

func intToFloat(c pair) step {
	significand := 53
	if c.to.Bits == 32 {
		significand = 24
	}
	return toFloats(func(in *Column, row int) (float64, *ValueError) {
		n := in.number(row)
		if bits.Len64(n.low)-bits.TrailingZeros64(n.low) > significand {
			return 0, inexact(c.to)
		}
		if n.negative {
			return -float64(n.low), nil
		}
		return float64(n.low), nil
	})
}

func decimalToFloat(c pair) step {
	var text []byte
	return toFloats(func(in *Column, row int) (float64, *ValueError) {
		text = in.AppendNumber(text[:0], row, c.from.Scale)
		return parseFloat(text, c.to)
	})
}

// floatToNumber takes a whole float at its exact value, and any other as the digits that ClickHouse shows.
func floatToNumber(c pair) step {
	var text []byte
	return toNumbers(c.to, func(in *Column, row int) (number, int, *ValueError) {
		f, digits := in.Floats[row], -1
		if f == math.Trunc(f) {
			digits = 0
		}
		text = strconv.AppendFloat(text[:0], f, 'f', digits, c.from.Bits)
		return parseNumber(text, c.to)
	})
}
