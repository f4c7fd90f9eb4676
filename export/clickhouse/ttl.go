package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

// ttl is a rule that deletes rows, rolls them up, or clears a column.
type ttl struct {
	table chsql.Name
	expr  string
	// column is the one that it clears, if it is a column's.
	column string
	// hidden is set behind a view or a query, whose columns need not be the ones that expr means.
	hidden bool
}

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

// Period is the time from Start up to, but without, End.
type Period struct{ Start, End time.Time }

// Expiry says from when a TTL may have touched a period's rows.
type Expiry struct {
	// At is the earliest such instant, or zero if no TTL is known to apply.
	At time.Time
	// Doubt, unless empty, names a TTL that does not follow from the date column alone. At then takes the TTL's
	// other dates and times to lie in the period, or leaves the TTL out; it may have touched the rows at any time.
	Doubt string
}

// Expiries has the server evaluate, for each period, the TTLs that bear on the selection.
func (c *Client) Expiries(ctx context.Context, s Selection, date DateColumn, periods []Period) ([]Expiry, error) {
	const periodsPerQuery = 500
	expiries := make([]Expiry, len(periods))
	for _, rule := range s.Table.ttls {
		if rule.column != "" && !rule.hidden && !s.mayUse(rule.column) {
			continue
		}
		columns, sure := s.Table.ttlColumns(rule, date)
		var instants []time.Time
		for some := range slices.Chunk(periods, periodsPerQuery) {
			more, err := c.evaluate(ctx, rule, columns, some)
			if err != nil && fault.KindOf(err) != fault.Usage {
				return nil, err
			}
			instants, sure = append(instants, more...), sure && err == nil
		}
		for i := range expiries {
			e := &expiries[i]
			if len(instants) == len(periods) && (e.At.IsZero() || instants[i].Before(e.At)) {
				e.At = instants[i].In(periods[i].Start.Location())
			}
			if !sure {
				e.Doubt = fmt.Sprintf("the TTL %s of %s does not follow from the date column", rule.expr, rule.table)
			}
		}
	}
	return expiries, nil
}

// mayUse reports whether the selection reads a column, perhaps through an ALIAS.
func (s Selection) mayUse(name string) bool {
	used := slices.Clone(s.Where)
	for _, column := range s.Columns {
		used = append(used, column.plain, chsql.Ident(column.Name))
	}
	tokens := chsql.Scan(joinList(used))
	return len(s.Columns) == 0 || tokens.Mentions(name) || slices.ContainsFunc(s.Table.Columns, func(c TableColumn) bool {
		return c.DefaultKind == "ALIAS" && tokens.Mentions(c.Name)
	})
}

// ttlColumns returns the columns of a rule whose values can be told from a period, and whether that is no guess.
func (t *Table) ttlColumns(rule ttl, date DateColumn) (columns []DateColumn, sure bool) {
	sure = !rule.hidden
	for _, name := range t.mentioned(chsql.Scan(rule.expr)) {
		column, _ := t.Column(name)
		switch {
		case name == date.Name && date.Expr == "":
			columns = append(columns, date)
		case column.Type.IsDate() || column.Type.IsDateTime():
			columns, sure = append(columns, DateColumn{Name: name, Type: column.Type}), false
		default:
			sure = false
		}
	}
	return columns, sure
}

// evaluate gives a rule's earliest value over each period's first and last second.
func (c *Client) evaluate(ctx context.Context, rule ttl, columns []DateColumn, periods []Period) ([]time.Time, error) {
	inputs := []string{fmt.Sprintf("arrayJoin(range(%d)) AS ch2hive_i", 2*len(periods))}
	for _, column := range columns {
		var values []string
		for _, period := range periods {
			for _, t := range []time.Time{period.Start, period.End.Add(-time.Second)} {
				value, err := column.literal(t)
				if err != nil {
					return nil, err
				}
				values = append(values, value)
			}
		}
		// The cast gives a time the column's zone, in which the rule's days begin.
		inputs = append(inputs, fmt.Sprintf("CAST([%s][ch2hive_i + 1] AS %s) AS %s", joinList(values), column.Type.Name, column.sql()))
	}
	rows, err := c.Query(ctx, fmt.Sprintf("SELECT min(toUInt32(toDateTime(%s))) FROM (SELECT %s) GROUP BY intDiv(ch2hive_i, 2) AS ch2hive_period ORDER BY ch2hive_period",
		rule.expr, joinList(inputs)))
	if err != nil {
		return nil, err
	}
	if len(rows) != len(periods) {
		return nil, chconn.Interrupted(fmt.Errorf("ClickHouse gave %d expiries for %d periods", len(rows), len(periods)))
	}
	instants := make([]time.Time, len(rows))
	for i, row := range rows {
		seconds, err := strconv.ParseInt(row[0], 10, 64)
		if err != nil {
			return nil, fault.Usage.Wrap(err)
		}
		instants[i] = time.Unix(seconds, 0)
	}
	return instants, nil
}
