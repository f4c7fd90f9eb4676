package columnar

import (
	"ch2hive/export/batch"
	"ch2hive/export/format"
)

const (
	// A full group has room for a dictionary and many rows of each column, within the two limits.
	columnBytes                      = 640 << 10
	narrowGroupBytes, wideGroupBytes = 32 << 20, 112 << 20
	// All unfinished groups share the memory of so many full ones.
	fullGroups    = 2
	minGroupBytes = 4 << 20
	maxGroupRows  = 2_000_000
	// A step is encoded at once. A column of it fits in the CPU's cache, and its size bounds how far a group overshoots.
	stepRows      = 4096
	stepsPerGroup = 8
)

// Group is an unfinished row group or stripe.
type Group interface {
	// Add encodes the given rows of b. Here and below, row numbers ascend.
	Add(b *batch.Batch, rows []int32) error
	// Size returns the bytes of memory that the group holds.
	Size() int
	// Flush appends the group to its file. The group is not used again.
	Flush() error
}

// Table is what all the files of one format have in common.
type Table struct {
	Fields []batch.Field
	Gap    Gap
}

// NewWriter returns a Writer that fills one group from start after another, in its share of the memory.
func (t *Table) NewWriter(writers int, start func() Group) format.Writer {
	full := min(max(len(t.Fields)*columnBytes, narrowGroupBytes), wideGroupBytes)
	return &writer{table: t, start: start, groupBytes: max(full*fullGroups/max(writers, fullGroups), minGroupBytes)}
}

type writer struct {
	table      *Table
	start      func() Group
	groupBytes int
	group      Group
	rows       int
	step       [stepRows]int32
	// err sticks, so that a Writer that left rows out never closes well.
	err error
}

func (w *writer) Write(b *batch.Batch) error {
	if w.err == nil {
		w.err = w.table.Gap.check(w.table.Fields, b)
	}
	for from := 0; from < b.Rows && w.err == nil; {
		n := b.Step(from, stepRows, w.groupBytes/stepsPerGroup)
		w.err = w.add(b, from, n)
		from += n
	}
	return w.err
}

func (w *writer) add(b *batch.Batch, from, n int) error {
	if w.group == nil {
		w.group = w.start()
	}
	rows := w.step[:n]
	for i := range rows {
		rows[i] = int32(from + i)
	}
	if err := w.group.Add(b, rows); err != nil {
		return err
	}
	w.rows += n
	if w.rows >= maxGroupRows || w.group.Size() >= w.groupBytes {
		return w.flush()
	}
	return nil
}

func (w *writer) flush() error {
	group := w.group
	w.group, w.rows = nil, 0
	return group.Flush()
}

func (w *writer) Close() error {
	if w.err == nil && w.group != nil {
		w.err = w.flush()
	}
	return w.err
}
