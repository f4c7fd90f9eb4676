// Package verify compares the rows that Hive reads with those that ClickHouse holds, whoever wrote the files.
//
// Each engine spells every cell in one agreed form, hashes each row and adds up the hashes, all in SQL.
// Nothing here calls the converters or the encoders, so a fault in those cannot hide itself.
package verify

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/fault"
)

// Comparison is two sets of rows that should be the same.
type Comparison struct {
	ClickHouse *clickhouse.Client
	// Sources are described, and each has a column for each of the Target's fields. Their rows count together.
	Sources []clickhouse.Selection
	Target  Relation
	// Options are the spellings that the job asks for.
	Options batch.Options
}

// Report is the outcome of a comparison.
type Report struct {
	Equal          bool  `json:"equal"`
	ClickHouseRows int64 `json:"clickhouse_rows"`
	HiveRows       int64 `json:"hive_rows"`
	// Columns are those that differ. There are none if rows are only missing or extra.
	Columns []string `json:"columns,omitempty"`
	Samples []Sample `json:"samples,omitempty"`
}

// Err returns nil if the two sides are equal, and else one line of the kind fault.Differs.
func (r Report) Err() error {
	if r.Equal {
		return nil
	}
	found := fmt.Sprintf("Hive has %d rows where ClickHouse has %d", r.HiveRows, r.ClickHouseRows)
	if r.HiveRows == r.ClickHouseRows {
		found = fmt.Sprintf("Hive and ClickHouse have %d rows each, but not the same ones", r.HiveRows)
	}
	if len(r.Columns) > 0 {
		found += "; they differ in " + strings.Join(r.Columns, ", ")
	}
	return fault.Differs.Errorf("%s", found)
}

// Run compares the two sides. If they are equal, that takes one query on each. A difference is no error.
func (c Comparison) Run(ctx context.Context) (Report, error) {
	s, err := c.sides()
	if err != nil {
		return Report{}, err
	}
	split := bucketing{key: rowHash}
	buckets, err := s.buckets(ctx, everyRow, split)
	if err != nil {
		return Report{}, err
	}
	var report Report
	report.ClickHouseRows, report.HiveRows = buckets.rows()
	if report.Equal = len(buckets.differing()) == 0; report.Equal {
		return report, nil
	}
	if err := s.explain(ctx, buckets, &report); err != nil {
		return report, fmt.Errorf("%w; looking for the cause: %w", report.Err(), err)
	}
	return report, nil
}

// engine runs queries over one table's rows, with each cell in the agreed form.
type engine interface {
	// query selects from rows that have a column cell(i) for each field, and rowHash.
	query(ctx context.Context, q query) ([][]string, error)
}

// query is a SELECT that can be spelled for either engine.
type query struct {
	list    func(dialect) []string
	where   condition
	groupBy func(dialect) string
	// limit, unless 0, asks for single rows, which then also have a column shown(i) for each field.
	limit int
}

// sides are the engines of one comparison.
type sides struct {
	sources []engine
	target  engine
	fields  []batch.Field
}

func (c Comparison) sides() (s sides, err error) {
	s = sides{target: hiveRows{c.Target}, fields: c.Target.Fields}
	for _, selection := range c.Sources {
		source, err := newSourceRows(c.ClickHouse, selection, c.Target.Fields, c.Options)
		if err != nil {
			return s, err
		}
		s.sources = append(s.sources, source)
	}
	return s, nil
}

// ask runs a query on both sides at once.
func (s sides) ask(ctx context.Context, q query) (source, target [][]string, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		target, err = s.target.query(ctx, q)
		return err
	})
	group.Go(func() error {
		for _, engine := range s.sources {
			rows, err := engine.query(ctx, q)
			if err != nil {
				return err
			}
			source = append(source, rows...)
		}
		return nil
	})
	err = group.Wait()
	return source, target, err
}
