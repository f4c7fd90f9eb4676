package restore

import (
	"fmt"
	"sync/atomic"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/timeformat"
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

// guessedColumns names the columns of which Hive's text leaves something out.
func (r *run) guessedColumns() (notes []string) {
	for i, column := range r.Selection.Columns {
		if column.Source.Contains(func(t chtype.Type) bool { return t.Base == "Variant" || t.Base == "Dynamic" }) {
			notes = append(notes, fmt.Sprintf("the values of %s get their types from their text, so '007' may become 7", column.Name))
		}
		format := r.Job.TimestampFormat
		tooFine := func(t chtype.Type) bool {
			return t.IsDateTime() && (format.Finest() < timeformat.Second || format.FractionDigits() < t.Scale)
		}
		if format != nil && r.Fields[i].Type.Kind != batch.Timestamp && column.Source.Contains(tooFine) {
			notes = append(notes, fmt.Sprintf("the times in %s are only as fine as timestamp_format", column.Name))
		}
	}
	return notes
}
