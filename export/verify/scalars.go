package verify

import (
	"fmt"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chsql"
)

// unfit is the form of a value that the Hive type cannot hold. Hive never gives it, so it always differs.
const unfit = "'?'"

// scalarForm returns the agreed form of a value that is not NULL.
func (s *sourceRows) scalarForm(v value, to batch.Type) string {
	switch to.Kind {
	case batch.Bool:
		if v.Kind == batch.String {
			return with(s.text(v), "multiIf(@ IN ('1', 't', 'T', 'true', 'True', 'TRUE'), '1', @ IN ('0', 'f', 'F', 'false', 'False', 'FALSE'), '0', "+unfit+")")
		}
		return s.numberForm(v)
	case batch.Int, batch.Decimal:
		return s.numberForm(v)
	case batch.Float:
		return s.floatForm(v, to.Bits)
	case batch.Date:
		return replace(s.timeForm(v, nil), ` 00:00:00$`, "")
	case batch.Timestamp:
		return s.timeForm(v, s.options.TimestampFormat)
	case batch.Binary:
		return "hex(" + s.text(v) + ")"
	}
	return with(s.jobText(v), "concat(toString(length(@)), ':', @)")
}

// jobText spells a value as the job has it in a string column.
func (s *sourceRows) jobText(v value) string {
	if v.Kind == batch.Timestamp && s.options.TimestampFormat != nil {
		return formatTime(s.text(v), v.Scale, s.options.TimestampFormat)
	}
	return s.text(v)
}

// text spells a value as ClickHouse shows it.
func (s *sourceRows) text(v value) string {
	switch {
	case v.declared.Base == "FixedString": // toString would drop the zero bytes at its end
		return "concat(" + v.sql + ", '')"
	case v.Kind == batch.Timestamp:
		return fmt.Sprintf("toString(%s, %s)", v.sql, chsql.Literal(s.zones[v.declared.Zone]))
	case v.Kind == batch.Decimal && v.Scale > 0 && !s.client.Version().AtLeast(22, 3): // older servers may pad the fraction
		return trimZeros("toString(" + v.sql + ")")
	}
	return "toString(" + v.sql + ")"
}

func trimZeros(text string) string {
	return fmt.Sprintf(`replaceRegexpOne(%s, %s, '\\1')`, text, trailingZeros)
}

func replace(text, pattern, replacement string) string {
	return fmt.Sprintf("replaceRegexpOne(%s, %s, %s)", text, chsql.Literal(pattern), chsql.Literal(replacement))
}

func extract(text, pattern string) string {
	return fmt.Sprintf("extract(%s, %s)", text, chsql.Literal(pattern))
}

func matches(text, pattern string) string {
	return fmt.Sprintf("match(%s, %s)", text, chsql.Literal(pattern))
}
