package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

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
	entries := slices.Clone(d.held.Files)
	for _, name := range d.held.Subdirs {
		entries = append(entries, hdfsio.Entry{Name: name, Dir: true})
	}
	rows, err := r.countEntries(ctx, d.Layout, d.held.Dir, entries)
	switch {
	case err == nil:
		d.heldRows = rows
	case ctx.Err() != nil || fault.Passing(err) || errors.Is(err, fs.ErrPermission):
		return err
	default:
		d.uncounted = err
	}
	return nil
}

func (d *day) heldBytes() (total int64) {
	for _, file := range d.held.Files {
		total += file.Size
	}
	return total
}

func (r *run) countEntries(ctx context.Context, layout hiveddl.Layout, dir string, entries []hdfsio.Entry) (total int64, err error) {
	for _, entry := range entries {
		name, rows := path.Join(dir, entry.Name), int64(0)
		switch {
		case strings.HasPrefix(entry.Name, ".") || strings.HasPrefix(entry.Name, "_"):
		case entry.Dir:
			var inside []hdfsio.Entry
			if inside, err = r.table.FS().List(ctx, name); err == nil {
				rows, err = r.countEntries(ctx, layout, name, inside)
			}
		case entry.Size > 0:
			if rows, err = r.countFile(ctx, layout, name, entry.Size); err != nil {
				err = fmt.Errorf("cannot read %s: %w", name, err)
			}
		}
		if err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

func (r *run) countFile(ctx context.Context, layout hiveddl.Layout, name string, size int64) (int64, error) {
	file, err := r.table.FS().Open(ctx, name)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	switch layout.Format {
	case hiveddl.Text, hiveddl.OpenCSV:
		return text.CountRows(name, bufio.NewReaderSize(file, 1<<16), layout)
	case hiveddl.Parquet:
		return parquet.CountRows(file, size)
	case hiveddl.ORC:
		return orc.CountRows(file, size)
	default:
		return 0, errors.New("only Hive reads its format")
	}
}
