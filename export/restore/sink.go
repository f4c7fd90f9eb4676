package restore

import (
	"context"
	"errors"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

// sink turns batches of the plan's Fields into blocks. It serves one goroutine.
type sink struct {
	*loader
	converter *batch.Converter
	encoder   *native.Encoder
	// marked is the batch with null_string read as NULL, and nulls is the memory for that.
	marked batch.Batch
	nulls  [][]byte
}

func (l *loader) newSink() (s *sink, err error) {
	s = &sink{loader: l, nulls: make([][]byte, len(l.Fields))}
	if s.converter, err = batch.NewConverter(l.Fields, l.Selection.Fields(), l.Options()); err != nil {
		return nil, err
	}
	s.encoder, err = l.ClickHouse.NewEncoder(l.Load)
	return s, err
}

// put keeps no reference to the rows.
func (s *sink) put(ctx context.Context, rows *batch.Batch) error {
	converted, err := s.converter.Convert(s.markNulls(rows))
	if err != nil {
		return s.explain(err, rows)
	}
	select {
	case block := <-s.free:
		if err := s.encoder.Encode(block, converted); err != nil {
			return s.explain(err, rows)
		}
		s.guesses.repeatedTimes.Add(block.Repeated)
		s.counters.Rows.Add(int64(block.Rows))
		s.counters.Bytes.Add(int64(block.Size()))
		s.full <- block
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// markNulls reads null_string as NULL wherever ClickHouse can hold one. Elsewhere the export cannot have meant that.
func (s *sink) markNulls(rows *batch.Batch) *batch.Batch {
	if s.Job.NullString == nil {
		return rows
	}
	s.marked = batch.Batch{Rows: rows.Rows, Columns: append(s.marked.Columns[:0], rows.Columns...)}
	for i := range s.marked.Columns {
		c, to := &s.marked.Columns[i], s.Selection.Columns[i].Type
		if s.Fields[i].Type.Kind != batch.String || !to.Nullable {
			continue
		}
		nulls, doubtful := batch.Resize(s.nulls[i], rows.Rows), int64(0)
		for row := range nulls {
			spelled := !c.IsNull(row) && string(c.Bytes(row)) == *s.Job.NullString
			if nulls[row] = 0; spelled || c.IsNull(row) {
				nulls[row] = 1
			}
			if spelled && to.Kind == batch.String {
				doubtful++
			}
		}
		s.guesses.nullStrings.Add(doubtful)
		s.nulls[i], c.Nulls = nulls, nulls
	}
	return &s.marked
}

// explain names the column of a value that ClickHouse cannot hold, and its row by the first few values.
func (s *sink) explain(err error, rows *batch.Batch) error {
	const mostShown = 3
	bad, ok := errors.AsType[*batch.ValueError](err)
	if !ok {
		return err
	}
	show := func(i int) string { return rows.Columns[i].Show(s.Fields[i].Type, bad.Row) }
	var identity []string
	for i, field := range s.Fields[:min(len(s.Fields), mostShown)] {
		identity = append(identity, field.Name+" = "+show(i))
	}
	// An export can also change the value with an expression, which a restore cannot.
	fix, _, _ := strings.Cut(bad.Fix, ", or ")
	return fault.Refused.Errorf("column %s of the row with %s: %s %s. Fix: %s, or restore --into another table",
		s.Selection.Columns[bad.Column].Name, strings.Join(identity, ", "), show(bad.Column), bad.Problem, fix)
}
