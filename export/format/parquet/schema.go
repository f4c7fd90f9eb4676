package parquet

import (
	"math"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
)

// schema lists the file's columns depth first. All are optional but a map's keys.
func schema(fields []batch.Field) []meta.SchemaElement {
	out := []meta.SchemaElement{{Name: "hive_schema", NumChildren: thrift.New(int32(len(fields)))}}
	for _, f := range fields {
		out = appendElements(out, f, meta.Optional)
	}
	return out
}

func appendElements(out []meta.SchemaElement, f batch.Field, repetition meta.FieldRepetitionType) []meta.SchemaElement {
	e := element(f.Type)
	e.Name, e.RepetitionType = f.Name, thrift.New(repetition)
	out = append(out, e)
	wrapper, children := parts(f.Type)
	if wrapper != "" {
		out = append(out, meta.SchemaElement{
			Name: wrapper, RepetitionType: thrift.New(meta.Repeated), NumChildren: thrift.New(int32(len(children))),
		})
	}
	for i, child := range children {
		out = appendElements(out, child, repetitionOf(f.Type, i))
	}
	return out
}

// parts names a nested type's children, and the repeated group around those of a list or a map.
func parts(t batch.Type) (wrapper string, children []batch.Field) {
	switch t.Kind {
	case batch.List:
		return "list", []batch.Field{{Name: "element", Type: t.Elems[0].Type}}
	case batch.Map:
		return "key_value", []batch.Field{{Name: "key", Type: t.Elems[0].Type}, {Name: "value", Type: t.Elems[1].Type}}
	default:
		return "", t.Elems
	}
}

func repetitionOf(parent batch.Type, child int) meta.FieldRepetitionType {
	if parent.Kind == batch.Map && child == 0 {
		return meta.Required
	}
	return meta.Optional
}

// element describes t in the only ways that Hive 3.1 reads: INT96 for timestamps and fixed bytes for decimals.
func element(t batch.Type) meta.SchemaElement {
	var e meta.SchemaElement
	switch t.Kind {
	case batch.Bool:
		e.Type.Set(meta.Boolean)
	case batch.Int:
		e.Type.Set(meta.Int32)
		switch t.Bits {
		case 8:
			e.ConvertedType.Set(deprecated.Int8)
		case 16:
			e.ConvertedType.Set(deprecated.Int16)
		case 64:
			e.Type.Set(meta.Int64)
		}
	case batch.Float:
		e.Type.Set(meta.Double)
		if t.Bits == 32 {
			e.Type.Set(meta.Float)
		}
	case batch.Decimal:
		e.Type.Set(meta.FixedLenByteArray)
		e.TypeLength.Set(int32(decimalBytes(t.Precision)))
		e.ConvertedType.Set(deprecated.Decimal)
		e.Precision.Set(int32(t.Precision))
		e.Scale.Set(int32(t.Scale))
	case batch.Date:
		e.Type.Set(meta.Int32)
		e.ConvertedType.Set(deprecated.Date)
	case batch.Timestamp:
		e.Type.Set(meta.Int96)
	case batch.String:
		e.Type.Set(meta.ByteArray)
		e.ConvertedType.Set(deprecated.UTF8)
	case batch.Binary:
		e.Type.Set(meta.ByteArray)
	case batch.List:
		e.NumChildren.Set(1)
		e.ConvertedType.Set(deprecated.List)
	case batch.Map:
		e.NumChildren.Set(1)
		e.ConvertedType.Set(deprecated.Map)
	case batch.Struct:
		e.NumChildren.Set(int32(len(t.Elems)))
	}
	return e
}

// decimalBytes is the room for so many digits and a sign.
func decimalBytes(precision int) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}
