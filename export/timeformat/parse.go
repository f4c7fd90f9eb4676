package timeformat

import (
	"strings"
	"time"
)

// Parse reads text that Append could have written, and nothing else: ok is false for other padding, extra text or
// a day that no calendar has. Fields that the pattern lacks are those of 2000-01-01 00:00:00, as is the century of yy.
// It does not allocate.
func (f *Format) Parse(text string) (wallSeconds int64, nanos int32, ok bool) {
	fields := [Fraction + 1]int{Year: 2000, Month: 1, Day: 1}
	var widths [Fraction + 1]int
	rest := text
	for _, t := range f.tokens {
		if t.Unit == Literal {
			if rest, ok = strings.CutPrefix(rest, t.Text); !ok {
				return 0, 0, false
			}
			continue
		}
		var value int
		if value, rest, ok = t.cut(rest); !ok {
			return 0, 0, false
		}
		if t.Width > widths[t.Unit] {
			fields[t.Unit], widths[t.Unit] = value, t.Width
		}
	}
	wallSeconds = time.Date(fields[Year], time.Month(fields[Month]), fields[Day],
		fields[Hour], fields[Minute], fields[Second], 0, time.UTC).Unix()
	nanos = int32(fields[Fraction])

	// Writing the time again catches 30 February, 25 o'clock, stray zeros and repeated fields that disagree.
	var buffer [maxPattern * 2]byte
	if wallSeconds < MinWall || wallSeconds > MaxWall || string(f.Append(buffer[:0], wallSeconds, nanos)) != text {
		return 0, 0, false
	}
	return wallSeconds, nanos, true
}

// cut takes the field's digits from the start of text.
func (t Token) cut(text string) (value int, rest string, ok bool) {
	most := t.Width
	if t.varies() {
		most = 2
	}
	n := 0
	for ; n < most && n < len(text) && isDigit(text[n]); n++ {
		value = value*10 + int(text[n]-'0')
	}
	switch {
	case t.Unit == Year && t.Width == 2:
		value += 2000
	case t.Unit == Fraction:
		for range 9 - t.Width {
			value *= 10
		}
	}
	return value, text[n:], n >= t.Width
}
