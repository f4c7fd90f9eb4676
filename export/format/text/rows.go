package text

import (
	"bytes"

	"ch2hive/export/batch"
)

const (
	// A step's lines stay in the processor's cache while each column in turn adds its cells to them.
	stepRows  = 128
	stepBytes = 256 << 10
	// A line longer than maxLineRoom gets memory of its own.
	maxLineRoom = 8 << 10
	cacheLine   = 64
)

// cells writes a column's values in the given rows, none of them NULL and all counted from first,
// each at the end of its own line and with a separator after it.
type cells func(lines [][]byte, first int, rows []uint8) *batch.ValueError

// rowEncoder turns batches into lines. Going column by column keeps each loop to one type.
type rowEncoder struct {
	format  *Format
	batch   *batch.Batch
	columns []cells

	lines   [stepRows][]byte
	memory  []byte
	longest int
	// values and nulls sort the rows of a step.
	values, nulls [stepRows]uint8
}

var allRows = func() (rows [stepRows]uint8) {
	for i := range rows {
		rows[i] = uint8(i)
	}
	return rows
}()

// load chooses how to write each column of b.
func (e *rowEncoder) load(b *batch.Batch) {
	e.batch, e.columns = b, batch.Resize(e.columns, len(b.Columns))
	for i := range e.columns {
		e.columns[i] = e.format.dialect.cells(i, &b.Columns[i])
	}
}

// appendStep writes some rows from first on, and returns how many.
func (e *rowEncoder) appendStep(dst []byte, first int) ([]byte, int, error) {
	lines := e.emptyLines(e.batch.Step(first, stepRows, stepBytes))
	for i, write := range e.columns {
		values, nulls := e.sort(&e.batch.Columns[i], first, len(lines))
		err := write(lines, first, values)
		if err == nil && len(nulls) > 0 {
			if err = e.format.dialect.nulls(i, lines, nulls); err != nil {
				err.Row = first + int(nulls[0])
			}
		}
		if err != nil {
			err.Column = i
			return dst, 0, err
		}
	}
	for _, line := range lines {
		line[len(line)-1] = '\n'
		dst, e.longest = append(dst, line...), max(e.longest, len(line))
	}
	return dst, len(lines), nil
}

// emptyLines lie an odd number of cache lines apart, so that their ends do not compete for one place in the cache.
func (e *rowEncoder) emptyLines(n int) [][]byte {
	room := (min(e.longest, maxLineRoom)/cacheLine + 2 | 1) * cacheLine
	e.memory = batch.Resize(e.memory, n*room)
	for i := range n {
		e.lines[i] = e.memory[i*room:][:0:room]
	}
	return e.lines[:n]
}

// sort parts the rows without a branch, since NULLs fall at random.
func (e *rowEncoder) sort(c *batch.Column, first, n int) (values, nulls []uint8) {
	if len(c.Nulls) == 0 || bytes.Count(c.Nulls[first:][:n], []byte{0}) == n {
		return allRows[:n], nil
	}
	var count uint
	for row, null := range c.Nulls[first:][:n] {
		e.values[(uint(row)-count)%stepRows], e.nulls[count%stepRows] = uint8(row), uint8(row)
		count += (uint(null) + 255) >> 8
	}
	return e.values[:uint(n)-count], e.nulls[:count]
}

// checked makes cells of a function that writes one value, or refuses it.
func checked(separator byte, write func(dst []byte, row int) ([]byte, *batch.ValueError)) cells {
	return func(lines [][]byte, first int, rows []uint8) *batch.ValueError {
		for _, row := range rows {
			line, err := write(lines[row], first+int(row))
			if err != nil {
				err.Row = first + int(row)
				return err
			}
			lines[row] = append(line, separator)
		}
		return nil
	}
}
