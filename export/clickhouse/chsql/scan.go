package chsql

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is a class of tokens.
type Kind uint8

// The kinds. A Word is a keyword, a bare name or a number; a Symbol is any other single byte, or an unclosed quote.
const (
	Word Kind = iota + 1
	QuotedName
	String
	Symbol
)

// Token is one word, quoted text or sign.
type Token struct {
	Kind Kind
	// Text is without quotes and escapes.
	Text string
	// Start and End place the token in the SQL.
	Start, End int
	// Depth counts the brackets around the token. A bracket is outside its own pair.
	Depth int
}

// Is reports whether the token is this keyword or sign, in any letter case.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, text)
}

// IsName reports whether the token could name a column or a table.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Tokens is a stretch of SQL.
type Tokens []Token

// Scan splits SQL into tokens, leaving out spaces and comments.
func Scan(sql string) Tokens {
	var tokens Tokens
	depth := 0
	for at := skipBlank(sql, 0); at < len(sql); {
		token := scanToken(sql, at)
		if token.Is(")") || token.Is("]") {
			depth--
		}
		token.Depth = depth
		if token.Is("(") || token.Is("[") {
			depth++
		}
		tokens = append(tokens, token)
		at = skipBlank(sql, token.End)
	}
	return tokens
}

// Index finds the first of the keywords that is in no deeper brackets than the first token. It returns len(ts) for none.
func (ts Tokens) Index(keywords ...string) int {
	for i, t := range ts {
		if t.Depth == ts[0].Depth && slices.ContainsFunc(keywords, t.Is) {
			return i
		}
	}
	return len(ts)
}

// Split cuts the tokens at the commas outside brackets.
func (ts Tokens) Split() []Tokens {
	var parts []Tokens
	for len(ts) > 0 {
		comma := ts.Index(",")
		if comma > 0 {
			parts = append(parts, ts[:comma])
		}
		ts = ts[min(comma+1, len(ts)):]
	}
	return parts
}

// Inside returns what is between the first pair of parentheses.
func (ts Tokens) Inside() Tokens {
	ts = ts[ts.Index("("):]
	if len(ts) == 0 {
		return nil
	}
	return ts[1:ts.Index(")")]
}

// In returns the tokens' part of the SQL that they were scanned from.
func (ts Tokens) In(sql string) string {
	if len(ts) == 0 {
		return ""
	}
	return sql[ts[0].Start:ts[len(ts)-1].End]
}

// Mentions reports whether the tokens may refer to a column, whose name may hold dots.
func (ts Tokens) Mentions(column string) bool {
	head, _, _ := strings.Cut(column, ".")
	for i, t := range ts {
		call := i+1 < len(ts) && ts[i+1].Is("(")
		if t.IsName() && !call && (t.Text == column || t.Text == head) {
			return true
		}
	}
	return false
}

func skipBlank(sql string, at int) int {
	for at < len(sql) {
		rest := sql[at:]
		switch {
		case rest[0] <= ' ':
			at++
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "# "):
			_, after, _ := strings.Cut(rest, "\n")
			at = len(sql) - len(after)
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return at
		}
	}
	return at
}

func scanToken(sql string, start int) Token {
	switch sql[start] {
	case '\'':
		return scanQuoted(sql, start, String)
	case '`', '"':
		return scanQuoted(sql, start, QuotedName)
	}
	end := start
	for end < len(sql) && isWordByte(sql[end]) {
		end++
	}
	if end == start {
		return Token{Kind: Symbol, Text: sql[start : start+1], Start: start, End: start + 1}
	}
	return Token{Kind: Word, Text: sql[start:end], Start: start, End: end}
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func scanQuoted(sql string, start int, kind Kind) Token {
	var text []byte
	quote := sql[start]
	for i := start + 1; i < len(sql); i++ {
		b, last := sql[i], i+1 == len(sql)
		switch {
		case b == '\\' && !last:
			var used int
			b, used = unescape(sql[i+1:])
			i += used
		case b == quote && !last && sql[i+1] == quote:
			i++
		case b == quote:
			return Token{Kind: kind, Text: string(text), Start: start, End: i + 1}
		}
		text = append(text, b)
	}
	return Token{Kind: Symbol, Text: sql[start:], Start: start, End: len(sql)}
}

// unescape reads what follows a backslash.
func unescape(rest string) (value byte, used int) {
	if i := strings.IndexByte("0abfnrtv", rest[0]); i >= 0 {
		return "\x00\a\b\f\n\r\t\v"[i], 1
	}
	if rest[0] == 'x' && len(rest) >= 3 {
		if code, err := strconv.ParseUint(rest[1:3], 16, 8); err == nil {
			return byte(code), 3
		}
	}
	return rest[0], 1
}
