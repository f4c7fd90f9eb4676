package restore

import (
	"context"
	"slices"
	"time"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

const (
	intoFix = "Fix: restore --into another table"
	// A table that --into creates has the source's engine.
	plainFix = "Fix: create a plain MergeTree table and restore --into it"
)

// checkBeforeLoad refuses all that can be refused without Hive's rows.
func (r *run) checkBeforeLoad(ctx context.Context) (err error) {
	if err := r.destination.CheckReplication(ctx); err != nil {
		return err
	}
	if err := r.checkExpiry(ctx); err != nil {
		return err
	}
	if err := r.checkMerges(ctx); err != nil {
		return err
	}
	if err := r.checkSigns(ctx); err != nil {
		return err
	}
	if r.Replaced, err = r.ClickHouse.Count(ctx, r.Held()); err != nil || r.Replaced == 0 {
		return err
	}
	if err := r.checkFilter(ctx); err != nil || r.Force {
		return err
	}
	column, err := r.destination.Overwritten(ctx, r.Load, r.Scope)
	if err == nil && column != "" {
		return fault.Refused.Errorf("Hive lacks column %s, whose values in the rows that ClickHouse holds would be lost. %s, or give them up with --force", column, intoFix)
	}
	return err
}

// checkExpiry spares the load of a day that the staged rows would show to be expired.
func (r *run) checkExpiry(ctx context.Context) error {
	if r.Date == nil {
		return nil
	}
	expiries, err := r.ClickHouse.Expiries(ctx, r.Selection, *r.Date, []clickhouse.Period{r.Scope.Period})
	if err != nil {
		return err
	}
	if e := expiries[0]; e.Doubt == "" && !e.At.IsZero() && e.At.Before(time.Now()) {
		return fault.Refused.Errorf("the TTL of %s fell due for these rows at %s, and would delete them at once. Fix: restore --into DB.TABLE, which is created without a TTL",
			r.Selection.Table.Name, e.At.Format(time.DateTime))
	}
	return nil
}

// checkMerges refuses rows that the engine would merge with those of other periods, where an old row would then win over a newer.
func (r *run) checkMerges(ctx context.Context) error {
	table := r.Selection.Table
	if !table.Merges || r.Force || r.Date != nil && slices.Contains(table.SortingColumns, r.Date.Name) {
		return nil
	}
	method, err := r.destination.Method(ctx, r.Scope)
	if err == nil && method == clickhouse.DeleteAndAttach {
		return fault.Refused.Errorf("%s merges rows of one key, and keeps periods apart by neither its partitions nor its key, so these rows could replace other periods'. %s, or use --force", table.Name, plainFix)
	}
	return err
}

// checkSigns refuses to give a Collapsing table rows that it would not show, or to take cancel rows from it that Hive lacks.
func (r *run) checkSigns(ctx context.Context) error {
	table := r.Selection.Table
	if sign, collapses := table.Column(table.Sign); collapses && sign.DefaultKind == "" && !r.Fills(sign.Name) {
		return fault.Refused.Errorf("Hive lacks %s, without which %s shows no row. Fix: create a table in which that column has DEFAULT 1, and restore --into it", sign.Name, table.Name)
	}
	if r.Force {
		return nil
	}
	strays, err := r.ClickHouse.StrayCancels(ctx, r.Held())
	if strays > 0 {
		return fault.Refused.Errorf("ClickHouse holds %d cancel rows that undo other periods' rows, and they would be lost. %s, or use --force", strays, intoFix)
	}
	return err
}

// checkFilter refuses to replace rows that the job never exports.
func (r *run) checkFilter(ctx context.Context) error {
	if r.Filter() == "" {
		return nil
	}
	others, err := r.ClickHouse.Count(ctx, r.Held().Filtered("NOT ifNull("+chsql.Group(r.Filter())+", 0)"))
	switch {
	case r.Elsewhere && fault.KindOf(err) == fault.Usage: // the table lacks the filter's columns
		return nil
	case others > 0:
		return fault.Refused.Errorf("ClickHouse holds %d rows that the job's `where` keeps out of Hive, and they would be lost. %s", others, intoFix)
	}
	return err
}

// checkStaged decides whether the staged rows may replace those that ClickHouse holds now.
func (r *run) checkStaged(ctx context.Context, staging *clickhouse.Staging, from source) error {
	if from.expected() > 0 && r.Rows != from.expected() && !r.Force {
		return fault.Refused.Errorf("%d rows were written to the partition, but it reads as %d. Fix: see whether the Hive table's settings have changed since; --force takes it as it reads", from.expected(), r.Rows)
	}
	if err := staging.Reconcile(ctx, r.Rows); err != nil {
		return err
	}
	if err := r.LearnSpelling(ctx, r.ClickHouse, staging.Table()); err != nil {
		return err
	}
	outside, err := staging.Outside(ctx, r.Scope)
	if err != nil {
		return err
	} else if outside > 0 {
		return fault.Refused.Errorf("%d of the partition's %d rows do not meet %s, so they would land among other rows, and again with each restore. Fix: name the --date-column and --timezone that the partition was cut by",
			outside, r.Rows, r.Scope)
	}
	if r.Replaced, err = r.ClickHouse.Count(ctx, r.Held()); err != nil {
		return err
	}
	switch {
	case r.Force:
		return nil
	case r.Rows == 0:
		return fault.Refused.Errorf("the partition is empty, and ClickHouse holds %d rows. Fix: check the day; --force replaces them with none", r.Replaced)
	case r.Rows < r.Replaced && !r.Job.AllowShrink:
		return fault.Refused.Errorf("Hive has %d rows, fewer than the %d that ClickHouse holds. %s, or give the others up with --allow-shrink", r.Rows, r.Replaced, intoFix)
	}
	if rivals, err := staging.Rivals(ctx); err != nil {
		return err
	} else if rivals > 0 {
		return fault.Refused.Errorf("%d rows repeat a key, of which %s keeps the last inserted, and Hive keeps no order. %s, or use --force", rivals, r.Into, plainFix)
	}
	return r.checkGuesses(ctx, staging)
}

// checkGuesses lets a guess replace ClickHouse's own values only where it changes none.
func (r *run) checkGuesses(ctx context.Context, staging *clickhouse.Staging) error {
	if len(r.guessed) == 0 || r.Replaced == 0 {
		return nil
	}
	held, err := r.ClickHouse.Summarize(ctx, r.Held())
	if err != nil {
		return err
	}
	staged, err := staging.Summarize(ctx, r.Selection.Columns)
	if err == nil && staged != held {
		return fault.Refused.Errorf("%s; ClickHouse holds rows that differ, and may know better. %s, or use --force", r.guessed[0], intoFix)
	}
	return err
}
