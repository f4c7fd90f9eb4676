package clickhouse

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

var (
	mergingEngine = regexp.MustCompile(`(Replacing|(?:Versioned)?Collapsing|Summing|Aggregating|Coalescing)MergeTree$`)
	holdsNumbers  = regexp.MustCompile(`Int\d|Float|Decimal|Bool`)
)

// merging names the way in which an engine merges rows of one key, such as Replacing, or is empty.
func (d definition) merging() string {
	if match := mergingEngine.FindStringSubmatch(d.engine); match != nil {
		return match[1]
	}
	return ""
}

// sign is the column of a Collapsing engine, or empty.
func (d definition) sign() string {
	fromEnd := map[string]int{"Collapsing": 1, "VersionedCollapsing": 2}[d.merging()]
	if fromEnd == 0 {
		return ""
	}
	return d.argument(max(len(d.arguments())-fromEnd, 0))
}

// lastRowWins reports whether the order in which rows of one key were inserted decides what is left of them.
func (d definition) lastRowWins() bool {
	versioned := slices.ContainsFunc(d.arguments(), func(arg chsql.Tokens) bool { return arg[0].Kind != chsql.String })
	return d.merging() == "Collapsing" || d.merging() == "Coalescing" || d.merging() == "Replacing" && !versioned
}

// noteMerging asks for FINAL where that gives what merges would. A job's own query is taken as it is written,
// and so is a view that adds up signs by itself.
func (w walk) noteMerging(d definition) error {
	t, summed := w.table, d.summed()
	if d.merging() == "" || t.query != "" || w.grouped && d.sign() != "" {
		return nil
	}
	for _, name := range summed {
		if _, shown := t.Column(name); !shown && w.inQuery {
			return nil
		} else if !shown {
			return fault.Refused.Errorf("%s lacks the summed column %s of %s, and without it FINAL would drop rows. Fix: add the column to it, or sum the rows in a `query`", t.Name, name, d.name)
		}
	}
	if sign, shown := t.Column(d.sign()); shown {
		t.Sign = sign.Name
	}
	if !w.inQuery && (d.merging() == "Summing" || d.merging() == "Aggregating") {
		t.adding = &d
	}
	t.Merges, t.Final, t.finalInView, t.summed = true, true, t.finalInView || w.inQuery, append(t.summed, summed...)
	return nil
}

// StrayCancels counts the cancel rows whose partners are not in the selection. FINAL leaves them out, but merges keep them.
func (c *Client) StrayCancels(ctx context.Context, s Selection) (int64, error) {
	if !s.Table.Final || s.Table.Sign == "" {
		return 0, nil
	}
	// With a count on either side of the sum, rows that arrive meanwhile do not look like strays.
	before, err := c.Count(ctx, s)
	if err != nil {
		return 0, err
	}
	unmerged := s
	unmerged.Table = new(*s.Table)
	unmerged.Table.Final = false
	raw, err := c.summarize(ctx, unmerged, "countIf("+chsql.Ident(s.Table.Sign)+" < 0)")
	balance := raw.Rows - 2*int64(raw.Fingerprint)
	if err != nil || balance >= before {
		return 0, err
	}
	after, err := c.Count(ctx, s)
	return max(min(before, after)-balance, 0), err
}

// AddsUpPeriods reports whether merges may add this period's rows to another's, so that the same amount shows on both in turn.
func (c *Client) AddsUpPeriods(t *Table, date DateColumn, period Period) bool {
	inKey := func(column string) bool { return slices.Contains(t.SortingColumns, column) }
	if t.adding == nil || len(t.sortingKey) == 0 || slices.ContainsFunc(t.mentioned(chsql.Scan(date.sql())), inKey) {
		return false
	}
	return !Scope{Where: []string{date.sql()}, Date: &date, Period: period}.fillsPartitions(*t.adding, c.Zone())
}

// summed lists the columns that a Summing engine may add up. FINAL drops a row in which all of those
// that the query reads are zero, so a query that leaves one out sees fewer rows than a merge keeps.
func (d definition) summed() (names []string) {
	if d.merging() != "Summing" {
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
