package hiveddl

import (
	"fmt"
	"strings"
)

// Kind is a Hive type without its parameters.
type Kind uint8

// Every kind that a column of Hive 3 or 4 can have.
const (
	Boolean Kind = iota + 1
	TinyInt
	SmallInt
	Int
	BigInt
	Float
	Double
	Decimal
	String
	Varchar
	Char
	Binary
	Date
	Timestamp
	TimestampLocal
	Array
	Map
	Struct
	Union
	Void
)

var kindNames = [...]string{
	Boolean: "boolean", TinyInt: "tinyint", SmallInt: "smallint", Int: "int", BigInt: "bigint", Float: "float",
	Double: "double", Decimal: "decimal", String: "string", Varchar: "varchar", Char: "char", Binary: "binary",
	Date: "date", Timestamp: "timestamp", TimestampLocal: "timestamp with local time zone",
	Array: "array", Map: "map", Struct: "struct", Union: "uniontype", Void: "void",
}

func (k Kind) String() string { return kindNames[k] }

// Type is a Hive column type.
type Type struct {
	Kind             Kind
	Precision, Scale int     // of a Decimal
	Length           int     // of a Varchar or Char, in code points
	Elems            []Field // an Array's element; a Map's key and value; the members of a Struct or Union
}

// Field is a part of a nested type. Only those of a Struct have names.
type Field struct {
	Name string
	Type Type
}

// String spells the type as the metastore does.
func (t Type) String() string { return t.format(func(name string) string { return name }) }

// SQL spells the type for a statement, where a field may be named like a keyword.
func (t Type) SQL() string { return t.format(QuoteName) }

func (t Type) format(fieldName func(string) string) string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case Varchar, Char:
		return fmt.Sprintf("%v(%d)", t.Kind, t.Length)
	case Array, Map, Struct, Union:
		return t.Kind.String() + "<" + join(t.Elems, ",", func(f Field) string {
			if t.Kind == Struct {
				return fieldName(f.Name) + ":" + f.Type.format(fieldName)
			}
			return f.Type.format(fieldName)
		}) + ">"
	}
	return t.Kind.String()
}

// SeparatorLevels is how many separators, beyond the one between columns, a value takes in a text file.
func (t Type) SeparatorLevels() int {
	if len(t.Elems) == 0 {
		return 0
	}
	deepest := 0
	for _, f := range t.Elems {
		deepest = max(deepest, f.Type.SeparatorLevels())
	}
	if t.Kind == Map {
		return deepest + 2
	}
	return deepest + 1
}

func join[T any](items []T, separator string, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, separator)
}
