package load

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"sync/atomic"

	"ch2hive/export/batch"
	"ch2hive/export/plan"
	"ch2hive/export/verify"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

// Staging is an external ORC table that takes the day's rows as our own files.
type Staging struct {
	Name hiveddl.Name

	fs    hdfsio.FS
	dir   string
	files atomic.Int64
}

// Stage makes the empty staging table, with the plan's columns.
func (l *Load) Stage(ctx context.Context) (*Staging, error) {
	name, dir, err := l.create(ctx, "in", func(name hiveddl.Name, location string) (string, error) {
		return hiveddl.CreateTable(hiveddl.NewTable{
			Name: name, Columns: l.Day.Columns, Format: hiveddl.ORC, Location: location,
			Comment: "ch2hive is loading " + l.Day.Table.Name.String(), Properties: map[string]string{"external.table.purge": "false"},
		})
	})
	return &Staging{Name: name, fs: l.HDFS.FS(), dir: dir.Path}, err
}

// Create starts a file of the table. It is safe for concurrent use.
func (s *Staging) Create(ctx context.Context, extension string) (io.WriteCloser, error) {
	return s.fs.Create(ctx, path.Join(s.dir, fmt.Sprintf("part-%d%s", s.files.Add(1), extension)))
}

// Discard empties the table, so that a read can start again.
func (s *Staging) Discard(ctx context.Context) error {
	if err := s.fs.RemoveAll(ctx, s.dir); err != nil {
		return err
	}
	return s.fs.Mkdir(ctx, s.dir)
}

// MoveApart lets one query read both the staged rows and the target. Hive tells a job's tables apart by their paths, and so
// takes staged files below a table with no partitions for that table's. There it copies the rows to a place of its own.
func (l *Load) MoveApart(ctx context.Context, s *Staging) error {
	if len(l.Day.Spec) > 0 {
		return nil
	}
	name := l.reserve("day")
	statement := fmt.Sprintf("CREATE TABLE %s STORED AS ORC TBLPROPERTIES ('transactional'='false', 'auto.purge'='true') AS SELECT * FROM %s", name.SQL(), s.Name.SQL())
	if err := (Hive{Pool: l.Hive.Pool}).Exec(ctx, statement); err != nil {
		return fmt.Errorf("copy the staged rows: %w", err)
	}
	s.Name = name
	return nil
}

// Rows are what a partition is to hold.
type Rows struct {
	// Select gives them to the writer, with the target's columns in order.
	Select string
	// Check gives the same rows to the check, by the columns' names.
	Check string
	// Count is their number, known from elsewhere.
	Count int64
}

// All returns the staged rows, of which there are count.
func (l *Load) All(s *Staging, count int64) Rows {
	query := fmt.Sprintf("SELECT %s FROM %s", strings.Join(l.ColumnNames(), ", "), s.Name.SQL())
	return Rows{Select: query, Check: query, Count: count}
}

// ColumnNames returns the target's columns, quoted.
func (l *Load) ColumnNames() (names []string) {
	for _, field := range l.fields() {
		names = append(names, hiveddl.QuoteName(field.Name))
	}
	return names
}

func (l *Load) fields() []batch.Field { return l.Day.Fields[:len(l.Day.Table.Columns)] }

// Held is the partition's rows, as Hive reads them.
func Held(hive Hive, day *plan.Day) verify.Relation {
	return verify.Relation{Hive: hive, Table: day.Table.Name, Where: day.Spec.Where(), Fields: day.Fields[:len(day.Table.Columns)]}
}
