package columnar

import "ch2hive/export/batch"

// Gap is the timestamps, all before 1970, that a format cannot give back in every Hive.
type Gap struct {
	Has          func(seconds int64, nanos int32) bool
	Problem, Fix string
}

// check returns a *batch.ValueError for a cell that is or holds a timestamp in the gap.
func (g *Gap) check(fields []batch.Field, b *batch.Batch) error {
	for i := range fields {
		t, c := &fields[i].Type, &b.Columns[i]
		if !anyBefore1970(t, c) {
			continue
		}
		for row := range b.Rows {
			if !g.within(t, c, row) {
				continue
			}
			refused := &batch.ValueError{Column: i, Row: row, Problem: g.Problem, Fix: g.Fix}
			if len(t.Elems) > 0 {
				return refused.Inside()
			}
			return refused
		}
	}
	return nil
}

// anyBefore1970 is a quick look, which also sees the junk beneath NULLs.
func anyBefore1970(t *batch.Type, c *batch.Column) bool {
	if t.Kind == batch.Timestamp {
		var signs int64
		for _, seconds := range c.Ints {
			signs |= seconds
		}
		return signs < 0
	}
	for i := range t.Elems {
		if anyBefore1970(&t.Elems[i].Type, &c.Elems[i]) {
			return true
		}
	}
	return false
}

func (g *Gap) within(t *batch.Type, c *batch.Column, row int) bool {
	if c.IsNull(row) {
		return false
	}
	first, end := row, row+1
	switch t.Kind {
	case batch.Timestamp:
		return g.Has(c.Ints[row], c.Nano(row))
	case batch.List, batch.Map:
		first, end = int(c.Offsets[row]), int(c.Offsets[row+1])
	}
	for i := range t.Elems {
		for part := first; part < end; part++ {
			if g.within(&t.Elems[i].Type, &c.Elems[i], part) {
				return true
			}
		}
	}
	return false
}
