package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"ch2hive/export/fault"
	"ch2hive/export/format/text"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

func escapeFix(d *day) string {
	return "add --alter, which first checks that old days will read as before, or run this in Hive: " + hiveddl.SetEscape(d.Table.Name)
}

var errHoldsEscape = errors.New("it holds the byte ESC, which Hive would then drop")

// checkEscapeUnused reads all of a text table once, since an escape character also changes how its old files are read.
func (r *Runner) checkEscapeUnused(ctx context.Context, table *hiveddl.Table) error {
	locations, err := r.locationsOf(ctx, table)
	if err != nil || len(locations) == 0 {
		return err
	}
	r.Log.Info(fmt.Sprintf("reading all of %v, to check that an escape character changes none of its rows", table.Name))
	for _, uri := range locations {
		location, err := hdfsio.ParseLocation(uri)
		if err != nil {
			return err
		}
		fsys, err := r.clusters.FS(location.Authority)
		if err != nil {
			return err
		}
		err = hdfsio.ReadVisible(ctx, fsys, location.Path, findEscape)
		if errors.Is(err, errHoldsEscape) || errors.Is(err, text.ErrCodec) {
			return fault.Refused.Errorf("an escape character may change the rows of %w. Fix: set 'escape.delim' yourself, to a byte that no old row holds", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) locationsOf(ctx context.Context, table *hiveddl.Table) (locations []string, err error) {
	if len(table.PartitionKeys) == 0 {
		return []string{table.Location}, nil
	}
	specs, err := r.catalog.Partitions(ctx, table.Name)
	for _, spec := range specs {
		partition, err := r.catalog.Partition(ctx, table.Name, spec)
		if err != nil {
			return nil, err
		}
		if partition != nil {
			locations = append(locations, partition.Location)
		}
	}
	return locations, err
}

func findEscape(name string, file hdfsio.Reader, _ int64) error {
	lines, err := text.Decompress(name, file)
	if err == nil {
		_, err = io.Copy(escapeFinder{}, lines)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) && !fault.Passing(err) {
		return nil // Hive reads no further into a truncated file either
	}
	return err
}

type escapeFinder struct{}

func (escapeFinder) Write(p []byte) (int, error) {
	if bytes.IndexByte(p, hiveddl.LosslessEscape) >= 0 {
		return 0, errHoldsEscape
	}
	return len(p), nil
}
