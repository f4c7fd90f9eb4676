package format

import (
	"fmt"

	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

// Hive's dates run from the year 1 to the year 9999.
const firstDay, lastDay = -719162, 2932896

// hiveKinds is what each Hive type holds, before its parameters.
var hiveKinds = map[hiveddl.Kind]batch.Type{
	hiveddl.Boolean:   {Kind: batch.Bool},
	hiveddl.TinyInt:   {Kind: batch.Int, Bits: 8},
	hiveddl.SmallInt:  {Kind: batch.Int, Bits: 16},
	hiveddl.Int:       {Kind: batch.Int, Bits: 32},
	hiveddl.BigInt:    {Kind: batch.Int, Bits: 64},
	hiveddl.Float:     {Kind: batch.Float, Bits: 32},
	hiveddl.Double:    {Kind: batch.Float, Bits: 64},
	hiveddl.Decimal:   {Kind: batch.Decimal},
	hiveddl.String:    {Kind: batch.String},
	hiveddl.Varchar:   {Kind: batch.String},
	hiveddl.Char:      {Kind: batch.String, Padded: true},
	hiveddl.Binary:    {Kind: batch.Binary},
	hiveddl.Date:      {Kind: batch.Date, Min: firstDay, Max: lastDay},
	hiveddl.Timestamp: {Kind: batch.Timestamp, Scale: 9, Min: firstDay * 86400, Max: lastDay*86400 + 86399},
	hiveddl.Array:     {Kind: batch.List},
	hiveddl.Map:       {Kind: batch.Map},
	hiveddl.Struct:    {Kind: batch.Struct},
}

// Fields gives the values that each Hive column can hold.
func Fields(columns []hiveddl.Column) ([]batch.Field, error) {
	fields := make([]batch.Field, len(columns))
	for i, column := range columns {
		t, ok := typeOf(column.Type)
		if !ok {
			return nil, fmt.Errorf("the Hive column %s has the type %v, which cannot be filled exactly. Fix: give it another type, such as string or timestamp", column.Name, column.Type)
		}
		fields[i] = batch.Field{Name: column.Name, Type: t}
	}
	return fields, nil
}

func typeOf(hive hiveddl.Type) (batch.Type, bool) {
	t, ok := hiveKinds[hive.Kind]
	t.Name, t.Nullable, t.Length = hive.String(), true, hive.Length
	if hive.Kind == hiveddl.Decimal {
		t.Precision, t.Scale = hive.Precision, hive.Scale
	}
	for i, part := range hive.Elems {
		elem, known := typeOf(part.Type)
		elem.Nullable = hive.Kind != hiveddl.Map || i > 0 // Hive drops an entry with a NULL key
		t.Elems, ok = append(t.Elems, batch.Field{Name: part.Name, Type: elem}), ok && known
	}
	return t, ok
}
