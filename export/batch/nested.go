package batch

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// newNestedStep converts a List, a Map or a Struct into its own kind, part by part.
func newNestedStep(c pair) (step, error) {
	sources, err := matchParts(c.from, c.to)
	if err != nil {
		return nil, err
	}
	c.NullString = nil
	steps, parts := make([]step, len(sources)), make([]Column, len(sources))
	for i, source := range sources {
		if steps[i], err = newStep(pair{c.from.Elems[source].Type, c.to.Elems[i].Type, c.Options}); err != nil {
			return nil, err
		}
	}
	checkKeys := unchanged(c)
	if c.to.Kind == Map {
		checkKeys = uniqueKeys(c.to.Elems[0].Type)
	}
	return func(in, out *Column, rows int) *ValueError {
		out.Elems = parts
		partRows := rows
		if c.to.Kind != Struct && rows > 0 {
			partRows = int(in.Offsets[rows])
		}
		for i, convert := range steps {
			if err := convert(&in.Elems[sources[i]], &parts[i], partRows); err != nil {
				if c.to.Kind != Struct {
					err.Row = sort.Search(rows, func(row int) bool { return int(in.Offsets[row+1]) > err.Row })
				}
				return err.Inside()
			}
		}
		return checkKeys(out, out, rows)
	}, nil
}

// matchParts finds each part of to in from: by name where both have names, and else by position.
func matchParts(from, to Type) ([]int, error) {
	mismatch := fmt.Errorf("%s and %s do not have the same fields. Fix: give the target column the source's fields, or build a tuple in `columns`", from.Name, to.Name)
	if len(from.Elems) != len(to.Elems) {
		return nil, mismatch
	}
	sources := make([]int, len(to.Elems))
	for i, part := range to.Elems {
		if sources[i] = i; part.Name == "" || from.Elems[i].Name == "" {
			continue
		}
		sources[i] = slices.IndexFunc(from.Elems, func(f Field) bool { return strings.EqualFold(f.Name, part.Name) })
		if sources[i] < 0 || slices.Contains(sources[:i], sources[i]) {
			return nil, mismatch
		}
	}
	return sources, nil
}

// uniqueKeys refuses a map with a key twice, which ClickHouse allows and Hive cuts down to one entry.
func uniqueKeys(key Type) step {
	spell := toStrings(appenderFor(key, Options{}), nil)
	var keys Column
	var sorted []Span
	compare := func(a, b Span) int { return bytes.Compare(keys.Data[a.Start:a.End], keys.Data[b.Start:b.End]) }
	return func(in, _ *Column, rows int) *ValueError {
		if keys = in.Elems[0]; key.Kind != String && key.Kind != Binary && rows > 0 {
			_ = spell(&in.Elems[0], &keys, int(in.Offsets[rows])) // it cannot fail
		}
		return eachValue(in, rows, func(row int) *ValueError {
			sorted = append(sorted[:0], keys.Spans[in.Offsets[row]:in.Offsets[row+1]]...)
			slices.SortFunc(sorted, compare)
			for i := 1; i < len(sorted); i++ {
				if compare(sorted[i-1], sorted[i]) == 0 {
					return &ValueError{Problem: "has the same key twice, and Hive would keep one", Fix: "give the target column the type array<struct<key,value>>, or drop the duplicates in `columns`"}
				}
			}
			return nil
		})
	}
}
