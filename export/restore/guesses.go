package restore

import (
	"fmt"
	"sync/atomic"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chtype"
)

// guesses counts the values in Hive that stand for either of two in ClickHouse.
type guesses struct{ repeatedTimes, nullStrings atomic.Int64 }

func (g *guesses) notes() (notes []string) {
	if n := g.repeatedTimes.Load(); n > 0 {
		notes = append(notes, fmt.Sprintf("%d times lie in an hour that the clocks showed twice, and count as the first", n))
	}
	if n := g.nullStrings.Load(); n > 0 {
		notes = append(notes, fmt.Sprintf("%d strings equal null_string, and count as NULL", n))
	}
	return notes
}

// guessedTypes names the columns whose values each have a type of their own, which their text in Hive does not say.
func guessedTypes(columns []clickhouse.Column) (notes []string) {
	for _, column := range columns {
		if column.Source.Contains(func(t chtype.Type) bool { return t.Base == "Variant" || t.Base == "Dynamic" }) {
			notes = append(notes, fmt.Sprintf("the values of %s get their types from their text, so '007' may become 7", column.Name))
		}
	}
	return notes
}
