package clickhouse

import (
	"slices"
	"strings"
	"time"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/native"
)

// Scope is the part of a table that one restore replaces. The zero value is the whole table.
type Scope struct {
	// Where holds conditions that must all be true.
	Where []string
	// Date, unless nil, is the column by which one of the conditions picks Period.
	Date *DateColumn
	Period
	// Fixed are the columns that the other conditions each hold to one value, if they do no more than that.
	Fixed []string
}

// String is the condition that the rows meet.
func (s Scope) String() string {
	if len(s.Where) == 0 {
		return "1"
	}
	conditions := make([]string, len(s.Where))
	for i, where := range s.Where {
		conditions[i] = chsql.Group(where)
	}
	return strings.Join(conditions, " AND ")
}

// fillsPartitions reports whether the table's key keeps all other rows out of the partitions that the scope's are in.
// The rows that are there now prove nothing, since others may arrive.
func (s Scope) fillsPartitions(t definition, server *time.Location) bool {
	key := t.clause("PARTITION", "BY")
	if len(key) > 0 && (key[0].Is("(") || key[0].Is("tuple")) && key.Index(")") == len(key)-1 {
		key = key.Inside()
	}
	parts, kept := key.Split(), 0
	for _, column := range s.Fixed {
		if slices.ContainsFunc(parts, func(part chsql.Tokens) bool { return sameSQL(part, chsql.Ident(column)) }) {
			kept++
		}
	}
	if s.Date != nil && slices.ContainsFunc(parts, func(part chsql.Tokens) bool { return s.endsWith(part, server) }) {
		kept++
	}
	return kept == len(s.Where)
}

// calendarFunctions gives, for the usual partition keys, the layout of a time that changes whenever their value does.
var calendarFunctions = map[string]string{
	"toStartOfHour": "2006-01-02 15 -0700",
	"toDate":        time.DateOnly, "toYYYYMMDD": time.DateOnly, "toStartOfDay": time.DateOnly,
	"toYYYYMM": "2006-01", "toStartOfMonth": "2006-01",
}

// endsWith reports whether a part of a partition key takes a new value at both ends of the period.
func (s Scope) endsWith(part chsql.Tokens, server *time.Location) bool {
	if sameSQL(part, s.Date.sql()) {
		return true
	}
	zone, err := s.Start.Location(), error(nil)
	if s.Date.Type.IsDateTime() {
		zone, err = native.Zones{Server: server}.Of(s.Date.Type)
	}
	layout, known := calendarFunctions[part[0].Text]
	if err != nil || !known || s.Date.Spell != nil || !sameSQL(part, part[0].Text+"("+s.Date.sql()+")") {
		return false
	}
	changesAt := func(t time.Time) bool {
		return t.In(zone).Format(layout) != t.Add(-time.Second).In(zone).Format(layout)
	}
	return changesAt(s.Start) && changesAt(s.End)
}

// sameSQL ignores spaces and the quoting of names.
func sameSQL(tokens chsql.Tokens, sql string) bool {
	return slices.EqualFunc(tokens, chsql.Scan(sql), func(a, b chsql.Token) bool { return a.Text == b.Text })
}
