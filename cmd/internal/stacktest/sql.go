package stacktest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"ch2hive/scripts/localstack"
	"ch2hive/scripts/tables"
)

// Null stands for NULL in Rows. No test's data holds it, so it differs from every string.
const Null = "<NULL>"

// Rows is a query's answer as text.
type Rows = [][]string

// Reader is the settings that make Hive read files in one of its two ways, which do not always agree.
type Reader = []string

// Hive's readers, as settings for Env.Hive. Hive vectorizes only a query that it runs as a job, which a bare
// SELECT * is not.
var (
	RowReader        = Reader{"hive.vectorized.execution.enabled=false", "hive.compute.query.using.stats=false"}
	VectorizedReader = Reader{
		"hive.vectorized.execution.enabled=true", "hive.compute.query.using.stats=false", "hive.fetch.task.conversion=none",
	}
)

// ClickHouse runs one statement and returns its rows.
func (e *Env) ClickHouse(sql string) Rows {
	e.t.Helper()
	ctx, cancel := e.context()
	defer cancel()
	rows, err := e.Stack.ClickHouse(ctx, e.Expand(sql))
	require.NoError(e.t, err, "ClickHouse: %s", sql)
	return localstack.Text(rows, Null)
}

// Hive runs one statement and returns its rows. Each setting is "key=value".
func (e *Env) Hive(sql string, settings ...string) Rows {
	e.t.Helper()
	rows, err := e.TryHive(sql, settings...)
	require.NoError(e.t, err, "Hive: %s", sql)
	return rows
}

// TryHive is Hive for a statement that may fail. It may be called from any goroutine.
func (e *Env) TryHive(sql string, settings ...string) (Rows, error) {
	ctx, cancel := e.context()
	defer cancel()
	rows, err := e.Stack.Hive.Query(ctx, e.Expand(sql), settings...)
	return localstack.Text(rows, Null), err
}

// Partitions lists the partitions of a Hive table, such as day=2024-10-16.
func (e *Env) Partitions(table string) []string {
	e.t.Helper()
	return firstColumn(e.Hive("SHOW PARTITIONS " + table))
}

func firstColumn(rows Rows) []string {
	var column []string
	for _, row := range rows {
		column = append(column, row[0])
	}
	return column
}

// Statistics names the sample table on both sides, once CreateStatistics has made it.
const Statistics = "{db}.dwd_statistics"

// CreateStatistics creates the sample table in ClickHouse and in Hive, both empty.
func (e *Env) CreateStatistics() {
	e.t.Helper()
	e.ClickHouse(tables.CreateSource(Statistics))
	e.Hive(tables.CreateTarget(Statistics))
}

// FillStatistics adds new rows to one of the last six days of the sample table in ClickHouse.
func (e *Env) FillStatistics(day string, rows int) {
	e.t.Helper()
	var present int
	_, err := fmt.Sscan(e.ClickHouse("SELECT count() FROM " + Statistics + " WHERE day = '" + day + "'")[0][0], &present)
	require.NoError(e.t, err)
	e.ClickHouse(tables.Fill(Statistics, day, present, rows))
}
