package batch

import "slices"

// Batch is a run of rows. Whoever fills it reuses its memory, so a consumer copies what it wants to keep.
type Batch struct {
	Rows    int
	Columns []Column
}

// Column holds the values of one Type. Every slice that its kind uses has an entry for each row, NULL rows included;
// what a NULL row's entry holds means nothing, but a span or an offset there is still within bounds.
type Column struct {
	// Nulls is not zero where the value is NULL. It may be empty when no value is.
	Nulls []byte
	// Ints holds a Bool (0 or 1), an Int, a Decimal without its point, a Date as days since 1970,
	// or a Timestamp as the seconds since 1970 of its wall clock, with no zone.
	Ints []int64
	// High, unless empty, makes an Int or a Decimal 128 bits wide: High<<64 | uint64(Ints), in two's complement.
	// It is empty whenever every value fits in an int64.
	High []int64
	// Nanos is the fraction of a Timestamp, from 0 to 999,999,999. It may be empty when every fraction is 0.
	Nanos []int32
	// Floats holds a Float of either width.
	Floats []float64
	// Spans places each String or Binary in Data. Spans may repeat and leave gaps,
	// so a dictionary or a network buffer serves as Data without a copy.
	Spans []Span
	Data  []byte
	// Offsets has one more entry than there are rows: row i of a List or a Map is rows Offsets[i] to Offsets[i+1] of Elems.
	Offsets []uint32
	// Elems matches Type.Elems. A Struct's fields have one row for each of its own.
	Elems []Column
}

// Span is the place of one value in Column.Data.
type Span struct{ Start, End uint32 }

// IsNull reports whether row i is NULL.
func (c *Column) IsNull(i int) bool { return len(c.Nulls) != 0 && c.Nulls[i] != 0 }

// Bytes returns row i of a String or a Binary, without copying it.
func (c *Column) Bytes(i int) []byte { return c.Data[c.Spans[i].Start:c.Spans[i].End] }

// Nano returns the fraction of row i of a Timestamp.
func (c *Column) Nano(i int) int32 {
	if len(c.Nanos) == 0 {
		return 0
	}
	return c.Nanos[i]
}

// Wide returns row i of an Int or a Decimal as the two halves of a 128-bit number.
func (c *Column) Wide(i int) (high int64, low uint64) {
	if len(c.High) == 0 {
		return c.Ints[i] >> 63, uint64(c.Ints[i])
	}
	return c.High[i], uint64(c.Ints[i])
}

// Resize returns a slice of n entries, in s's memory if that is large enough. The entries are not cleared.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
