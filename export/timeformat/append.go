package timeformat

import "strings"

// The first and last second that four digits of a year can show.
const (
	MinWall = -62167219200 // 0000-01-01 00:00:00
	MaxWall = 253402300799 // 9999-12-31 23:59:59
)

// century indexes a clock's first two digits of the year. Year indexes the last two.
const century = Literal

// clock holds every field but the fraction as a number below 100.
type clock [Fraction]uint8

// run is a stretch of output whose digits all have fixed places, so that it is written by one copy and a few stores.
// It may end in one token that needs more work. Most patterns are a single run.
type run struct {
	text  string
	pairs []pair
	tail  Token
}

// pair is the place of two digits in a run's text.
type pair struct {
	unit   Unit
	offset int
}

func layOut(tokens []Token) []run {
	runs := []run{{}}
	for i, t := range tokens {
		r := &runs[len(runs)-1]
		switch {
		case t.Unit == Literal:
			r.text += t.Text
		case t.Unit == Fraction || t.varies():
			r.tail = t
			if i+1 < len(tokens) {
				runs = append(runs, run{})
			}
		default:
			if t.Width == 4 {
				r.pairs = append(r.pairs, pair{century, len(r.text)})
			}
			r.text += strings.Repeat("0", t.Width)
			r.pairs = append(r.pairs, pair{t.Unit, len(r.text) - 2})
		}
	}
	return runs
}

var digitPairs = func() (pairs [256][2]byte) {
	for n := range byte(100) {
		pairs[n] = [2]byte{'0' + n/10, '0' + n%10}
	}
	return pairs
}()

// Append writes a time to dst, and allocates only if dst is too small.
// The caller keeps wallSeconds between MinWall and MaxWall, and nanos between 0 and 999,999,999.
func (f *Format) Append(dst []byte, wallSeconds int64, nanos int32) []byte {
	var c clock
	c.set(wallSeconds)
	for i := range f.runs {
		r := &f.runs[i]
		start := len(dst)
		dst = append(dst, r.text...)
		for _, p := range r.pairs {
			*(*[2]byte)(dst[start+p.offset:]) = digitPairs[c[p.unit]]
		}
		switch r.tail.Unit {
		case Literal:
		case Fraction:
			dst = appendFraction(dst, uint32(nanos), r.tail.Width)
		default:
			dst = appendUnpadded(dst, c[r.tail.Unit])
		}
	}
	return dst
}

// set is Neri and Schneider's calendar arithmetic, which costs a fraction of time.Time's Date and Clock.
// It counts from 1 March of the year -400, so that every number is positive and a leap day ends its year.
func (c *clock) set(wall int64) {
	const secondsPerDay, daysPer400Years, januaryAndFebruary = 86400, 146097, 60
	seconds := uint64(wall - MinWall)
	days := uint32(seconds/secondsPerDay) + daysPer400Years - januaryAndFebruary
	ofDay := uint32(seconds % secondsPerDay)

	centuries, ofCentury := (4*days+3)/daysPer400Years, (4*days+3)%daysPer400Years|3
	year, ofYear := 100*centuries+ofCentury/1461-400, ofCentury%1461/4
	monthAndDay := 2141*ofYear + 197913
	month, day := monthAndDay>>16, monthAndDay&0xffff/2141+1
	if month > 12 {
		year, month = year+1, month-12
	}
	c[century], c[Year], c[Month], c[Day] = uint8(year/100), uint8(year%100), uint8(month), uint8(day)
	c[Hour], c[Minute], c[Second] = uint8(ofDay/3600), uint8(ofDay/60%60), uint8(ofDay%60)
}

func appendFraction(dst []byte, nanos uint32, width int) []byte {
	var digits [9]byte
	for i := 7; i > 0; i -= 2 {
		*(*[2]byte)(digits[i:]) = digitPairs[nanos%100]
		nanos /= 100
	}
	digits[0] = '0' + byte(nanos)
	return append(dst, digits[:width]...)
}

func appendUnpadded(dst []byte, n uint8) []byte {
	if n < 10 {
		return append(dst, '0'+n)
	}
	return append(dst, digitPairs[n][:]...)
}
