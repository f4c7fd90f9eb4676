//go:build stack

package stacktest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestComparisonFindsEachKindOfDifference(t *testing.T) {
	e := New(t)
	e.ClickHouse(`CREATE TABLE {db}.t (s Nullable(String), d Decimal(9, 3), f Float32, b Bool, ts DateTime64(3), day Date) ENGINE = Memory`)
	e.ClickHouse(`INSERT INTO {db}.t VALUES ('雷\\达''', 1.5, 0.1, true, '2024-10-16 01:02:00', '2024-10-16'),
		(NULL, 10, 1e20, false, '2024-10-16 01:02:03.12', '2024-10-16')`)
	e.Hive(`CREATE EXTERNAL TABLE {db}.t (s string, d decimal(9,3), f float, b boolean, ts timestamp) PARTITIONED BY (day string)`)
	e.Hive(`INSERT INTO {db}.t PARTITION (day = '2024-10-16') VALUES ('雷\\达\'', 1.5, 0.1, true, '2024-10-16 01:02:00'),
		(NULL, 10, 1e20, false, '2024-10-16 01:02:03.12')`)
	e.RequireSameDay("{db}.t", "2024-10-16")

	for message, c := range map[string]Comparison{
		`s is "" in ClickHouse and "<NULL>" in Hive`: {Columns: map[string]string{"s": "ifNull(s, '')"}},
		`d is "100" in ClickHouse and "10" in Hive`:  {Columns: map[string]string{"d": "d * 10"}},
		"ClickHouse has 1 rows and Hive 2":           {Where: "b", TargetWhere: "true"},
		"ClickHouse has no rows":                     {Where: "false"},
	} {
		c.Source, c.Target = "{db}.t", "{db}.t"
		require.Contains(t, failureOf(t, func(t testing.TB) { e.For(t).RequireSame(c) }), message)
	}
}

func TestReadersDifferInVectorization(t *testing.T) {
	e := New(t)
	e.CreateStatistics()
	e.Hive("ALTER TABLE " + Statistics + " ADD PARTITION (day = '2024-10-16')")
	const explain = "EXPLAIN SELECT id, 0 FROM " + Statistics + " WHERE day = '2024-10-16'"
	require.Contains(t, fmt.Sprint(e.Hive(explain, VectorizedReader...)), "vectorized")
	require.NotContains(t, fmt.Sprint(e.Hive(explain, RowReader...)), "vectorized")
}

// failureOf returns what check reports, without failing the test.
func failureOf(t testing.TB, check func(testing.TB)) string {
	recorder := &recorder{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		check(recorder)
	}()
	<-done
	return recorder.String()
}

type recorder struct {
	testing.TB
	strings.Builder
}

func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(r, format, args...) }
func (r *recorder) FailNow()                          { runtime.Goexit() }
