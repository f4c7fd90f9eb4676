package parquet

import (
	"errors"
	"slices"

	"ch2hive/export/batch"
)

// assembler turns the slots of the leaves beneath a field back into its values.
type assembler struct {
	field batch.Field
	// def is the level from which the value is not NULL, and rep the one at which a list or a map goes on.
	def, rep byte
	// cursors is empty for a field that the file lacks. The first one's levels give the field's shape.
	cursors  []*cursor
	children []*assembler
	decode   decoder
	bytes    *int
}

// read appends one value to c.
func (a *assembler) read(c *batch.Column) error {
	const cellBytes = 12
	*a.bytes += cellBytes
	if len(a.cursors) == 0 {
		appendNull(c, &a.field.Type)
		return nil
	}
	slot, err := a.cursors[0].peek()
	if err != nil {
		return err
	}
	def := byte(slot.DefinitionLevel())
	if def < a.def {
		appendNull(c, &a.field.Type)
		return a.skip()
	}
	if a.decode != nil {
		a.cursors[0].consume()
		before := len(c.Data)
		c.Nulls = append(c.Nulls, 0)
		err := a.decode(c, slot)
		*a.bytes += len(c.Data) - before
		return err
	}
	c.Nulls = append(c.Nulls, 0)
	if a.field.Type.Kind == batch.Struct {
		return a.readChildren(c)
	}
	if def == a.def {
		err = a.skip()
	} else {
		err = a.readEntries(c)
	}
	c.Offsets = append(c.Offsets, uint32(len(c.Elems[0].Nulls)))
	return err
}

// skip passes the one slot that a NULL or an empty list leaves in each leaf.
func (a *assembler) skip() error {
	for _, c := range a.cursors {
		if _, err := c.peek(); err != nil {
			return err
		}
		c.consume()
	}
	return nil
}

func (a *assembler) readChildren(c *batch.Column) error {
	for i, child := range a.children {
		if err := child.read(&c.Elems[i]); err != nil {
			return err
		}
	}
	return nil
}

// maxRowBytes keeps offsets within 32 bits, and a damaged file from filling the memory.
const maxRowBytes = 1 << 30

func (a *assembler) readEntries(c *batch.Column) error {
	for *a.bytes < maxRowBytes {
		if err := a.readChildren(c); err != nil {
			return err
		}
		next, err := a.cursors[0].peek()
		if errors.Is(err, errShortColumn) {
			return nil
		}
		if err != nil || byte(next.RepetitionLevel()) < a.rep {
			return err
		}
	}
	return errors.New("a row is larger than the limit of 1 GiB")
}

func appendNull(c *batch.Column, t *batch.Type) {
	c.Nulls = append(c.Nulls, 1)
	switch t.Kind {
	case batch.Float:
		c.Floats = append(c.Floats, 0)
	case batch.String, batch.Binary:
		c.Spans = append(c.Spans, batch.Span{})
	case batch.List, batch.Map:
		c.Offsets = append(c.Offsets, uint32(len(c.Elems[0].Nulls)))
	case batch.Struct:
		for i := range t.Elems {
			appendNull(&c.Elems[i], &t.Elems[i].Type)
		}
	case batch.Decimal:
		c.Ints, c.High = append(c.Ints, 0), append(c.High, 0)
	case batch.Timestamp:
		c.Ints, c.Nanos = append(c.Ints, 0), append(c.Nanos, 0)
	default:
		c.Ints = append(c.Ints, 0)
	}
}

// empty leaves c with no rows, keeping its memory.
func empty(c *batch.Column, t *batch.Type) {
	c.Nulls, c.Ints, c.High, c.Nanos, c.Floats = c.Nulls[:0], c.Ints[:0], c.High[:0], c.Nanos[:0], c.Floats[:0]
	c.Spans, c.Data, c.Elems = c.Spans[:0], c.Data[:0], batch.Resize(c.Elems, len(t.Elems))
	if t.Kind == batch.List || t.Kind == batch.Map {
		c.Offsets = append(c.Offsets[:0], 0)
	}
	for i := range t.Elems {
		empty(&c.Elems[i], &t.Elems[i].Type)
	}
}

// narrow drops the high halves of decimals that need none, as a batch must.
func narrow(columns []batch.Column) {
	for i := range columns {
		c := &columns[i]
		if slices.EqualFunc(c.High, c.Ints, func(high, low int64) bool { return high == low>>63 }) {
			c.High = c.High[:0]
		}
		narrow(c.Elems)
	}
}
