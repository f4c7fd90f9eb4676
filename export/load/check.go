package load

import (
	"context"
	"fmt"
	"strings"

	"ch2hive/export/fault"
	"ch2hive/export/verify"
	"ch2hive/hiveddl"
)

// check refuses files from which Hive does not read the rows that it was given.
func (l *Load) check(ctx context.Context, rows Rows, written verify.Relation) error {
	given := verify.Relation{Hive: l.Hive, Table: l.Day.Table.Name, Query: rows.Check, Fields: l.fields()}
	want, err := given.Digest(ctx)
	if err != nil {
		return err
	}
	if want.Rows != rows.Count {
		return fmt.Errorf("Hive reads %d rows where there are %d to write. Fix: run it again", want.Rows, rows.Count)
	}
	got, err := written.Digest(ctx)
	if err != nil {
		return fmt.Errorf("Hive cannot read back what it wrote: %w", err)
	}
	if got == want {
		return nil
	}
	damage := fmt.Sprintf("turns %d rows into %d", want.Rows, got.Rows)
	if got.Rows == want.Rows {
		columns, err := given.DifferingColumns(ctx, written)
		if err != nil {
			return err
		}
		damage = "changes values of " + strings.Join(columns, ", ")
	}
	return fault.Refused.Errorf("Hive's writer for %v %s, so nothing was published. Fix: %s", l.Day.Table.Name, damage, l.fix())
}

func (l *Load) fix() string {
	if l.Day.LacksEscape() {
		return "add --alter, or run this in Hive, which loses nothing: " + hiveddl.SetEscape(l.Day.Table.Name)
	}
	return "use a table stored as ORC, or change those values under `columns`"
}
