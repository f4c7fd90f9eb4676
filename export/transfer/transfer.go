// Package transfer is the data path: it reads blocks from ClickHouse, and on every core checks, encodes and compresses them into files.
package transfer

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/format"
	"ch2hive/export/progress"
)

// DefaultFileBytes is about where a file ends and the next begins, since Hive cannot split gzip among tasks.
const DefaultFileBytes = 256_000_000

// Transfer copies rows into files, in memory that depends on Workers and not on the rows.
type Transfer struct {
	Client     *clickhouse.Client
	Selections []clickhouse.Selection
	// Fields are the files' columns. Every selection has one column for each.
	Fields  []batch.Field
	Options batch.Options
	Format  format.Format
	// Create starts a file whose name ends in the extension.
	Create  func(extension string) (io.WriteCloser, error)
	Workers int
	// OtherWorkers are those of the days being written at the same time, which share the memory.
	OtherWorkers int
	FileBytes    int64
	Counters     *progress.Counters
}

// parcel is a block on its way to a worker.
type parcel struct {
	*clickhouse.Block
	selection int
	// rowsBefore counts the rows of its selection that came before it.
	rowsBefore int64
}

// Run returns the summary of the rows that it wrote. After an error the files are incomplete.
// A value that the files cannot hold is a *CellError.
func (t *Transfer) Run(ctx context.Context) (total clickhouse.Summary, err error) {
	files := &fileSet{Transfer: t, current: map[int]*output{}, open: map[*output]bool{}}
	parcels := make(chan parcel, t.Workers)
	group, ctx := errgroup.WithContext(ctx)
	for number := range t.Workers {
		group.Go(func() error { return (&worker{files: files, number: number}).run(ctx, parcels) })
	}
	group.Go(func() (err error) {
		defer close(parcels)
		total, err = t.read(ctx, parcels)
		return err
	})
	err = files.finish(group.Wait())
	return total, err
}

func (t *Transfer) read(ctx context.Context, parcels chan<- parcel) (total clickhouse.Summary, err error) {
	for i, selection := range t.Selections {
		var rows int64
		// One block for each worker, one waiting for each, and one being read.
		sum, err := t.Client.Read(ctx, selection, 2*t.Workers+1, func(block *clickhouse.Block) error {
			p := parcel{block, i, rows}
			rows += int64(block.Rows())
			select {
			case parcels <- p:
				return nil
			case <-ctx.Done():
				block.Release()
				return ctx.Err()
			}
		})
		if err != nil {
			return total, err
		}
		total = total.Add(sum)
	}
	return total, nil
}
