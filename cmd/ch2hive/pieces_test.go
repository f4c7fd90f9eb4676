//go:build stack

package main

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// piecesWritten returns the numbers of the pieces that a run read from ClickHouse.
func piecesWritten(r stacktest.Result) (numbers []string) {
	for _, match := range regexp.MustCompile(`wrote piece (\d+) of`).FindAllStringSubmatch(r.Stderr, -1) {
		numbers = append(numbers, match[1])
	}
	return numbers
}

func (s *scene) piece(index, of int) []string {
	return s.sync("--json", "--pieces", strconv.Itoa(of), "--piece", strconv.Itoa(index))
}

func TestRunKilledAfterSixOfEightPiecesDoesTheOtherTwo(t *testing.T) {
	t.Parallel()
	s, end := newWatchedScene(t)
	defer end()
	s.startUntil(func() bool { return len(s.names("notes/.ch2hive/pieces", "day="+s.day)) == 6 }, "--pieces", "8").Kill()
	require.Equal(t, noRows, s.inHive())
	require.Equal(t, []string{"7", "8"}, piecesWritten(s.publish("--pieces", "8")))
	s.RequireSameDay(notes, s.day)
}

func TestThreeProcessesShareADay(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	staged := 0
	for _, run := range []*stacktest.Process{s.Start(s.piece(1, 3)...), s.Start(s.piece(2, 3)...), s.Start(s.piece(3, 3)...)} {
		line := run.Wait().RequireCode(0).Line()
		require.Equal(t, "staged", line.Status)
		require.InDelta(t, s.rows/3, line.Rows, float64(s.rows/6))
		staged += line.Rows
	}
	require.Equal(t, s.rows, staged)
	require.Empty(t, s.Partitions(notes))
	require.Empty(t, piecesWritten(s.publish("--pieces", "3")))
}

func TestStagedPiecesThatAreOutOfDateAreWrittenAgain(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.OK(s.piece(1, 3)...)
	s.OK(s.piece(3, 3)...)
	s.grow(blockRows) // enough to move the pieces' bounds
	s.publish("--pieces", "3")

	s.grow(1)
	s.OK(s.piece(1, 2)...)
	s.OK(s.piece(2, 2)...)
	s.ClickHouse("SYSTEM START MERGES " + notes)
	s.ClickHouse("ALTER TABLE " + notes + " UPDATE note = NULL WHERE id = 0 SETTINGS mutations_sync = 1")
	require.Equal(t, []string{"1"}, piecesWritten(s.publish("--pieces", "2")), "the count is as it was, and one cell is not")

	s.grow(1)
	s.OK(s.piece(1, 4)...)
	s.publish("--pieces", "2")
}
