package restore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	"ch2hive/export/format/parquet"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

// These bound memory on a machine with many cores.
const (
	maxOpenFiles = 4
	maxParsers   = 16
)

// readFiles reads the partition's own files.
func (r *run) readFiles(ctx context.Context, from source, l *loader) error {
	if from.layout.Format == hiveddl.Parquet {
		return l.readParquet(ctx, from.Dir, from.Files, r.Fields, parquet.ReadOptions{})
	}
	return l.readText(ctx, from)
}

func (l *loader) openFiles() int { return min(l.Threads, maxOpenFiles) }

// fileReader reads one share of a file.
type fileReader func(ctx context.Context, entry hdfsio.Entry, file hdfsio.Reader, share int) error

// eachFile opens several files at once, and each one for every share of it.
func (l *loader) eachFile(ctx context.Context, dir string, files []hdfsio.Entry, shares int, read fileReader) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.openFiles())
	for i := range len(files) * shares {
		entry := files[i/shares]
		group.Go(func() error {
			file, err := l.HDFS.FS().Open(ctx, path.Join(dir, entry.Name))
			if err == nil {
				err = blameContent(ctx, read(ctx, entry, file, i%shares))
				_ = file.Close() // it was only read
			}
			return inFile(entry.Name, err)
		})
	}
	return group.Wait()
}

// blameContent refuses a file for an error that is neither HDFS's nor explained already, since a retry would not help.
func blameContent(ctx context.Context, err error) error {
	_, fromHDFS := errors.AsType[*fs.PathError](err)
	if err == nil || fromHDFS || ctx.Err() != nil || needsHive(err) || fault.Passing(err) || fault.KindOf(err) != fault.Failed {
		return err
	}
	return fault.Refused.Errorf("it is damaged (%w). Fix: put back a whole version of the partition, as with `ch2hive rollback`", err)
}

func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("file %s: %w", name, err)
}

// readParquet reads files whose columns are stored, which become the plan's Fields in turn.
func (l *loader) readParquet(ctx context.Context, dir string, files []hdfsio.Entry, stored []batch.Field, options parquet.ReadOptions) error {
	options.Shares = l.openFiles()
	return l.eachFile(ctx, dir, files, options.Shares, func(ctx context.Context, entry hdfsio.Entry, file hdfsio.Reader, share int) error {
		options := options
		options.Share = share
		if entry.Size == 0 { // Hive leaves such files for tasks that had no rows
			return nil
		}
		sink, err := l.newSink()
		if err != nil {
			return err
		}
		converter, err := batch.NewConverter(stored, l.Fields, batch.Options{FromHive: true})
		if err != nil {
			return err
		}
		return parquet.Read(file, entry.Size, stored, options, func(b *batch.Batch) error {
			rows, err := converter.Convert(b)
			if err != nil {
				return err
			}
			return sink.put(ctx, rows)
		})
	})
}
