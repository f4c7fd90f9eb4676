package text

import (
	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

// quoted is OpenCSVSerde's dialect, in which every column is a string.
type quoted hiveddl.CSVLayout

func (quoted) shortcut(*batch.Type, *batch.Column) shortcut { return 0 }

func (q quoted) appendCell(dst []byte, _ int, c *batch.Column, row int) ([]byte, *batch.ValueError) {
	if c.IsNull(row) {
		return dst, &batch.ValueError{
			Problem: "cannot be written for OpenCSVSerde, which has no NULL",
			Fix:     "say what stands for NULL with `null_string`, or use a table of another format",
		}
	}
	dst = append(dst, q.Quote)
	for _, char := range c.Bytes(row) {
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
