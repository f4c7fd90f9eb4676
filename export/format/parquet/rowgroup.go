package parquet

import (
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// scratch is the memory that the columns of one Writer use in turn.
type scratch struct {
	compress     columnar.Compressor
	trials       columnar.Trials
	zeros        []byte
	ints         []int64
	floats       []float64
	spans        []batch.Span
	fixed        []byte
	page, packed []byte
}

type rowGroup struct {
	file    *file
	scratch *scratch
	columns []*node
	chunks  []*chunk
	rows    int64
}

func newRowGroup(f *file, s *scratch) *rowGroup {
	g := &rowGroup{file: f, scratch: s}
	for _, field := range f.table.Fields {
		g.columns = append(g.columns, g.newNode(field, meta.Optional, place{}))
	}
	return g
}

// place is where a column lies in the schema: its path, and the levels of a value that is present there.
type place struct {
	path     []string
	rep, def byte
}

func (g *rowGroup) newNode(f batch.Field, repetition meta.FieldRepetitionType, at place) *node {
	n := &node{optional: repetition == meta.Optional}
	at.path = append(slices.Clip(at.path), f.Name)
	at.def += columnar.Bit(n.optional)
	n.place = at
	wrapper, children := parts(f.Type)
	if len(children) == 0 {
		n.chunk = newChunk(f.Type, at, len(g.chunks), g.scratch)
		g.chunks = append(g.chunks, n.chunk)
	}
	if n.repeated = wrapper != ""; n.repeated {
		at = place{append(slices.Clip(at.path), wrapper), at.rep + 1, at.def + 1}
	}
	for i, child := range children {
		n.children = append(n.children, g.newNode(child, repetitionOf(f.Type, i), at))
	}
	return n
}

func (g *rowGroup) Add(b *batch.Batch, rows []int32) error {
	if len(g.scratch.zeros) < len(rows) {
		g.scratch.zeros = make([]byte, len(rows))
	}
	zeros := g.scratch.zeros[:len(rows)]
	for i, n := range g.columns {
		if err := n.add(&b.Columns[i], slots{zeros, zeros, rows}); err != nil {
			return err
		}
	}
	g.rows += int64(len(rows))
	return nil
}

func (g *rowGroup) Size() int {
	total := 0
	for _, c := range g.chunks {
		total += c.size()
	}
	return total
}

func (g *rowGroup) Flush() error {
	var pieces [][]byte
	group := meta.RowGroup{NumRows: g.rows, Columns: make([]meta.ColumnChunk, len(g.chunks))}
	for i, c := range g.chunks {
		m, err := c.finish()
		if err != nil {
			return err
		}
		m.Codec = g.file.codec.id
		group.Columns[i].MetaData = m
		group.TotalByteSize += m.TotalUncompressedSize
		group.TotalCompressedSize += m.TotalCompressedSize
		pieces = append(pieces, c.pages...)
	}
	return g.file.out.Append(pieces, func(offset int64) {
		group.FileOffset, group.Ordinal = offset, int16(len(g.file.groups))
		for i := range group.Columns {
			m := &group.Columns[i].MetaData
			if m.DataPageOffset > 0 {
				m.DictionaryPageOffset = offset
			}
			m.DataPageOffset += offset
			offset += m.TotalCompressedSize
		}
		g.file.groups = append(g.file.groups, group)
	})
}
