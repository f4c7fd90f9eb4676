package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ch2hive/export/fault"
	"ch2hive/export/format/orc"
	"ch2hive/export/format/parquet"
	"ch2hive/export/format/text"
	"ch2hive/export/state"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

// skimBytes is the most that is counted of a day which is only being skimmed: enough to tell a file with no rows.
const skimBytes = 1 << 20

// countHeld sets how many rows the partition's files hold. It counts from the files, since Hive's count(*) says 0 over
// an unregistered directory, a subdirectory or stale statistics.
func (r *run) countHeld(ctx context.Context, d *day, skim bool) error {
	d.heldRows, d.uncounted = state.Uncounted, nil
	if m := d.manifest(); m != nil {
		d.heldRows = m.Rows
		return nil
	}
	if d.held.Unfinished || skim && (len(d.held.Subdirs) > 0 || d.heldBytes() > skimBytes) {
		return nil
	}
	rows, err := r.countForeign(ctx, d)
	switch {
	case err == nil:
		d.heldRows = rows
	case ctx.Err() != nil || fault.Passing(err) || errors.Is(err, fs.ErrPermission):
		return err
	default:
		d.uncounted = fmt.Errorf("cannot read %w", err)
	}
	return nil
}

func (r *run) countForeign(ctx context.Context, d *day) (rows int64, err error) {
	if d.Layout.Format == hiveddl.Other {
		return r.countThroughHive(ctx, d)
	}
	err = hdfsio.ReadVisible(ctx, r.table.FS(), d.held.Dir, func(name string, file hdfsio.Reader, size int64) error {
		more, err := countFile(d.Layout, name, file, size)
		rows += more
		return err
	})
	return rows, err
}

func (d *day) heldBytes() (total int64) {
	for _, file := range d.held.Files {
		total += file.Size
	}
	return total
}

func countFile(layout hiveddl.Layout, name string, file hdfsio.Reader, size int64) (int64, error) {
	switch layout.Format {
	case hiveddl.Text, hiveddl.OpenCSV:
		return text.CountRows(name, bufio.NewReaderSize(file, 1<<16), layout)
	case hiveddl.Parquet:
		return parquet.CountRows(file, size)
	default:
		return orc.CountRows(file, size)
	}
}
