//go:build stack && slow

package scriptstest

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

func TestUnpackedDebRunsTheDailyJob(t *testing.T) {
	dist, root := t.TempDir(), t.TempDir()
	t.Setenv("DIST", dist)
	t.Setenv("VERSION", "1.2.3")
	stacktest.Script(t, "package", runtime.GOARCH)
	require.Equal(t, 3, strings.Count(run(t, dist, "sha256sum", "--check", "checksums.txt"), ": OK"), "tar.gz, deb and rpm")

	run(t, dist, "dpkg-deb", "--extract", "ch2hive_1.2.3_"+runtime.GOARCH+".deb", root)
	require.FileExists(t, filepath.Join(root, "usr/share/ch2hive/examples/jobs.yaml"))
	binary := filepath.Join(root, "usr/bin/ch2hive")
	require.Contains(t, run(t, root, binary, "--version"), "1.2.3")
	file, err := elf.Open(binary)
	require.NoError(t, err)
	defer file.Close()
	require.Nil(t, file.Section(".interp"), "a static binary needs no loader")

	const complete = `source usr/share/bash-completion/completions/ch2hive
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _ch2hive "$1" "${!#}"; echo "${COMPREPLY[@]}"`
	require.Equal(t, "backfill\n", run(t, root, "bash", "-c", complete, "bash", binary, "back"))
	require.Equal(t, "--dry-run\n", run(t, root, "bash", "-c", complete, "bash", binary, "sync", "job", "--dry"))

	requireDailyJob(t, binary)
}

func TestGoInstallFromACloneRunsTheDailyJob(t *testing.T) {
	clone, bin := t.TempDir(), t.TempDir()
	t.Setenv("GOBIN", bin)
	run(t, clone, "git", "clone", "--quiet", "--depth", "1", "file://"+stacktest.Root(t), ".")
	run(t, clone, "go", "install", "./cmd/ch2hive")
	require.NoError(t, os.RemoveAll(clone))

	requireDailyJob(t, filepath.Join(bin, "ch2hive"))
}

func requireDailyJob(t *testing.T, binary string) {
	e := stacktest.New(t)
	e.CreateStatistics()
	day := stacktest.DaysAgo(1)
	e.FillStatistics(day, 500)
	e.StartProgram(binary, "sync", "--source", stacktest.Statistics, "--target", stacktest.Statistics).Wait().RequireCode(0)
	e.RequireSameDay(stacktest.Statistics, day)
}

// run returns what a program prints. It must succeed.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s\n%s", command, output)
	return string(output)
}
