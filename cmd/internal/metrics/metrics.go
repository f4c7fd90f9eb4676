// Package metrics writes a job's last result as a file for node_exporter's textfile collector.
package metrics

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const lastSuccess = "ch2hive_last_success_timestamp_seconds"

var (
	lastSuccessLine = regexp.MustCompile(`(?m)^` + lastSuccess + `\{.*\} (\d+)$`)
	unsafeInName    = regexp.MustCompile(`[^\pL\pN_.-]`)
	labelEscaper    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// Run is the outcome of one run of a job, over all its partitions.
type Run struct {
	Job string
	// ExitCode is 0 for success.
	ExitCode int
	Rows     int64
	Bytes    int64
	Seconds  float64
	End      time.Time
}

// Write replaces the job's file in dir, so that a scrape sees the old one or the new one.
// A failed run keeps the time of the last success, which is 0 until there has been one.
func Write(dir string, run Run) error {
	if err := write(dir, run); err != nil {
		return fmt.Errorf("cannot write metrics: %w", err)
	}
	return nil
}

func write(dir string, run Run) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Several days of one job may end at once, and a failure must not put back an older time than a success just wrote.
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	path := filepath.Join(dir, fileName(run.Job))
	success := run.End.Unix()
	if run.ExitCode != 0 {
		if success, err = readLastSuccess(path); err != nil {
			return err
		}
	}
	return replace(path, render(run, success))
}

// fileName adds a hash to a name that it had to change, so that no two jobs share a file.
func fileName(job string) string {
	name := fmt.Sprintf("%.50s", unsafeInName.ReplaceAllString(job, "_"))
	if name != job {
		name += fmt.Sprintf("_%.4x", sha256.Sum256([]byte(job)))
	}
	return "ch2hive_" + name + ".prom"
}

func readLastSuccess(path string) (int64, error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	if match := lastSuccessLine.FindSubmatch(old); match != nil {
		return strconv.ParseInt(string(match[1]), 10, 64)
	}
	return 0, nil
}

func render(run Run, success int64) string {
	var out strings.Builder
	// The label is not "job", which Prometheus keeps for the scraped target.
	label := labelEscaper.Replace(strings.ToValidUTF8(run.Job, "?"))
	gauge := func(name, help string, value any) {
		fmt.Fprintf(&out, "# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n%[1]s{name=\"%[3]s\"} %[4]v\n", name, help, label, value)
	}
	gauge(lastSuccess, "When the job last ended with exit code 0, or 0 if it never has.", success)
	gauge("ch2hive_last_run_timestamp_seconds", "When the job last ended.", run.End.Unix())
	gauge("ch2hive_last_run_exit_code", "The exit code of the last run.", run.ExitCode)
	gauge("ch2hive_last_run_rows", "Rows that the last run wrote.", run.Rows)
	gauge("ch2hive_last_run_bytes", "Bytes that the last run wrote.", run.Bytes)
	gauge("ch2hive_last_run_duration_seconds", "How long the last run took.", run.Seconds)
	return out.String()
}

// replace writes under a name that the collector ignores, and renames. The lock makes one such name enough.
func replace(path, content string) error {
	draft := path + ".tmp"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(draft, []byte(content), 0o644); err != nil {
		return err
	}
	// node_exporter runs as another user, whatever the umask of this one.
	if err := os.Chmod(draft, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
