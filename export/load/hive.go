package load

import (
	"context"
	"errors"
	"slices"

	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// planSettings keep Hive off the paths on which it changes values, or that need more than a plain job.
var planSettings = []string{
	"hive.vectorized.execution.enabled=false", // a vectorized copy writes [] as NULL
	"hive.optimize.index.filter=false",        // Parquet's filters lose some rows
	"hive.auto.convert.join=false",            // a day need not fit in memory
	"hive.stats.column.autogather=false",      // it is a second job, which fails on some types
}

// Hive runs the statements that read or write one table's rows.
type Hive struct {
	Pool          *hs2.Pool
	Transactional bool
}

// Exec runs a statement at most once.
func (h Hive) Exec(ctx context.Context, sql string, settings ...string) error {
	return h.with(settings, func(all []string) error { return h.Pool.Exec(ctx, sql, all...) })
}

// Query returns the rows of a statement that only reads.
func (h Hive) Query(ctx context.Context, sql string, settings ...string) (rows []hs2.Row, err error) {
	err = h.with(settings, func(all []string) error {
		rows, err = h.Pool.Query(ctx, sql, all...)
		return err
	})
	return rows, err
}

// with leaves transactions to the server's own settings where it allows no others.
func (h Hive) with(settings []string, run func(all []string) error) error {
	settings = slices.Concat(planSettings, settings)
	if h.Transactional {
		if err := run(slices.Concat(settings, hiveddl.TransactionSettings)); !errors.Is(err, hs2.ErrSettingRefused) {
			return err
		}
	}
	return run(settings)
}
