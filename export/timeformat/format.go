// Package timeformat writes and reads times in the Java-style patterns that Hive, Kettle and DolphinScheduler use.
//
// It knows no zones. A time is a wall clock reading: seconds since 1970-01-01 00:00:00 on that clock, and nanoseconds.
package timeformat

import (
	"slices"
	"time"
)

// Unit is the part of a time that a token shows. A greater unit is a finer one.
type Unit int

// The units. Literal is text that is copied as it is.
const (
	Literal Unit = iota
	Year
	Month
	Day
	Hour
	Minute
	Second
	Fraction
)

// String returns the unit's name in lower case.
func (u Unit) String() string {
	return [...]string{"text", "year", "month", "day", "hour", "minute", "second", "fraction"}[u]
}

// Token is one field of a pattern, or the text between two.
type Token struct {
	Unit Unit
	// Width is the number of letters. A field is padded with zeros to it, and a Year or Fraction is also cut to it.
	Width int
	// Text is a Literal's text, without quotes.
	Text string
}

// varies reports whether the token takes one digit for some values and two for others.
func (t Token) varies() bool { return t.Width == 1 && t.Unit != Fraction }

// Format is a compiled pattern. It is safe for concurrent use.
type Format struct {
	pattern string
	tokens  []Token
	runs    []run
}

// The forms in which Hive and ClickHouse write dates and times.
var (
	Date     = MustCompile("yyyy-MM-dd")
	DateTime = MustCompile("yyyy-MM-dd HH:mm:ss")
)

// String returns the pattern as it was written.
func (f *Format) String() string { return f.pattern }

// Tokens returns the pattern's parts in order.
func (f *Format) Tokens() []Token { return slices.Clone(f.tokens) }

// Shows reports whether the pattern has a field of this unit.
func (f *Format) Shows(unit Unit) bool {
	return slices.ContainsFunc(f.tokens, func(t Token) bool { return t.Unit == unit })
}

// Finest returns the finest unit that the pattern shows. Append drops whatever is finer.
func (f *Format) Finest() Unit {
	finest := Literal
	for _, t := range f.tokens {
		finest = max(finest, t.Unit)
	}
	return finest
}

// FractionDigits returns how many digits of a second's fraction the pattern shows, from 0 to 9.
func (f *Format) FractionDigits() int {
	digits := 0
	for _, t := range f.tokens {
		if t.Unit == Fraction {
			digits = max(digits, t.Width)
		}
	}
	return digits
}

// Wall returns the seconds that t's own clock shows, as Append takes them.
func Wall(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Unix() + int64(offset)
}
