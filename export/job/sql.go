package job

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
)

var placeholders = []string{"{date}", "{start}", "{end}"}

// notCode matches ClickHouse's strings, quoted names and comments, closed or not.
var notCode = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|` + "`(?:[^`\\\\]|\\\\.)*`?" +
	`|\$\$.*?\$\$|(?:--|#[ !])[^\n]*|/\*.*?(?:\*/|$)`)

// SplitSQL cuts ClickHouse SQL into parts, and says of each whether it is code,
// as opposed to a string, a quoted name or a comment. The parts add up to the whole.
func SplitSQL(sql string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		done := 0
		for _, at := range notCode.FindAllStringIndex(sql, -1) {
			if !yield(sql[done:at[0]], true) || !yield(sql[at[0]:at[1]], false) {
				return
			}
			done = at[1]
		}
		yield(sql[done:], true)
	}
}

// Literals are what the placeholders stand for, as SQL that is already quoted.
type Literals struct {
	// Date is the period's first day, Start its first moment, and End the first moment after it.
	Date, Start, End string
}

// Expand replaces {date}, {start} and {end} in sql. It leaves strings, quoted names, comments and other braces alone.
func Expand(sql string, with Literals) string {
	replacer := strings.NewReplacer("{date}", with.Date, "{start}", with.Start, "{end}", with.End)
	var out strings.Builder
	for part, code := range SplitSQL(sql) {
		if code {
			part = replacer.Replace(part)
		}
		out.WriteString(part)
	}
	return out.String()
}

// HasPlaceholder reports whether Expand would replace anything in sql.
func HasPlaceholder(sql string) bool { return Expand(sql, Literals{}) != sql }

// parseSQL drops the semicolon that a query keeps from an editor, and refuses a placeholder that was put in quotes:
// compared with a string column, it would select the wrong rows without any error.
func parseSQL(sql string) (string, error) {
	for part, code := range SplitSQL(sql) {
		for _, placeholder := range placeholders {
			if !code && strings.HasPrefix(part, "'"+placeholder) {
				return "", fmt.Errorf("%s is not replaced inside quotes; write it bare, as it brings its own", placeholder)
			}
		}
	}
	if sql = strings.TrimRight(sql, "; \t\r\n"); sql == "" {
		return "", errors.New("found only a semicolon, need SQL")
	}
	return sql, checkBrackets(sql)
}

// checkBrackets refuses SQL that would reach outside the brackets that a query puts around it. It also catches an
// expression that YAML has cut at a comma.
func checkBrackets(sql string) error {
	depth := 0
	for part, code := range SplitSQL(sql) {
		for i := 0; code && depth >= 0 && i < len(part); i++ {
			switch part[i] {
			case '(':
				depth++
			case ')':
				depth--
			}
		}
	}
	if depth != 0 {
		return fmt.Errorf("the brackets in %.60q do not pair up; in YAML, put quotes around SQL that has a comma or a #", sql)
	}
	return nil
}
