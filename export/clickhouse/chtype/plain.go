package chtype

import (
	"fmt"
	"strings"

	"ch2hive/export/clickhouse/chsql"
)

// conversion turns a type that the decoder does not know into one that it does, and loses nothing.
type conversion struct {
	// sql converts the expression that stands for %[1]s.
	sql string
	// result is the type that it gives.
	result string
}

var (
	asText         = conversion{"toString(%[1]s)", "String"}
	asJSON         = conversion{"toJSONString(%[1]s)", "String"}
	asNullableText = conversion{"if(isNull(%[1]s), NULL, toString(%[1]s))", "Nullable(String)"}

	conversions = map[string]conversion{
		"Int128": asText, "UInt128": asText, "Int256": asText, "UInt256": asText,
		"UUID": asText, "Time": asText, "Time64": asText,
		"JSON": asJSON, "Object": asJSON,
		"Variant": asNullableText, "Dynamic": asNullableText, "Geometry": asNullableText,
		"IPv4":     {"IPv4NumToString(%[1]s)", "String"},
		"IPv6":     {"IPv6NumToString(%[1]s)", "String"},
		"BFloat16": {"toFloat32(%[1]s)", "Float32"},
	}
)

func (t Type) conversion() (conversion, bool) {
	if t.Base == "Decimal" && t.Precision > 38 {
		return asText, true
	}
	c, ok := conversions[t.Base]
	return c, ok
}

// IsPlain reports whether the type is read as it is, with all that is nested in it.
func (t Type) IsPlain() bool { return !t.Contains(Type.isExotic) }

func (t Type) isExotic() bool {
	_, converted := t.conversion()
	return converted || t.Width() == 0 && t.Base != "String" && len(t.Elems) == 0
}

// HasState reports whether the type is or holds an aggregate function's state.
func (t Type) HasState() bool {
	return t.Contains(func(t Type) bool { return t.Base == "AggregateFunction" })
}

// Plain wraps expr, which has this type, so that it gives a plain one. Aggregate states are only finalized:
// the server knows what type that gives, and it may need Plain again.
func (t Type) Plain(expr string) (string, error) { return t.plain(expr, 0) }

func (t Type) plain(expr string, depth int) (string, error) {
	if c, ok := t.conversion(); ok {
		return fmt.Sprintf(c.sql, expr), nil
	}
	switch {
	case t.IsPlain():
		return expr, nil
	case t.Base == "AggregateFunction":
		return "finalizeAggregation(" + expr + ")", nil
	case t.Base == "Array":
		item := fmt.Sprintf("ch2hive_item%d", depth)
		body, err := t.Elems[0].Type.plain(item, depth+1)
		return fmt.Sprintf("arrayMap(%s -> %s, %s)", item, body, expr), err
	case t.Contains(Type.isUnreadable):
		return "", fmt.Errorf("type %s cannot be read exactly", t.Name)
	}
	// Only CAST keeps a tuple's names and a map's kind on every version.
	return fmt.Sprintf("CAST(%s AS %s)", expr, t.plainName()), nil
}

func (t Type) isUnreadable() bool {
	_, converted := t.conversion()
	return t.isExotic() && !converted
}

func (t Type) plainName() string {
	if t.IsPlain() {
		return t.Name
	}
	name := t.spell(Type.plainName)
	if c, ok := t.conversion(); ok {
		name = c.result
	}
	if t.Nullable {
		return "Nullable(" + name + ")"
	}
	return name
}

// spell writes a nested type's name from those of its parts.
func (t Type) spell(name func(Type) string) string {
	parts := make([]string, len(t.Elems))
	for i, elem := range t.Elems {
		parts[i] = name(elem.Type)
		if elem.Name != "" {
			parts[i] = chsql.Ident(elem.Name) + " " + parts[i]
		}
	}
	return t.Base + "(" + strings.Join(parts, ", ") + ")"
}
