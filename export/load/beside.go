package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"ch2hive/export/fault"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

// besideSettings leave text uncompressed for finishText, and spare the statistics of a table that is about to go.
var besideSettings = []string{"hive.exec.compress.output=false", "hive.stats.autogather=false"}

// WriteBeside has Hive write rows as files of the target's kind, and returns their directory once Hive has read the same
// rows back from them. The target is not touched. A difference is of the kind fault.Refused.
func (l *Load) WriteBeside(ctx context.Context, rows Rows) (dir string, err error) {
	// A transactional table gets its files from Hive as they come, so its rehearsal may not improve on them.
	improve := l.Day.Table.TextLines() && !l.Day.Layout.Transactional
	changes := map[string]string{}
	if improve && l.Day.Layout.Text.Escaped {
		changes["serialization.escape.crlf"] = "true" // only the writer looks at it
	}
	name, root, err := l.create(ctx, "out", func(name hiveddl.Name, location string) (string, error) {
		return hiveddl.CreateLike(name, l.Day.Table, location, changes), nil
	})
	if err != nil {
		return "", err
	}
	if err := l.checkTwin(ctx, name, root); err != nil {
		return "", err
	}
	if err := l.Hive.Exec(ctx, l.overwrite(name, rows), besideSettings...); err != nil {
		return "", fmt.Errorf("Hive could not write the rows: %w", err)
	}
	dir = path.Join(root.Path, l.Day.Spec.Path())
	if err := l.finish(ctx, dir, improve); err != nil {
		return "", err
	}
	written := Held(l.Hive, l.Day)
	written.Table = name
	return dir, l.check(ctx, rows, written)
}

func (l *Load) overwrite(table hiveddl.Name, rows Rows) string {
	return fmt.Sprintf("INSERT OVERWRITE TABLE %s %s %s", table.SQL(), l.Day.Spec.SQL(), rows.Select)
}

// checkTwin makes sure that the table is what was asked for, since a metastore may change a new table as it likes.
func (l *Load) checkTwin(ctx context.Context, name hiveddl.Name, root hdfsio.Location) error {
	twin, err := hiveddl.NewCatalog(l.Hive.Pool).Table(ctx, name)
	if err != nil {
		return err
	}
	target := l.Day.Table
	at, err := hdfsio.ParseLocation(twin.Location)
	sameHash := (twin.Params["bucketing_version"] == "2") == (target.Params["bucketing_version"] == "2")
	if err != nil || at.Path != root.Path || twin.SerDe != target.SerDe || twin.Buckets != target.Buckets || target.Buckets > 0 && !sameHash {
		return fault.Refused.Errorf("Hive gave a table LIKE %v another location, SerDe or bucketing than was asked for. Fix: use a table that ch2hive writes itself", target.Name)
	}
	return nil
}

func (l *Load) finish(ctx context.Context, dir string, text bool) error {
	entries, err := l.HDFS.FS().List(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) { // there were no rows
		return nil
	}
	for _, entry := range slices.DeleteFunc(entries, func(e hdfsio.Entry) bool { return hdfsio.Hidden(e.Name) }) {
		switch {
		case entry.Dir:
			err = fault.Refused.Errorf("Hive keeps the rows of %v in subdirectories, which only its own INSERT can register. Fix: ALTER TABLE %s NOT STORED AS DIRECTORIES",
				l.Day.Table.Name, l.Day.Table.Name.SQL())
		case text:
			err = l.finishText(ctx, path.Join(dir, entry.Name))
		}
		if err != nil {
			break
		}
	}
	return err
}
