package stacktest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Result is what a command left behind.
type Result struct {
	Stdout, Stderr string
	// Code is the exit code, or -1 after death by a signal.
	Code int

	t       testing.TB
	command string
}

func (r Result) String() string {
	return fmt.Sprintf("%s\nexit code %d\nstdout:\n%s\nstderr:\n%s", r.command, r.Code, r.Stdout, r.Stderr)
}

// RequireCode checks the exit code, and that the standard error holds each of the given texts.
func (r Result) RequireCode(code int, inStderr ...string) Result {
	r.t.Helper()
	require.Equal(r.t, code, r.Code, "%s", r)
	for _, text := range inStderr {
		require.Contains(r.t, r.Stderr, text, "%s", r)
	}
	return r
}

// Line is one object that --json prints.
type Line struct {
	Job, Partition, Status, Error string
	Rows, Bytes, Files            int
	Seconds                       float64
	// Keys has every key, those above too.
	Keys map[string]any `json:"-"`
}

// Lines parses the standard output of a run with --json.
func (r Result) Lines() []Line {
	r.t.Helper()
	var lines []Line
	for text := range strings.Lines(r.Stdout) {
		var line Line
		require.NoError(r.t, json.Unmarshal([]byte(text), &line), "%s", r)
		require.NoError(r.t, json.Unmarshal([]byte(text), &line.Keys))
		lines = append(lines, line)
	}
	return lines
}

// Line is Lines for a run that must print exactly one.
func (r Result) Line() Line {
	r.t.Helper()
	lines := r.Lines()
	require.Len(r.t, lines, 1, "%s", r)
	return lines[0]
}
