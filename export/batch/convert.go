package batch

import (
	"fmt"
	"slices"

	"ch2hive/export/timeformat"
)

// Options are the lossy spellings that a job may ask for.
type Options struct {
	// TimestampFormat, if set, is how a Timestamp is spelled in a String.
	TimestampFormat *timeformat.Format
	// NullString, if set, stands for NULL in a String column. It does not reach inside nested types.
	NullString *string
	// FromHive marks the way back, on which a String takes any bytes, and shows a Timestamp as Hive does.
	FromHive bool
}

// step converts one column. out starts as a shallow copy of in, and the step replaces what differs with memory of its own.
type step func(in, out *Column, rows int) *ValueError

// pair is one conversion to be made.
type pair struct {
	from, to Type
	Options
}

// conversions is every way in which one scalar kind fills another, for every format and in both directions.
var conversions = map[Kind]map[Kind]func(pair) step{
	Bool:      {Bool: unchanged, Int: numberToNumber, String: anyToString},
	Int:       {Bool: intToBool, Int: numberToNumber, Decimal: numberToNumber, Float: intToFloat, String: anyToString},
	Decimal:   {Int: numberToNumber, Decimal: numberToNumber, Float: decimalToFloat, String: anyToString},
	Float:     {Int: floatToNumber, Decimal: floatToNumber, Float: floatToFloat, String: anyToString},
	Date:      {Date: timeToTime, Timestamp: timeToTime, String: anyToString},
	Timestamp: {Date: timeToTime, Timestamp: timeToTime, String: anyToString},
	Binary:    {String: anyToString, Binary: anyToString},
	String: {
		Bool: stringToBool, Int: stringToNumber, Decimal: stringToNumber, Float: stringToFloat,
		Date: stringToTime, Timestamp: stringToTime, String: anyToString, Binary: anyToString,
	},
}

// Converter turns batches of one set of types into another, or finds the first value that would change.
// It reuses its memory, so it serves one goroutine.
type Converter struct {
	steps []step
	out   Batch
}

// NewConverter fails if some field of from can never fill the field at the same place in to.
func NewConverter(from, to []Field, options Options) (*Converter, error) {
	c := &Converter{steps: make([]step, len(to)), out: Batch{Columns: make([]Column, len(to))}}
	for i, field := range to {
		var err error
		if c.steps[i], err = newStep(pair{from[i].Type, field.Type, options}); err != nil {
			return nil, fmt.Errorf("column %s: %w", field.Name, err)
		}
	}
	return c, nil
}

// Convert returns the rows in the new types, or a *ValueError. The result shares memory with in, and lasts until the next call.
func (c *Converter) Convert(in *Batch) (*Batch, error) {
	c.out.Rows = in.Rows
	for i, convert := range c.steps {
		if err := convert(&in.Columns[i], &c.out.Columns[i], in.Rows); err != nil {
			err.Column = i
			return nil, err
		}
	}
	return &c.out, nil
}

func newStep(c pair) (step, error) {
	convert, err := newValueStep(c)
	if err != nil {
		return nil, err
	}
	return func(in, out *Column, rows int) *ValueError {
		*out = *in
		if err := convert(in, out, rows); err != nil || c.to.Nullable {
			return err
		}
		if row := slices.IndexFunc(out.Nulls, func(null byte) bool { return null != 0 }); row >= 0 {
			return &ValueError{Row: row, Problem: "holds a NULL where " + c.to.Name + " allows none", Fix: "let the target column hold NULL, or replace the NULL"}
		}
		return nil
	}, nil
}

func newValueStep(c pair) (step, error) {
	if build := conversions[c.from.Kind][c.to.Kind]; build != nil {
		return build(c), nil
	}
	if c.from.Kind == c.to.Kind {
		return newNestedStep(c)
	}
	return nil, fmt.Errorf("%s cannot fill %s. Fix: change the target column's type, or convert the value in `columns`, as toString(x)", c.from.Name, c.to.Name)
}

func unchanged(pair) step { return func(_, _ *Column, _ int) *ValueError { return nil } }

// eachValue visits the rows that are not NULL, and marks the first error with its row.
func eachValue(c *Column, rows int, visit func(row int) *ValueError) *ValueError {
	for row := range rows {
		if c.IsNull(row) {
			continue
		}
		if err := visit(row); err != nil {
			err.Row = row
			return err
		}
	}
	return nil
}
