package chtype

import (
	"math"

	"ch2hive/export/batch"
)

const (
	day = 24 * 60 * 60
	// Date32 shows the years 1900 to 2299, and DateTime64 those from 1 to 9999. These count days from 1970.
	firstDate32, lastDate32         = -25567, 120529
	firstDateTime64, lastDateTime64 = -719162, 2932896
)

// Batch returns the type in which a plain type's values are unpacked.
// A timestamp's range is a day wider at each end than the instants, since it holds a wall clock.
func (t Type) Batch() batch.Type {
	b := batch.Type{Name: t.Name, Nullable: t.Nullable}
	switch t.Base {
	case "Bool":
		b.Kind = batch.Bool
	case "Float32", "Float64":
		b.Kind, b.Bits = batch.Float, 8*t.Width()
	case "Decimal":
		b.Kind, b.Precision, b.Scale = batch.Decimal, t.Precision, t.Scale
	case "Date":
		b.Kind, b.Max = batch.Date, math.MaxUint16
	case "Date32":
		b.Kind, b.Min, b.Max = batch.Date, firstDate32, lastDate32
	case "DateTime":
		b.Kind, b.Min, b.Max = batch.Timestamp, -day, math.MaxUint32+day
	case "DateTime64":
		reach := math.MaxInt64/int64(math.Pow10(max(t.Scale, 1))) + day
		b.Kind, b.Scale = batch.Timestamp, t.Scale
		b.Min, b.Max = max(firstDateTime64*day, -reach), min((lastDateTime64+1)*day-1, reach)
	case "String", "FixedString", "Enum8", "Enum16", "Nothing":
		b.Kind = batch.String
	case "Array":
		b.Kind = batch.List
	case "Map":
		b.Kind = batch.Map
	case "Tuple":
		b.Kind = batch.Struct
	default:
		b.Kind, b.Bits, b.Unsigned = batch.Int, intBits[t.Base], t.Base[0] == 'U'
	}
	for _, elem := range t.Elems {
		b.Elems = append(b.Elems, batch.Field{Name: elem.Name, Type: elem.Type.Batch()})
	}
	return b
}
