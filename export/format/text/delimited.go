package text

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"strconv"

	"ch2hive/export/batch"
	"ch2hive/export/timeformat"
	"ch2hive/hiveddl"
)

const numberBytes = "0123456789-."

// alphabets has all the bytes that a value of each kind is spelled with.
var alphabets = map[batch.Kind]string{
	batch.Bool: "truefals", batch.Int: numberBytes, batch.Decimal: numberBytes, batch.Float: numberBytes + "eNaInfity",
	batch.Date: numberBytes, batch.Timestamp: numberBytes + " :",
}

// delimited is LazySimpleSerDe's dialect.
type delimited struct {
	hiveddl.TextLayout
	columns []place
	// top is the place of a value that is not nested.
	top place
}

// place is a column, or a part of one, with the bytes that have a meaning there.
type place struct {
	batch.Type
	// level indexes the separator between this value's parts.
	level     int
	parts     []place
	reserved  []byte
	isSpecial [256]bool
	// plain says that no value of this type can be mistaken for a separator or for NULL.
	plain bool
	// holdsNull says that Hive would not split the NULL marker here.
	holdsNull bool
}

func newDelimited(fields []batch.Field, layout hiveddl.TextLayout) *delimited {
	d := &delimited{TextLayout: layout}
	for i, field := range fields {
		separators := layout.Separators
		if layout.LastColumnTakesRest && i == len(fields)-1 && field.Type.Kind == batch.String {
			separators = []byte{'\n'}
		}
		d.columns = append(d.columns, d.newPlace(field.Type, separators, 1))
	}
	d.top = d.newPlace(batch.Type{}, layout.Separators, 1)
	return d
}

func (d *delimited) newPlace(t batch.Type, separators []byte, level int) place {
	p := place{Type: t, level: level, reserved: append([]byte{'\n', '\r'}, separators[:level]...)}
	if d.Escaped {
		p.reserved = append(p.reserved, d.Escape)
	}
	for _, char := range p.reserved {
		p.isSpecial[char] = true
	}
	p.holdsNull = d.staysWhole(d.Null, &p)
	if alphabet, known := alphabets[t.Kind]; known {
		p.plain = !bytes.ContainsAny(p.reserved, alphabet) && (len(d.Null) == 0 || len(bytes.Trim(d.Null, alphabet)) > 0)
	}
	if t.Kind == batch.Map {
		level++
	}
	for _, part := range t.Elems {
		p.parts = append(p.parts, d.newPlace(part.Type, separators, level+1))
	}
	return p
}

func (d *delimited) staysWhole(text []byte, p *place) bool {
	for at := 0; at < len(text); at++ {
		if d.Escaped && text[at] == d.Escape && at+1 < len(text) && text[at+1] != '\n' && text[at+1] != '\r' {
			at++
		} else if p.isSpecial[text[at]] {
			return false
		}
	}
	return true
}

func (d *delimited) checkNull(p *place) *batch.ValueError {
	if p.holdsNull {
		return nil
	}
	return &batch.ValueError{
		Problem: fmt.Sprintf("cannot be written, since this table spells NULL %q, which holds one of its separators or ends in its escape character", d.Null),
		Fix:     "give the table another 'serialization.null.format' with SET SERDEPROPERTIES, or replace the NULL in `columns`",
	}
}

func (d *delimited) appendValue(dst []byte, p *place, c *batch.Column, row int) (_ []byte, err *batch.ValueError) {
	if c.IsNull(row) {
		return append(dst, d.Null...), d.checkNull(p)
	}
	start := len(dst)
	switch p.Kind {
	case batch.String:
		return d.appendString(dst, p, c.Bytes(row))
	case batch.List, batch.Map, batch.Struct:
		dst, err = d.appendNested(dst, p, c, row)
	default:
		if dst = d.appendScalar(dst, p, c, row); p.plain {
			return dst, nil
		}
		// Hive undoes escapes in strings only.
		if at := p.firstSpecial(dst[start:]); at >= 0 {
			err = cannotSpell(fmt.Sprintf("is spelled with %q, which this table uses as a separator", dst[start+at]))
		}
	}
	if err == nil && bytes.Equal(dst[start:], d.Null) {
		err = cannotSpell(fmt.Sprintf("is spelled %q in text, just as this table spells NULL", d.Null))
	}
	return dst, err
}

func (p *place) firstSpecial(value []byte) int {
	for i, char := range value {
		if p.isSpecial[char] {
			return i
		}
	}
	return -1
}

func cannotSpell(problem string) *batch.ValueError {
	return &batch.ValueError{Problem: problem, Fix: "use a Parquet or ORC table, or say in `columns` what such values become"}
}

var withFraction = timeformat.MustCompile("yyyy-MM-dd HH:mm:ss.SSSSSSSSS")

func (d *delimited) appendScalar(dst []byte, p *place, c *batch.Column, row int) []byte {
	switch p.Kind {
	case batch.Bool:
		return strconv.AppendBool(dst, c.Ints[row] != 0)
	case batch.Float:
		return appendJavaFloat(dst, c.Floats[row], p.Bits)
	case batch.Date:
		return timeformat.Date.Append(dst, c.Ints[row]*86400, 0)
	case batch.Timestamp:
		if c.Nano(row) == 0 {
			return timeformat.DateTime.Append(dst, c.Ints[row], 0)
		}
		return bytes.TrimRight(withFraction.Append(dst, c.Ints[row], c.Nano(row)), "0")
	case batch.Binary:
		return base64.StdEncoding.AppendEncode(dst, c.Bytes(row))
	case batch.Int:
		if len(c.High) == 0 {
			return appendUint(appendSign(dst, c.Ints[row]))
		}
	}
	return c.AppendNumber(dst, row, p.Scale)
}

// appendJavaFloat uses Java's names for what is not a number: Hive reads ClickHouse's as NULL.
func appendJavaFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	return batch.AppendFloat(dst, f, bits)
}

func (d *delimited) appendNested(dst []byte, p *place, c *batch.Column, row int) (_ []byte, err *batch.ValueError) {
	first, end, between := row, row+1, d.Separators[p.level]
	if p.Kind != batch.Struct {
		first, end = int(c.Offsets[row]), int(c.Offsets[row+1])
	}
	if p.Kind == batch.Map {
		between = d.Separators[p.level+1]
	}
	start := len(dst)
	for entry := first; entry < end; entry++ {
		if entry > first {
			dst = append(dst, d.Separators[p.level])
		}
		for i := range p.parts {
			if i > 0 {
				dst = append(dst, between)
			}
			if dst, err = d.appendValue(dst, &p.parts[i], &c.Elems[i], entry); err != nil {
				return dst, err.Inside()
			}
		}
	}
	if len(dst) == start && end > first {
		return dst, cannotSpell("holds one empty part, which in text is the same as holding none")
	}
	return dst, nil
}
