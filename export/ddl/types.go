package ddl

import (
	"fmt"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/hiveddl"
)

var (
	sameKinds = map[batch.Kind]hiveddl.Kind{
		batch.Bool: hiveddl.Boolean, batch.Date: hiveddl.Date, batch.Timestamp: hiveddl.Timestamp, batch.String: hiveddl.String,
		batch.List: hiveddl.Array, batch.Map: hiveddl.Map, batch.Struct: hiveddl.Struct,
	}
	integers = map[int]hiveddl.Kind{8: hiveddl.TinyInt, 16: hiveddl.SmallInt, 32: hiveddl.Int, 64: hiveddl.BigInt}
	floats   = map[int]hiveddl.Kind{32: hiveddl.Float, 64: hiveddl.Double}
)

// typeFor returns the narrowest Hive type that holds every value of t, which is how the declared type is read.
// With rawBytes, strings become binary.
func typeFor(t batch.Type, declared chtype.Type, rawBytes bool) hiveddl.Type {
	switch {
	case t.Kind == batch.Int && t.Unsigned && t.Bits == 64:
		return hiveddl.Type{Kind: hiveddl.Decimal, Precision: 20}
	case t.Kind == batch.Int && t.Unsigned:
		return hiveddl.Type{Kind: integers[2*t.Bits]}
	case t.Kind == batch.Int:
		return hiveddl.Type{Kind: integers[t.Bits]}
	case t.Kind == batch.Float:
		return hiveddl.Type{Kind: floats[t.Bits]}
	case t.Kind == batch.Decimal:
		return hiveddl.Type{Kind: hiveddl.Decimal, Precision: t.Precision, Scale: t.Scale}
	case rawBytes && declared.IsText():
		return hiveddl.Type{Kind: hiveddl.Binary}
	}
	hive := hiveddl.Type{Kind: sameKinds[t.Kind]}
	for i, part := range t.Elems {
		field := hiveddl.Field{Name: strings.ToLower(part.Name), Type: typeFor(part.Type, declared.Elems[i].Type, rawBytes)}
		if t.Kind == batch.Struct && field.Name == "" {
			field.Name = fmt.Sprintf("col%d", i+1) // as Hive's own struct() names them
		}
		hive.Elems = append(hive.Elems, field)
	}
	return hive
}

func holdsText(t hiveddl.Type) bool {
	for _, part := range t.Elems {
		if holdsText(part.Type) {
			return true
		}
	}
	return t.Kind == hiveddl.String || t.Kind == hiveddl.Varchar || t.Kind == hiveddl.Char
}

func isNested(c hiveddl.Column) bool { return len(c.Type.Elems) > 0 }
