package text

import (
	"bytes"
	"math"
	"slices"

	"ch2hive/export/batch"
)

// maxPlainScale is the greatest whose power of 10 fits in 64 bits.
const maxPlainScale = 18

// cells has loops of their own for the commonest columns, where no value can need a check.
func (d *delimited) cells(column int, c *batch.Column) cells {
	p, separator := &d.columns[column], d.Separators[0]
	plainNumber := p.plain && (p.Kind == batch.Int || p.Kind == batch.Decimal) && len(c.High) == 0
	switch {
	case p.Kind == batch.String && d.allPlain(c):
		return plainStrings(c.Data, c.Spans, separator)
	case plainNumber && p.Scale == 0:
		return plainInts(c.Ints, separator)
	case plainNumber && p.Scale <= maxPlainScale:
		return plainDecimals(c.Ints, p.Scale, separator)
	}
	return checked(separator, func(dst []byte, row int) ([]byte, *batch.ValueError) { return d.appendValue(dst, p, c, row) })
}

func (d *delimited) nulls(column int, lines [][]byte, rows []uint8) *batch.ValueError {
	if err := d.checkNull(&d.columns[column]); err != nil {
		return err
	}
	for _, row := range rows {
		lines[row] = append(append(lines[row], d.Null...), d.Separators[0])
	}
	return nil
}

// allPlain searches a whole column at once, which the processor does many bytes at a time.
func (d *delimited) allPlain(c *batch.Column) bool {
	for _, char := range d.top.reserved {
		if bytes.IndexByte(c.Data, char) >= 0 {
			return false
		}
	}
	if len(d.Null) > 0 {
		return !bytes.Contains(c.Data, d.Null)
	}
	return !slices.ContainsFunc(c.Spans, func(s batch.Span) bool { return s.Start == s.End })
}

func plainStrings(data []byte, spans []batch.Span, separator byte) cells {
	const short = 16
	return func(lines [][]byte, first int, rows []uint8) *batch.ValueError {
		for _, row := range rows {
			line, span := lines[row], spans[first+int(row)]
			at, size := len(line), int(span.End-span.Start)
			// Copying a fixed number of bytes takes no call, and no branch on the size.
			if size < short && int(span.Start)+short <= len(data) && at+short <= cap(line) {
				cell := (*[short]byte)(line[at : at+short])
				*cell = [short]byte(data[span.Start:])
				cell[size] = separator
				lines[row] = lines[row][:at+size+1]
			} else {
				lines[row] = append(append(line, data[span.Start:span.End]...), separator)
			}
		}
		return nil
	}
}

func plainInts(ints []int64, separator byte) cells {
	return func(lines [][]byte, first int, rows []uint8) *batch.ValueError {
		for _, row := range rows {
			if n := ints[first+int(row)]; uint64(n) < 1e4 {
				lines[row] = append(appendSmall(lines[row], uint64(n)), separator)
			} else {
				lines[row] = append(appendUint(appendSign(lines[row], n)), separator)
			}
		}
		return nil
	}
}

func plainDecimals(ints []int64, scale int, separator byte) cells {
	power := uint64(math.Pow10(scale))
	return func(lines [][]byte, first int, rows []uint8) *batch.ValueError {
		for _, row := range rows {
			line, n := appendSign(lines[row], ints[first+int(row)])
			whole, fraction := n/power, n%power
			if whole < 1e4 && scale <= 4 {
				line = appendLast(append(appendSmall(line, whole), '.'), fraction, scale)
			} else {
				line = appendPadded(append(appendUint(line, whole), '.'), fraction, scale)
			}
			lines[row] = append(line, separator)
		}
		return nil
	}
}
