package kettle

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	selectFrom = regexp.MustCompile(`(?is)^select\b(?:\s+(distinct|top)\b)?(.*?)\bfrom\b(.*)$`)
	oneTable   = regexp.MustCompile(`(?is)^\s*((?:(?:` + namePattern + `|\x03\d+\x05)\.?)+)(?:\s+(?:as\s+)?(\w+))??(?:\s+where\b(.*?))?(\s+order\s+by\b.*)?\s*$`)
	// moreThanFilter are clauses, and functions that look at several rows.
	moreThanFilter = regexp.MustCompile(`(?i)\b(group\s+by|having|limit|offset|fetch|union|except|intersect|settings|format|over|with|final)\b`)
	acrossRows     = regexp.MustCompile(`(?i)\b(count|sum|min|max|avg|any|arg|uniq|group|quantile|median|topK|arrayJoin|rowNumber|running|neighbor|columns)\w*\s*\(`)
	explicitAlias  = regexp.MustCompile(`(?is)^(.+?)\s*\bas\s+(` + namePattern + `)$`)
	bareAlias      = regexp.MustCompile(`(?s)^(` + namePattern + `\s|.*[)\x05]|.*\b(?i:end|null)\s|\d+\s)\s*(` + namePattern + `)$`)
	columnName     = regexp.MustCompile(`^(?:` + namePattern + `\.)*(` + namePattern + `)$`)
	names          = regexp.MustCompile(namePattern)
	toText         = regexp.MustCompile(`(?is)^(toString\s*\(.*|formatDateTime\s*\(.*|cast\s*\(.*\bas\s+(string|varchar|char)\s*)\)$`)
	comma          = regexp.MustCompile(`,`)
)

// statement is what can be told of a SELECT, in marked text.
type statement struct {
	items []item
	// star says that the list is or includes *.
	star bool
	// table is empty unless the statement reads rows of one table, one by one.
	table, where string
}

// item is one entry of the SELECT list. An expression with no alias has no name.
type item struct{ name, expression string }

func parseStatement(text string) statement {
	at := selectFrom.FindStringSubmatchIndex(outline(text))
	if at == nil {
		return statement{}
	}
	list, from := text[at[4]:at[5]], text[at[6]:at[7]]
	var st statement
	if table := oneTable.FindStringSubmatchIndex(outline(from)); table != nil && at[2] < 0 &&
		!moreThanFilter.MatchString(outline(text)) && !acrossRows.MatchString(list) && !strings.ContainsRune(list, dateMark) {
		st.table = from[table[2]:table[3]]
		if table[6] >= 0 {
			st.where = from[table[6]:table[7]]
		}
		if table[4] >= 0 {
			qualifier := regexp.MustCompile(`(^|[^\w.])` + from[table[4]:table[5]] + `\.`)
			list, st.where = qualifier.ReplaceAllString(list, "$1"), qualifier.ReplaceAllString(st.where, "$1")
		}
	}
	entries := splitOutside(list, comma)
	for _, entry := range entries {
		if strings.HasPrefix(entry, "*") || strings.HasSuffix(entry, ".*") {
			st.star = true
		} else {
			st.items = append(st.items, parseItem(entry))
		}
	}
	if st.star && strings.TrimSpace(list) != "*" || len(entries) > maxFields {
		return statement{star: true}
	}
	return st
}

func parseItem(entry string) item {
	if match := columnName.FindStringSubmatch(entry); match != nil {
		return item{match[1], entry}
	}
	for _, pattern := range []*regexp.Regexp{explicitAlias, bareAlias} {
		if match := pattern.FindStringSubmatch(entry); match != nil && !strings.EqualFold(match[2], "end") &&
			!strings.EqualFold(strings.TrimSpace(match[1]), "not") {
			return item{match[2], strings.TrimSpace(match[1])}
		}
	}
	return item{expression: entry}
}

func isText(expression string) bool { return toText.MatchString(expression) }

// usesAlias reports whether an alias is used elsewhere in the statement, as ClickHouse allows.
// The job's where and columns see only the table's own columns.
func (st statement) usesAlias(q *query, filter dayFilter) bool {
	aliases := map[string]item{}
	for _, i := range st.items {
		if i.name != "" && q.name(i.name) != q.name(i.expression) {
			aliases[q.name(i.name)] = i
		}
	}
	mentions := func(text, except string) bool {
		return slices.ContainsFunc(names.FindAllString(text, -1), func(name string) bool {
			_, isAlias := aliases[q.name(name)]
			return isAlias && q.name(name) != except
		})
	}
	if alias, ok := aliases[q.name(filter.column)]; ok {
		// cast(day as String) day is still the day.
		if match := sameDay.FindStringSubmatch(alias.expression); match == nil || q.name(cmp.Or(match[1:]...)) != q.name(filter.column) {
			return true
		}
	}
	return mentions(filter.rest, "") ||
		slices.ContainsFunc(st.items, func(i item) bool { return mentions(i.expression, q.name(i.name)) })
}

// outline blanks what is inside brackets, and keeps every position.
func outline(text string) string {
	out, depth := []byte(text), 0
	for i, c := range out {
		if c == ')' || c == ']' {
			depth--
		}
		if depth > 0 {
			out[i] = '~'
		}
		if c == '(' || c == '[' {
			depth++
		}
	}
	return string(out)
}

// splitOutside cuts text at the separators that are outside brackets, and trims the parts.
func splitOutside(text string, separator *regexp.Regexp) []string {
	var parts []string
	done := 0
	for _, at := range separator.FindAllStringIndex(outline(text), -1) {
		parts, done = append(parts, strings.TrimSpace(text[done:at[0]])), at[1]
	}
	return append(parts, strings.TrimSpace(text[done:]))
}
