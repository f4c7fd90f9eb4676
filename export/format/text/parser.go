package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

// ErrIrregular matches, through errors.Is, text that is not in its type's plain spelling. Hive rounds, cuts or
// nulls such text by rules that differ among its versions, so only it can say what the row holds.
var ErrIrregular = errors.New("this text must be read through Hive")

// cellsPerBatch bounds a batch's memory, even where rows are far shorter than the table.
const cellsPerBatch = 200_000

// Parser reads lines as LazySimpleSerDe does. It reuses its memory, so it serves one goroutine.
type Parser struct {
	*delimited
	fields []batch.Field
	// scanned holds values in the types of scannedFields, which checker turns into the table's.
	scanned batch.Batch
	checker *batch.Converter
	// text is what is being parsed, and unescapes says that it holds an escape character.
	text      []byte
	unescapes bool
	decoded   []byte
}

// NewParser returns a parser for a layout whose Format is hiveddl.Text.
func NewParser(fields []batch.Field, layout hiveddl.TextLayout) (*Parser, error) {
	if len(layout.TimestampFormats) > 0 || layout.RawBinary {
		return nil, fmt.Errorf("%w: the table has spellings of its own for timestamps or binary values", ErrIrregular)
	}
	checker, err := batch.NewConverter(scannedFields(fields), fields, batch.Options{FromHive: true})
	p := &Parser{delimited: newDelimited(fields, layout), fields: fields, checker: checker}
	p.scanned.Columns = make([]batch.Column, len(fields))
	return p, err
}

// scannedFields leaves dates, times and wide decimals as text, for a Converter to read.
func scannedFields(fields []batch.Field) []batch.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		t := &fields[i].Type
		if t.Elems = scannedFields(t.Elems); staysText(t) {
			*t = batch.Type{Kind: batch.String, Name: t.Name, Nullable: true}
		}
	}
	return fields
}

func staysText(t *batch.Type) bool {
	return t.Kind == batch.Date || t.Kind == batch.Timestamp || t.Kind == batch.Decimal && !isNarrowNumber(t)
}

// Parse hands each the rows of a chunk, in batches that last for that call. It overwrites the chunk.
func (p *Parser) Parse(chunk []byte, each func(*batch.Batch) error) error {
	p.text, p.unescapes = chunk, p.Escaped && bytes.IndexByte(chunk, p.Escape) >= 0
	for at := 0; at < len(chunk); {
		for i := range p.columns {
			p.reset(&p.columns[i], &p.scanned.Columns[i])
		}
		for p.scanned.Rows = 0; at < len(chunk) && p.scanned.Rows*len(p.columns) < cellsPerBatch; p.scanned.Rows++ {
			end := at + bytes.IndexByte(chunk[at:], '\n')
			if err := p.parseRow(at, end); err != nil {
				return err
			}
			at = end + 1
		}
		rows, err := p.checker.Convert(&p.scanned)
		if bad, ok := errors.AsType[*batch.ValueError](err); ok {
			return fmt.Errorf("%w: a value of column %s %s", ErrIrregular, p.fields[bad.Column].Name, bad.Problem)
		}
		if err := each(rows); err != nil {
			return err
		}
	}
	return nil
}

func (p *Parser) reset(t *place, c *batch.Column) {
	*c = batch.Column{
		Nulls: c.Nulls[:0], Ints: c.Ints[:0], Floats: c.Floats[:0], Spans: c.Spans[:0], Data: p.text,
		Offsets: append(c.Offsets[:0], 0), Elems: batch.Resize(c.Elems, len(t.parts)),
	}
	for i := range t.parts {
		p.reset(&t.parts[i], &c.Elems[i])
	}
}

// parseRow is the hot loop of a restore. Fields that the line lacks are NULL, and those beyond the table's are dropped.
func (p *Parser) parseRow(at, end int) error {
	line, separator, cells := p.text[:end], p.Separators[0], p.scanned.Columns
	for i := range p.columns {
		t, c := &p.columns[i], &cells[i]
		if at > end {
			appendNull(t, c)
			continue
		}
		takesRest := p.LastColumnTakesRest && i == len(p.columns)-1
		if t.plain && !takesRest && isNarrowNumber(&t.Type) {
			// A number's own end is the field's, which saves looking for it.
			if n, stop, ok := scanNumber(line, at, t.Scale); ok && (stop == end || line[stop] == separator) {
				c.Nulls, c.Ints, at = append(c.Nulls, 0), append(c.Ints, n), stop+1
				continue
			}
		}
		stop := end
		if !takesRest {
			stop = p.find(separator, at, end)
		}
		if !p.parseValue(t, c, at, stop) {
			return fmt.Errorf("%w: column %s holds %.40q, which is no plain %s", ErrIrregular, p.fields[i].Name, line[at:stop], t.Name)
		}
		at = stop + 1
	}
	return nil
}

// find returns the place of the first separator that is not escaped, or end.
func (p *Parser) find(separator byte, at, end int) int {
	if !p.unescapes {
		if i := bytes.IndexByte(p.text[at:end], separator); i >= 0 {
			return at + i
		}
		return end
	}
	for ; at < end && p.text[at] != separator; at++ {
		if p.text[at] == p.Escape {
			at++
		}
	}
	return min(at, end)
}
