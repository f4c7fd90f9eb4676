package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	"ch2hive/export/format/parquet"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// Hive's vectorized readers get some of its own files wrong, and Hadoop's other codecs need its native libraries.
var copySettings = []string{"hive.vectorized.execution.enabled=false", "hive.exec.compress.output=false"}

// readThroughHive has Hive copy the rows as Parquet, since its text writer damages some values, and reads the copy.
func (r *run) readThroughHive(ctx context.Context, from source, l *loader) error {
	scratch, err := r.lock.Scratch(ctx, fmt.Sprint(r.stagings))
	if err != nil {
		return err
	}
	scratch.Path += "/rows" // Hive works beside the directory that it fills
	sql, stored := copySQL(r.Table.Name, r.Spec, r.Fields, scratch)
	if err := r.copy(ctx, sql, from.layout.Transactional); err != nil {
		return err
	}
	files, err := r.HDFS.FS().List(ctx, scratch.Path)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file hdfsio.Entry) bool { return hdfsio.Hidden(file.Name) })
	if err = l.readParquet(ctx, scratch.Path, files, stored, parquet.ReadOptions{CopiedFrom: r.Zone}); needsHive(err) {
		return fault.Refused.Errorf("Hive's copy of the rows cannot be read exactly (%w). Fix: restore --into a table without the nested column that holds such values", err)
	}
	return err
}

// copy leaves transactions to the server's own settings where it allows no others.
func (r *run) copy(ctx context.Context, sql string, transactional bool) error {
	if transactional {
		err := r.Hive.Exec(ctx, sql, slices.Concat(copySettings, hiveddl.TransactionSettings)...)
		if !errors.Is(err, hs2.ErrSettingRefused) {
			return err
		}
	}
	return r.Hive.Exec(ctx, sql, copySettings...)
}

// copySQL returns the statement, and the columns of the files that it writes. Dates and times go as text,
// because in Parquet Hive would move them by its zone and its calendar.
func copySQL(table hiveddl.Name, spec hiveddl.Spec, fields []batch.Field, to hdfsio.Location) (sql string, stored []batch.Field) {
	var values []string
	for i, field := range fields {
		value := hiveddl.QuoteName(field.Name)
		if field.Type.Kind == batch.Date || field.Type.Kind == batch.Timestamp {
			value, field.Type = "CAST("+value+" AS string)", batch.Type{Kind: batch.String, Name: "string", Nullable: true}
		}
		values, stored = append(values, value), append(stored, batch.Field{Name: fmt.Sprintf("_col%d", i), Type: field.Type})
	}
	return fmt.Sprintf("INSERT OVERWRITE DIRECTORY %s STORED AS PARQUET SELECT %s FROM %s WHERE %s",
		hiveddl.QuoteString(to.String()), strings.Join(values, ", "), table.SQL(), spec.Where()), stored
}
