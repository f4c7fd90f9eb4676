//go:build stack

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/swap"
)

// A scene's day begins with four blocks of some 80 KB each, so midRead bytes into ClickHouse's answers
// a run holds its lock and has some of the rows.
const (
	sceneBlocks, blockRows = 4, 2000
	midRead                = 200_000
)

// scene is one day of the notes tables, for tests that disturb a run.
type scene struct {
	*stacktest.Env
	t    *testing.T
	day  string
	rows int
	// nameNode is set by newWatchedScene.
	nameNode *stacktest.Proxy
}

func newScene(t *testing.T) *scene {
	t.Helper()
	e, day := withNotes(t, "EXTERNAL", commaSeparated)
	s := &scene{Env: e, t: t, day: day}
	s.ClickHouse("SYSTEM STOP MERGES " + notes)
	for range sceneBlocks {
		s.grow(blockRows)
	}
	return s
}

// newWatchedScene puts a proxy into the table's location, so that startUntil can count and hold calls to the NameNode.
// Call the function before the test returns, since Hive needs the proxy to drop the table.
func newWatchedScene(t *testing.T) (_ *scene, end func()) {
	t.Helper()
	s := newScene(t)
	location := s.Hive("DESCRIBE DATABASE {db}")[0][2]
	s.nameNode = stacktest.NewProxy(t, location)
	s.Hive("ALTER TABLE " + notes + " SET LOCATION '" + s.nameNode.URL + "/notes'")
	return s, func() { s.Hive("DROP TABLE " + notes) }
}

// grow adds rows that the day has not had.
func (s *scene) grow(rows int) {
	s.t.Helper()
	s.ClickHouse(fmt.Sprintf("INSERT INTO %s SELECT number, hex(MD5(toString(number))), toDate('%s') FROM system.numbers LIMIT %d, %d",
		notes, s.day, s.rows, rows))
	s.rows += rows
}

func (s *scene) sync(more ...string) []string {
	return on(notes, "sync", append([]string{"--date", s.day}, more...)...)
}

func digest(rows stacktest.Rows) string {
	slices.SortFunc(rows, slices.Compare)
	return fmt.Sprintf("%d rows, %.8x", len(rows), sha256.Sum256(fmt.Append(nil, rows)))
}

// What inHive gives for a partition without rows, and for one that a swap has closed to readers.
var noRows, guarded = digest(nil), "guarded"

func (s *scene) inClickHouse() string {
	s.t.Helper()
	return digest(s.ClickHouse("SELECT id, note FROM " + notes + " WHERE day = '" + s.day + "'"))
}

func (s *scene) inHive() string {
	s.t.Helper()
	rows, err := s.TryHive("SELECT id, note FROM " + notes + " WHERE day = '" + s.day + "'")
	if err != nil {
		require.ErrorContains(s.t, err, "not a gzip file")
		return guarded
	}
	return digest(rows)
}

func (s *scene) state() string {
	s.t.Helper()
	return s.Run(on(notes, "status", "--json", "--from", s.day, "--to", s.day)...).Line().Status
}

// publish runs undisturbed, and requires the exact day and nothing left over.
func (s *scene) publish(more ...string) stacktest.Result {
	s.t.Helper()
	result := s.OK(s.sync(more...)...)
	s.requirePublished()
	return result
}

func (s *scene) requirePublished() {
	s.t.Helper()
	require.Equal(s.t, s.inClickHouse(), s.inHive())
	s.requireTidy()
}

func (s *scene) requireTidy() {
	s.t.Helper()
	for _, area := range s.List("notes/.ch2hive") {
		if area != "kept" {
			require.Empty(s.t, s.List("notes/.ch2hive/"+area), area)
		}
	}
}

