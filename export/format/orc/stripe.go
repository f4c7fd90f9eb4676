package orc

import (
	"ch2hive/export/batch"
)

// indexStride is the rows of a row group, the least that a reader can skip.
const indexStride = 10_000

type stripe struct {
	file    *file
	scratch *scratch
	// columns are in the order of their ids. The first is the struct of a whole row.
	columns []*column
	rows    int
}

func newStripe(f *file, s *scratch) *stripe {
	st := &stripe{file: f, scratch: s}
	st.newColumn(f.root)
	return st
}

func (s *stripe) newColumn(t batch.Type) *column {
	c := &column{typ: t, values: newEncoder(t, len(s.columns), s.scratch)}
	s.columns = append(s.columns, c)
	for _, e := range t.Elems {
		c.children = append(c.children, s.newColumn(e.Type))
	}
	return c
}

func (s *stripe) Add(b *batch.Batch, rows []int32) error {
	for len(rows) > 0 {
		if s.rows%indexStride == 0 {
			for _, c := range s.columns {
				c.startGroup()
			}
		}
		n := min(len(rows), indexStride-s.rows%indexStride)
		s.columns[0].add(&batch.Column{Elems: b.Columns}, rows[:n], false)
		s.rows, rows = s.rows+n, rows[n:]
	}
	return s.scratch.err
}

func (s *stripe) Size() int {
	total := 0
	for _, c := range s.columns {
		total += c.size()
	}
	return total
}

// section is the index or the data of a stripe.
type section struct {
	blocks [][]byte
	length uint64
	// directory lists the streams, as fields of StripeFooter.
	directory message
}

func (s *section) add(id int, st *stream) {
	const streams, kind, column, length = 1, 1, 2, 3
	st.close()
	s.blocks, s.length = append(s.blocks, st.blocks...), s.length+st.length
	s.directory = s.directory.bytes(streams, message{}.uint(kind, st.kind).uint(column, uint64(id)).uint(length, st.length))
}

func (s *stripe) Flush() error {
	const columns, writerTimezone, columnStats = 2, 3, 1
	var index, data section
	var encodings, statistics message
	totals := make([]stats, len(s.columns))
	for id, c := range s.columns {
		streams, encoding := c.finish(s.scratch)
		entries := s.scratch.newStream(streamRowIndex)
		entries.write(c.index(streams))
		index.add(id, entries)
		for _, st := range streams {
			data.add(id, st)
		}
		for _, group := range c.groups {
			totals[id].merge(group)
		}
		encodings, statistics = encodings.bytes(columns, encoding), statistics.bytes(columnStats, totals[id].encode(c.typ))
	}
	// A reader shows a timestamp as the wall clock of the writer's zone, and ours are stored as if they were UTC.
	footer := s.scratch.streamOf(append(append(index.directory, data.directory...), encodings...).bytes(writerTimezone, []byte("UTC")))
	if s.scratch.err != nil {
		return s.scratch.err
	}
	return s.file.out.Append(append(append(index.blocks, data.blocks...), footer.blocks...), func(at int64) {
		const stripes, stripeStats, offset, indexLength, dataLength, footerLength, rows = 3, 1, 1, 2, 3, 4, 5
		f := s.file
		f.stripes = f.stripes.bytes(stripes, message{}.uint(offset, uint64(at)).uint(indexLength, index.length).
			uint(dataLength, data.length).uint(footerLength, footer.length).uint(rows, uint64(s.rows)))
		f.stripeStats = f.stripeStats.bytes(stripeStats, statistics)
		f.rows += uint64(s.rows)
		for id := range totals {
			f.stats[id].merge(&totals[id])
		}
	})
}
