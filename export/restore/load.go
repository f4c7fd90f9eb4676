package restore

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/progress"
)

const (
	// maxInserts run at once. The server gathers each one's blocks into large parts, in its own memory.
	maxInserts = 4
	// An INSERT ends at whichever of these comes first, well within the time-outs of servers and proxies.
	insertBytes = 192 << 20
	insertTime  = 20 * time.Second
)

// reader puts all of a partition's rows into the loader's sinks.
type reader func(ctx context.Context, from source, l *loader) error

// loader passes blocks from the goroutines that encode them to those that insert them, in bounded memory.
type loader struct {
	*run
	staging    *clickhouse.Staging
	free, full chan *native.Encoded
	counters   progress.Counters
	guesses    guesses
}

// load fills the staging table, and sets Rows and guessed.
func (r *run) load(ctx context.Context, staging *clickhouse.Staging, from source, read reader) error {
	inserts := min(r.Threads, maxInserts)
	l := &loader{run: r, staging: staging, free: make(chan *native.Encoded, 3*inserts), full: make(chan *native.Encoded, 3*inserts)}
	for range cap(l.free) {
		l.free <- new(native.Encoded)
	}
	l.counters.Expected = from.expected()
	defer r.Watch(cmp.Or(r.Spec.Path(), r.Table.Name.String()), &l.counters)()

	group, ctx := errgroup.WithContext(ctx)
	for range inserts {
		group.Go(func() error { return l.insertAll(ctx) })
	}
	group.Go(func() error {
		defer close(l.full)
		return read(ctx, from, l)
	})
	err := group.Wait()
	r.Rows = l.counters.Rows.Load()
	r.guessed = append(l.guesses.notes(), r.guessedColumns()...)
	return err
}

func (l *loader) insertAll(ctx context.Context) error {
	for first := range l.full {
		if err := l.insert(ctx, first); err != nil {
			return err
		}
	}
	return nil
}

// insert sends the first block, and those that follow within one INSERT's limits.
func (l *loader) insert(ctx context.Context, first *native.Encoded) error {
	var sent *native.Encoded
	bytes, late := 0, time.After(insertTime)
	return l.staging.Insert(ctx, l.Load, func() *native.Encoded {
		if sent == nil {
			sent, first = first, nil
			return sent
		}
		bytes += sent.Size()
		l.free <- sent
		if sent = nil; bytes < insertBytes {
			select {
			case sent = <-l.full:
			case <-late:
			case <-ctx.Done():
			}
		}
		return sent
	})
}
