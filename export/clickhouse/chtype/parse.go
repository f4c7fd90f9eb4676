package chtype

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ch2hive/export/clickhouse/chsql"
)

const (
	maxDepth       = 100
	maxFixedString = 1<<24 - 1
)

var errArguments = errors.New("its arguments are not understood")

// synonyms are stored exactly as the types that they stand for.
var synonyms = map[string]string{
	"Point":           "Tuple(Float64, Float64)",
	"Ring":            "Array(Point)",
	"LineString":      "Array(Point)",
	"MultiPoint":      "Array(Point)",
	"MultiLineString": "Array(LineString)",
	"Polygon":         "Array(Ring)",
	"MultiPolygon":    "Array(Polygon)",
}

var decimalPrecisions = map[string]int{"Decimal32": 9, "Decimal64": 18, "Decimal128": 38, "Decimal256": 76}

// Parse reads a type's name as the server prints it. A Base that it does not know is no error: Plain refuses it.
func Parse(name string) (Type, error) {
	t, err := parser(name).parse(chsql.Scan(name))
	if err != nil {
		return Type{}, fmt.Errorf("ClickHouse type %.200q: %w", name, err)
	}
	return t, nil
}

// parser is the text that the tokens come from.
type parser string

func (p parser) parse(tokens chsql.Tokens) (Type, error) {
	if len(tokens) == 0 || tokens[0].Kind != chsql.Word {
		return Type{}, errors.New("a type's name is missing")
	}
	if tokens[0].Depth > maxDepth {
		return Type{}, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	if slices.ContainsFunc(tokens, func(t chsql.Token) bool { return t.Is("#") }) { // on one line it could start a comment
		return Type{}, errors.New("it has a # outside quotes")
	}
	inside := tokens.Inside()
	if len(tokens) > 1 && (!tokens[1].Is("(") || len(inside) != len(tokens)-3) {
		return Type{}, errors.New("its parentheses do not match")
	}
	t, err := p.build(tokens[0].Text, inside.Split())
	t.Name = p.oneLine(tokens)
	return t, err
}

// oneLine undoes the line breaks and indents with which DESCRIBE prints tuples.
func (p parser) oneLine(tokens chsql.Tokens) string {
	var name strings.Builder
	for i, token := range tokens {
		if i > 0 && tokens[i-1].End < token.Start && !tokens[i-1].Is("(") {
			name.WriteByte(' ')
		}
		name.WriteString(string(p[token.Start:token.End]))
	}
	return name.String()
}

func (p parser) build(base string, args []chsql.Tokens) (t Type, err error) {
	if synonym, ok := synonyms[base]; ok {
		return Parse(synonym)
	}
	t.Base = base
	switch base {
	case "Nullable", "LowCardinality", "SimpleAggregateFunction":
		return p.wrapped(base, args)
	case "Array", "Map", "Tuple":
		t.Elems, err = p.fields(args)
		if base == "Array" && len(args) != 1 || base == "Map" && len(args) != 2 {
			err = errArguments
		}
	case "Nested":
		t, err = p.build("Tuple", args)
		t.Name = t.spell(func(elem Type) string { return elem.Name })
		t = Type{Base: "Array", Elems: []Field{{Type: t}}}
	case "Enum8", "Enum16":
		t.Enum, err = p.enum(args)
	case "FixedString":
		t.Length, err = p.number(args, 0, 1, maxFixedString)
	case "Decimal":
		if t.Precision, err = p.number(args, 0, 1, 76); err == nil {
			t.Scale, err = p.number(args, 1, 0, t.Precision)
		}
	case "Decimal32", "Decimal64", "Decimal128", "Decimal256":
		t.Base, t.Precision = "Decimal", decimalPrecisions[base]
		t.Scale, err = p.number(args, 0, 0, t.Precision)
	case "DateTime":
		t.Zone = zone(args)
	case "DateTime64":
		t.Zone = zone(args)
		t.Scale, err = p.number(args, 0, 0, 9)
	}
	return t, err
}

func (p parser) wrapped(wrapper string, args []chsql.Tokens) (Type, error) {
	if wrapper == "SimpleAggregateFunction" && len(args) > 0 {
		args = args[1:]
	}
	if len(args) != 1 {
		return Type{}, errArguments
	}
	t, err := p.parse(args[0])
	t.Nullable = t.Nullable || wrapper == "Nullable"
	t.LowCardinality = t.LowCardinality || wrapper == "LowCardinality"
	return t, err
}

func (p parser) fields(args []chsql.Tokens) ([]Field, error) {
	fields := make([]Field, len(args))
	for i, arg := range args {
		if len(arg) > 1 && arg[0].IsName() && arg[1].Kind == chsql.Word {
			fields[i].Name, arg = arg[0].Text, arg[1:]
		}
		var err error
		if fields[i].Type, err = p.parse(arg); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (p parser) enum(args []chsql.Tokens) (map[int16]string, error) {
	if len(args) == 0 {
		return nil, errArguments
	}
	names := make(map[int16]string, len(args))
	for _, arg := range args {
		if len(arg) < 3 || arg[0].Kind != chsql.String || !arg[1].Is("=") {
			return nil, errArguments
		}
		number, err := strconv.ParseInt(arg[2:].In(string(p)), 10, 16)
		if err != nil {
			return nil, errArguments
		}
		names[int16(number)] = arg[0].Text
	}
	return names, nil
}

func (p parser) number(args []chsql.Tokens, i, least, most int) (int, error) {
	if i >= len(args) {
		return 0, errArguments
	}
	n, err := strconv.Atoi(args[i].In(string(p)))
	if err != nil || n < least || n > most {
		return 0, errArguments
	}
	return n, nil
}

func zone(args []chsql.Tokens) string {
	for _, arg := range args {
		if arg[0].Kind == chsql.String {
			return arg[0].Text
		}
	}
	return ""
}
