package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ch2hive/export/job"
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
	clockFunction  = regexp.MustCompile(`(?i)\b(?:(today|yesterday|now|curdate|current_date|current_timestamp|now64)\s*\(\s*\d?\s*\)|current_date\b)`)
	holdsPassword  = regexp.MustCompile(`(?i)\b(remote|remoteSecure|mysql|postgresql|mongodb|redis|jdbc|odbc|url|s3|s3Cluster|azureBlobStorage)\s*\(`)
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

func (tr *translator) readSQL(s *step, dates []moment) (*query, error) {
	if len(s.SQL) > maxCode {
		return nil, fmt.Errorf("its SQL is longer than the limit of %d KiB", maxCode>>10)
	}
	q := new(query)
	var text strings.Builder
	for part, code := range job.SplitSQL(s.SQL) {
		switch {
		case code && s.UseVariables.yes():
			part = variable.ReplaceAllStringFunc(part, func(use string) string { return tr.markVariable(q, use, false) })
		case code:
		case strings.ContainsAny(part[:1], "-#/"):
			part = " "
		default:
			part = tr.markQuoted(q, part, s.UseVariables.yes())
		}
		text.WriteString(part)
	}
	q.text = strings.Trim(text.String(), "; \t\r\n")
	switch marks := strings.Count(q.text, "?"); {
	case q.text == "" || strings.Contains(q.text, ";") || strings.Count(q.text, "(") != strings.Count(q.text, ")"):
		return nil, errors.New("its SQL is not one whole query")
	case strings.Contains(q.text, "${"):
		return nil, errors.New(`its SQL has a variable, but "Replace variables in script" is off`)
	case holdsPassword.MatchString(q.text):
		return nil, errors.New("its SQL calls a table function that may hold a password; write the job by hand, with a ${VARIABLE} for it")
	case marks != len(dates):
		return nil, fmt.Errorf("its SQL has %d question marks, and the steps before it give %d values", marks, len(dates))
	}
	for _, date := range dates {
		q.text = strings.Replace(q.text, "?", q.markDate(date), 1)
	}
	q.text = clockFunction.ReplaceAllStringFunc(q.text, func(call string) string { return q.markDate(clockValue(call)) })
	return q, nil
}

func clockValue(call string) moment {
	switch call = strings.ToLower(call); {
	case strings.HasPrefix(call, "yesterday"):
		return moment{days: yesterday, clock: wholeDay}
	case strings.HasPrefix(call, "now"), strings.HasPrefix(call, "current_timestamp"):
		return moment{}
	}
	return moment{clock: wholeDay}
}

func (tr *translator) markQuoted(q *query, part string, useVariables bool) string {
	mark := rune(stringMark)
	if part[0] == '`' || part[0] == '"' {
		mark = nameMark
	}
	if !useVariables {
		return q.markPart(mark, escapeVariables(part))
	}
	if use := variable.FindString(part); use != "" && tr.holdsDate(use) {
		if part != "'"+use+"'" {
			// Left as a variable, it would give every day's partition the same rows.
			q.err = cmp.Or(q.err, fmt.Errorf("its SQL builds text from the date in %s; write the job by hand, with date_column", oneLine(use)))
		}
		return tr.markVariable(q, use, true)
	}
	return q.markPart(mark, tr.carryVariables(part))
}

func (tr *translator) markVariable(q *query, use string, quoted bool) string {
	if !tr.holdsDate(use) {
		return q.markPart(variableMark, tr.carryVariables(use))
	}
	name, fallback := tr.lookUp(use)
	m := moment{days: yesterday, clock: wholeDay, mask: "yyyy-MM-dd", isText: true, variable: name, isNumber: !quoted}
	if !quoted || len(fallback) == len("yyyyMMdd") {
		m.mask = "yyyyMMdd"
	} else if strings.Contains(fallback, "/") {
		m.mask = "yyyy/MM/dd"
	}
	return q.markDate(m)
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
	var out strings.Builder
	done := 0
	for _, at := range anyMark.FindAllStringIndex(text, -1) {
		out.WriteString(text[done:at[0]])
		if mark := text[at[0]:at[1]]; mark[0] == dateMark {
			out.WriteString(q.renderDate(q.date(mark), endsInEquality.MatchString(text[done:at[0]])))
		} else {
			out.WriteString(q.parts[index(mark)])
		}
		done = at[1]
	}
	return strings.TrimSpace(out.String() + text[done:])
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
