// Package restore brings Hive partitions back into ClickHouse: it loads a staging table, checks it, and swaps it in.
// docs/restore.md says what readers see meanwhile.
package restore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/plan"
	"ch2hive/export/progress"
	"ch2hive/export/publish"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// Restorer restores the partitions of one Hive table into one ClickHouse table.
type Restorer struct {
	ClickHouse *clickhouse.Client
	Hive       *hs2.Pool
	Catalog    *hiveddl.Catalog
	HDFS       *publish.Table
	Log        *slog.Logger
	Watch      progress.Watcher
	Threads    int
	// Force lets Hive's rows replace ClickHouse's even where something is lost by it.
	Force bool

	// Into, set by Open, is the ClickHouse table.
	Into chsql.Name
	// destination is nil in a dry run whose table is yet to be created.
	destination *clickhouse.Destination
	// notes hold for every partition.
	notes []string
}

// Outcome is what a restore found and did, as far as it came.
type Outcome struct {
	// Rows, Bytes and Files are what was read from Hive.
	Rows, Bytes int64
	Files       int
	// Replaced is the number of rows that ClickHouse had before.
	Replaced int64
	// Reading and Swapping say how, for a dry run.
	Reading, Swapping string
	// Notes say what else a person should know.
	Notes []string
}

// run is the restore of one partition.
type run struct {
	*Restorer
	*plan.ReverseDay
	Outcome
	partition *hiveddl.Partition
	lock      *publish.Lock
	// stagings counts the staging tables so far, which each need a name of their own.
	stagings int
	// guessed says which values Hive does not hold exactly enough to be sure of.
	guessed []string
}

// Preview makes the checks that need no rows from Hive, and changes nothing.
func (r *Restorer) Preview(ctx context.Context, day *plan.ReverseDay) (Outcome, error) {
	run := &run{Restorer: r, ReverseDay: day}
	return run.end(run.preview(ctx))
}

func (r *run) preview(ctx context.Context) error {
	if err := r.findPartition(ctx); err != nil {
		return err
	}
	source, err := r.open(ctx)
	if err != nil {
		return err
	}
	if r.Reading = "from HDFS, as " + source.layout.Format.String(); source.whyHive != nil {
		r.Reading = "through Hive: " + source.whyHive.Error()
	}
	if r.destination == nil {
		return nil
	}
	method, err := r.destination.Method(ctx, r.Scope)
	if r.Swapping = string(method); err != nil {
		return err
	}
	return r.checkBeforeLoad(ctx)
}

// Restore replaces the day's rows in ClickHouse with the partition's.
func (r *Restorer) Restore(ctx context.Context, day *plan.ReverseDay) (Outcome, error) {
	run := &run{Restorer: r, ReverseDay: day}
	return run.end(run.restore(ctx))
}

func (r *run) end(err error) (Outcome, error) {
	r.Notes = slices.Concat(r.Caveats(), r.guessed, r.notes)
	return r.Outcome, err
}

func (r *run) restore(ctx context.Context) (err error) {
	if err := r.findPartition(ctx); err != nil {
		return err
	}
	if r.lock, err = r.HDFS.Lock(ctx, r.lockSpec()); err != nil {
		return err
	}
	defer func() { r.warn("could not free the lock, which the next run takes over", r.lock.Close(ctx)) }()
	return chconn.Retry(ctx, func() error {
		if err := r.destination.Settle(ctx); err != nil {
			return err
		}
		r.warn("could not drop the staging tables of dead runs", r.sweep(ctx))
		if err := r.checkBeforeLoad(ctx); err != nil {
			return err
		}
		return r.attempt(ctx)
	})
}

// lockSpec names a lock that no export takes, so that a long restore holds none up.
func (r *run) lockSpec() hiveddl.Spec {
	spec := hiveddl.Spec{{Key: "restore", Value: r.Into.String()}}
	if len(r.Scope.Where) == 0 {
		return spec
	}
	return slices.Concat(spec, r.Spec)
}

// stagingPrefix marks the staging tables of the runs whose locks are in this Hive table.
func (r *run) stagingPrefix() string {
	sum := sha256.Sum256([]byte(r.Table.Location))
	return fmt.Sprintf("%x_", sum[:4])
}

func (r *run) sweep(ctx context.Context) error {
	return r.destination.Sweep(ctx, r.stagingPrefix(), func(label string) (bool, error) {
		holders, err := r.HDFS.Holders(ctx)
		return slices.ContainsFunc(holders, func(id string) bool { return strings.Contains(label, id) }), err
	})
}

func (r *run) warn(message string, err error) {
	if err != nil {
		r.Log.Warn(message, "error", err)
	}
}
