package parquet

import (
	"bytes"
	"errors"
	"math"
	"unicode/utf8"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
)

// decoder appends a value that is not NULL to a column whose Nulls already has an entry for it.
type decoder func(c *batch.Column, v *parquetgo.Value) error

// newDecoder returns nil where Hive would have to convert the stored type to t.
func newDecoder(t batch.Type, e *meta.SchemaElement, clock clock) (decoder, error) {
	physical, integer := e.Type.V, e.Type.V == meta.Int32 || e.Type.V == meta.Int64
	is := func(first, last deprecated.ConvertedType) bool {
		return e.ConvertedType.Valid && e.ConvertedType.V >= first && e.ConvertedType.V <= last
	}
	plain, decimal := !e.ConvertedType.Valid && e.LogicalType.Value == nil, is(deprecated.Decimal, deprecated.Decimal)
	switch {
	case t.Kind == batch.Bool && physical == meta.Boolean:
		return decodeBool, nil
	case t.Kind == batch.Int && integer && (plain || is(deprecated.Int8, deprecated.Int64)):
		return intDecoder(math.MinInt64>>(64-t.Bits), math.MaxInt64>>(64-t.Bits)), nil
	case t.Kind == batch.Int && integer && is(deprecated.Uint8, deprecated.Uint64):
		return intDecoder(0, math.MaxInt64>>(64-t.Bits)), nil
	case t.Kind == batch.Float && (physical == meta.Float || physical == meta.Double && t.Bits == 64):
		return decodeFloat, nil
	case t.Kind == batch.Decimal && decimal && int(e.Scale.V) == t.Scale && int(e.Precision.V) <= t.Precision:
		return decodeDecimal, nil
	case t.Kind == batch.Date && physical == meta.Int32 && is(deprecated.Date, deprecated.Date):
		return clock.decodeDate, nil
	case t.Kind == batch.Timestamp:
		return clock.timestampDecoder(e)
	case (t.Kind == batch.String || t.Kind == batch.Binary) && physical == meta.ByteArray && !decimal:
		return stringDecoder(t), nil
	default:
		return nil, nil
	}
}

func decodeBool(c *batch.Column, v *parquetgo.Value) error {
	c.Ints = append(c.Ints, int64(v.Byte()))
	return nil
}

func integer(v *parquetgo.Value) int64 {
	if v.Kind() == parquetgo.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// intDecoder gives NULL outside the range, as Hive does. That includes unsigned values with the top bit set.
func intDecoder(least, greatest int64) decoder {
	return func(c *batch.Column, v *parquetgo.Value) error {
		n := integer(v)
		if n < least || n > greatest {
			n, c.Nulls[len(c.Ints)] = 0, 1
		}
		c.Ints = append(c.Ints, n)
		return nil
	}
}

func decodeFloat(c *batch.Column, v *parquetgo.Value) error {
	if v.Kind() == parquetgo.Float {
		c.Floats = append(c.Floats, float64(v.Float()))
	} else {
		c.Floats = append(c.Floats, v.Double())
	}
	return nil
}

func decodeDecimal(c *batch.Column, v *parquetgo.Value) error {
	if v.Kind() == parquetgo.Int32 || v.Kind() == parquetgo.Int64 {
		c.Ints, c.High = append(c.Ints, integer(v)), append(c.High, integer(v)>>63)
		return nil
	}
	digits := v.ByteArray()
	if len(digits) == 0 || len(digits) > 16 {
		return errors.New("a decimal is not 1 to 16 bytes long")
	}
	high := int64(int8(digits[0])) >> 7
	low := uint64(high)
	for _, b := range digits {
		high, low = high<<8|int64(low>>56), low<<8|uint64(b)
	}
	c.Ints, c.High = append(c.Ints, int64(low)), append(c.High, high)
	return nil
}

// stringDecoder cuts a varchar or a char to its length, as Hive does, and drops a char's padding.
func stringDecoder(t batch.Type) decoder {
	return func(c *batch.Column, v *parquetgo.Value) error {
		text := v.ByteArray()
		if t.Length > 0 && len(text) > t.Length {
			end := 0
			for range t.Length {
				_, size := utf8.DecodeRune(text[end:])
				end += size
			}
			text = text[:end]
		}
		if t.Padded {
			text = bytes.TrimRight(text, " ")
		}
		c.Spans = append(c.Spans, batch.Span{Start: uint32(len(c.Data)), End: uint32(len(c.Data) + len(text))})
		c.Data = append(c.Data, text...)
		return nil
	}
}
