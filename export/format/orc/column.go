package orc

import (
	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// column is one column of a stripe, at any depth: its NULLs, its statistics and the way down to its children.
type column struct {
	typ      batch.Type
	values   encoder
	children []*column
	present  bitmap
	anyNull  bool
	// groups has the statistics of each row group.
	groups []*stats
	// kept and elements keep their memory from one step to the next.
	kept, elements []int32
}

func (c *column) startGroup() {
	c.groups = append(c.groups, &stats{})
	c.present.mark()
	c.values.mark()
}

// add encodes the rows. A field of a NULL struct has no row, but a filter finds it NULL, which nullAbove tells the statistics.
func (c *column) add(col *batch.Column, rows []int32, nullAbove bool) {
	kept := columnar.Present(&c.kept, col, rows)
	hasNull := len(kept) < len(rows)
	if hasNull {
		c.anyNull = true
		c.present.addPresent(col.Nulls, rows)
	} else {
		c.present.addOnes(len(rows))
	}
	group := c.groups[len(c.groups)-1]
	group.count += uint64(len(kept))
	group.hasNull = group.hasNull || hasNull || nullAbove
	c.values.add(col, kept, group)
	if c.typ.Kind == batch.List || c.typ.Kind == batch.Map {
		kept, hasNull, nullAbove = columnar.Elements(&c.elements, col, kept), false, false
	}
	for i, child := range c.children {
		child.add(&col.Elems[i], kept, hasNull || nullAbove)
	}
}

func (c *column) size() int {
	const statsBytes = 256
	return cap(c.present.packed) + statsBytes*len(c.groups) + c.values.size()
}

// finish returns the streams, in the order in which a reader seeks in them, and the ColumnEncoding message.
func (c *column) finish(s *scratch) ([]*stream, message) {
	streams, encoding := c.values.finish()
	if c.anyNull {
		streams = append([]*stream{c.present.stream(s, streamPresent)}, streams...)
	}
	return streams, encoding
}

// index returns the RowIndex message.
func (c *column) index(streams []*stream) message {
	const entry, positions, statistics = 1, 1, 2
	var m message
	for i, group := range c.groups {
		var at []uint64
		for _, s := range streams {
			if len(s.marks) > 0 {
				at = append(at, s.position(i)...)
			}
		}
		m = m.bytes(entry, message{}.packed(positions, at...).bytes(statistics, group.encode(c.typ)))
	}
	return m
}
