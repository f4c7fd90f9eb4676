package kettle

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Marks stand in a query's text for its parts that are not plain code, so that patterns can be matched against the
// rest. Each is one of these characters, which XML cannot hold, then an index, then endMark.
const (
	stringMark   = '\x01'
	nameMark     = '\x02'
	variableMark = '\x03'
	dateMark     = '\x04'
	endMark      = '\x05'
)

// Pieces of patterns over marked text.
const (
	namePattern = `(?:[\pL_][\pL\pN_]*|\x02\d+\x05)`
	datePattern = `(\x04\d+\x05)`
)

var (
	anyMark        = regexp.MustCompile(`[\x01-\x04]\d+\x05`)
	endsInEquality = regexp.MustCompile(`[^<>!]=\s*$`)
	plainName      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// query is a table input's SQL without its comments, and with marks.
type query struct {
	text  string
	parts []string
	dates []moment
	// err is the first date that render could not translate.
	err error
}

func (q *query) markPart(mark rune, part string) string {
	q.parts = append(q.parts, part)
	return fmt.Sprintf("%c%d%c", mark, len(q.parts)-1, endMark)
}

func (q *query) markDate(m moment) string {
	q.dates = append(q.dates, m)
	return fmt.Sprintf("%c%d%c", dateMark, len(q.dates)-1, endMark)
}

func index(mark string) int {
	i, _ := strconv.Atoi(mark[1 : len(mark)-1])
	return i
}

func (q *query) date(mark string) moment { return q.dates[index(mark)] }

// render turns marked text back into SQL, with the job's placeholders for dates.
func (q *query) render(text string) string {
	return strings.TrimSpace(replaceEach(anyMark, text, func(mark, before string) string {
		if mark[0] == dateMark {
			return q.renderDate(q.date(mark), endsInEquality.MatchString(before))
		}
		return q.parts[index(mark)]
	}))
}

// replaceEach is ReplaceAllStringFunc that also tells the text between the previous match and this one.
func replaceEach(pattern *regexp.Regexp, text string, replace func(match, before string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		out.WriteString(text[done:at[0]] + replace(text[at[0]:at[1]], text[done:at[0]]))
		done = at[1]
	}
	return out.String() + text[done:]
}

func (q *query) renderDate(m moment, afterEquals bool) string {
	if m.variable != "" && !afterEquals {
		q.err = cmp.Or(q.err, fmt.Errorf("nothing tells which day the variable %q holds; write the job by hand, with date_column", m.variable))
	}
	if m.clock == running && afterEquals && !m.isText {
		m = m.asDay() // Nothing equals the very moment of the run, so its day is meant.
	}
	sql, err := m.sql()
	q.err = cmp.Or(q.err, err)
	return sql
}

// name returns a column's name without its quotes.
func (q *query) name(text string) string { return strings.Trim(q.render(text), "`\"") }

func quoteName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "`" + strings.NewReplacer("`", "\\`", `\`, `\\`).Replace(escapeVariables(name)) + "`"
}
