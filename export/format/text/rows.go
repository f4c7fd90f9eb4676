package text

import (
	"math"

	"ch2hive/export/batch"
)

// shortcut is a way to write a whole column with no check on each value. The zero value is none.
type shortcut uint8

const (
	plainInts shortcut = iota + 1
	plainDecimals
	plainStrings
)

// cells is one column of the batch being written.
type cells struct {
	shortcut shortcut
	scale    int
	power    uint64 // 10 to the scale
	batch.Column
}

// rowEncoder turns batches into lines.
type rowEncoder struct {
	format  *Format
	columns []cells
}

// load chooses how to write each column of b.
func (e *rowEncoder) load(b *batch.Batch) {
	e.columns = batch.Resize(e.columns, len(b.Columns))
	for i := range e.columns {
		t, column := &e.format.fields[i].Type, &b.Columns[i]
		e.columns[i] = cells{e.format.dialect.shortcut(t, column), t.Scale, uint64(math.Pow10(t.Scale)), *column}
	}
}

// appendRow is the hot loop of a text export.
func (e *rowEncoder) appendRow(dst []byte, row int) ([]byte, error) {
	separator, columns := e.format.separator, e.columns
	for i := range columns {
		c := &columns[i]
		var n uint64
		switch {
		case c.shortcut == 0:
			var err *batch.ValueError
			if dst, err = e.format.dialect.appendCell(dst, i, &c.Column, row); err != nil {
				err.Column, err.Row = i, row
				return dst, err
			}
		case c.IsNull(row):
			dst = append(dst, e.format.null...)
		case c.shortcut == plainStrings:
			dst = append(dst, c.Bytes(row)...)
		case c.shortcut == plainInts && uint64(c.Ints[row]) < 1e4:
			dst = appendSmall(dst, uint64(c.Ints[row]))
		case c.shortcut == plainInts:
			dst, n = appendSign(dst, c.Ints[row])
			dst = appendUint(dst, n)
		default:
			dst, n = appendSign(dst, c.Ints[row])
			dst = appendPadded(append(appendUint(dst, n/c.power), '.'), n%c.power, c.scale)
		}
		dst = append(dst, separator)
	}
	dst[len(dst)-1] = '\n'
	return dst, nil
}
