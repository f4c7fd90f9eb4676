//go:build stack

package main

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

const (
	restoredDay = "2024-10-16"
	// These are the rows of swapTable before and after the restore.
	rowsBeforeRestore = "('2024-10-15',7) ('2024-10-16',8) ('2024-10-17',9)"
	rowsAfterRestore  = "('2024-10-15',7) ('2024-10-16',1) ('2024-10-16',2) ('2024-10-17',9)"
)

func newSwapEnv(t *testing.T) *stacktest.Env {
	e := stacktest.New(t)
	createTextTable(e, "h", "n int")
	hiveDay(e, "h", restoredDay, "1\n2\n")
	return e
}

// swapTable makes {db}.t anew, with three days.
func swapTable(e *stacktest.Env, engine string) {
	e.ClickHouse("CREATE OR REPLACE TABLE {db}.t (day Date, n Int32) ENGINE = " + engine + " ORDER BY n")
	e.ClickHouse("INSERT INTO {db}.t SELECT toDate('2024-10-15') + number, 7 + number FROM numbers(3)")
}

func TestRestoreSurvivesAKillAtEachStep(t *testing.T) {
	e := newSwapEnv(t)
	for _, c := range []struct{ engine, swap, dateColumn, want string }{
		{"MergeTree PARTITION BY day", "ALTER", "day", rowsAfterRestore},
		{"MergeTree PARTITION BY toYYYYMM(day)", "ALTER", "day", rowsAfterRestore},
		{"MergeTree PARTITION BY n", "EXCHANGE", "none", "('2024-10-16',1) ('2024-10-16',2)"},
	} {
		args := restoreArgs("h", "t", restoredDay, "--date-column", c.dateColumn)
		if c.dateColumn == "none" {
			args = append(args, "--force")
		}
		// A kill after one statement leaves what a kill before the next does.
		for _, step := range []struct {
			statement string
			after     bool
		}{{"CREATE", true}, {"INSERT", true}, {c.swap, false}, {c.swap, true}, {"DROP", true}} {
			t.Run(fmt.Sprint(c.engine, step), func(t *testing.T) {
				e := e.For(t)
				swapTable(e, c.engine)
				trapStatement(t, e, step.statement, step.after).startInto(t, args...).Kill()
				if swapped := step.statement == "DROP" || step.statement == c.swap && step.after; swapped {
					require.Equal(t, "(1) (2)", sortedRows(e, "SELECT n FROM {db}.t WHERE n < 7"))
				} else {
					require.Equal(t, rowsBeforeRestore, sortedRows(e, "SELECT * FROM {db}.t"))
				}
				e.OK(args...)
				require.Equal(t, c.want, sortedRows(e, "SELECT * FROM {db}.t"))
				requireNoRestoreLeftovers(t, e, "h")
			})
		}
	}
}

func TestRestoreKeepsRowsThatArriveMeanwhile(t *testing.T) {
	e := newSwapEnv(t)
	swapTable(e, "ReplacingMergeTree")
	e.Run(restoreArgs("h", "t", restoredDay)...).RequireCode(3, "could replace other periods'")
	e.ClickHouse("CREATE OR REPLACE TABLE {db}.t ENGINE = ReplacingMergeTree ORDER BY (day, n) AS SELECT * FROM {db}.t")
	e.ClickHouse("CREATE MATERIALIZED VIEW {db}.seen ENGINE = Memory AS SELECT n FROM {db}.t")
	hiveDay(e, "h", "2024-10-18", "3\n")
	trap := trapStatement(t, e, "ALTER", false)
	first := trap.startInto(t, restoreArgs("h", "t", restoredDay)...)

	e.ClickHouse("INSERT INTO {db}.t VALUES ('2024-10-19', 4)")
	e.Run(restoreArgs("h", "t", restoredDay)...).RequireCode(4, "held by")
	e.OK(restoreArgs("h", "t", "2024-10-18")...)
	trap.release()

	assert.Contains(t, first.Wait().RequireCode(0).Stdout, e.Expand("{db}.seen"))
	assert.Equal(t, rowsAfterRestore+" ('2024-10-18',3) ('2024-10-19',4)", sortedRows(e, "SELECT * FROM {db}.t"))
	assert.Equal(t, "(4)", sortedRows(e, "SELECT * FROM {db}.seen"))
	requireNoRestoreLeftovers(t, e, "h")
}

