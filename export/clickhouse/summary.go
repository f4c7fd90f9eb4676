package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chsql"
)

// Summary identifies a set of rows, whatever their order. That of a union is the sum of its parts'.
type Summary struct {
	Rows int64
	// Fingerprint changes with any cell, and may with an upgrade of the server.
	Fingerprint uint64
}

// Add returns the summary of both sets of rows together.
func (s Summary) Add(other Summary) Summary {
	return Summary{s.Rows + other.Rows, s.Fingerprint + other.Fingerprint}
}

// Count returns the number of rows. It is far cheaper than Summarize.
func (c *Client) Count(ctx context.Context, s Selection) (int64, error) {
	sum, err := c.summarize(ctx, s, "0")
	return sum.Rows, err
}

// Summarize returns what Read would, without sending the rows.
func (c *Client) Summarize(ctx context.Context, s Selection) (Summary, error) {
	return c.summarize(ctx, s, "sum("+s.hashOfValues(c.Version())+")")
}

func (c *Client) summarize(ctx context.Context, s Selection, fingerprint string) (sum Summary, err error) {
	row, err := c.Row(ctx, s.Request("SELECT count(), "+fingerprint+" "+s.From()))
	if err != nil {
		return Summary{}, err
	}
	_, err = fmt.Sscan(strings.Join(row, " "), &sum.Rows, &sum.Fingerprint)
	return sum, err
}

// CountEach is SummarizeEach without the fingerprints.
func (c *Client) CountEach(ctx context.Context, s Selection, filters []string) ([]Summary, error) {
	return c.summarizeEach(ctx, s, filters, "0")
}

// SummarizeEach summarizes the rows of each filter, such as the days of a range, in one pass. No row may pass two filters.
func (c *Client) SummarizeEach(ctx context.Context, s Selection, filters []string) ([]Summary, error) {
	return c.summarizeEach(ctx, s, filters, "sum("+s.hashOfValues(c.Version())+")")
}

func (c *Client) summarizeEach(ctx context.Context, s Selection, filters []string, fingerprint string) ([]Summary, error) {
	groups, err := c.aggregateEach(ctx, s, filters, fingerprint)
	sums := make([]Summary, len(groups))
	for i, g := range groups {
		sums[i] = Summary{g.rows, g.value}
	}
	return sums, err
}

// group is the count of a filter's rows, and an unsigned aggregate over them.
type group struct {
	rows  int64
	value uint64
}

func (c *Client) aggregateEach(ctx context.Context, s Selection, filters []string, aggregate string) ([]group, error) {
	// Each row is tried against every filter of its query.
	const filtersPerQuery = 32
	var all []group
	for some := range slices.Chunk(filters, filtersPerQuery) {
		// One filter would make the group a constant, which the server fails to group by.
		if len(some) == 1 {
			sum, err := c.summarize(ctx, s.Filtered(some[0]), aggregate)
			return append(all, group{sum.Rows, sum.Fingerprint}), err
		}
		row, err := c.Row(ctx, s.Request(s.groupedSQL(some, aggregate)))
		if err != nil {
			return nil, err
		}
		groups := make([]group, len(some))
		for line := range strings.Lines(row[0]) {
			var i uint
			var g group
			if _, err := fmt.Sscan(line, &i, &g.rows, &g.value); err != nil || i >= uint(len(groups)) {
				return nil, fmt.Errorf("ClickHouse gave %q for a group's number, count and sum", line)
			}
			groups[i] = g
		}
		all = append(all, groups...)
	}
	return all, nil
}

// groupedSQL gives all groups in one cell, so that a reply which lost its rows cannot pass for empty days.
// No row reaches the last case, but were it 0, one filter would make the key a constant, on which some plans fail.
func (s Selection) groupedSQL(filters []string, aggregate string) string {
	var either, cases []string
	for i, filter := range filters {
		either = append(either, chsql.Group(filter))
		cases = append(cases, fmt.Sprintf("ifNull(%s, 0) != 0, %d", chsql.Group(filter), i))
	}
	return fmt.Sprintf("SELECT arrayStringConcat(groupArray(concat(toString(ch2hive_group), ' ', toString(ch2hive_rows), ' ', toString(ch2hive_sum))), '\\n') "+
		"FROM (SELECT multiIf(%s, -1) AS ch2hive_group, count() AS ch2hive_rows, %s AS ch2hive_sum %s GROUP BY ch2hive_group)",
		joinList(cases), aggregate, s.Filtered(strings.Join(either, " OR ")).From())
}
