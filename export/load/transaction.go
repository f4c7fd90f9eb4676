package load

import (
	"context"
	"fmt"
	"strings"

	"ch2hive/export/fault"
	"ch2hive/export/verify"
)

// DynamicPartitions is the setting for MERGE and DELETE, which name a partition only by its rows' values.
const DynamicPartitions = "hive.exec.dynamic.partition.mode=nonstrict"

// Overwrite replaces a transactional partition's rows in Hive's transaction, and returns the digest of what it then holds.
func (l *Load) Overwrite(ctx context.Context, rows Rows) (verify.Digest, error) {
	// Hive 3 ignores an overwrite with no rows, unless it has the partition to create.
	if d := l.Day; rows.Count == 0 && !d.Layout.InsertOnly && (d.Partition != nil || len(d.Spec) == 0) {
		return l.Commit(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", d.Table.Name.SQL(), d.Spec.Where()), 0, DynamicPartitions)
	}
	// Only ORC is known to hold every value, and no check can undo a commit.
	if !strings.HasSuffix(l.Day.Table.SerDe, ".OrcSerde") {
		if _, err := l.WriteBeside(ctx, rows); err != nil {
			return verify.Digest{}, err
		}
	}
	return l.Commit(ctx, l.overwrite(l.Day.Table.Name, rows), rows.Count)
}

// Commit runs a statement that changes a transactional partition so that it holds count rows, and returns their digest.
func (l *Load) Commit(ctx context.Context, statement string, count int64, settings ...string) (verify.Digest, error) {
	if err := l.Lock.Check(ctx); err != nil {
		return verify.Digest{}, err
	}
	if err := l.Hive.Exec(ctx, statement, settings...); err != nil {
		return verify.Digest{}, fmt.Errorf("Hive could not write the rows: %w", err)
	}
	held, err := Held(l.Hive, l.Day).Digest(ctx)
	switch {
	case err != nil || held.Rows == count:
		return held, err
	case count == 0 && l.Day.Layout.InsertOnly:
		return held, fault.Refused.Errorf("this Hive cannot overwrite an insert-only table with no rows. Fix: empty it with TRUNCATE TABLE %s %s", l.Day.Table.Name.SQL(), l.Day.Spec.SQL())
	}
	return held, fmt.Errorf("Hive has committed, but reads %d rows where there should be %d. Fix: stop any other writer, and run it again", held.Rows, count)
}
