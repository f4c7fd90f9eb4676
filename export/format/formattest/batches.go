package formattest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"time"

	"ch2hive/export/batch"
)

// Batch puts rows into columns, taking each liberty that a batch may: junk beneath NULLs, spans that repeat
// or leave gaps, and optional slices left empty.
func Batch(r *rand.Rand, fields []batch.Field, rows []Row) *batch.Batch {
	b := &batch.Batch{Rows: len(rows)}
	for i, f := range fields {
		values := make([]any, len(rows))
		for j, row := range rows {
			values[j] = row[i]
		}
		b.Columns = append(b.Columns, column(r, f.Type, values))
	}
	return b
}

func column(r *rand.Rand, t batch.Type, values []any) batch.Column {
	var c batch.Column
	children := make([][]any, len(t.Elems))
	known := map[string]batch.Span{}
	if t.Kind == batch.List || t.Kind == batch.Map {
		c.Offsets = []uint32{0}
	}
	for _, v := range values {
		if c.Nulls = append(c.Nulls, 0); v == nil {
			c.Nulls[len(c.Nulls)-1], v = pick[byte](r, 1, 0xFF), generator{r, 0.2}.value(t, true)
		}
		if parts, nested := v.(Row); nested {
			appendParts(&c, children, t.Kind, parts)
		} else {
			appendScalar(&c, t.Kind, v, known)
		}
	}
	for i, f := range t.Elems {
		c.Elems = append(c.Elems, column(r, f.Type, children[i]))
	}
	if !slices.ContainsFunc(c.Nulls, func(b byte) bool { return b != 0 }) && r.IntN(2) == 0 {
		c.Nulls = nil
	}
	if !slices.ContainsFunc(c.Nanos, func(n int32) bool { return n != 0 }) {
		c.Nanos = nil
	}
	if slices.EqualFunc(c.High, c.Ints, func(high, low int64) bool { return high == low>>63 }) {
		c.High = nil
	}
	return c
}

func appendParts(c *batch.Column, children [][]any, kind batch.Kind, parts Row) {
	for i, part := range parts {
		switch kind {
		case batch.List:
			children[0] = append(children[0], part)
		case batch.Map:
			children[0], children[1] = append(children[0], part.(Row)[0]), append(children[1], part.(Row)[1])
		default:
			children[i] = append(children[i], part)
		}
	}
	if kind != batch.Struct {
		c.Offsets = append(c.Offsets, uint32(len(children[0])))
	}
}

func appendScalar(c *batch.Column, kind batch.Kind, v any, known map[string]batch.Span) {
	switch v := v.(type) {
	case int64:
		c.Ints = append(c.Ints, v)
	case float64:
		c.Floats = append(c.Floats, v)
	case *big.Int:
		c.Ints = append(c.Ints, int64(new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
		c.High = append(c.High, new(big.Int).Rsh(v, 64).Int64())
	case time.Time:
		if kind == batch.Date {
			c.Ints = append(c.Ints, v.Unix()/day)
		} else {
			c.Ints, c.Nanos = append(c.Ints, v.Unix()), append(c.Nanos, int32(v.Nanosecond()))
		}
	case string:
		if _, ok := known[v]; !ok || len(c.Spans)%5 == 0 {
			c.Data = append(append(c.Data, '#'), v...)
			known[v] = batch.Span{Start: uint32(len(c.Data) - len(v)), End: uint32(len(c.Data))}
		}
		c.Spans = append(c.Spans, known[v])
	}
}

// RowsOf is the reverse of Batch.
func RowsOf(fields []batch.Field, b *batch.Batch) []Row {
	rows := make([]Row, b.Rows)
	for i := range rows {
		rows[i] = cells(fields, b.Columns, i)
	}
	return rows
}

func cells(fields []batch.Field, columns []batch.Column, i int) Row {
	row := make(Row, len(fields))
	for j, f := range fields {
		row[j] = cell(f.Type, &columns[j], i)
	}
	return row
}

func cell(t batch.Type, c *batch.Column, i int) any {
	if c.IsNull(i) {
		return nil
	}
	switch t.Kind {
	case batch.Bool, batch.Int:
		return c.Ints[i]
	case batch.Float:
		return c.Floats[i]
	case batch.Decimal:
		high, low := c.Wide(i)
		n := new(big.Int).Lsh(big.NewInt(high), 64)
		return n.Add(n, new(big.Int).SetUint64(low))
	case batch.Date:
		return time.Unix(c.Ints[i]*day, 0).UTC()
	case batch.Timestamp:
		return time.Unix(c.Ints[i], int64(c.Nano(i))).UTC()
	case batch.String, batch.Binary:
		return string(c.Bytes(i))
	case batch.Struct:
		return cells(t.Elems, c.Elems, i)
	}
	parts := Row{}
	for e := int(c.Offsets[i]); e < int(c.Offsets[i+1]); e++ {
		if t.Kind == batch.List {
			parts = append(parts, cell(t.Elems[0].Type, &c.Elems[0], e))
		} else {
			parts = append(parts, cells(t.Elems, c.Elems, e))
		}
	}
	return parts
}
