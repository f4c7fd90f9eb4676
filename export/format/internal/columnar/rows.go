package columnar

import "ch2hive/export/batch"

// Present returns those of the rows that are not NULL, in buf's memory if any is.
func Present(buf *[]int32, c *batch.Column, rows []int32) []int32 {
	if len(c.Nulls) == 0 {
		return rows
	}
	kept, nulls, n := batch.Resize(*buf, len(rows)), c.Nulls, 0
	for _, row := range rows {
		kept[n] = row
		n += int(Bit(nulls[row] == 0))
	}
	*buf = kept
	return kept[:n]
}

// Gather returns the rows' values, for reading only: where the rows have no gaps it copies nothing.
func Gather[T any](buf *[]T, values []T, rows []int32) []T {
	if n := len(rows); n > 0 && int(rows[n-1]-rows[0]) == n-1 {
		return values[rows[0]:][:n]
	}
	out := batch.Resize(*buf, len(rows))
	for i, row := range rows {
		out[i] = values[row]
	}
	*buf = out
	return out
}

// Elements returns the rows of c.Elems that belong to the given rows of a list or a map.
func Elements(buf *[]int32, c *batch.Column, rows []int32) []int32 {
	out := (*buf)[:0]
	for _, row := range rows {
		for e := c.Offsets[row]; e < c.Offsets[row+1]; e++ {
			out = append(out, int32(e))
		}
	}
	*buf = out
	return out
}

// Bit turns a condition into 0 or 1. It compiles to no branch, which matters where NULLs fall at random.
func Bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
