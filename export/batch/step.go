package batch

// Step returns how many rows to encode at once, starting at from: at least one, and else within both limits.
func (b *Batch) Step(from, maxRows, maxBytes int) int {
	n := min(b.Rows-from, maxRows)
	for n > 1 && weigh(b.Columns, from, from+n) > maxBytes {
		n /= 2
	}
	return n
}

// weigh estimates the bytes of these rows. Repeating spans can make that far more than the batch's own size.
func weigh(columns []Column, from, to int) int {
	total := 0
	for i := range columns {
		c := &columns[i]
		total += 8 * (to - from)
		switch {
		case len(c.Offsets) > 0:
			first, end := int(c.Offsets[from]), int(c.Offsets[to])
			total += weigh(c.Elems, first, end)
		case len(c.Spans) > 0:
			for _, s := range c.Spans[from:to] {
				total += int(s.End - s.Start)
			}
		default:
			total += weigh(c.Elems, from, to)
		}
	}
	return total
}
