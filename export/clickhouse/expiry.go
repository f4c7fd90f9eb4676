package clickhouse

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

// Period is the time from Start up to, but without, End.
type Period struct{ Start, End time.Time }

// Expiry says from when a TTL may have touched a period's rows.
type Expiry struct {
	// At is the earliest such instant, or zero if no TTL is known to apply.
	At time.Time
	// Doubt, unless empty, names a TTL that does not follow from the date column alone. At is then judged from the rows
	// that are left or, without any, by taking the TTL's dates and times to lie in the period. It may be too late.
	Doubt string
}

// reach holds the first and the last instant, in seconds, at which a rule falls due in a period. Zero means unknown.
type reach struct{ first, last int64 }

// Expiries has the server evaluate, for each period, the TTLs that bear on the selection.
// With a zero date, the selection must already be that of the only period.
func (c *Client) Expiries(ctx context.Context, s Selection, date DateColumn, periods []Period) ([]Expiry, error) {
	expiries := make([]Expiry, len(periods))
	for _, rule := range s.Table.ttls {
		if rule.column != "" && !rule.hidden && !s.mayUse(rule.column) {
			continue
		}
		reaches, sure, err := c.fallsDue(ctx, s, rule, date, periods)
		if err != nil {
			return nil, err
		}
		for i, r := range reaches {
			e := &expiries[i]
			if r.first != 0 && (e.At.IsZero() || r.first < e.At.Unix()) {
				e.At = time.Unix(r.first, 0).In(periods[i].Start.Location())
			}
			if !sure {
				e.Doubt = fmt.Sprintf("the TTL %s of %s does not follow from the date column", rule.expr, rule.table)
			}
		}
	}
	return expiries, nil
}

// fallsDue evaluates one rule. SQL that the server rejects only leaves it in doubt.
func (c *Client) fallsDue(ctx context.Context, s Selection, rule ttl, date DateColumn, periods []Period) (reaches []reach, sure bool, err error) {
	const periodsPerQuery = 500
	owner := s.Table
	if rule.hidden {
		// A view or a query may rename or leave out the columns that the rule means.
		if own, err := describe(ctx, c.Conn, rule.table.SQL()); err == nil {
			owner = &Table{Columns: own}
		} else if fault.KindOf(err) != fault.Usage {
			return nil, false, err
		}
	}
	columns, sure := owner.ttlColumns(rule, date)
	for some := range slices.Chunk(periods, periodsPerQuery) {
		more, err := c.evaluate(ctx, rule, columns, some)
		if fault.KindOf(err) == fault.Usage {
			more, sure = make([]reach, len(some)), false
		} else if err != nil {
			return nil, false, err
		}
		reaches = append(reaches, more...)
	}
	for i := range reaches {
		// A rule such as "TTL expires_at" would fall due within the period itself, which only shows the guess to be wrong.
		if rule.hidden && reaches[i].first < periods[i].End.Unix() {
			reaches[i] = reach{}
		}
	}
	if !sure && !rule.hidden {
		if err := c.correctByRows(ctx, s, rule, date, periods, reaches); err != nil && fault.KindOf(err) != fault.Usage {
			return nil, false, err
		}
	}
	return reaches, sure, nil
}

// correctByRows replaces a guess that the rows contradict. One that they bear out stays, since the earliest may be gone.
func (c *Client) correctByRows(ctx context.Context, s Selection, rule ttl, date DateColumn, periods []Period, guesses []reach) (err error) {
	filters := slices.Repeat([]string{"1"}, len(periods))
	for i := 0; i < len(periods) && date.Type.Base != ""; i++ {
		if filters[i], err = date.Filter(periods[i].Start, periods[i].End); err != nil {
			return err
		}
	}
	// A TTL of zero never falls due.
	groups, err := c.aggregateEach(ctx, s, filters, fmt.Sprintf("min(if(%[1]s = 0, %[2]d, %[1]s))", rule.seconds(), uint32(math.MaxUint32)))
	for i, g := range groups {
		if due := int64(g.value); g.rows > 0 && (due < guesses[i].first || due > guesses[i].last) {
			guesses[i].first = due
		}
	}
	return err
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
		case name == date.Name && date.Expr == "" && column.Type.Name == date.Type.Name:
			columns = append(columns, date)
		case column.Type.IsDate() || column.Type.IsDateTime():
			columns, sure = append(columns, DateColumn{Name: name, Type: column.Type}), false
		default:
			sure = false
		}
	}
	return columns, sure
}

// evaluate gives a rule's values for each period's first and last second.
func (c *Client) evaluate(ctx context.Context, rule ttl, columns []DateColumn, periods []Period) ([]reach, error) {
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
	rows, err := c.Query(ctx, fmt.Sprintf("SELECT min(%[1]s), max(%[1]s) FROM (SELECT %[2]s) GROUP BY intDiv(ch2hive_i, 2) AS ch2hive_period ORDER BY ch2hive_period",
		rule.seconds(), joinList(inputs)))
	if err != nil {
		return nil, err
	}
	if len(rows) != len(periods) {
		return nil, chconn.Interrupted(fmt.Errorf("ClickHouse gave %d expiries for %d periods", len(rows), len(periods)))
	}
	reaches := make([]reach, len(rows))
	for i, row := range rows {
		if _, err := fmt.Sscan(strings.Join(row, " "), &reaches[i].first, &reaches[i].last); err != nil {
			return nil, fault.Usage.Wrap(err)
		}
	}
	return reaches, nil
}
