package clickhouse

import (
	"fmt"
	"strings"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chtype"
)

// rowHash returns the SQL for a hash of each row. A fingerprint is the sum of these, modulo 2^64.
// cell gives the SQL for column i.
func (s Selection) rowHash(version chconn.Version, cell func(i int) string) string {
	parts := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		parts[i] = hashable(cell(i), column.wire, version)
	}
	// Outside a tuple, one NULL would make the whole hash NULL.
	return "cityHash64(tuple(" + strings.Join(parts, ", ") + "))"
}

// hashOfValues is rowHash for a query that does not select the columns.
func (s Selection) hashOfValues(version chconn.Version) string {
	return s.rowHash(version, func(i int) string { return s.Columns[i].plain })
}

// hashable turns a cell into arguments that cityHash64 takes, and that differ whenever the cells do.
func hashable(cell string, t chtype.Type, version chconn.Version) string {
	switch {
	case t.Contains(hidesValue), len(t.Elems) > 0 && !hashesAll(version):
		return "toString(tuple(" + cell + "))"
	case hashesAll(version):
		return cell
	case t.Base == "Decimal" && t.Nullable:
		return fmt.Sprintf("isNull(%[1]s), ifNull(reinterpretAsString(%[1]s), '')", cell)
	case t.Base == "Decimal":
		return "reinterpretAsString(" + cell + ")"
	case !t.Nullable:
		return cell
	case t.IsInt() && t.Width() < 8:
		return "ifNull(" + cell + ", toInt64(4294967296))"
	}
	// What lies under a NULL is arbitrary, so it must not be hashed.
	return fmt.Sprintf("isNull(%[1]s), ifNull(%[1]s, %s)", cell, zeroOf(t))
}

// hashesAll reports whether a server hashes every plain type. Older ones take no NULLs, and the oldest no decimals or nested tuples.
func hashesAll(version chconn.Version) bool { return version.AtLeast(24, 3) }

// hidesValue reports whether a type's stored bytes do not say what its value is.
func hidesValue(t chtype.Type) bool { return t.Enum != nil || t.Base == "Nothing" }

func zeroOf(t chtype.Type) string {
	switch t.Base {
	case "String", "FixedString":
		return "''"
	case "DateTime64":
		return fmt.Sprintf("toDateTime64(0, %d)", t.Scale)
	case "Bool":
		return "0"
	}
	return "to" + t.Base + "(0)"
}
