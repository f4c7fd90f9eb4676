package text

import (
	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

// quoted is OpenCSVSerde's dialect, in which every column is a string.
type quoted hiveddl.CSVLayout

func (q quoted) cells(_ int, c *batch.Column) cells {
	return checked(q.Separator, func(dst []byte, row int) ([]byte, *batch.ValueError) { return q.appendString(dst, c.Bytes(row)) })
}

func (quoted) nulls(int, [][]byte, []uint8) *batch.ValueError {
	return &batch.ValueError{
		Problem: "cannot be written for OpenCSVSerde, which has no NULL",
		Fix:     "say what stands for NULL with `null_string`, or use a table of another format",
	}
}

func (q quoted) appendString(dst, value []byte) ([]byte, *batch.ValueError) {
	dst = append(dst, q.Quote)
	for _, char := range value {
		switch char {
		case '\n', '\r':
			return dst, &batch.ValueError{
				Problem: "holds a line end, which OpenCSVSerde cannot read even in quotes",
				Fix:     "use a table of another format, or replace the line ends in `columns`",
			}
		case q.Quote, q.Escape:
			dst = append(dst, q.Escape)
		}
		dst = append(dst, char)
	}
	return append(dst, q.Quote), nil
}