// names lists an HDFS directory from any goroutine. One that cannot be listed is empty.
func (s *scene) names(dir ...string) (names []string) {
	entries, _ := s.Stack.HDFS.List(s.t.Context(), s.Path(path.Join(dir...)))
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

// midSwap reports whether the partition holds the guard and no data file.
func (s *scene) midSwap() bool {
	return slices.Equal([]string{swap.GuardName}, slices.DeleteFunc(s.names("notes", "day="+s.day), hdfsio.Hidden))
}

// heldRun is a run that waits for bytes which a proxy keeps back.
type heldRun struct {
	*stacktest.Process
	verdict chan bool
}

// resume lets the bytes pass, and cut closes their connection.
func (r heldRun) resume() { r.verdict <- true }
func (r heldRun) cut()    { r.verdict <- false }

func (r heldRun) wait(ctx context.Context) bool {
	select {
	case keep := <-r.verdict:
		return keep
	case <-ctx.Done():
		return false
	}
}

// startHeld starts a run and returns when it has reached the fault that place sets.
func (s *scene) startHeld(place func(hold stacktest.Fault) (reached <-chan struct{}), args []string) heldRun {
	s.t.Helper()
	run := heldRun{verdict: make(chan bool, 1)}
	reached := place(run.wait)
	process := s.Start(args...)
	s.await(reached, process)
	return heldRun{process, run.verdict}
}

func (s *scene) await(reached <-chan struct{}, run *stacktest.Process) {
	s.t.Helper()
	select {
	case <-reached:
	case <-run.Done():
		s.t.Fatalf("the run ended before the fault: %s", run.Wait())
	}
}

// startReading holds a run in the middle of the rows from the ClickHouse at url.
func (s *scene) startReading(url string, more ...string) heldRun {
	s.t.Helper()
	proxy := stacktest.NewProxy(s.t, url)
	return s.startHeld(func(hold stacktest.Fault) <-chan struct{} { return proxy.AfterAnswer(midRead, hold) },
		s.sync(append(more, "--clickhouse", proxy.URL)...))
}

// startUntil holds a run at the first change to HDFS before which now is true.
func (s *scene) startUntil(now func() bool, more ...string) heldRun {
	s.t.Helper()
	return s.startHeld(func(hold stacktest.Fault) <-chan struct{} { return s.atChange(now, hold) }, s.sync(more...))
}

// changingCall matches a method's name after its length. It leaves out the lock's heartbeat and what Hive
// asks about a partition, which come at no fixed place in a run.
var changingCall = regexp.MustCompile(`\x06(create|delete|mkdirs)|\x07rename2|\x08(addBlock|complete)`)

// atChange asks now before each call that changes HDFS, and places one fault at the first yes.
func (s *scene) atChange(now func() bool, fault stacktest.Fault) <-chan struct{} {
	reached := make(chan struct{})
	var placed atomic.Bool
	s.nameNode.OnRequest(func(request []byte) stacktest.Fault {
		if placed.Load() || !changingCall.Match(request) || !now() || placed.Swap(true) {
			return nil
		}
		close(reached)
		return fault
	})
	return reached
}

// startRegistering holds a first write whose files are in place, at its statement to Hive or at the answer.
func (s *scene) startRegistering(place func(*stacktest.Proxy, int, stacktest.Fault) <-chan struct{}) heldRun {
	s.t.Helper()
	hive := stacktest.NewProxy(s.t, s.Stack.HiveURL)
	run := s.startReading(s.Stack.ClickHouseURL, "--hive", hive.URL)
	// A first write asks Hive for nothing between the rows and the registration.
	next := heldRun{run.Process, make(chan bool, 1)}
	reached := place(hive, 1, next.wait)
	run.resume()
	s.await(reached, run.Process)
	return next
}

// ports gives ClickHouse's two addresses, for a user such as "name:password".
func (s *scene) ports(user string) []string {
	_, native, _ := strings.Cut(s.Stack.ClickHouseURL, "@")
	return []string{"clickhouse://" + user + "@" + native, strings.Replace(s.Stack.HTTPURL, "://", "://"+user+"@", 1)}
}
