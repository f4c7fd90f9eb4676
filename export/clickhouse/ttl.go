package clickhouse

import "ch2hive/export/clickhouse/chsql"

// ttl is a rule that deletes rows, rolls them up, or clears a column.
type ttl struct {
	table chsql.Name
	expr  string
	// column is the one that it clears, if it is a column's.
	column string
	// hidden is set behind a view or a query, whose columns need not be the ones that expr means.
	hidden bool
}

// seconds returns the SQL for the instant at which the rule falls due.
func (t ttl) seconds() string { return "toUInt32(toDateTime(" + t.expr + "))" }

// ttls lists the table's TTLs, without those that only move or recompress.
func (d definition) ttls() []ttl {
	var rules []ttl
	for _, column := range d.columns.Split() {
		if at := keyword(column[1:], "TTL") + 1; at < len(column) {
			expr := column[at+1:]
			rules = append(rules, ttl{table: d.name, expr: expr[:keyword(expr, "SETTINGS")].In(d.sql), column: column[0].Text})
		}
	}
	// Commas also part the keys of a GROUP BY, which run on until SET, and the assignments after that.
	var inKeys bool
	for _, part := range d.clause("TTL").Split() {
		if assignment := len(part) > 1 && part[1].Is("="); !inKeys && !assignment {
			end := keyword(part, "DELETE", "WHERE", "GROUP", "TO", "RECOMPRESS")
			if end == len(part) || !part[end].Is("TO") && !part[end].Is("RECOMPRESS") {
				rules = append(rules, ttl{table: d.name, expr: part[:end].In(d.sql)})
			}
		}
		inKeys = (inKeys || keyword(part, "GROUP") < len(part)) && keyword(part, "SET") == len(part)
	}
	return rules
}
