//go:build stack

package main

import (
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// A takeover from a live process takes 30 s, so both cases wait at once.
func TestPausedHolderChangesNothingAfterATakeover(t *testing.T) {
	t.Parallel()
	reading := newScene(t)
	swapping, end := newWatchedScene(t)
	defer end()
	swapping.publish()
	swapping.grow(1)

	holders := map[*scene]heldRun{
		reading:  reading.startReading(reading.Stack.ClickHouseURL),
		swapping: swapping.startUntil(swapping.midSwap),
	}
	takers := map[*scene]*stacktest.Process{}
	for s, holder := range holders {
		holder.Signal(syscall.SIGSTOP)
		s.grow(1)
		takers[s] = s.Start(s.sync()...)
	}
	for s, holder := range holders {
		takers[s].Wait().RequireCode(0, "taking over")
		files := s.List("notes/day=" + s.day)
		holder.resume()
		holder.Signal(syscall.SIGCONT)
		holder.Wait().RequireCode(4, "taken over")
		require.Equal(t, files, s.List("notes/day="+s.day))
		s.requirePublished()
	}
}

func TestKillAtRandomChangesLosesNothing(t *testing.T) {
	t.Parallel()
	const rounds = 5
	random := rand.New(rand.NewPCG(4, 6))
	s, end := newWatchedScene(t)
	defer end()
	firstWrite := s.countChanges()
	s.grow(1)
	rewrite := s.countChanges()

	for round := range rounds {
		s.day, s.rows = stacktest.DaysAgo(2+round), 0
		for _, changes := range []int64{firstWrite, rewrite} {
			old := s.inHive()
			s.grow(500)
			// Each round has its own fifth of a run, so that together they cover all of it.
			change := (int64(round)*changes + random.Int64N(changes)) / rounds
			s.killAfter(change)
			require.Contains(t, []string{old, s.inClickHouse(), guarded}, s.inHive(), "killed after %d of %d changes", change, changes)
			s.publish()
		}
	}
}

// countChanges runs undisturbed, and returns how many calls changed HDFS.
func (s *scene) countChanges() int64 {
	var changes atomic.Int64
	s.atChange(func() bool { changes.Add(1); return false }, nil)
	s.OK(s.sync()...)
	require.Greater(s.t, changes.Load(), int64(10))
	return changes.Load()
}

// killAfter lets a run that makes fewer changes end by itself.
func (s *scene) killAfter(n int64) {
	var changes atomic.Int64
	reached := s.atChange(func() bool { return changes.Add(1) > n }, stacktest.Stall)
	run := s.Start(s.sync()...)
	select {
	case <-reached:
		run.Kill()
	case <-run.Done():
		run.Wait().RequireCode(0)
		s.atChange(func() bool { return false }, nil)
	}
}

func TestKillInMidReadLosesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, url := range s.ports("default") { // a first write, then a rewrite
		old := s.inHive()
		s.grow(1)
		s.startReading(url).Kill()
		require.Equal(t, old, s.inHive())
		require.Contains(t, s.publish().Stderr, "taking over")
	}
}

func TestDeadRunIsFinishedWithoutClickHouse(t *testing.T) {
	t.Parallel()
	s, end := newWatchedScene(t)
	defer end()
	finish := func() {
		s.Run(s.sync("--clickhouse", "clickhouse://"+closedAddress(t))...).RequireCode(1, "finished the work of an interrupted run")
		s.requirePublished()
	}

	s.startRegistering((*stacktest.Proxy).AfterRequest).Kill()
	require.Empty(t, s.Partitions(notes))
	finish()

	s.grow(1)
	s.startUntil(s.midSwap).Kill()
	require.Equal(t, guarded, s.inHive())
	finish()
}

func TestFourRunsOfOneDayAtOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	start := func(runs int) (started []*stacktest.Process) {
		for range runs {
			started = append(started, s.Start(s.sync()...))
		}
		return started
	}

	written := 0
	for _, run := range start(4) {
		if result := run.Wait(); result.Code == 0 {
			written++
		} else {
			result.RequireCode(4, "held by run")
		}
	}
	require.Positive(t, written)
	s.requirePublished()

	s.grow(1)
	holder := s.startReading(s.Stack.ClickHouseURL)
	lock := "notes/.ch2hive/locks/" + s.List("notes/.ch2hive/locks")[0]
	who := strings.Split(s.List(lock)[0], ",") // run, user, host and process
	for _, run := range start(3) {
		run.Wait().RequireCode(4, "held by run "+who[0], who[2], "pid "+who[3])
	}
	holder.resume()
	holder.Wait().RequireCode(0)
	s.requirePublished()
}

