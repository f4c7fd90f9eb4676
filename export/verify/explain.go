package verify

import (
	"context"
	"slices"
)

const (
	// searchedBuckets is how many of the buckets that differ are searched for samples.
	searchedBuckets = 16
	// fetchedCells bounds the rows that are fetched from each side to find them.
	fetchedCells = 200_000
	// maxDepth ends the narrowing, which cannot part copies of one row.
	maxDepth = 3
)

// explain names the columns that differ, and finds sample rows.
func (s sides) explain(ctx context.Context, found buckets, report *Report) (err error) {
	split, nextDepth := bucketing{key: rowHash}, 1
	var columns []int
	// With a few rows the samples tell all. With unequal counts every column's digest differs, which tells nothing.
	if len(found.differing()) > searchedBuckets && report.HiveRows == report.ClickHouseRows {
		if columns, err = s.differingColumns(ctx); err != nil {
			return err
		}
		// Buckets by the other columns keep each row together with its counterpart.
		same := slices.DeleteFunc(upTo(len(s.fields)), func(i int) bool { return slices.Contains(columns, i) })
		if len(columns) > 0 && len(same) > 0 {
			split, nextDepth = bucketing{key: hashOf(same...)}, 0
			if found, err = s.buckets(ctx, everyRow, split); err != nil {
				return err
			}
		}
	}
	where, err := s.narrow(ctx, found, split, nextDepth)
	if err != nil || where == nil {
		return err
	}
	pairs, err := s.unmatchedRows(ctx, where)
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		columns = pairs.columns()
	}
	for _, i := range columns {
		report.Columns = append(report.Columns, s.fields[i].Name)
	}
	report.Samples = pairs.samples(s.fields)
	return nil
}

// differingColumns compares a digest of each column by itself. It cannot see values that changed places within one.
func (s sides) differingColumns(ctx context.Context) ([]int, error) {
	source, target, err := s.ask(ctx, query{where: everyRow, list: func(d dialect) []string {
		sums := make([]string, len(s.fields))
		for i := range sums {
			sums[i] = d.sum(hashOf(i)(d))
		}
		return sums
	}})
	if err != nil {
		return nil, err
	}
	balance := make([]uint64, len(s.fields))
	for r, row := range slices.Concat(source, target) {
		sums, err := parseNumbers(row)
		if err != nil {
			return nil, err
		}
		for i, sum := range sums {
			if r >= len(source) {
				sum = -sum
			}
			balance[i] += sum
		}
	}
	return slices.DeleteFunc(upTo(len(balance)), func(i int) bool { return balance[i] == 0 }), nil
}

func (s sides) fetchLimit() int { return max(fetchedCells/len(s.fields), 1) }

// narrow splits buckets that differ by the rows' hashes, until they are small enough to fetch.
// It returns nil if none differs any more, as when a side has changed meanwhile.
func (s sides) narrow(ctx context.Context, found buckets, split bucketing, nextDepth int) (where condition, err error) {
	where = everyRow
	for depth := nextDepth; ; depth++ {
		ids := found.differing()
		if len(ids) == 0 {
			return nil, nil
		}
		ids = ids[:min(len(ids), searchedBuckets)]
		where = where.and(split.in(ids))
		if found.size(ids) <= int64(s.fetchLimit()) || depth > maxDepth {
			return where, nil
		}
		split = bucketing{key: rowHash, depth: depth}
		if found, err = s.buckets(ctx, where, split); err != nil {
			return nil, err
		}
	}
}
