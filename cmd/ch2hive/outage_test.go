//go:build stack && slow

package main

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// stopServer returns a function that starts it again, which the end of the test calls too.
func stopServer(t *testing.T, name string) (start func()) {
	t.Helper()
	var once sync.Once
	start = func() { once.Do(func() { stacktest.Script(t, "stack", "start", name) }) }
	t.Cleanup(start)
	stacktest.Script(t, "stack", "stop", name)
	return start
}

// rewriting holds a rewrite in mid-read, and returns what Hive had before.
func (s *scene) rewriting() (run heldRun, old string) {
	s.t.Helper()
	s.publish()
	old = s.inHive()
	s.grow(1)
	return s.startReading(s.Stack.ClickHouseURL), old
}

func TestServerThatStaysDownFailsTheRunAndKeepsTheOldDay(t *testing.T) {
	for server, blamed := range map[string]string{"clickhouse": "ClickHouse at", "datanode": "datanode", "hive": "HiveServer2"} {
		t.Run(server, func(t *testing.T) {
			s := newScene(t)
			run, old := s.rewriting()
			start := stopServer(t, server)
			if server == "clickhouse" {
				run.cut() // or the rows that the sockets hold would outlive their server
			} else {
				run.resume()
			}
			run.Wait().RequireCode(1, blamed)
			start()
			require.Equal(t, old, s.inHive())
			s.requireTidy()
			s.publish()
		})
	}
}

func TestRunOutlastsARestartOfTheNameNode(t *testing.T) {
	s := newScene(t)
	run, _ := s.rewriting()
	start := stopServer(t, "namenode")
	run.resume()
	start()
	run.Wait().RequireCode(0)
	s.requirePublished()
}
