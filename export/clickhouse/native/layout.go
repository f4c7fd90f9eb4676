// Package native decodes the column blocks of ClickHouse's Native format, from either port.
// Decoding only finds where each column lies; Unpack, which any goroutine may run, does the work for each value.
package native

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
	_ "time/tzdata" // A worker may have no zone files.

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
)

// Zones says on which clock timestamps are shown.
type Zones struct {
	// Server is for columns with no zone of their own.
	Server *time.Location
	// Override, unless nil, is for all columns.
	Override *time.Location
}

// Of returns the zone for a column of this type.
func (z Zones) Of(t chtype.Type) (*time.Location, error) {
	switch {
	case z.Override != nil:
		return z.Override, nil
	case t.Zone == "":
		return z.Server, nil
	}
	return time.LoadLocation(t.Zone)
}

// layout is what a stream's blocks share about one column, or one part of it. It never changes.
type layout struct {
	chtype.Type
	values batch.Type
	width  int
	zone   *time.Location
	enum   enumNames
	elems  []layout
}

// enumNames is an Enum's dictionary. Spans is indexed by the number less first.
type enumNames struct {
	first int64
	spans []batch.Span
	data  []byte
}

// unnamed fills the gaps between an Enum's numbers.
var unnamed = batch.Span{Start: math.MaxUint32}

var errOtherType = errors.New("the types differ")

// newLayout takes the encoding from the type that was sent, and the zone from the one that was described:
// over HTTP the server leaves zones out.
func newLayout(sent, described chtype.Type, zones Zones) (layout, error) {
	if sent.Base != described.Base || sent.Nullable != described.Nullable || sent.Precision != described.Precision ||
		sent.Scale != described.Scale || len(sent.Elems) != len(described.Elems) {
		return layout{}, errOtherType
	}
	if !sent.IsPlain() || sent.LowCardinality && len(sent.Elems) > 0 {
		return layout{}, fmt.Errorf("type %s must be converted in the query, as by toString", sent.Name)
	}
	zone, err := zones.Of(described)
	if err != nil {
		return layout{}, err
	}
	l := layout{Type: sent, values: sent.Batch(), width: sent.Width(), zone: zone, enum: newEnumNames(sent.Enum)}
	for i, elem := range sent.Elems {
		part, err := newLayout(elem.Type, described.Elems[i].Type, zones)
		if err != nil {
			return layout{}, err
		}
		l.elems = append(l.elems, part)
	}
	return l, nil
}

func newEnumNames(names map[int16]string) enumNames {
	var e enumNames
	for i, number := range slices.Sorted(maps.Keys(names)) {
		if i == 0 {
			e.first = int64(number)
		}
		for int64(len(e.spans)) < int64(number)-e.first {
			e.spans = append(e.spans, unnamed)
		}
		start := len(e.data)
		e.data = append(e.data, names[number]...)
		e.spans = append(e.spans, batch.Span{Start: uint32(start), End: uint32(len(e.data))})
	}
	return e
}

// dictionaries counts the LowCardinality parts. Each puts a version number ahead of the whole column.
func (l *layout) dictionaries() int {
	if l.LowCardinality {
		return 1
	}
	n := 0
	for i := range l.elems {
		n += l.elems[i].dictionaries()
	}
	return n
}
