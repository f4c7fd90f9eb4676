package workflow

import (
	"bytes"
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

type imported struct {
	ProcessDefinition  struct{ GlobalParams, ExecutionType string }
	TaskDefinitionList []struct {
		Name, Flag                                 string
		Timeout, FailRetryTimes, FailRetryInterval int
		TaskParams                                 struct{ RawScript string }
	}
	ProcessTaskRelationList []edge
	Schedule                struct{ Crontab, TimezoneID, StartTime string }
}

type edge struct{ PreTaskCode, PostTaskCode int }

func options(jobs ...Job) Options {
	return Options{
		Name: "daily", Jobs: jobs, Binary: "ch2hive", Workers: 1, WorkerGroup: "default", At: "2:30", Timezone: "Asia/Shanghai",
		From: time.Date(2024, 10, 16, 9, 0, 0, 0, time.UTC), Retries: 3, RetryInterval: 90 * time.Second, Timeout: 2 * time.Hour,
	}
}

func build(t *testing.T, o Options) imported {
	var out bytes.Buffer
	require.NoError(t, Write(&out, o))
	var workflows []imported
	require.NoError(t, json.Unmarshal(out.Bytes(), &workflows))
	require.Len(t, workflows, 1)
	return workflows[0]
}

func TestATaskForEachJob(t *testing.T) {
	w := build(t, options(Job{"a", []string{"a"}, new(3)}, Job{"b", []string{"b"}, nil}))
	assert.JSONEq(t, `[{"prop":"ch2hive_date","direct":"IN","type":"VARCHAR","value":"$[yyyy-MM-dd-1]"}]`, w.ProcessDefinition.GlobalParams)
	assert.Equal(t, []edge{{0, 1}, {0, 2}}, w.ProcessTaskRelationList)
	first := w.TaskDefinitionList[0]
	assert.Equal(t, "exec ch2hive sync a --lookback 3 --date '${ch2hive_date}'\n", first.TaskParams.RawScript)
	assert.Equal(t, []any{"YES", 120, 3, 2}, []any{first.Flag, first.Timeout, first.FailRetryTimes, first.FailRetryInterval})
	assert.Equal(t, []string{"0 30 2 * * ? *", "Asia/Shanghai", "2024-10-16 00:00:00"},
		[]string{w.Schedule.Crontab, w.Schedule.TimezoneID, w.Schedule.StartTime})
}

func TestPiecesComeBeforePublishing(t *testing.T) {
	o := options(Job{"a", []string{"a"}, new(3)})
	o.Workers = 2
	w := build(t, o)
	assert.Equal(t, []edge{{0, 1}, {0, 2}, {1, 3}, {2, 3}}, w.ProcessTaskRelationList)
	for i, flags := range []string{"--piece 1", "--piece 2", "--lookback 3"} {
		assert.Contains(t, w.TaskDefinitionList[i].TaskParams.RawScript, "sync a --pieces 2 "+flags+" --date")
	}
}

func TestWordsSurviveTheSchedulerAndTheShell(t *testing.T) {
	words := []string{"it's", "a b", "${day}", "$[yyyy]", "$(id) `id`", "", "~", "*", "a=b", "统计", "two\nlines", `\`, "$'x'"}
	quoted := quote(words...)
	assert.NotContains(t, quoted, "${")
	assert.NotContains(t, quoted, "$[")
	for _, shell := range []string{"sh", "bash"} {
		out, err := exec.Command(shell, "-c", `printf '%s|' `+quoted).Output()
		require.NoError(t, err)
		assert.Equal(t, strings.Join(words, "|")+"|", string(out))
	}
}

func TestBadOptions(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		"--at":      func(o *Options) { o.At = "25:00" },
		"--workers": func(o *Options) { o.Workers = 0 },
		"--timeout": func(o *Options) { o.Timeout = time.Second },
		"--retries": func(o *Options) { o.Retries = -1 },
		"--name":    func(o *Options) { o.Name = "" },
	} {
		o := options(Job{Name: "a"})
		spoil(&o)
		err := Write(io.Discard, o)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, fault.Usage, fault.KindOf(err))
	}
}
