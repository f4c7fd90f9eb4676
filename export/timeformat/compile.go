package timeformat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/fault"
)

const maxPattern = 256

// letters gives each pattern letter its unit and the lengths that it may have.
var letters = map[byte]struct {
	unit   Unit
	widths []int
	fix    string
}{
	'y': {Year, []int{2, 4}, "yyyy"},
	'M': {Month, []int{1, 2}, "MM or M"},
	'd': {Day, []int{1, 2}, "dd or d"},
	'H': {Hour, []int{1, 2}, "HH or H"},
	'm': {Minute, []int{2}, "mm"},
	's': {Second, []int{2}, "ss"},
	'S': {Fraction, []int{1, 2, 3, 4, 5, 6, 7, 8, 9}, "one to nine S"},
}

// traps are letters that Java accepts with a meaning that people rarely want.
var traps = map[byte]string{
	'Y': "is the week's year, which is wrong around New Year; write yyyy",
	'D': "is the day of the year; write dd",
	'h': "counts only to 12; write HH",
	'K': "counts only to 11; write HH",
	'k': "shows midnight as 24; write HH",
}

// Compile reads a pattern made of yyyy, yy, MM, M, dd, d, HH, H, mm, ss, one to nine S, text in single quotes,
// and any characters but the letters A to Z. Its errors are of the kind fault.Usage.
func Compile(pattern string) (*Format, error) {
	return compile(pattern, func(pattern string) ([]Token, error) { return tokenize(nil, pattern) })
}

// CompileTemplate reads text in which only what stands in braces is a pattern, as in "day_{yyyyMMdd}".
func CompileTemplate(text string) (*Format, error) {
	return compile(text, tokenizeTemplate)
}

// MustCompile is Compile for a pattern that is written in the program.
func MustCompile(pattern string) *Format {
	f, err := Compile(pattern)
	if err != nil {
		panic(err)
	}
	return f
}

func compile(pattern string, split func(string) ([]Token, error)) (*Format, error) {
	if len(pattern) > maxPattern {
		return nil, fault.Usage.Errorf("a time pattern has %d bytes, and the limit is %d", len(pattern), maxPattern)
	}
	tokens, err := split(pattern)
	if err == nil {
		err = check(tokens)
	}
	if err != nil {
		return nil, fault.Usage.Errorf("time pattern %q: %w", pattern, err)
	}
	return &Format{pattern: pattern, tokens: tokens, runs: layOut(tokens)}, nil
}

func tokenizeTemplate(text string) (tokens []Token, err error) {
	for text != "" {
		fixed, rest, opened := strings.Cut(text, "{")
		pattern, rest, closed := strings.Cut(rest, "}")
		if opened != closed || opened && pattern == "" || strings.ContainsAny(fixed+pattern, "{}") {
			return nil, errors.New("each pair of braces must hold a pattern, as in {yyyyMMdd}")
		}
		if fixed != "" {
			tokens = appendText(tokens, fixed)
		}
		if tokens, err = tokenize(tokens, pattern); err != nil {
			return nil, err
		}
		text = rest
	}
	return tokens, nil
}

// tokenize appends the pattern's tokens.
func tokenize(tokens []Token, pattern string) ([]Token, error) {
	quoted := false
	for pattern != "" {
		size := 1
		switch c := pattern[0]; {
		case strings.HasPrefix(pattern, "''"):
			tokens, size = appendText(tokens, "'"), 2
		case c == '\'':
			quoted = !quoted
		case quoted || !isLetter(c):
			tokens = appendText(tokens, pattern[:1])
		default:
			size = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
			token, err := field(pattern[:size])
			if err != nil {
				return nil, err
			}
			tokens = append(tokens, token)
		}
		pattern = pattern[size:]
	}
	if quoted {
		return nil, errors.New("a quote is not closed; write '' for a quote itself")
	}
	return tokens, nil
}

func appendText(tokens []Token, text string) []Token {
	if last := len(tokens) - 1; last >= 0 && tokens[last].Unit == Literal {
		tokens[last].Text += text
		return tokens
	}
	return append(tokens, Token{Text: text})
}

func field(word string) (Token, error) {
	if trap, ok := traps[word[0]]; ok {
		return Token{}, fmt.Errorf("%s %s", word, trap)
	}
	letter, ok := letters[word[0]]
	if !ok {
		return Token{}, fmt.Errorf("%s is none of yyyy, MM, dd, HH, mm, ss and SSS; if it is text, write '%s'", word, word)
	}
	if !slices.Contains(letter.widths, len(word)) {
		return Token{}, fmt.Errorf("%s is not supported; write %s", word, letter.fix)
	}
	return Token{Unit: letter.unit, Width: len(word)}, nil
}

// check refuses patterns that are sure to be slips, or whose text could not be read back.
func check(tokens []Token) error {
	var count [Fraction + 1]int
	for i, t := range tokens {
		count[t.Unit]++
		if t.varies() && i+1 < len(tokens) && (tokens[i+1].Unit != Literal || isDigit(tokens[i+1].Text[0])) {
			return fmt.Errorf("the %s has one digit or two, and another digit follows; double its letter", t.Unit)
		}
	}
	switch {
	case count[Literal] == len(tokens):
		return errors.New("it shows no part of a time; write one such as yyyy-MM-dd HH:mm:ss")
	case count[Minute] > count[Hour]:
		return errors.New("mm is the minute; write MM for the month")
	case count[Second] > count[Minute]:
		return errors.New("it shows seconds without minutes; write HH:mm:ss, as MM is the month")
	case count[Fraction] > count[Second]:
		return errors.New("the letter S is a fraction of a second; write ss for the seconds")
	}
	return nil
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
