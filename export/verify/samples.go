package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ch2hive/export/batch"
)

const (
	// maxSamples is the most that a report shows.
	maxSamples = 5
	// maxPaired bounds the search for counterparts, which tries each row against each.
	maxPaired = 200
)

// Sample is a row that only one side has, or one row as each side has it.
type Sample struct {
	// Columns are those in which the two versions differ.
	Columns    []string `json:"columns,omitempty"`
	ClickHouse []Cell   `json:"clickhouse,omitempty"`
	Hive       []Cell   `json:"hive,omitempty"`
}

// Cell is a value as its engine prints it, or as the job's timestamp_format does, cut if it is long.
type Cell struct {
	Column string `json:"column"`
	// Value is nil for NULL.
	Value *string `json:"value"`
}

// valueMark starts each shown value but NULL, which no text could otherwise be told from.
const valueMark = "="

// fetchedRow has a hash of each cell, and its marked value.
type fetchedRow struct{ hashes, values []string }

// pair is a row and its counterpart. One of them may be nil.
type pair struct{ source, target *fetchedRow }

type pairs []pair

// unmatchedRows fetches the rows, and returns those of which one side has more copies than the other.
func (s sides) unmatchedRows(ctx context.Context, where condition) (pairs, error) {
	source, target, err := s.ask(ctx, query{where: where, limit: s.fetchLimit(), list: func(d dialect) []string {
		var hashes, values []string
		for i := range s.fields {
			hashes, values = append(hashes, hashOf(i)(d)), append(values, shown(i))
		}
		return append(hashes, values...)
	}})
	if err != nil {
		return nil, err
	}
	sourceRows, targetRows := splitRows(source), splitRows(target)
	return pairUp(without(sourceRows, targetRows), without(targetRows, sourceRows)), nil
}

// splitRows also sorts, so that the same difference always gives the same report.
func splitRows(rows [][]string) []*fetchedRow {
	fetched := make([]*fetchedRow, len(rows))
	for i, row := range rows {
		fetched[i] = &fetchedRow{row[:len(row)/2], row[len(row)/2:]}
	}
	slices.SortFunc(fetched, func(a, b *fetchedRow) int { return slices.Compare(a.hashes, b.hashes) })
	return fetched
}

// without returns the rows that are left when each of others has taken away one copy of itself.
func without(rows, others []*fetchedRow) []*fetchedRow {
	copies := map[string]int{}
	for _, row := range others {
		copies[strings.Join(row.hashes, " ")]++
	}
	var left []*fetchedRow
	for _, row := range rows {
		id := strings.Join(row.hashes, " ")
		if copies[id]--; copies[id] < 0 && len(left) < maxPaired {
			left = append(left, row)
		}
	}
	return left
}

// pairUp joins the most similar rows first. Where one side has more rows, a pair must agree in half its cells.
func pairUp(source, target []*fetchedRow) pairs {
	type candidate struct {
		pair
		distance, first int
	}
	var candidates []candidate
	for _, a := range source {
		for _, b := range target {
			columns := pair{a, b}.columns()
			if len(columns) <= len(a.hashes)/2 || len(source) == len(target) {
				candidates = append(candidates, candidate{pair{a, b}, len(columns), columns[0]})
			}
		}
	}
	// Among equals, the first columns are taken to be those that identify a row.
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, b.first-a.first) })
	var found pairs
	taken := map[*fetchedRow]bool{}
	for _, c := range candidates {
		if !taken[c.source] && !taken[c.target] {
			found, taken[c.source], taken[c.target] = append(found, c.pair), true, true
		}
	}
	for i := range max(len(source), len(target)) {
		if i < len(source) && !taken[source[i]] {
			found = append(found, pair{source: source[i]})
		}
		if i < len(target) && !taken[target[i]] {
			found = append(found, pair{target: target[i]})
		}
	}
	return found
}

// columns returns the fields in which the two rows differ.
func (p pair) columns() []int {
	if p.source == nil || p.target == nil {
		return nil
	}
	return slices.DeleteFunc(upTo(len(p.source.hashes)), func(i int) bool { return p.source.hashes[i] == p.target.hashes[i] })
}

func (all pairs) columns() []int {
	var columns []int
	for _, p := range all {
		columns = append(columns, p.columns()...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (all pairs) samples(fields []batch.Field) []Sample {
	var samples []Sample
	for _, p := range all[:min(len(all), maxSamples)] {
		sample := Sample{ClickHouse: p.source.cells(fields), Hive: p.target.cells(fields)}
		for _, i := range p.columns() {
			sample.Columns = append(sample.Columns, fields[i].Name)
		}
		samples = append(samples, sample)
	}
	return samples
}

func (r *fetchedRow) cells(fields []batch.Field) []Cell {
	if r == nil {
		return nil
	}
	cells := make([]Cell, len(fields))
	for i, field := range fields {
		cells[i].Column = field.Name
		if value, isValue := strings.CutPrefix(r.values[i], valueMark); isValue {
			if runes := []rune(value); len(runes) > shownLength {
				value = string(runes[:shownLength]) + "…"
			}
			cells[i].Value = &value
		}
	}
	return cells
}
