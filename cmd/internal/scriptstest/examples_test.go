//go:build stack && slow

package scriptstest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
	"ch2hive/scripts/tables"
)

// The manual's examples take this day for yesterday.
var exampleYesterday = time.Date(2024, 10, 16, 0, 0, 0, 0, time.UTC)

// localize moves an example's tables into the test's databases, and its dates to the present.
func localize(text string) string {
	text = regexp.MustCompile(`\b(hurys_jw|hurys_db|shop|dwd|report|dws)\.`).ReplaceAllString(text, "{db}.")
	text = strings.ReplaceAll(text, "shadow.", "{db}.shadow_")
	return regexp.MustCompile(`2024-\d\d-\d\d`).ReplaceAllStringFunc(text, func(date string) string {
		day, _ := time.Parse(time.DateOnly, date) // a bad one makes its command fail
		return stacktest.DaysAgo(1 + int(exampleYesterday.Sub(day).Hours()/24))
	})
}

// exampleWorlds make what a page takes for granted if its commands contain the word. They will run in dir.
var exampleWorlds = map[string]func(t *testing.T, e *stacktest.Env, dir string){
	"dwd_statistics": func(t *testing.T, e *stacktest.Env, dir string) {
		e.CreateStatistics()
		e.Hive(tables.CreateTarget("{db}.shadow_dwd_statistics"))
		for ago := 1; ago <= 5; ago++ {
			e.FillStatistics(stacktest.DaysAgo(ago), 100)
		}
		kettle, err := os.ReadFile(filepath.Join(stacktest.Root(t), "cmd/internal/kettle/testdata/statistics.ktr"))
		require.NoError(t, err)
		export := e.File("repository.xml", strings.NewReplacer("hurys_jw", "{db}", "hurys_db", "{db}").Replace(string(kettle)))
		require.NoError(t, os.Rename(export, filepath.Join(dir, "repository.xml")))
		jobs := e.File("jobs.yaml", e.OK("import-kettle", filepath.Join(dir, "repository.xml")).Stdout)
		e.OK("sync", "--config", jobs, "--lookback", "4")
		require.NoError(t, os.Rename(jobs, filepath.Join(dir, "jobs.yaml")))
	},
	"orders": func(_ *testing.T, e *stacktest.Env, _ string) {
		e.ClickHouse("CREATE TABLE {db}.orders (id Int64, note String, day Date) ENGINE = MergeTree PARTITION BY day ORDER BY id")
		e.ClickHouse("INSERT INTO {db}.orders SELECT number, 'a,b', toDate('" + stacktest.DaysAgo(1) + "') - number % 46 FROM numbers(1000)")
		e.OK("ddl", "orders", "--apply")
		e.OK("sync", "orders", "--lookback", "45")
		e.ClickHouse("INSERT INTO {db}.orders VALUES (-1, 'late', '" + stacktest.DaysAgo(1) + "')")
		e.OK("sync", "orders")
	},
	"hourly": func(_ *testing.T, e *stacktest.Env, _ string) {
		e.ClickHouse("CREATE TABLE {db}.hourly (id Int64, at DateTime) ENGINE = MergeTree PARTITION BY toStartOfHour(at) ORDER BY id")
		e.ClickHouse(localize("INSERT INTO {db}.hourly VALUES (1, '2024-10-16 13:30:00')"))
		e.OK("ddl", "hourly", "--apply")
		e.OK("sync", "hourly", "--date", localize("2024-10-16T13"))
	},
}

const exampleJobs = `jobs:
  orders: {source: "{db}.orders", target: "{db}.orders"}
  hourly: {source: "{db}.hourly", target: "{db}.hourly", partition: {pt: "{yyyyMMddHH}"}}
`

func TestEveryCommandInTheManualRuns(t *testing.T) {
	for path, page := range manual(t) {
		opening, sections, _ := strings.Cut(page, "\n## ")
		for _, part := range []string{opening, sections} {
			if commands := regexp.MustCompile(`(?m)^ {4,}ch2hive .*`).FindAllString(part, -1); commands != nil {
				t.Run(filepath.Base(path), func(t *testing.T) { runExamples(t, strings.Join(commands, "\n")) })
			}
		}
	}
}

func runExamples(t *testing.T, commands string) {
	t.Parallel()
	e, dir := stacktest.New(t), t.TempDir()
	config := filepath.Join(dir, "jobs.yaml")
	require.NoError(t, os.WriteFile(config, []byte(e.Expand(exampleJobs)), 0o600))
	e = e.With("CH2HIVE_CONFIG="+config, "PATH="+filepath.Dir(stacktest.Binary(t))+":"+os.Getenv("PATH"))
	for word, prepare := range exampleWorlds {
		if strings.Contains(commands, word) {
			prepare(t, e, dir)
		}
	}
	e.StartProgram("bash", "-exc", `cd "$0"`+"\n"+localize(commands), dir).Wait().RequireCode(0)
}
