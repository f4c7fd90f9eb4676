package export

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"ch2hive/export/clickhouse"
	"ch2hive/export/plan"
	"ch2hive/export/publish"
	"ch2hive/hiveddl"
)

// run is one command on one job, once both ends are described.
type run struct {
	*Runner
	Request
	plan  *plan.Plan
	table *publish.Table
	start time.Time
	// workers is each day's share of the cores, and otherWorkers that of the days written beside it.
	workers, otherWorkers int
}

// open describes both ends at once and fits them together. A run that will write first finishes
// whatever dead runs left on the table, whether or not ClickHouse answers.
func (r *Runner) open(ctx context.Context, request Request, writes bool) (*run, error) {
	opened := &run{Runner: r, Request: request, start: time.Now()}
	var sources []*clickhouse.Table
	var sourceErr error
	var describing sync.WaitGroup
	describing.Go(func() { sources, sourceErr = r.describeSources(ctx) })
	target, table, err := r.openTarget(ctx, writes && !request.DryRun)
	if describing.Wait(); err != nil || sourceErr != nil {
		return nil, cmp.Or(sourceErr, err)
	}
	if writes && r.job.Alter {
		changed, err := r.alterForRun(ctx, sources, target.Table, request.DryRun)
		if changed {
			target, table, err = r.openTarget(ctx, false)
		}
		if err != nil {
			return nil, err
		}
	}
	opened.table = table
	opened.plan, err = plan.New(ctx, r.ch, r.job, sources, target)
	return opened, err
}

func (r *Runner) describeSources(ctx context.Context) ([]*clickhouse.Table, error) {
	if err := r.connectClickHouse(ctx); err != nil {
		return nil, err
	}
	return plan.DescribeSources(ctx, r.ch, r.job)
}

func (r *Runner) openTarget(ctx context.Context, writes bool) (*plan.Target, *publish.Table, error) {
	target, err := plan.DescribeTarget(ctx, r.catalog, r.job)
	if err != nil {
		return nil, nil, err
	}
	table, err := publish.New(publish.Config{
		Clusters: r.clusters, Catalog: r.catalog, Table: target.Table, Version: r.Version, Log: r.Log,
		Register: r.registration(),
	})
	if err != nil || !writes {
		return target, table, err
	}
	// Each partition makes sure of its own past when it is locked, so trouble with another need not stop this run.
	if err := table.Recover(ctx); err != nil && ctx.Err() == nil {
		r.Log.Warn("could not finish the work of an earlier run: " + err.Error())
	}
	return target, table, nil
}

func (r *Runner) registration() hiveddl.Registration {
	return cmp.Or(hiveddl.Registration(r.job.Register), hiveddl.ByAdd)
}

// unmapped names the source columns that Hive lacks, or returns the empty string.
func (r *run) unmapped() string {
	var names []string
	for _, source := range r.plan.Sources {
		names = append(names, source.Unmapped...)
	}
	if len(names) == 0 {
		return ""
	}
	return "nothing copies the source's " + strings.Join(names, ", ") + " to Hive. Fix: add it with `ch2hive ddl --apply`, or list it in `ignore_columns`"
}
