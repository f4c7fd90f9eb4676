// Package tables holds the sample tables of the demo, the benchmark and the end-to-end tests.
package tables

import (
	_ "embed" // for the SQL files
	"strconv"
	"strings"
)

var (
	//go:embed dwd_statistics.clickhouse.sql
	clickHouseSQL string
	//go:embed dwd_statistics.hive.sql
	hiveSQL string
	//go:embed dwd_statistics.fill.sql
	fillSQL string
)

// The names in the SQL files.
const (
	Source = "hurys_jw.dwd_statistics"
	Target = "hurys_db.dwd_statistics"
)

// CreateSource returns the statement that creates the statistics table in ClickHouse under the given name.
// The table forgets a day after seven days.
func CreateSource(name string) string { return strings.ReplaceAll(clickHouseSQL, Source, name) }

// CreateTarget returns the statement that creates the statistics table in Hive under the given name.
func CreateTarget(name string) string { return strings.ReplaceAll(hiveSQL, Target, name) }

// Fill returns the statement that adds rows to one day, such as 2024-10-16, of a table made by CreateSource.
// The rows are numbered from first, and the same number on the same day always gives the same row.
func Fill(name, day string, first, rows int) string {
	return strings.NewReplacer(Source, name, "@DAY@", day,
		"@FIRST@", strconv.Itoa(first), "@ROWS@", strconv.Itoa(rows)).Replace(fillSQL)
}
