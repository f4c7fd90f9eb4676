package batch

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// appender writes one value as text.
type appender func(dst []byte, in *Column, row int) []byte

// appenderFor spells a scalar as ClickHouse shows it.
func appenderFor(t Type, options Options) appender {
	switch t.Kind {
	case Bool:
		return func(dst []byte, in *Column, row int) []byte { return strconv.AppendBool(dst, in.Ints[row] != 0) }
	case Int, Decimal:
		return func(dst []byte, in *Column, row int) []byte { return in.AppendNumber(dst, row, t.Scale) }
	case Float:
		return func(dst []byte, in *Column, row int) []byte { return AppendFloat(dst, in.Floats[row], t.Bits) }
	case Date, Timestamp:
		pattern, unit := t.Pattern(), t.unit()
		if t.Kind == Timestamp && options.TimestampFormat != nil {
			pattern = options.TimestampFormat
		} else if options.FromHive && t.Scale > 0 {
			return func(dst []byte, in *Column, row int) []byte {
				return bytes.TrimSuffix(bytes.TrimRight(pattern.Append(dst, in.Ints[row], in.Nano(row)), "0"), []byte("."))
			}
		}
		return func(dst []byte, in *Column, row int) []byte {
			return pattern.Append(dst, in.Ints[row]*unit, in.Nano(row))
		}
	default:
		return func(dst []byte, in *Column, row int) []byte { return append(dst, in.Bytes(row)...) }
	}
}

// toStrings writes each value as text, and each NULL as null if that is given.
func toStrings(write appender, null *string) step {
	var data []byte
	var spans []Span
	return func(in, out *Column, rows int) *ValueError {
		text, places := data[:0], Resize(spans, rows)
		for row := range places {
			start := len(text)
			if !in.IsNull(row) {
				text = write(text, in, row)
			} else if null != nil {
				text = append(text, *null...)
			}
			places[row] = Span{uint32(start), uint32(len(text))}
		}
		if null != nil {
			out.Nulls = nil
		}
		data, spans = text, places
		out.Data, out.Spans = data, spans
		return nil
	}
}

// anyToString serves String and Binary targets alike.
func anyToString(c pair) step {
	var spell step
	if c.to.Kind != String {
		c.NullString = nil
	}
	isText := c.from.Kind == String || c.from.Kind == Binary
	if !isText || c.NullString != nil && c.from.Nullable {
		spell = toStrings(appenderFor(c.from, c.Options), c.NullString)
	}
	return func(in, out *Column, rows int) *ValueError {
		if spell != nil {
			_ = spell(in, out, rows) // it cannot fail
		}
		mayBeInvalid := isText && c.to.Kind == String && !c.FromHive && !allUTF8(out)
		if !mayBeInvalid && c.to.Length == 0 {
			return nil
		}
		return eachValue(out, rows, func(row int) *ValueError { return checkText(out.Bytes(row), &c.to, mayBeInvalid) })
	}
}

// allUTF8 checks a column in one pass over its memory. Bytes between the values can make it say no wrongly, but never yes.
func allUTF8(c *Column) bool {
	data := c.Data
	if !utf8.Valid(data) {
		return false
	}
	for _, span := range c.Spans {
		if int(span.Start) < len(data) && !utf8.RuneStart(data[span.Start]) || int(span.End) < len(data) && !utf8.RuneStart(data[span.End]) {
			return false
		}
	}
	return true
}

func checkText(value []byte, to *Type, mayBeInvalid bool) *ValueError {
	if mayBeInvalid && !utf8.Valid(value) {
		return &ValueError{
			Problem: "is not UTF-8, which " + to.Name + " needs",
			Fix:     "give the target column the type binary, or write hex(x) or toValidUTF8(x) in `columns`",
		}
	}
	if to.Padded && bytes.HasSuffix(value, []byte(" ")) {
		return &ValueError{
			Problem: "ends in a space, which " + to.Name + " drops",
			Fix:     "give the target column the type string, or write trimRight(x) in `columns`",
		}
	}
	length := len(value)
	if length > to.Length && to.Kind == String {
		length = utf8.RuneCount(value)
	}
	if to.Length > 0 && length > to.Length {
		return &ValueError{
			Problem: fmt.Sprintf("is %d long, too long for %s", length, to.Name),
			Fix:     fmt.Sprintf("give the target column a longer type, or write the cut out in `columns`, as substringUTF8(x, 1, %d)", to.Length),
		}
	}
	return nil
}
