package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"ch2hive/export/job"
)

var (
	clockFunction = regexp.MustCompile(`(?i)\b(?:(today|yesterday|now|curdate|current_date|current_timestamp|now64)\s*\(\s*\d?\s*\)|current_date\b)`)
	holdsPassword = regexp.MustCompile(`(?i)\b(remote|remoteSecure|mysql|postgresql|mongodb|redis|jdbc|odbc|url|s3|s3Cluster|azureBlobStorage)\s*\(`)
)

// readSQL returns a table input's query, with the dates bound to its question marks.
func (tr *translator) readSQL(s *step, dates []moment) (*query, error) {
	if len(s.SQL) > maxCode {
		return nil, fmt.Errorf("its SQL is longer than the limit of %d KiB", maxCode>>10)
	}
	q := tr.mark(s)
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

// mark drops the SQL's comments, and puts marks for its strings, quoted names and variables.
func (tr *translator) mark(s *step) *query {
	q := new(query)
	var text strings.Builder
	for part, code := range job.SplitSQL(s.SQL) {
		switch {
		case code && s.UseVariables.yes():
			part = replaceEach(variable, part, func(use, before string) string {
				if tr.holdsDate(use, before) {
					return tr.markDateVariable(q, use, false)
				}
				return q.markPart(variableMark, tr.carryVariables(use))
			})
		case code:
		case strings.ContainsAny(part[:1], "-#/"):
			part = " "
		default:
			part = tr.markQuoted(q, part, text.String(), s.UseVariables.yes())
		}
		text.WriteString(part)
	}
	q.text = strings.Trim(text.String(), "; \t\r\n")
	return q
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

func (tr *translator) markQuoted(q *query, part, before string, useVariables bool) string {
	mark := rune(stringMark)
	if part[0] == '`' || part[0] == '"' {
		mark = nameMark
	}
	if !useVariables {
		return q.markPart(mark, escapeVariables(part))
	}
	for _, use := range variable.FindAllString(part, -1) {
		if !tr.holdsDate(use, before) {
			continue
		}
		if part != "'"+use+"'" {
			// Left as a variable, it would give every day's partition the same rows.
			q.err = cmp.Or(q.err, fmt.Errorf("its SQL builds text from the date in %s; write the job by hand, with date_column", oneLine(use)))
		}
		return tr.markDateVariable(q, use, true)
	}
	return q.markPart(mark, tr.carryVariables(part))
}

func (tr *translator) markDateVariable(q *query, use string, quoted bool) string {
	name, fallback := tr.lookUp(use)
	m := moment{days: yesterday, clock: wholeDay, mask: "yyyy-MM-dd", isText: true, variable: name, isNumber: !quoted}
	if !quoted || len(fallback) == len("yyyyMMdd") {
		m.mask = "yyyyMMdd"
	} else if strings.Contains(fallback, "/") {
		m.mask = "yyyy/MM/dd"
	}
	return q.markDate(m)
}
