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
	// shortcut returns a way to write all of c unchecked, if there is one.
	shortcut(t *batch.Type, c *batch.Column) shortcut
	appendCell(dst []byte, column int, c *batch.Column, row int) ([]byte, *batch.ValueError)
}

// Format is the text layout of one table.
type Format struct {
	fields         []batch.Field
	dialect        dialect
	separator      byte
	null           []byte
	header, footer []byte
}

// New returns the format of a layout whose Format is hiveddl.Text or hiveddl.OpenCSV.
func New(fields []batch.Field, layout hiveddl.Layout) *Format {
	f := &Format{fields: fields}
	if layout.Format == hiveddl.OpenCSV {
		f.dialect, f.separator = quoted(layout.CSV), layout.CSV.Separator
	} else {
		f.dialect, f.separator, f.null = newDelimited(fields, layout.Text), layout.Text.Separators[0], layout.Text.Null
	}
	var names []byte
	for _, field := range fields {
		names = append(append(names, strings.NewReplacer("\n", " ", "\r", " ").Replace(field.Name)...), f.separator)
	}
	names[len(names)-1] = '\n'
	// Hive skips these lines unread, in every file.
	f.header, f.footer = bytes.Repeat(names, layout.Header), bytes.Repeat(names, layout.Footer)
	return f
}

// Extension ends in .gz, since Hadoop chooses the codec by name alone.
func (*Format) Extension() string { return ".csv.gz" }
