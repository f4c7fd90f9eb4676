// Package formattest makes random tables of awkward values, and checks that real readers get them back from a format's files.
package formattest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"ch2hive/export/batch"
)

// Scalar types, named as Hive names them.
var (
	Boolean   = batch.Type{Kind: batch.Bool, Name: "boolean", Nullable: true}
	Tinyint   = batch.Type{Kind: batch.Int, Name: "tinyint", Nullable: true, Bits: 8}
	Smallint  = batch.Type{Kind: batch.Int, Name: "smallint", Nullable: true, Bits: 16}
	Int       = batch.Type{Kind: batch.Int, Name: "int", Nullable: true, Bits: 32}
	Bigint    = batch.Type{Kind: batch.Int, Name: "bigint", Nullable: true, Bits: 64}
	Float     = batch.Type{Kind: batch.Float, Name: "float", Nullable: true, Bits: 32}
	Double    = batch.Type{Kind: batch.Float, Name: "double", Nullable: true, Bits: 64}
	Date      = batch.Type{Kind: batch.Date, Name: "date", Nullable: true, Min: firstDay, Max: lastDay}
	Timestamp = batch.Type{Kind: batch.Timestamp, Name: "timestamp", Nullable: true, Scale: 9, Min: firstDay * day, Max: (lastDay+1)*day - 1}
	String    = batch.Type{Kind: batch.String, Name: "string", Nullable: true}
	Varchar   = batch.Type{Kind: batch.String, Name: "varchar(12)", Nullable: true, Length: 12}
	Char      = batch.Type{Kind: batch.String, Name: "char(6)", Nullable: true, Length: 6, Padded: true}
	Binary    = batch.Type{Kind: batch.Binary, Name: "binary", Nullable: true}
)

const (
	day = 86400
	// The years 1 to 9999, in days since 1970.
	firstDay, lastDay = -719162, 2932896
)

// Decimal returns a decimal type.
func Decimal(precision, scale int) batch.Type {
	return batch.Type{Kind: batch.Decimal, Name: fmt.Sprintf("decimal(%d,%d)", precision, scale), Nullable: true, Precision: precision, Scale: scale}
}

// List returns an array type.
func List(element batch.Type) batch.Type {
	return batch.Type{Kind: batch.List, Name: "array<" + element.Name + ">", Nullable: true, Elems: []batch.Field{{Type: element}}}
}

// Map returns a map type.
func Map(key, value batch.Type) batch.Type {
	key.Nullable = false
	return batch.Type{Kind: batch.Map, Name: "map<" + key.Name + "," + value.Name + ">", Nullable: true, Elems: []batch.Field{{Type: key}, {Type: value}}}
}

// Struct returns a struct type whose fields are f0, f1 and so on.
func Struct(types ...batch.Type) batch.Type {
	t := batch.Type{Kind: batch.Struct, Nullable: true}
	var names []string
	for i, field := range types {
		t.Elems = append(t.Elems, batch.Field{Name: fmt.Sprint("f", i), Type: field})
		names = append(names, fmt.Sprintf("f%d:%s", i, field.Name))
	}
	t.Name = "struct<" + strings.Join(names, ",") + ">"
	return t
}

// Scalars returns every type that is not nested.
func Scalars() []batch.Type {
	return []batch.Type{
		Boolean, Tinyint, Smallint, Int, Bigint, Float, Double, Date, Timestamp, String, Varchar, Char, Binary,
		Decimal(1, 0), Decimal(10, 2), Decimal(18, 18), Decimal(19, 4), Decimal(38, 0), Decimal(38, 10),
	}
}

// Fields names the types c1, c2 and so on, after a first column id that numbers the rows.
func Fields(types ...batch.Type) []batch.Field {
	fields := []batch.Field{{Name: "id", Type: Bigint}}
	for i, t := range types {
		fields = append(fields, batch.Field{Name: fmt.Sprint("c", i+1), Type: t})
	}
	return fields
}

// Schema returns the Fields of every scalar type, some simple nested ones, and so many random ones up to three levels deep.
func Schema(r *rand.Rand, random int) []batch.Field {
	types := append(Scalars(), List(Int), List(String), Map(String, Bigint), Struct(Int, String))
	for range random {
		types = append(types, randomNested(r, 3))
	}
	return Fields(types...)
}

func randomNested(r *rand.Rand, depth int) batch.Type {
	inner := func() batch.Type {
		if depth > 1 && r.IntN(3) > 0 {
			return randomNested(r, depth-1)
		}
		return pick(r, Scalars()...)
	}
	switch r.IntN(3) {
	case 0:
		return List(inner())
	case 1:
		return Map(pick(r, String, Int, Bigint, Date, Decimal(10, 2)), inner())
	default:
		return Struct(inner(), inner())
	}
}

// Columns spells the fields as CREATE TABLE takes them.
func Columns(fields []batch.Field) string {
	var columns []string
	for _, f := range fields {
		columns = append(columns, f.Name+" "+f.Type.Name)
	}
	return strings.Join(columns, ", ")
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }
