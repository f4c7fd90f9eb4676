// Package batch holds rows as columns, in a form that belongs to neither ClickHouse nor Hive,
// and converts them from one type to another without losing anything.
package batch

// Kind is a family of types whose values a Column stores in the same way.
type Kind uint8

// The kinds. Column says where each keeps its values.
const (
	Bool Kind = iota + 1
	Int
	Decimal
	Float
	Date
	Timestamp
	String
	Binary
	List
	Map
	Struct
)

// Type is the set of values that a column can hold.
type Type struct {
	Kind Kind
	// Name is the type as its engine spells it, for messages.
	Name     string
	Nullable bool
	// Bits is the width of an Int (8 to 64) or a Float (32 or 64).
	Bits     int
	Unsigned bool
	// Precision is the number of digits in a Decimal, at most 38.
	Precision int
	// Scale is the number of digits after the point in a Decimal or in a Timestamp's seconds.
	Scale int
	// Min and Max bound a Date in days and a Timestamp in seconds, both ends included.
	Min, Max int64
	// Length, unless 0, limits a String in characters and a Binary in bytes.
	Length int
	// Padded marks Hive's char(n), which drops trailing spaces.
	Padded bool
	// Elems holds a List's element, a Map's key and value, or a Struct's fields.
	Elems []Field
}

// Field is a named column, or a part of a nested type. The parts of a List, a Map or an unnamed tuple have no name.
type Field struct {
	Name string
	Type Type
}
