package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/cenkalti/backoff/v5"

	"ch2hive/export/clickhouse"
	"ch2hive/export/fault"
	"ch2hive/export/progress"
	"ch2hive/export/publish"
	"ch2hive/export/transfer"
)

// readAttempts is how often a day's rows are read before a passing fault fails the day.
const readAttempts = 4

// stager takes the files of a day or of a piece.
type stager interface {
	Create(ctx context.Context, extension string) (io.WriteCloser, error)
	Discard(ctx context.Context) error
}

// swapStage takes files for our own swap.
type swapStage interface {
	Create(ctx context.Context, extension string) (*publish.Writer, error)
	Discard(ctx context.Context) error
}

// forSwap makes a stager of a swapStage.
type forSwap struct{ swapStage }

func (s forSwap) Create(ctx context.Context, extension string) (io.WriteCloser, error) {
	return s.swapStage.Create(ctx, extension)
}

// stage puts the day's files beside the partition, and returns how many rows they hold. It sets d.source to what was read.
func (r *run) stage(ctx context.Context, d *day, tx *publish.Tx) (rows int64, err error) {
	switch {
	case d.HiveWrites():
		return r.stageThroughHive(ctx, d, tx)
	case r.job.Pieces > 1:
		d.source, err = r.gatherPieces(ctx, d, tx)
	default:
		d.source, err = r.copyRows(ctx, d, d.Selections, d.source.Rows, forSwap{tx})
	}
	return d.source.Rows, err
}

// copyRows starts again from nothing after a passing fault, since neither a query nor an HDFS file can be resumed.
// counted is the number of rows that ClickHouse had just before.
func (r *run) copyRows(ctx context.Context, d *day, selections []clickhouse.Selection, counted int64, to stager) (clickhouse.Summary, error) {
	return backoff.Retry(ctx, func() (clickhouse.Summary, error) {
		read, err := r.copyOnce(ctx, d, selections, counted, to)
		if err == nil {
			return read, nil
		}
		if !fault.Passing(err) || to.Discard(ctx) != nil {
			return read, backoff.Permanent(err)
		}
		return read, err
	}, backoff.WithMaxTries(readAttempts), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		r.Log.Warn(fmt.Sprintf("%v: starting again after: %v", d.period, err))
	}))
}

func (r *run) copyOnce(ctx context.Context, d *day, selections []clickhouse.Selection, counted int64, to stager) (read clickhouse.Summary, err error) {
	t := transfer.Transfer{
		Client: r.ch, Selections: selections, Fields: d.Fields, Options: d.Options(),
		Create:  func(extension string) (io.WriteCloser, error) { return to.Create(ctx, extension) },
		Workers: r.workers, OtherWorkers: r.otherWorkers,
		FileBytes: transfer.DefaultFileBytes, Counters: &progress.Counters{Expected: counted},
	}
	if t.Format, err = d.Format(); err != nil {
		return read, err
	}
	defer r.Watch(r.job.Label()+" "+d.period.String(), t.Counters)()
	read, err = t.Run(ctx)
	if bad, ok := errors.AsType[*transfer.CellError](err); ok {
		if bad.NeedsEscape {
			bad.Fix = escapeFix(d)
		}
		return read, fault.Refused.Wrap(err)
	}
	if err != nil {
		return read, err
	}
	return read, r.reconcile(ctx, selections, counted, read.Rows)
}

// reconcile accepts a number of rows that lies between ClickHouse's counts before and after, since rows may come and go meanwhile.
func (r *run) reconcile(ctx context.Context, selections []clickhouse.Selection, before, read int64) error {
	if read == before {
		return nil
	}
	after, err := r.count(ctx, selections)
	if err == nil && (read < min(before, after) || read > max(before, after)) {
		return fmt.Errorf("ClickHouse counts %d rows, but sent %d. Fix: run it again; if it repeats, look for limits in the user's profile, for replicas that differ, or for SQL that changes the number of rows, such as arrayJoin in `columns`", after, read)
	}
	return err
}

func (r *run) count(ctx context.Context, selections []clickhouse.Selection) (total int64, err error) {
	for _, selection := range selections {
		rows, err := r.ch.Count(ctx, selection)
		if err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}
