//go:build stack

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// withEngine makes {db}.t on both sides, with each insert in a part of its own, and a job for each choice of final.
func withEngine(t *testing.T, engine string, inserts ...string) *stacktest.Env {
	t.Parallel()
	e := stacktest.New(t)
	e.ClickHouse("CREATE TABLE {db}.t (day Date, k Int32, v Int32, sign Int8) ENGINE = " + engine)
	e.ClickHouse("SYSTEM STOP MERGES {db}.t")
	for _, values := range inserts {
		e.ClickHouse("INSERT INTO {db}.t VALUES " + values)
	}
	createTextTable(e, "t", "k int, v int, sign tinyint")
	return e.With("CH2HIVE_CONFIG=" + e.File("jobs.yaml", `
defaults: {source: {db}.t, target: {db}.t}
jobs: {auto: {final: auto}, merged: {final: true}, raw: {final: false}}
`))
}

func onDay(command, job string, more ...string) []string {
	return append([]string{command, job, "--date", restoredDay, "--json"}, more...)
}

func TestCancelRowsForOtherDaysAreNeverDroppedUnasked(t *testing.T) {
	e := withEngine(t, "CollapsingMergeTree(sign) PARTITION BY day ORDER BY k",
		"('2024-10-15', 1, 10, 1), ('2024-10-15', 3, 1, 1)", "('2024-10-15', 3, 1, -1)", "('2024-10-16', 1, 10, -1), ('2024-10-16', 2, 7, 1)")
	require.Equal(t, 1, e.OK("sync", "auto", "--date", "2024-10-15", "--json").Line().Rows)
	e.Run(onDay("sync", "auto")...).RequireCode(3, "1 cancel rows")
	require.Equal(t, 1, e.OK(onDay("sync", "merged")...).Line().Rows)
	e.Run(onDay("restore", "merged")...).RequireCode(3, "1 cancel rows")
	require.Equal(t, 2, e.OK(onDay("sync", "raw", "--force")...).Line().Rows)
	e.OK(onDay("restore", "raw")...)
	require.Equal(t, "(7)", sortedRows(e, "SELECT sum(v * sign) FROM {db}.t"))

	e.ClickHouse("CREATE VIEW {db}.sums AS SELECT day, toInt32(sum(v * sign)) AS total FROM {db}.t GROUP BY day")
	createTextTable(e, "sums", "total int")
	e.OK(on("{db}.sums", "sync", "--date", restoredDay)...)
	require.Equal(t, stacktest.Rows{{"-3"}}, e.Hive("SELECT total FROM {db}.sums"))
}

func TestRestoreNeedsACollapsingTablesSign(t *testing.T) {
	e := withEngine(t, "VersionedCollapsingMergeTree(sign, v) PARTITION BY day ORDER BY k")
	createTextTable(e, "h", "k int, v int")
	hiveDay(e, "h", restoredDay, "1,2\n")
	e.Run(restoreArgs("h", "t", restoredDay)...).RequireCode(3, "DEFAULT 1")
	e.ClickHouse("CREATE TABLE {db}.u (day Date, k Int32, v Int32, sign Int8 DEFAULT 1) ENGINE = CollapsingMergeTree(sign) PARTITION BY day ORDER BY k")
	e.OK(restoreArgs("h", "t", restoredDay, "--into", "{db}.u")...)
	require.Equal(t, "(1,2)", sortedRows(e, "SELECT k, v FROM {db}.u FINAL"))
}

func TestRestoreNeverLetsRowOrderPickAVersion(t *testing.T) {
	for engine, code := range map[string]int{"ReplacingMergeTree": 3, "ReplacingMergeTree(v)": 0} {
		t.Run(engine, func(t *testing.T) {
			e := withEngine(t, engine+" PARTITION BY day ORDER BY k", "('2024-10-16', 1, 1, 0)", "('2024-10-16', 1, 2, 0)")
			require.Equal(t, 2, e.OK(onDay("sync", "raw")...).Line().Rows)
			e.Run(onDay("restore", "raw")...).RequireCode(code)
			require.Equal(t, "(2)", sortedRows(e, "SELECT v FROM {db}.t FINAL"))
		})
	}
}

func TestSumsThatSpanDaysAreRefused(t *testing.T) {
	for keys, code := range map[string]int{
		"PARTITION BY toYYYYMM(day) ORDER BY k": 3, "PARTITION BY toYYYYMM(day) ORDER BY (k, day)": 0, "PARTITION BY day ORDER BY k": 0,
	} {
		t.Run(keys, func(t *testing.T) {
			e := withEngine(t, "SummingMergeTree "+keys, "('2024-10-16', 1, 1, 0)")
			e.Run(onDay("sync", "auto")...).RequireCode(code)
			e.OK(onDay("sync", "merged", "--force")...)
		})
	}
}
