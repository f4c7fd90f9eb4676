package hiveddl

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// TextLayout holds LazySimpleSerDe's settings.
type TextLayout struct {
	// Separators go by nesting level: between columns, between a collection's items, after a map's key, and so on.
	// There are enough for every column of the table.
	Separators          []byte
	Escaped             bool // whether there is an escape character
	Escape              byte
	Null                []byte
	LastColumnTakesRest bool
	TimestampFormats    []string // Joda patterns that Hive tries before its own
	// RawBinary means that Hive 4 does not decode base64 in binary columns. Hive 3 always does.
	RawBinary bool
}

// CSVLayout holds OpenCSVSerde's settings, as its reader applies them.
type CSVLayout struct{ Separator, Quote, Escape byte }

const (
	defaultSeparators  = 8
	extendedSeparators = 24
	allNestingLevels   = "hive.serialization.extend.additional.nesting.levels"
)

func textLayout(props properties) TextLayout {
	l := TextLayout{
		Separators:          separators(props),
		Null:                []byte(props.get("serialization.null.format", `\N`)),
		LastColumnTakesRest: isTrue(props["serialization.last.column.takes.rest"]),
		RawBinary:           !isTrue(props.get("hive.serialization.decode.binary.as.base64", "true")),
	}
	if escape, ok := props["escape.delim"]; ok {
		l.Escaped, l.Escape = true, delimiterByte(escape, '\\')
	}
	if patterns := props["timestamp.formats"]; patterns != "" {
		l.TimestampFormats = strings.Split(patterns, ",")
	}
	return l
}

func separators(props properties) []byte {
	all := []byte{
		delimiterByte(props.get("field.delim", props["serialization.format"]), 1),
		delimiterByte(props["collection.delim"], 2),
		delimiterByte(props["mapkey.delim"], 3),
	}
	for _, span := range [][2]int{{4, 8}, {11, 11}, {14, 26}, {28, 31}, {0x80, 0xff}} {
		for b := span[0]; b <= span[1]; b++ {
			all = append(all, byte(b))
		}
	}
	switch {
	case isTrue(props[allNestingLevels]):
		return all
	case isTrue(props["hive.serialization.extend.nesting.levels"]):
		return all[:extendedSeparators]
	}
	return all[:defaultSeparators]
}

// delimiterByte reads a setting as Hive does: as a signed decimal byte, or else as the low byte of its first Java char.
func delimiterByte(value string, fallback byte) byte {
	if value == "" {
		return fallback
	}
	if n, err := strconv.ParseInt(value, 10, 8); err == nil {
		return byte(n)
	}
	return byte(utf16.Encode([]rune(value))[0])
}

// check refuses settings under which no file could be split back into its values.
func (l TextLayout) check(columns []Column) error {
	levels := 1
	for _, c := range columns {
		levels = max(levels, 1+c.Type.SeparatorLevels())
		if levels > len(l.Separators) {
			return fmt.Errorf("its column %s needs %d separators and Hive gives it %d: set the table property %s to true",
				c.Name, levels, len(l.Separators), allNestingLevels)
		}
	}
	special := append([]byte("\n\r"), l.Separators[:levels]...)
	if l.Escaped {
		special = append(special, l.Escape)
	}
	for i, b := range special {
		if bytes.IndexByte(special, b) < i {
			return fmt.Errorf("the byte %q has two meanings among its line ends, delimiters and escape character: change one with SET SERDEPROPERTIES", b)
		}
	}
	return nil
}

// checkReadersAgree refuses a partition whose own settings change how it is split. Hive's row reader
// obeys them, while its vectorized reader goes by the table's.
func checkReadersAgree(t *Table, p *Partition, tableProps, props properties) error {
	want := textLayout(tableProps)
	if reflect.DeepEqual(textLayout(props), want) {
		return nil
	}
	var differences []string
	for _, key := range slices.Sorted(maps.Keys(props)) {
		if !reflect.DeepEqual(textLayout(merge(tableProps, properties{key: props[key]})), want) {
			differences = append(differences, QuoteString(key)+"="+QuoteString(props[key]))
		}
	}
	return fmt.Errorf("partition %v has %s and the table does not, so Hive's two text readers would disagree: make them equal with %s SET SERDEPROPERTIES",
		p.Spec, strings.Join(differences, ", "), alter(t.Name, p.Spec))
}

func csvLayout(props properties) (CSVLayout, error) {
	l := CSVLayout{Separator: ',', Quote: '"', Escape: '"'}
	for key, field := range map[string]*byte{"separatorChar": &l.Separator, "quoteChar": &l.Quote, "escapeChar": &l.Escape} {
		value := props.get(key, string(*field))
		if value == "" || value[0] >= utf8.RuneSelf || value[0] == '\n' || value[0] == '\r' {
			return l, fmt.Errorf("its %s is %q, and only an ASCII character that is no line end is supported", key, value)
		}
		*field = value[0]
	}
	if l.Escape == '"' { // the default of the SerDe's writer, for which its reader uses a default of its own
		l.Escape = '\\'
	}
	if l.Separator == l.Quote || l.Separator == l.Escape || l.Quote == l.Escape {
		return l, fmt.Errorf("its separatorChar %q, quoteChar %q and escapeChar %q must all differ", l.Separator, l.Quote, l.Escape)
	}
	return l, nil
}

// maxSkippedLines is Hive's limit for footers, and far above any real header.
const maxSkippedLines = 100

func skippedLines(props properties) (header, footer int, err error) {
	var counts [2]int
	for i, key := range []string{"skip.header.line.count", "skip.footer.line.count"} {
		counts[i], err = strconv.Atoi(props.get(key, "0"))
		if err != nil || counts[i] < 0 || counts[i] > maxSkippedLines {
			return 0, 0, fmt.Errorf("its %s is %q, and must be a number from 0 to %d", key, props[key], maxSkippedLines)
		}
	}
	return counts[0], counts[1], nil
}
