package clickhouse

import (
	"regexp"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chsql"
)

var holdsNumbers = regexp.MustCompile(`Int\d|Float|Decimal|Bool`)

// summed lists the columns that a Summing engine may add up. FINAL drops a row in which all of those
// that the query reads are zero, so a query that leaves one out sees fewer rows than a merge keeps.
func (d definition) summed() (names []string) {
	if !strings.HasSuffix(d.engine, "SummingMergeTree") {
		return nil
	}
	partition, sorting := d.keys()
	keys := slices.Concat(append(sorting, partition)...)
	var chosen chsql.Tokens
	if args := d.arguments(); len(sorting) > 0 && len(args) > 0 && args[len(args)-1][0].Kind != chsql.String {
		chosen = args[len(args)-1]
	}
	for _, column := range d.columns.Split() {
		if len(column) < 2 || keyword(column, "INDEX", "PROJECTION", "CONSTRAINT", "ALIAS", "EPHEMERAL") < len(column) {
			continue
		}
		name, declared := column[0].Text, column[1:1+keyword(column[1:], "DEFAULT", "MATERIALIZED", "COMMENT", "CODEC", "TTL")]
		if holdsNumbers.MatchString(declared.In(d.sql)) && !keys.Mentions(name) && (chosen == nil || chosen.Mentions(name) || strings.Contains(name, "Map.")) {
			names = append(names, name)
		}
	}
	return names
}
