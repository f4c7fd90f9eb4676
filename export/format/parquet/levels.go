package parquet

import (
	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// slots are a column's entries, each a pair of repetition and definition levels.
// Those that no NULL or empty list above has ended have, in order, one of the rows.
type slots struct {
	reps, defs []byte
	rows       []int32
}

// node turns the nesting of one column into levels, and hands them down to the chunks at its leaves.
type node struct {
	place
	optional, repeated bool
	children           []*node
	chunk              *chunk
	// own and inner keep their memory from one step to the next.
	own, inner slots
}

func (n *node) add(c *batch.Column, s slots) error {
	if n.optional {
		s = n.define(c, s)
	}
	if n.chunk != nil {
		return n.chunk.add(c, s)
	}
	if n.repeated {
		s = n.repeat(c, s)
	}
	for i, child := range n.children {
		if err := child.add(&c.Elems[i], s); err != nil {
			return err
		}
	}
	return nil
}

// define raises the level of each slot whose row is not NULL, and drops the other rows.
func (n *node) define(c *batch.Column, s slots) slots {
	defs, nulls, above := batch.Resize(n.own.defs, len(s.defs)), c.Nulls, n.def-1
	switch {
	case len(s.rows) < len(s.defs):
		next := 0
		for i, def := range s.defs {
			if def == above {
				def += columnar.Bit(!c.IsNull(int(s.rows[next])))
				next++
			}
			defs[i] = def
		}
	case len(nulls) > 0:
		for i, row := range s.rows {
			defs[i] = above + columnar.Bit(nulls[row] == 0)
		}
	case len(defs) > 0:
		defs[0] = n.def
		for done := 1; done < len(defs); done *= 2 {
			copy(defs[done:], defs[:done])
		}
	}
	n.own.defs = defs
	return slots{s.reps, defs, columnar.Present(&n.own.rows, c, s.rows)}
}

// repeat gives each element of a list or a map a slot of its own.
func (n *node) repeat(c *batch.Column, s slots) slots {
	reps, defs, next := n.inner.reps[:0], n.inner.defs[:0], 0
	for i, def := range s.defs {
		var length uint32
		if def == n.def {
			row := s.rows[next]
			length = c.Offsets[row+1] - c.Offsets[row]
			next++
		}
		reps, defs = append(reps, s.reps[i]), append(defs, def+columnar.Bit(length > 0))
		for ; length > 1; length-- {
			reps, defs = append(reps, n.rep+1), append(defs, def+1)
		}
	}
	n.inner.reps, n.inner.defs = reps, defs
	return slots{reps, defs, columnar.Elements(&n.inner.rows, c, s.rows)}
}
