package orc

import "ch2hive/export/batch"

// The values of Type.Kind.
const (
	typeBoolean = iota
	typeByte
	typeShort
	typeInt
	typeLong
	typeFloat
	typeDouble
	typeString
	typeBinary
	typeTimestamp
	typeList
	typeMap
	typeStruct
	_ // union
	typeDecimal
	typeDate
	typeVarchar
	typeChar
)

var (
	plainKinds = map[batch.Kind]uint64{
		batch.Bool: typeBoolean, batch.Decimal: typeDecimal, batch.Date: typeDate, batch.Timestamp: typeTimestamp,
		batch.String: typeString, batch.Binary: typeBinary, batch.List: typeList, batch.Map: typeMap, batch.Struct: typeStruct,
	}
	intKinds   = map[int]uint64{8: typeByte, 16: typeShort, 32: typeInt, 64: typeLong}
	floatKinds = map[int]uint64{32: typeFloat, 64: typeDouble}
)

func kindOf(t batch.Type) uint64 {
	switch {
	case t.Kind == batch.Int:
		return intKinds[t.Bits]
	case t.Kind == batch.Float:
		return floatKinds[t.Bits]
	case t.Kind == batch.String && t.Padded:
		return typeChar
	case t.Kind == batch.String && t.Length > 0:
		return typeVarchar
	default:
		return plainKinds[t.Kind]
	}
}

// flatten appends t and all within it, depth first. A type's place in the list is its column's id.
func flatten(types []batch.Type, t batch.Type) []batch.Type {
	types = append(types, t)
	for _, e := range t.Elems {
		types = flatten(types, e.Type)
	}
	return types
}

// describe returns the Type message of the column with this id.
func describe(t batch.Type, id int) message {
	const kind, subtypes, fieldNames, maximumLength, precision, scale = 1, 2, 3, 4, 5, 6
	var children []uint64
	for next := id + 1; len(children) < len(t.Elems); {
		children = append(children, uint64(next))
		next += len(flatten(nil, t.Elems[len(children)-1].Type))
	}
	m := message{}.uint(kind, kindOf(t)).packed(subtypes, children...)
	switch kindOf(t) {
	case typeStruct:
		for _, e := range t.Elems {
			m = m.bytes(fieldNames, []byte(e.Name))
		}
	case typeChar, typeVarchar:
		m = m.uint(maximumLength, uint64(t.Length))
	case typeDecimal:
		m = m.uint(precision, uint64(t.Precision)).uint(scale, uint64(t.Scale))
	}
	return m
}
