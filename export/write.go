package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/fault"
	"ch2hive/export/publish"
	"ch2hive/export/state"
	"ch2hive/hiveddl"
)

// leftAlone reports whether the survey is enough to do nothing. Every other verdict is reached again under the lock.
func (r *run) leftAlone(d *day) bool {
	if d.err != nil {
		return true
	}
	action, err := r.decide(d)
	return action == state.Leave && err == nil
}

// writeDay does with one day what its state calls for.
func (r *run) writeDay(ctx context.Context, d *day) Result {
	result := r.result(d)
	var err error
	switch {
	case r.leftAlone(d):
		result.Differs = result.State == state.Partial
	case r.DryRun:
		err = r.preview(ctx, d, &result)
	case r.Piece > 0:
		err = r.stageOnePiece(ctx, d, &result)
	case d.Layout.Transactional:
		err = r.loadInTransaction(ctx, d, &result)
	default:
		err = r.publishDay(ctx, d, &result)
	}
	if err == nil {
		err = r.verifyWritten(ctx, d, &result)
	}
	if err != nil {
		return result.failed(err)
	}
	return result
}

// publishDay is the whole way of a day: lock, check, read, check again, swap and register.
func (r *run) publishDay(ctx context.Context, d *day, result *Result) (err error) {
	tx, err := r.table.Begin(ctx, d.Spec, d.Partition)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, tx.Close(ctx)) }()
	inspect := func(ctx context.Context, d *day) (err error) {
		d.held, err = tx.Inspect(ctx)
		return err
	}
	if err := r.lookAgain(ctx, d, inspect); err != nil {
		return err
	}
	*result = r.result(d)
	action, err := r.admit(ctx, d)
	var rows int64
	if err == nil && action == state.Write {
		if rows, err = r.stage(ctx, d, tx); err != nil {
			return err
		}
		// The rows read may be fewer than were counted, and a TTL may have begun meanwhile.
		*result = r.result(d)
		action, err = r.decide(d)
	}
	switch {
	case err != nil || action == state.Leave:
		return err
	case action == state.Register:
		result.Status = Registered
		return tx.Register(ctx)
	}
	if err := r.addMissingColumns(ctx, d); err != nil {
		return err
	}
	manifest, err := tx.Commit(ctx, r.newManifest(d, rows))
	if err == nil {
		result.published(d, manifest)
	}
	return err
}

// lookAgain brings the survey up to date, now that no other run can change the partition.
func (r *run) lookAgain(ctx context.Context, d *day, inspect func(context.Context, *day) error) (err error) {
	before := d.held
	if err := inspect(ctx, d); err != nil {
		return err
	}
	sameFiles := !before.Unfinished && len(before.Subdirs)+len(d.held.Subdirs) == 0 && slices.Equal(before.Files, d.held.Files)
	if !sameFiles || d.heldRows == state.Uncounted && d.uncounted == nil {
		if err := r.countHeld(ctx, d, false); err != nil {
			return err
		}
	}
	d.source.Rows, err = r.count(ctx, d.Selections)
	return err
}

// addMissingColumns lets an old partition show the columns that its table has gained. Its old files read NULL there, as before.
func (r *run) addMissingColumns(ctx context.Context, d *day) error {
	if len(d.Layout.Missing) == 0 {
		return nil
	}
	statement, err := hiveddl.AddColumns(d.Table.Name, d.Spec, d.Layout.Missing)
	if err != nil {
		return fault.Refused.Wrap(err)
	}
	return r.hive.Exec(ctx, statement)
}

// newManifest describes a partition of so many rows.
func (r *run) newManifest(d *day, rows int64) publish.Manifest {
	m := publish.Manifest{
		Rows: rows, Fingerprint: fingerprint(d.source), Job: r.job.Label(), Source: r.sourceName(), Partial: d.expiring() && d.heldRows == 0,
		Mapping: publish.Mapping{Hash: r.plan.MappingHash(), Columns: r.plan.Mapping(), Query: strings.Join(queries(d.Selections), "; ")},
	}
	if r.job.Merge != nil {
		r.noteMerge(d, &m)
	}
	return m
}

// queries shows the selections to people, without the aliases and the row hash of the real reads.
func queries(selections []clickhouse.Selection) (lines []string) {
	for _, selection := range selections {
		var values []string
		for _, column := range selection.Columns {
			values = append(values, column.Plain())
		}
		lines = append(lines, fmt.Sprintf("SELECT %s %s", strings.Join(values, ", "), selection.From()))
	}
	return lines
}

func (r *Result) published(d *day, m publish.Manifest) {
	r.Status, r.Rows, r.SourceRows, r.Bytes, r.Files = Written, m.Rows, d.source.Rows, m.Bytes(), len(m.Files)
	if m.Partial {
		r.Status = Status(state.Partial)
		r.Err = fault.Differs.Errorf("ClickHouse's TTL had reached this day, so the %d rows now in Hive may not be all that there were", m.Rows)
	}
}
