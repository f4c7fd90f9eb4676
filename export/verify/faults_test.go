//go:build stack

package verify_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/verify"
)

func TestFindsEachFault(t *testing.T) { findEachFault(t, 3000) }

func findEachFault(t *testing.T, rows int) {
	t.Parallel()
	s := connect(t, clickhouse.Options{})
	target := s.createTable(t, fmt.Sprintf("SELECT id, id * 2 AS a, id * 3 AS b, if(id = 7, '', 'x') AS note FROM (SELECT posexplode(split(space(%d), ' ')) AS (id, blank)) ids", rows-1))
	source := func(a, b, note, where string) string {
		return fmt.Sprintf("SELECT number AS id, %s AS a, %s AS b, %s AS note FROM numbers(%d) WHERE %s", a, b, note, rows, where)
	}
	const a, b, note = "id * 2", "id * 3", "if(id = 7, '', 'x')"

	require.Equal(t, verify.Report{Equal: true, ClickHouseRows: int64(rows), HiveRows: int64(rows)},
		s.compare(t, target, batch.Options{}, source(a, b, note, "id < 100"), source(a, b, note, "id >= 100")))

	for _, fault := range []struct {
		name             string
		sources, columns []string
		samples          int
	}{
		{"changed cell", []string{source("id * 2 + (id = 5)", b, note, "1")}, []string{"a"}, 1},
		{"swap between rows", []string{source(a, "multiIf(id = 5, 9, id = 9, 5, id) * 3", note, "1")}, []string{"b"}, 2},
		{"swap between columns", []string{source("id * if(id = 5, 3, 2)", "id * if(id = 5, 2, 3)", note, "1")}, []string{"a", "b"}, 1},
		{"NULL for the empty string", []string{source(a, b, "if(id = 7, NULL, 'x')", "1")}, []string{"note"}, 1},
		{"duplicated row", []string{source(a, b, note, "1"), source(a, b, note, "id = 5")}, nil, 1},
		{"whole column", []string{source(a, b, "'y'", "1")}, []string{"note"}, 5},
	} {
		report := s.compare(t, target, batch.Options{}, fault.sources...)
		require.Error(t, report.Err(), fault.name)
		require.Equal(t, fault.columns, report.Columns, fault.name)
		require.Len(t, report.Samples, fault.samples, fault.name)
		require.Equal(t, fault.columns, report.Samples[0].Columns, fault.name)
	}

	// The only column that agrees tells no rows apart, so the search for samples must narrow by other means.
	report := s.compare(t, target, batch.Options{}, "SELECT -1 - id AS i, -1 - a AS j, -1 - b AS k, note FROM ("+source(a, b, note, "1")+")")
	require.Equal(t, []string{"id", "a", "b"}, report.Columns)
	require.Len(t, report.Samples, 5)
}

func TestFindsEntriesSwappedBetweenRowsThatAreOtherwiseAlike(t *testing.T) {
	t.Parallel()
	s := connect(t, clickhouse.Options{})
	target := s.createTable(t, "SELECT 'x' AS k, explode_me.a FROM (SELECT explode(array(array(1, 2), array(3, 4))) AS a) explode_me")
	report := s.compare(t, target, batch.Options{}, "SELECT 'x' AS k, arrayJoin([[1, 4], [3, 2]]) AS a")
	require.Equal(t, []string{"a"}, report.Columns)
	require.Equal(t, verify.Cell{Column: "k", Value: new("x")}, report.Samples[0].Hive[0])
	require.Contains(t, []string{"[1,2]", "[3,4]"}, *report.Samples[0].Hive[1].Value)
	require.Contains(t, []string{"[1,4]", "[3,2]"}, *report.Samples[0].ClickHouse[1].Value)

	target.Where = "k = 'none'"
	require.True(t, s.compare(t, target, batch.Options{}, "SELECT 'x' AS k, [1] AS a WHERE 0").Equal)
	rows, err := target.Count(t.Context())
	require.NoError(t, err)
	require.Zero(t, rows)
}
