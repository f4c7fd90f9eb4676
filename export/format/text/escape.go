package text

import (
	"bytes"
	"fmt"
	"slices"

	"ch2hive/export/batch"
)

// appendString writes any text exactly if the table has an escape character, and else refuses what would need one.
func (d *delimited) appendString(dst []byte, p *place, value []byte) ([]byte, *batch.ValueError) {
	start := len(dst)
	for at := p.firstSpecial(value); at >= 0; at = p.firstSpecial(value) {
		char := value[at]
		if !d.Escaped {
			return dst, needsEscape(fmt.Sprintf("holds %q, which would split it in a table with no escape character", char))
		}
		switch char {
		case '\n':
			char = 'n'
		case '\r':
			char = 'r'
		}
		dst, value = append(append(dst, value[:at]...), d.Escape, char), value[at+1:]
	}
	if dst = append(dst, value...); !bytes.Equal(dst[start:], d.Null) {
		return dst, nil
	}
	return d.setApartFromNull(dst, start)
}

// setApartFromNull escapes one more byte of the string at dst[start:]. Hive looks for its NULL marker before it undoes escapes.
func (d *delimited) setApartFromNull(dst []byte, start int) ([]byte, *batch.ValueError) {
	problem := fmt.Sprintf("would read as NULL, which this table spells %q", d.Null)
	for at := start; at < len(dst); at++ {
		switch char := dst[at]; {
		case d.Escaped && char == d.Escape:
			at++
		case char == 'n' || char == 'r': // escaped, these are line ends
		case d.Escaped:
			return slices.Insert(dst, at, d.Escape), nil
		default:
			return dst, needsEscape(problem)
		}
	}
	return dst, cannotSpell(problem)
}

func needsEscape(problem string) *batch.ValueError {
	return &batch.ValueError{Problem: problem, Fix: "give the table an escape character", NeedsEscape: true}
}
