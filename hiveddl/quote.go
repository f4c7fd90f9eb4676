package hiveddl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// QuoteName quotes the name of a database, table, column or field.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteString makes a string literal of any UTF-8 text.
func QuoteString(text string) string {
	var b strings.Builder
	b.WriteByte('\'')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\'' || c == '\\':
			b.WriteByte('\\')
			b.WriteByte(c)
		// Hive expands ${variable} even inside quotes, and beeline ends a printed statement at any semicolon.
		case c < ' ' || c == 0x7f || c == ';' || strings.HasPrefix(text[i:], "${"):
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte('\'')
	return b.String()
}

// quotePartitionValue quotes a value for a PARTITION clause, where Hive strips the quotes but undoes no escapes.
// Spec.Validate refuses the values that cannot be written so, and here they only stay harmless.
func quotePartitionValue(value string) string {
	switch {
	case !fitsPartitionClause(value):
		return QuoteString(value)
	case strings.Contains(value, "'"):
		return `"` + value + `"`
	}
	return "'" + value + "'"
}

func fitsPartitionClause(value string) bool {
	bothQuotes := strings.Contains(value, "'") && strings.Contains(value, `"`)
	return !bothQuotes && !strings.Contains(value, `\`) && !strings.Contains(value, "${")
}

var javaEscape = regexp.MustCompile(`(?s)(?:\\u[0-9A-Fa-f]{4})+|\\.`)

// unescapeJava undoes the escapes in the values that Hive prints.
func unescapeJava(text string) string {
	return javaEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if i := strings.IndexByte("btnfr", escape[1]); i >= 0 {
			return "\b\t\n\f\r"[i : i+1]
		}
		var units []uint16
		for _, digits := range strings.Split(escape, `\u`)[1:] {
			if unit, err := strconv.ParseUint(digits, 16, 16); err == nil {
				units = append(units, uint16(unit))
			}
		}
		if units == nil {
			return escape[1:]
		}
		return string(utf16.Decode(units))
	})
}
