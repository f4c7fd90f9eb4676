//go:build stack

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// statuses returns each partition's status from a run with --json.
func statuses(result stacktest.Result) map[string]string {
	all := map[string]string{}
	for _, line := range result.Lines() {
		all[line.Partition] = line.Status
	}
	return all
}

// daysAgo gives the statuses of yesterday, the day before, and so on. An empty one is a day that must not be shown.
func daysAgo(newestFirst ...string) map[string]string {
	all := map[string]string{}
	for i, status := range newestFirst {
		if status != "" {
			all["day="+stacktest.DaysAgo(i+1)] = status
		}
	}
	return all
}

func gzipped(t *testing.T, text string) []byte {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func notesIn(e *stacktest.Env, day string) stacktest.Rows {
	return e.Hive(fmt.Sprintf("SELECT note FROM {db}.notes WHERE day = '%s'", day))
}

func TestBackfillAndLookbackDoOnlyWhatIsLeft(t *testing.T) {
	e, _ := withNotes(t, "EXTERNAL", commaSeparated)
	for _, ago := range []int{1, 2, 4} {
		addNotes(e, stacktest.DaysAgo(ago), 10, "'a'")
	}
	addNotes(e, stacktest.DaysAgo(5), 1, "'a,b'")
	backfill := on(notes, "backfill", "--from", stacktest.DaysAgo(9), "--to", "yesterday", "--json")
	require.Equal(t, daysAgo("written", "written", "refused", "written", "refused"), statuses(e.Run(backfill...).RequireCode(3)))

	e.ClickHouse(fmt.Sprintf("ALTER TABLE {db}.notes DROP PARTITION '%s'", stacktest.DaysAgo(5)))
	require.Equal(t, daysAgo("ok", "ok", "written", "ok"), statuses(e.OK(append(backfill, "--allow-empty")...)))
	require.Equal(t, daysAgo("ok", "ok", "ok", "ok"), statuses(e.OK(on(notes, "status", "--json")...)))

	e.ClickHouse(fmt.Sprintf("ALTER TABLE {db}.notes UPDATE note = NULL WHERE id = 3 AND day = '%s' SETTINGS mutations_sync = 1", stacktest.DaysAgo(2)))
	addNotes(e, stacktest.DaysAgo(3), 4, "'late'")
	addNotes(e, stacktest.DaysAgo(1), 1, "'a,b'")
	require.Regexp(t, stacktest.DaysAgo(2)+` +10 +10 +changed`, e.Run(on(notes, "status")...).RequireCode(5).Stdout)
	repaired := e.Run(on(notes, "sync", "--lookback", "3")...).RequireCode(3)
	require.Contains(t, repaired.Stdout, fmt.Sprintf("2 written: day=%s, day=%s", stacktest.DaysAgo(3), stacktest.DaysAgo(2)))
	e.RequireSame(stacktest.Comparison{Source: notes, Target: notes, Where: "ifNull(note, '') != 'a,b'", TargetWhere: "true"})
}

func TestFewerRowsAndRollback(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	addNotes(e, day, 2, "'old'")
	e.OK(on(notes, "sync")...)
	rollback := on(notes, "rollback", "--date", day, "--clickhouse", "clickhouse://"+closedAddress(t))
	e.Run(rollback...).RequireCode(3)

	e.ClickHouse("TRUNCATE TABLE {db}.notes")
	e.Run(on(notes, "sync", "--allow-shrink", "--allow-empty")...).RequireCode(3, "--force")
	addNotes(e, day, 1, "'new'")
	e.Run(on(notes, "sync")...).RequireCode(3, "--allow-shrink")
	e.OK(on(notes, "sync", "--allow-shrink")...)
	e.OK(on(notes, "sync")...) // the same content, which must not displace the kept version

	e.OK(append(rollback, "--dry-run")...)
	require.Equal(t, stacktest.Rows{{"new"}}, notesIn(e, day))
	for range 2 {
		require.Equal(t, 2, e.OK(append(rollback, "--json")...).Line().Rows)
	}
	require.Equal(t, daysAgo("rolled-back"), statuses(e.OK(on(notes, "backfill", "--from", day, "--to", day, "--json")...)))
	require.Equal(t, stacktest.Rows{{"old"}, {"old"}}, notesIn(e, day))

	e.OK(on(notes, "rollback", "--date", "yesterday", "--undo")...)
	require.Equal(t, stacktest.Rows{{"new"}}, notesIn(e, day))
	require.Equal(t, daysAgo("remapped"), statuses(e.OK(on(notes, "status", "--json", "--where", "id >= 0")...)))
}

func TestTTLNeverCostsHiveADay(t *testing.T) {
	for name, ttl := range map[string]string{"rows": "MODIFY TTL day + INTERVAL 3 DAY", "column": "MODIFY COLUMN note Nullable(String) TTL day + INTERVAL 3 DAY"} {
		t.Run(name, func(t *testing.T) {
			e, _ := withNotes(t, "EXTERNAL", commaSeparated)
			old := stacktest.DaysAgo(4)
			addNotes(e, old, 1, "'precious'")
			e.OK(on(notes, "sync", "--date", old)...)
			e.ClickHouse("ALTER TABLE {db}.notes " + ttl + " SETTINGS mutations_sync = 1")

			require.Equal(t, "archived", e.OK(on(notes, "status", "--date", old, "--json")...).Line().Status)
			e.OK(on(notes, "backfill", "--from", old, "--to", old, "--allow-shrink", "--allow-empty")...)
			e.Run(on(notes, "sync", "--date", old, "--allow-shrink", "--allow-empty")...).RequireCode(3, "--force")
			e.Run(on(notes, "backfill", "--from", old, "--to", old, "--force")...).RequireCode(3, "sync --date")
			query := e.File("jobs.yaml", "jobs: {q: {query: 'SELECT id, note FROM {db}.notes WHERE day = {date}', target: {db}.notes}}")
			require.Equal(t, "archived", e.OK("status", "--config", query, "--date", old, "--json").Line().Status)
			addNotes(e, stacktest.DaysAgo(1), 1, "'new'")
			e.Run(on(notes, "sync", "--force", "--lookback", "3")...).RequireCode(3, "no rows")
			require.Equal(t, stacktest.Rows{{"precious"}}, notesIn(e, old))
			e.OK(on(notes, "sync", "--date", old, "--force")...)
			require.NotContains(t, notesIn(e, old), []string{"precious"})
		})
	}
}

func TestWhatATTLHasReachedIsSavedAsPartial(t *testing.T) {
	e, _ := withNotes(t, "EXTERNAL", commaSeparated)
	for _, ago := range []int{2, 3} {
		addNotes(e, stacktest.DaysAgo(ago), 2, "'left'")
	}
	e.ClickHouse("SYSTEM STOP MERGES {db}.notes")
	e.ClickHouse("ALTER TABLE {db}.notes MODIFY TTL day + INTERVAL 3 DAY SETTINGS materialize_ttl_after_modify = 0")
	require.Regexp(t, stacktest.DaysAgo(2)+` +2 +0 +missing +!! in`, e.Run(on(notes, "status")...).RequireCode(5).Stdout)

	e.Run(on(notes, "sync", "--date", stacktest.DaysAgo(3))...).RequireCode(5, "TTL")
	e.RequireSameDay(notes, stacktest.DaysAgo(3))
	require.Equal(t, daysAgo("empty", "missing", "partial"), statuses(e.Run(on(notes, "status", "--json")...).RequireCode(5)))
	require.Equal(t, "lost", e.Run(on(notes, "sync", "--date", stacktest.DaysAgo(5), "--json")...).RequireCode(3).Line().Keys["state"])
}

func TestAnotherToolsDebrisIsProtected(t *testing.T) {
	e, _ := withNotes(t, "EXTERNAL", commaSeparated+" TBLPROPERTIES ('skip.header.line.count'='1')")
	whole := gzipped(t, "id,note\r\n1,kettle\r\n2,kettle\r\n3,kettle\r\n")
	for ago, content := range map[int][]byte{1: whole, 2: whole[:len(whole)-9], 3: whole} {
		addNotes(e, stacktest.DaysAgo(ago), 2, "'ours'")
		e.MkdirHDFS("notes/day=" + stacktest.DaysAgo(ago))
		e.WriteHDFS("notes/day="+stacktest.DaysAgo(ago)+"/statistics.gz", content)
	}
	e.Hive(fmt.Sprintf("ALTER TABLE {db}.notes ADD PARTITION (day = '%s')", stacktest.DaysAgo(3)))
	e.WriteHDFS("notes/statistics.gz", whole)

	status := e.Run(on(notes, "status", "--json")...).RequireCode(5, "statistics.gz")
	require.Equal(t, daysAgo("missing", "missing", "foreign"), statuses(status))
	e.Run(on(notes, "sync", "--register", "msck")...).RequireCode(3, "statistics.gz")
	e.Run(on(notes, "sync")...).RequireCode(3, "Hive holds 3 rows")
	e.Run(on(notes, "sync", "--date", stacktest.DaysAgo(2), "--allow-shrink")...).RequireCode(3, "cannot be counted", "--force")

	addNotes(e, stacktest.DaysAgo(1), 1, "'late'")
	e.OK(on(notes, "sync")...)
	e.OK(on(notes, "sync", "--date", stacktest.DaysAgo(2), "--force")...)
	e.RequireSame(stacktest.Comparison{Source: notes, Target: notes, Where: fmt.Sprintf("day > '%s'", stacktest.DaysAgo(3))})
	e.OK(on(notes, "rollback", "--date", "yesterday")...)
	require.Equal(t, stacktest.Rows{{"kettle"}, {"kettle"}, {"kettle"}}, notesIn(e, stacktest.DaysAgo(1)))
}

func TestAnEscapeCharacterNeverChangesOldDays(t *testing.T) {
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	addNotes(e, day, 1, `'\x1b[31mred'`)
	e.OK(on(notes, "sync")...)
	e.Run(on(notes, "sync", "--alter")...).RequireCode(3, "day="+day, "ESC")
	require.Equal(t, stacktest.Rows{{"\x1b[31mred"}}, notesIn(e, day))
}