func TestRestoreStoppedBetweenDaysIsNoSuccess(t *testing.T) {
	e := newSwapEnv(t)
	swapTable(e, "MergeTree PARTITION BY day")
	hiveDay(e, "h", "2024-10-17", "3\n")
	trap := trapStatement(t, e, "DROP", false)
	process := trap.startInto(t, "restore", "--source", "{db}.t", "--target", "{db}.h", "--from", restoredDay, "--to", "2024-10-17")
	process.Signal(syscall.SIGTERM)
	trap.release()
	process.Wait().RequireCode(1, "stopped")
	assert.Equal(t, rowsAfterRestore, sortedRows(e, "SELECT * FROM {db}.t"))
}

func TestRestoreNeverReadsHalfASwap(t *testing.T) {
	e := stacktest.New(t)
	createTextTable(e, "h", "n int")
	hiveDay(e, "h", restoredDay, "5\n")
	swapTable(e, "MergeTree PARTITION BY day")
	e.ClickHouse("CREATE TABLE {db}.newer ENGINE = MergeTree ORDER BY n AS SELECT toDate('2024-10-16') AS day, toInt32(number + 1) AS n FROM numbers(2)")

	trap := trapStatement(t, e, "INSERT", true)
	restore := trap.startInto(t, restoreArgs("h", "t", restoredDay)...)
	e.OK("sync", "--source", "{db}.newer", "--target", "{db}.h", "--date", restoredDay)
	trap.release()
	restore.Wait().RequireCode(0)
	assert.Equal(t, rowsAfterRestore, sortedRows(e, "SELECT * FROM {db}.t"))
}

func TestRestoreOfTheSampleTable(t *testing.T) {
	e := stacktest.New(t)
	e.CreateStatistics()
	day := stacktest.DaysAgo(1)
	e.FillStatistics(day, 30_000)
	e.FillStatistics(stacktest.DaysAgo(2), 10)
	const summary = "SELECT count(), sum(cityHash64(tuple(*))) FROM " + stacktest.Statistics
	want := e.ClickHouse(summary)
	e.OK("sync", "--source", stacktest.Statistics, "--target", stacktest.Statistics, "--date", day)
	e.ClickHouse("ALTER TABLE " + stacktest.Statistics + " DROP PARTITION '" + day + "'")
	args := restoreArgs("dwd_statistics", "dwd_statistics", day)

	preview := e.OK(append(args, "--dry-run")...)
	assert.Equal(t, "planned", preview.Line().Status)
	assert.Contains(t, preview.Stdout, "REPLACE PARTITION")
	e.OK(append(args, "--dry-run", "--into", "{db}.copy")...)
	assert.Equal(t, "10", e.ClickHouse(summary)[0][0])
	assert.Len(t, e.ClickHouse("SHOW TABLES FROM {db}"), 1)

	for _, url := range []string{e.Stack.ClickHouseURL, os.Getenv("CLICKHOUSE_HTTP")} {
		line := e.OK(append(args, "--clickhouse", url)...).Line()
		assert.Equal(t, []any{"restored", "day=" + day, 30_000, 1}, []any{line.Status, line.Partition, line.Rows, line.Files})
		assert.Equal(t, want, e.ClickHouse(summary))
	}

	e.Hive("ALTER TABLE " + stacktest.Statistics + " SET TBLPROPERTIES ('skip.header.line.count' = '2')")
	e.Run(append(args, "--into", "{db}.copy")...).RequireCode(3, "reads as 29999")
}
