package batch

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

func unreadable(to Type) *ValueError {
	return &ValueError{
		Problem: "cannot be read as " + to.Name,
		Fix:     "give the target column a string type, or say in `columns` what such values become",
	}
}

// maxExponent is far beyond any number that fits a type, and keeps the work on "1e999999999" small.
const maxExponent = 1000

// parseNumber reads text such as -12.50 or 1e3 exactly, as its significant digits and how many of them follow the point.
func parseNumber(text []byte, to Type) (n number, scale int, err *ValueError) {
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.Atoi(string(text[at+1:]))
		if err != nil || exponent < -maxExponent || exponent > maxExponent {
			return n, 0, unreadable(to)
		}
		text, scale = text[:at], -exponent
	}
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.negative, text = text[0] == '-', text[1:]
	}
	digits, zeros, point := 0, 0, false
	for _, char := range text {
		if char == '.' && !point {
			point = true
			continue
		}
		if char < '0' || char > '9' {
			return n, 0, unreadable(to)
		}
		if digits++; point {
			scale++
		}
		// Zeros wait for a later digit, so that trailing ones never overflow.
		if char == '0' {
			zeros++
			continue
		}
		fits := true
		for ; fits && zeros > 0; zeros-- {
			n, fits = n.pushDigit(0)
		}
		if fits {
			n, fits = n.pushDigit(uint64(char - '0'))
		}
		if !fits {
			return n, 0, &ValueError{Problem: "has more digits than " + to.Name + " holds", Fix: "give the target column a string type"}
		}
	}
	if digits == 0 {
		return n, 0, unreadable(to)
	}
	return n, scale - zeros, nil
}

// parseFloat refuses text with digits that the float would not show again.
func parseFloat(text []byte, to Type) (float64, *ValueError) {
	f, err := strconv.ParseFloat(string(text), to.Bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, inexact(to)
	case err != nil:
		return 0, unreadable(to)
	case math.IsNaN(f) || math.IsInf(f, 0):
		return f, nil
	}
	given, scale, problem := parseNumber(text, to)
	if problem != nil || given.isZero() {
		return f, problem
	}
	var buffer [64]byte
	for _, digits := range [...]int{-1, len(given.appendDigits(buffer[:0])) - 1} {
		shown, shownScale, _ := parseNumber(strconv.AppendFloat(buffer[:0], f, 'e', digits, to.Bits), to)
		if shown == given && shownScale == scale {
			return f, nil
		}
	}
	return 0, inexact(to)
}

func stringToNumber(c pair) step {
	return toNumbers(c.to, func(in *Column, row int) (number, int, *ValueError) { return parseNumber(in.Bytes(row), c.to) })
}

func stringToFloat(c pair) step {
	return toFloats(func(in *Column, row int) (float64, *ValueError) { return parseFloat(in.Bytes(row), c.to) })
}

func stringToBool(c pair) step {
	var values []int64
	return func(in, out *Column, rows int) *ValueError {
		values = Resize(values, rows)
		out.Ints, out.High = values, nil
		return eachValue(in, rows, func(row int) *ValueError {
			value, err := strconv.ParseBool(string(in.Bytes(row)))
			if err != nil {
				return unreadable(c.to)
			}
			if values[row] = 0; value {
				values[row] = 1
			}
			return nil
		})
	}
}
