package verify

import (
	"fmt"
	"regexp"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/timeformat"
)

// timeForm gives a date, a time or a text as the wall clock of a timestamp. A text may be in the job's format.
func (s *sourceRows) timeForm(v value, format *timeformat.Format) string {
	text := s.text(v)
	switch {
	case v.Kind == batch.Date:
		return concat(text, "' 00:00:00'")
	case v.Kind == batch.Timestamp && v.Scale == 0:
		return text
	case v.Kind == batch.Timestamp:
		return trimZeros(text)
	}
	usual := replace(text, `^([0-9-]{10})$`, `\1 00:00:00`)
	usual = replace(usual, `^(.{10})[T ] *([0-9]:)`, `\1 0\2`)
	usual = replace(replace(usual, `^(.{10})[T ] *`, `\1 `), `,`, ".")
	if format != nil {
		usual = fmt.Sprintf("if(%s, %s, %s)", matches(text, timePattern(format, -1)), parseTime(text, format), usual)
	}
	// The other forms never start so, which keeps a text from passing for NULL.
	return fmt.Sprintf("if(%s, %s, %s)", matches(usual, `^[0-9]{4}-`), trimZeros(usual), unfit)
}

// timeFields says where each field stands in a time's usual text, what precedes it, and what it is if a format lacks it.
var timeFields = []struct {
	start          int
	before, absent string
}{
	timeformat.Year:     {1, "", "2000"},
	timeformat.Month:    {6, "-", "01"},
	timeformat.Day:      {9, "-", "01"},
	timeformat.Hour:     {12, " ", "00"},
	timeformat.Minute:   {15, ":", "00"},
	timeformat.Second:   {18, ":", "00"},
	timeformat.Fraction: {21, ".", "0"},
}

// formatTime rearranges a time's usual text, which has scale digits after the point.
func formatTime(text string, scale int, format *timeformat.Format) string {
	padding := "'000000000'"
	if scale == 0 {
		padding = "'.000000000'"
	}
	var parts []string
	for _, token := range format.Tokens() {
		field := func(from string, skip, width int) string {
			return fmt.Sprintf("substring(%s, %d, %d)", from, timeFields[token.Unit].start+skip, width)
		}
		switch {
		case token.Unit == timeformat.Literal:
			parts = append(parts, chsql.Literal(token.Text))
		case token.Unit == timeformat.Fraction:
			parts = append(parts, field(concat(text, padding), 0, token.Width))
		case token.Unit == timeformat.Year:
			parts = append(parts, field(text, 4-token.Width, token.Width))
		case token.Width == 1:
			parts = append(parts, replace(field(text, 0, 2), `^0`, ""))
		default:
			parts = append(parts, field(text, 0, 2))
		}
	}
	return concat(parts...)
}

// parseTime rearranges a text in the format into the usual one.
func parseTime(text string, format *timeformat.Format) string {
	var parts []string
	for unit := timeformat.Year; unit <= timeformat.Fraction; unit++ {
		field, widest := chsql.Literal(timeFields[unit].absent), 0
		for i, token := range format.Tokens() {
			if token.Unit != unit || token.Width <= widest {
				continue
			}
			field, widest = extract(text, timePattern(format, i)), token.Width
			if unit == timeformat.Year && token.Width == 2 {
				field = concat("'20'", field)
			} else if unit != timeformat.Fraction && token.Width == 1 {
				field = replace(field, `^(.)$`, `0\1`)
			}
		}
		parts = append(parts, chsql.Literal(timeFields[unit].before), field)
	}
	return concat(parts...)
}

// timePattern matches a text in the format, and captures one of its tokens.
func timePattern(format *timeformat.Format, captured int) string {
	var parts []string
	for i, token := range format.Tokens() {
		part := fmt.Sprintf("[0-9]{%d}", token.Width)
		if token.Unit == timeformat.Literal {
			part = regexp.QuoteMeta(token.Text)
		} else if token.Unit != timeformat.Fraction && token.Width == 1 {
			part = "[0-9]{1,2}"
		}
		if i == captured {
			part = "(" + part + ")"
		}
		parts = append(parts, part)
	}
	return "^" + strings.Join(parts, "") + "$"
}
