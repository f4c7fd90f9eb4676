package native

import (
	"encoding/binary"
	"fmt"

	"ch2hive/export/batch"
)

func appendStrings(dst []byte, l *layout, c *batch.Column, rows int) ([]byte, *batch.ValueError) {
	for row := range rows {
		var value []byte
		if !c.IsNull(row) {
			value = c.Bytes(row)
		}
		switch {
		case l.width == 0:
			dst = append(binary.AppendUvarint(dst, uint64(len(value))), value...)
		case len(value) > l.width:
			return dst, &batch.ValueError{Row: row, Problem: fmt.Sprintf("is %d bytes long, too long for %s", len(value), l.Name), Fix: "give the column a longer type"}
		default:
			dst, _ = extend(append(dst, value...), l.width-len(value))
		}
	}
	return dst, nil
}

func (e *Encoder) appendEnums(dst []byte, l *layout, c *batch.Column, rows int) ([]byte, *batch.ValueError) {
	numbers := e.numbers[l]
	if numbers == nil {
		numbers = map[string]int64{}
		for number, name := range l.Enum {
			numbers[name] = int64(number)
		}
		e.numbers[l] = numbers
	}
	e.ints = batch.Resize(e.ints, rows)
	for row := range e.ints {
		number, known := l.enum.first, true
		if !c.IsNull(row) {
			number, known = numbers[string(c.Bytes(row))]
		}
		if e.ints[row] = number; !known {
			return dst, &batch.ValueError{Row: row, Problem: "is none of the names of " + l.Name, Fix: "add it to the type"}
		}
	}
	return appendInts(dst, e.ints, l.width), nil
}
