package hs2

import (
	"errors"
	"strconv"

	"github.com/beltran/gohive/hiveserver"
)

// Row is one row of a result, with nil for NULL. Binary cells hold their raw bytes, and floats are in Go's
// shortest form (NaN, +Inf). Decimals, dates, timestamps and nested values are as Hive prints them.
type Row = []*string

var errRowSet = errors.New("HiveServer2 sent a result that is not in columns of equal length")

func decodeRows(set *hiveserver.TRowSet) ([]Row, error) {
	if set == nil || len(set.Rows) > 0 || len(set.BinaryColumns) > 0 {
		return nil, errRowSet
	}
	var rows []Row
	for c, column := range set.Columns {
		values, nulls, known := decodeColumn(column)
		if c == 0 {
			rows = makeRows(len(values), len(set.Columns))
		}
		if !known || len(values) != len(rows) {
			return nil, errRowSet
		}
		for r := range values {
			// The bitmap ends at its last set bit.
			if r/8 >= len(nulls) || nulls[r/8]&(1<<(r%8)) == 0 {
				rows[r][c] = &values[r]
			}
		}
	}
	return rows, nil
}

func makeRows(count, width int) []Row {
	cells := make([]*string, count*width)
	rows := make([]Row, count)
	for r := range rows {
		rows[r] = cells[r*width : (r+1)*width : (r+1)*width]
	}
	return rows
}

func decodeColumn(c *hiveserver.TColumn) (values []string, nulls []byte, known bool) {
	switch {
	case c.StringVal != nil:
		return c.StringVal.Values, c.StringVal.Nulls, true
	case c.BinaryVal != nil:
		return formatAll(c.BinaryVal.Values, func(b []byte) string { return string(b) }), c.BinaryVal.Nulls, true
	case c.BoolVal != nil:
		return formatAll(c.BoolVal.Values, strconv.FormatBool), c.BoolVal.Nulls, true
	case c.ByteVal != nil:
		return formatAll(c.ByteVal.Values, formatInt), c.ByteVal.Nulls, true
	case c.I16Val != nil:
		return formatAll(c.I16Val.Values, formatInt), c.I16Val.Nulls, true
	case c.I32Val != nil:
		return formatAll(c.I32Val.Values, formatInt), c.I32Val.Nulls, true
	case c.I64Val != nil:
		return formatAll(c.I64Val.Values, formatInt), c.I64Val.Nulls, true
	case c.DoubleVal != nil:
		return formatAll(c.DoubleVal.Values, formatFloat), c.DoubleVal.Nulls, true
	}
	return nil, nil, false
}

func formatAll[T any](values []T, format func(T) string) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = format(v)
	}
	return texts
}

func formatInt[T int8 | int16 | int32 | int64](v T) string { return strconv.FormatInt(int64(v), 10) }

func formatFloat(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
