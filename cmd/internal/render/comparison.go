package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ch2hive/export/verify"
)

// leadingCells is how many of a row's first cells are shown, to tell which row it is.
const leadingCells = 6

// comparisonLines shows each sample as one line for each side that has the row.
func comparisonLines(report *verify.Report) string {
	if report == nil {
		return ""
	}
	if report.Equal {
		return fmt.Sprintf("\n  %-10s Hive reads the same rows as ClickHouse holds", "verified")
	}
	var text strings.Builder
	for _, sample := range report.Samples {
		fmt.Fprintf(&text, "\n  %-10s %s", "ClickHouse", sampleRow(sample.ClickHouse, sample.Columns))
		fmt.Fprintf(&text, "\n  %-10s %s", "Hive", sampleRow(sample.Hive, sample.Columns))
	}
	return text.String()
}

// sampleRow marks the cells that differ with a star.
func sampleRow(cells []verify.Cell, differing []string) string {
	if len(cells) == 0 {
		return "(no such row, or fewer copies of it)"
	}
	var shown []string
	for i, cell := range cells {
		value := "NULL"
		if cell.Value != nil {
			value = strconv.Quote(*cell.Value)
		}
		if slices.Contains(differing, cell.Column) {
			shown = append(shown, "*"+cell.Column+"="+value)
		} else if i < leadingCells {
			shown = append(shown, cell.Column+"="+value)
		}
	}
	return strings.Join(shown, " ")
}
