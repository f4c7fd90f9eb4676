//go:build stack && slow

package workflow_test

import (
	"fmt"
	"net/url"
	"os"
	"os/user"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
	"ch2hive/scripts/localstack"
)

const table = stacktest.Statistics

func TestDolphinSchedulerRunsTheWorkflow(t *testing.T) {
	for _, line := range []string{"v2", "v3"} {
		t.Run(line, func(t *testing.T) { testScheduler(t, line) })
	}
}

func testScheduler(t *testing.T, line string) {
	e := stacktest.New(t)
	e.CreateStatistics()
	var ago []string
	for n := range 7 {
		ago = append(ago, stacktest.DaysAgo(n))
		e.FillStatistics(ago[n], 100+n)
	}
	clickHouse := stacktest.NewProxy(t, e.Stack.ClickHouseURL)
	// The name needs quoting in the task's script.
	config := e.File("the team's $jobs.yaml", fmt.Sprintf("clickhouse: %s\nhive: %s\njobs: {statistics: {source: '%s', target: '%[3]s'}}\n",
		clickHouse.URL, e.Stack.HiveURL, table))
	asWorker(t)
	s := startScheduler(t, line, reachablePorts(t, clickHouse.URL, e.Stack.HiveURL)...)
	importAs := func(name string, flags ...string) *imported {
		notDuringTheTest := time.Now().In(localstack.Zone).Add(12 * time.Hour).Format("15:04")
		return s.importWorkflow(name, e.OK(append([]string{
			"workflow", "statistics", "--config", config, "--name", name, "--binary", stacktest.Binary(t),
			"--at", notDuringTheTest, "--lookback", "0", "--retries", "0",
		}, flags...)...).Stdout)
	}

	t.Log("a daily run copies yesterday")
	daily := importAs("daily")
	daily.runNow()
	daily.await("SUCCESS")
	require.Equal(t, []string{"day=" + ago[1]}, e.Partitions(table))

	t.Log("a backfill copies the day before each of its dates")
	daily.backfill(ago[4], ago[2])
	for range 3 {
		daily.await("SUCCESS")
	}
	require.Equal(t, []string{"day=" + ago[5], "day=" + ago[4], "day=" + ago[3], "day=" + ago[1]}, e.Partitions(table))
	copied := stacktest.Comparison{Source: table, Target: table, Where: fmt.Sprintf("day IN ('%s', '%s', '%s', '%s')", ago[5], ago[4], ago[3], ago[1])}
	e.RequireSame(copied)

	t.Log("a task that is stopped while it reads leaves the old day, and a rerun writes the new one")
	e.FillStatistics(ago[1], 20_000)
	stalled := clickHouse.AfterAnswer(300_000, stacktest.Stall)
	daily.runNow()
	s.poll(func() bool { return isClosed(stalled) && daily.hasRunningTask() })
	daily.stop()
	daily.await("STOP")
	require.Equal(t, stacktest.Rows{{"101"}}, e.Hive("SELECT count(*) FROM "+table+" WHERE day = '"+ago[1]+"'", stacktest.RowReader...))
	daily.runNow()
	daily.await("SUCCESS")
	e.RequireSameDay(table, ago[1])

	t.Log("two workers share a day")
	e.FillStatistics(ago[1], 1000)
	shared := importAs("shared", "--workers", "2")
	shared.runNow()
	require.Len(t, shared.await("SUCCESS"), 3, "two pieces, and the task that publishes")
	e.RequireSame(copied)
}

// asWorker leaves the tasks only the job file to go by. In the scheduler's namespace, every account is root.
func asWorker(t *testing.T) {
	account, err := user.Current()
	require.NoError(t, err)
	t.Setenv("HADOOP_USER_NAME", account.Username)
	for _, name := range []string{"CH2HIVE_CLICKHOUSE", "CH2HIVE_HIVE"} {
		t.Setenv(name, "") // restores it afterwards
		require.NoError(t, os.Unsetenv(name))
	}
}

// reachablePorts adds those of the NameNode and the DataNode, which scripts/stack puts beside Hive's.
func reachablePorts(t *testing.T, clickHouseURL, hiveURL string) []string {
	port := func(address string, offset int) string {
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		number, err := strconv.Atoi(parsed.Port())
		require.NoError(t, err)
		return strconv.Itoa(number + offset)
	}
	return []string{port(clickHouseURL, 0), port(hiveURL, 0), port(hiveURL, -1), port(hiveURL, 2)}
}

func (w *imported) hasRunningTask() bool {
	runs := w.runs()
	tasks := w.tasks(runs[len(runs)-1])
	return len(tasks) == 1 && tasks[0].State == "RUNNING_EXECUTION"
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
