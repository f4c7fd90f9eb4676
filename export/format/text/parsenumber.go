package text

import (
	"bytes"
	"strconv"

	"ch2hive/export/batch"
)

// narrowDigits always fit in an int64.
const narrowDigits = 18

func isNarrowNumber(t *batch.Type) bool {
	return t.Kind == batch.Int || t.Kind == batch.Decimal && t.Precision <= narrowDigits && t.Scale < narrowDigits
}

// scanNumber reads digits with up to scale of them after a point, and returns them without it, and where they stop.
func scanNumber(text []byte, at, scale int) (n int64, stop int, ok bool) {
	negative := at < len(text) && text[at] == '-'
	if negative {
		at++
	}
	start := at
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		n = n*10 + int64(text[at]-'0')
	}
	ok = at > start && at-start+scale <= narrowDigits
	if scale > 0 && at < len(text) && text[at] == '.' {
		for at++; scale > 0 && at < len(text) && text[at]-'0' <= 9; at, scale = at+1, scale-1 {
			n = n*10 + int64(text[at]-'0')
		}
	}
	for range scale {
		n *= 10
	}
	if negative {
		n = -n
	}
	return n, at, ok
}

// parseFixed appends a Bool, a Float or a narrow number.
func parseFixed(t *batch.Type, c *batch.Column, field []byte) bool {
	switch t.Kind {
	case batch.Bool:
		isTrue := bytes.EqualFold(field, []byte("true"))
		if c.Ints = append(c.Ints, 0); isTrue {
			c.Ints[len(c.Ints)-1] = 1
		}
		return isTrue || len(field) == len("false") && bytes.EqualFold(field, []byte("false"))
	case batch.Float:
		f, err := strconv.ParseFloat(string(field), t.Bits)
		c.Floats = append(c.Floats, f)
		return err == nil && (consistsOf(field, numberBytes+"+eE") || isJavaName(field))
	case batch.Int:
		n, err := strconv.ParseInt(string(field), 10, 64)
		c.Ints = append(c.Ints, n)
		return err == nil
	}
	n, stop, ok := scanNumber(field, 0, t.Scale)
	c.Ints = append(c.Ints, n)
	return ok && stop == len(field)
}

func isJavaName(field []byte) bool {
	return string(field) == "NaN" || string(field) == "Infinity" || string(field) == "-Infinity"
}
