// Package text writes gzipped lines for Hive's two text SerDes, LazySimpleSerDe and OpenCSVSerde,
// and parses those of the first.
package text

import (
	"bytes"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

// dialect is how one SerDe spells a cell.
type dialect interface {
	// cells returns the way to write the values of c.
	cells(column int, c *batch.Column) cells
	// nulls is like cells for the rows that are NULL. It takes all of them or none.
	nulls(column int, lines [][]byte, rows []uint8) *batch.ValueError
}

// Format is the text layout of one table.
type Format struct {
	dialect        dialect
	header, footer []byte
}

// New returns the format of a layout whose Format is hiveddl.Text or hiveddl.OpenCSV.
func New(fields []batch.Field, layout hiveddl.Layout) *Format {
	f := new(Format)
	var separator byte
	if layout.Format == hiveddl.OpenCSV {
		f.dialect, separator = quoted(layout.CSV), layout.CSV.Separator
	} else {
		f.dialect, separator = newDelimited(fields, layout.Text), layout.Text.Separators[0]
	}
	var names []byte
	for _, field := range fields {
		names = append(append(names, strings.NewReplacer("\n", " ", "\r", " ").Replace(field.Name)...), separator)
	}
	names[len(names)-1] = '\n'
	// Hive skips these lines unread, in every file.
	f.header, f.footer = bytes.Repeat(names, layout.Header), bytes.Repeat(names, layout.Footer)
	return f
}

// Extension ends in .gz, since Hadoop chooses the codec by name alone.
func (*Format) Extension() string { return ".csv.gz" }
