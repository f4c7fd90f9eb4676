package orc

import (
	"encoding/binary"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// decimals writes each value's digits as a varint, and its scale.
type decimals struct {
	direct
	scale int
}

func (e *decimals) add(c *batch.Column, rows []int32, group *stats) {
	s := e.scratch
	out := s.encoded[:0]
	if len(c.High) == 0 {
		values := columnar.Gather(&s.ints, c.Ints, rows)
		group.ints.Add(values)
		for _, v := range values {
			out = binary.AppendVarint(out, v)
		}
	} else {
		for _, row := range rows {
			v := columnar.Wide{High: c.High[row], Low: uint64(c.Ints[row])}
			group.ints.AddWide(v)
			out = appendWideVarint(out, v)
		}
	}
	s.encoded = out
	e.raw.write(out)
	e.runs[0].writeRepeated(zigzag(int64(e.scale)), len(rows))
}

// appendWideVarint is binary.AppendVarint for 128 bits.
func appendWideVarint(dst []byte, v columnar.Wide) []byte {
	sign := uint64(v.High >> 63)
	high, low := (uint64(v.High)<<1|v.Low>>63)^sign, v.Low<<1^sign
	for high != 0 {
		dst = append(dst, byte(low)|0x80)
		high, low = high>>7, low>>7|high<<57
	}
	return binary.AppendUvarint(dst, low)
}
