//go:build stack && slow

package scriptstest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// useTestStack makes sure that the scripts will find the tests' stack running, and start none of their own.
func useTestStack(t *testing.T) {
	require.NotEmpty(t, os.Getenv("STACK_DIR"), `run: scripts/stack up && eval "$(scripts/stack env)"`)
}

func TestDemoAndTheCommandsThatItSuggests(t *testing.T) {
	useTestStack(t)
	e := stacktest.New(t)
	t.Cleanup(func() {
		e.ClickHouse("DROP DATABASE IF EXISTS hurys_jw SYNC")
		e.Hive("DROP DATABASE IF EXISTS hurys_db CASCADE")
	})
	firstDay := stacktest.DaysAgo(3)

	output := stacktest.Script(t, "demo")
	t.Log(output)
	require.Regexp(t, `(?m)^RTE-V29 +\d+ .* RTE-V29 +\d+ `, output, "both answers, side by side")

	suggested := regexp.MustCompile(`(?m)^  (eval|\./ch2hive|scripts/sql hive|scripts/stack) .*$`).FindAllString(output, -1)
	script := regexp.MustCompile(`ch2hive status .*`).ReplaceAllString(strings.Join(suggested, "\n"), `$0 || echo "exit code $$?"`)
	output = run(t, stacktest.Root(t), "bash", "-ec", script)
	t.Log(output)
	require.Contains(t, output, "exit code 5\n", "two days are missing at first")
	require.Contains(t, output, firstDay+"  100000")
}

func TestBenchmarkChecksEachContender(t *testing.T) {
	useTestStack(t)
	output := stacktest.Script(t, "bench", "-rows", "1000", "-runs", "1", "-port", "all", "-peers", "hdfs,igzip,floor")
	for _, name := range []string{"ch2hive", "ch2hive over HTTP", "ClickHouse's hdfs()", `curl \| igzip -1 \| hdfs put`} {
		require.Regexp(t, `(?m)^\| `+regexp.QuoteMeta(name)+` \| \d.* \d+ kB`, output)
	}
}
