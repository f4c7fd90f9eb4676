// Package chtype parses the names of ClickHouse's types, and says how each is read.
package chtype

import "slices"

// Type is a parsed type name. Nullable and LowCardinality are flags, not levels; SimpleAggregateFunction,
// Nested and the geo types appear as the types that they store.
type Type struct {
	// Name is the type as the server spells it.
	Name string
	// Base is the name without arguments or wrappers, such as "Int32", "Decimal", "DateTime64" or "Array".
	Base           string
	Nullable       bool
	LowCardinality bool
	// Precision and Scale belong to a Decimal; a DateTime64 has a Scale too.
	Precision, Scale int
	// Length is the size of a FixedString.
	Length int
	// Zone is the time zone of a DateTime or DateTime64 that has its own.
	Zone string
	// Enum holds an Enum8's or Enum16's names by number.
	Enum map[int16]string
	// Elems holds an Array's element, a Map's key and value, or a Tuple's fields.
	Elems []Field
}

// Field is a part of a nested type. Only the fields of a named tuple have a Name.
type Field struct {
	Name string
	Type Type
}

// IsDate reports whether the type is Date or Date32.
func (t Type) IsDate() bool { return t.Base == "Date" || t.Base == "Date32" }

// IsDateTime reports whether the type is DateTime or DateTime64.
func (t Type) IsDateTime() bool { return t.Base == "DateTime" || t.Base == "DateTime64" }

// IsInt reports whether the type is an integer of at most 64 bits.
func (t Type) IsInt() bool { return intBits[t.Base] != 0 }

// IsText reports whether the type is String or FixedString.
func (t Type) IsText() bool { return t.Base == "String" || t.Base == "FixedString" }

// Contains reports whether the type, or one nested in it, matches.
func (t Type) Contains(match func(Type) bool) bool {
	return match(t) || slices.ContainsFunc(t.Elems, func(f Field) bool { return f.Type.Contains(match) })
}

// Width returns the bytes that a value of a plain type takes in the Native format, or 0 if that varies.
func (t Type) Width() int {
	switch t.Base {
	case "Bool", "Enum8", "Nothing":
		return 1
	case "Date", "Enum16":
		return 2
	case "Date32", "DateTime", "Float32":
		return 4
	case "DateTime64", "Float64":
		return 8
	case "FixedString":
		return t.Length
	case "Decimal":
		return decimalWidth(t.Precision)
	}
	return intBits[t.Base] / 8
}

var intBits = map[string]int{
	"Int8": 8, "Int16": 16, "Int32": 32, "Int64": 64,
	"UInt8": 8, "UInt16": 16, "UInt32": 32, "UInt64": 64,
}

func decimalWidth(precision int) int {
	switch {
	case precision <= 9:
		return 4
	case precision <= 18:
		return 8
	case precision <= 38:
		return 16
	}
	return 32
}