func TestSignalCancelsTheQueryAndCleansUp(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	// Left alone, the read would take over ten minutes, a row at a time.
	s.ClickHouse("CREATE TABLE {db}.slow ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 1 AS SELECT * FROM {db}.notes")
	config := s.File("jobs.yaml", `
jobs:
  slow:
    source: "{db}.slow"
    target: "{db}.notes"
    settings: {max_block_size: 1, max_threads: 1}
    columns: {note: "concat(note, toString(sleepEachRow(0.1)))"}
`)
	awaitReads := func(want string) {
		deadline := time.Now().Add(2 * time.Minute)
		for s.ClickHouse("SELECT count() FROM system.processes WHERE query_id LIKE '%slow%' AND query LIKE '%ch2hive_hash%{db}%'")[0][0] != want {
			require.True(t, time.Now().Before(deadline), "ClickHouse never came to run %s reads", want)
			time.Sleep(20 * time.Millisecond)
		}
	}
	for i, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		run := s.Start("sync", "slow", "--config", config, "--clickhouse", s.ports("default")[i])
		awaitReads("1")
		run.Signal(signal)
		run.Wait().RequireCode(1, "stopped", "running it again is safe")
		awaitReads("0")
		require.Empty(t, s.Partitions(notes))
		s.requireTidy()
	}
}

func TestTerminationWaitsForASwap(t *testing.T) {
	t.Parallel()
	s, end := newWatchedScene(t)
	defer end()
	s.publish()
	s.grow(1)
	run := s.startUntil(s.midSwap)
	run.Signal(syscall.SIGTERM)
	run.resume()
	run.Wait().RequireCode(0)
	s.requirePublished()
}

func TestHangUpLeavesARunUnderNohupAlone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	proxy := stacktest.NewProxy(t, s.Stack.ClickHouseURL)
	held := heldRun{verdict: make(chan bool, 1)}
	reached := proxy.AfterAnswer(midRead, held.wait)
	run := s.StartProgram("nohup", append([]string{stacktest.Binary(t)}, s.sync("--clickhouse", proxy.URL)...)...)
	s.await(reached, run)
	run.Signal(syscall.SIGHUP)
	held.resume()
	run.Wait().RequireCode(0)
	s.requirePublished()
}

func TestCutConnectionsAreRetried(t *testing.T) {
	t.Parallel()
	s, end := newWatchedScene(t)
	defer end()

	run := s.startRegistering((*stacktest.Proxy).AfterAnswer)
	run.cut()
	run.Wait().RequireCode(0)
	s.requirePublished()

	for _, url := range s.ports("default") {
		s.grow(1)
		run := s.startReading(url)
		run.cut()
		run.Wait().RequireCode(0)
		s.requirePublished()
	}

	s.grow(1)
	run = s.startUntil(s.midSwap)
	run.cut()
	run.Wait().RequireCode(0)
	s.requirePublished()
}

func TestExceededQuotaKeepsTheOldDay(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.publish()
	old := s.inHive()
	s.grow(1)

	stacktest.Script(t, "stack", "dfsadmin", "-setSpaceQuota", "1m", s.Path("notes"))
	s.Run(s.sync()...).RequireCode(1, "quota", s.Path("notes"))
	require.Equal(t, old, s.inHive())
	s.requireTidy()

	stacktest.Script(t, "stack", "dfsadmin", "-clrSpaceQuota", s.Path("notes"))
	s.publish()
}

func TestRowsInsertedDuringTheReadAreFoundByTheNextRun(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, url := range s.ports("default") {
		s.grow(1)
		atStart := s.inClickHouse()
		run := s.startReading(url)
		s.grow(100)
		run.resume()
		run.Wait().RequireCode(0)
		require.Equal(t, atStart, s.inHive())
		require.Equal(t, "changed", s.state())
	}
	s.publish()
}

func TestRestrictedUsersGetTheWholeDayOrNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, url := range s.ports("capped") {
		s.Run(s.sync("--clickhouse", url)...).RequireCode(3, "result_overflow_mode", "Fix:")
		require.Empty(t, s.Partitions(notes))
		s.requireTidy()
	}
	for _, url := range s.ports("reader:s3cret") {
		s.grow(1)
		s.publish("--clickhouse", url)
	}
}

func TestTableFedFromKafka(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.ClickHouse("CREATE TABLE {db}.latest AS {db}.notes ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY id")
	s.ClickHouse("SYSTEM STOP MERGES {db}.latest")
	s.ClickHouse("INSERT INTO {db}.latest SELECT id, 'outdated', day FROM {db}.notes")
	s.ClickHouse("INSERT INTO {db}.latest SELECT * FROM {db}.notes")
	s.publish("--source", "{db}.latest")

	s.ClickHouse("CREATE TABLE {db}.queue AS {db}.notes ENGINE = Kafka('" + closedAddress(t) + "', 'notes', 'group', 'JSONEachRow')")
	s.ClickHouse("CREATE MATERIALIZED VIEW {db}.feed TO {db}.latest AS SELECT * FROM {db}.queue")
	s.Run(s.sync("--source", "{db}.queue")...).RequireCode(3, "Kafka", "latest")
	s.requirePublished()
}
