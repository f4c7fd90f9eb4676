package metrics

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func samples(t *testing.T, dir, job string) (lines []string) {
	content, err := os.ReadFile(filepath.Join(dir, fileName(job)))
	require.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func TestWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	require.NoError(t, Write(dir, Run{Job: "db.t", Rows: 10_000_000, Bytes: 20, Seconds: 1.5, End: time.Unix(1729036800, 0)}))
	assert.Equal(t, []string{
		`ch2hive_last_success_timestamp_seconds{name="db.t"} 1729036800`,
		`ch2hive_last_run_timestamp_seconds{name="db.t"} 1729036800`,
		`ch2hive_last_run_exit_code{name="db.t"} 0`,
		`ch2hive_last_run_rows{name="db.t"} 10000000`,
		`ch2hive_last_run_bytes{name="db.t"} 20`,
		`ch2hive_last_run_duration_seconds{name="db.t"} 1.5`,
	}, samples(t, dir, "db.t"))
	assert.FileExists(t, filepath.Join(dir, "ch2hive_db.t.prom"))
}

func TestFailuresKeepTheLastSuccess(t *testing.T) {
	dir := t.TempDir()
	failure := Run{Job: "a", ExitCode: 3, End: time.Unix(200, 0)}
	require.NoError(t, Write(dir, failure))
	assert.Contains(t, samples(t, dir, "a"), lastSuccess+`{name="a"} 0`)

	var runs sync.WaitGroup
	for range 20 {
		runs.Go(func() { assert.NoError(t, Write(dir, failure)) })
	}
	require.NoError(t, Write(dir, Run{Job: "a", End: time.Unix(100, 0)}))
	runs.Wait()
	require.NoError(t, Write(dir, failure))
	assert.Subset(t, samples(t, dir, "a"), []string{lastSuccess + `{name="a"} 100`, `ch2hive_last_run_exit_code{name="a"} 3`})
}

func TestEachJobHasItsOwnFileInTheDirectory(t *testing.T) {
	dir := t.TempDir()
	jobs := []string{"../a", ".._a", "a b", "a/b", `a"\`, "统计", strings.Repeat("长", 60), strings.Repeat("长", 61)}
	for _, job := range jobs {
		require.NoError(t, Write(dir, Run{Job: job}))
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, len(jobs))
	assert.Contains(t, samples(t, dir, `a"\`), `ch2hive_last_run_rows{name="a\"\\"} 0`)
}
