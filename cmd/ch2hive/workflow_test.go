package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// offline runs a command that needs no server.
func offline(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, log bytes.Buffer
	code = run(t.Context(), append([]string{"ch2hive"}, args...), &out, &log)
	return code, out.String(), log.String()
}

func workflowScripts(t *testing.T, args ...string) (scripts []string) {
	code, stdout, stderr := offline(t, append([]string{"workflow"}, args...)...)
	require.Zero(t, code, stderr)
	assert.NotContains(t, stdout, "hunter2")
	var workflows []struct {
		TaskDefinitionList []struct{ TaskParams struct{ RawScript string } }
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &workflows))
	for _, task := range workflows[0].TaskDefinitionList {
		scripts = append(scripts, task.TaskParams.RawScript)
	}
	return scripts
}

func TestWorkflowCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CH2HIVE_CONFIG", "jobs.yaml")
	t.Setenv("CH2HIVE_HIVE", "hive2://u:hunter2@h")
	require.NoError(t, os.WriteFile("jobs.yaml", []byte(`clickhouse: clickhouse://u:${NOT_SET_HERE}@h
jobs:
  plain: {source: a.t, target: b.t}
  own: {source: a.t, target: b.u, lookback: 1}
  snapshot: {source: a.t, target: b.v, date_column: none}
`), 0o600))
	config, err := filepath.Abs("jobs.yaml")
	require.NoError(t, err)
	script := func(name, flags string) string {
		return "exec ch2hive sync " + name + "--config " + config + flags + " --date '${ch2hive_date}'\n"
	}

	assert.Equal(t, []string{script("plain ", " --lookback 3"), script("own ", ""), script("snapshot ", "")}, workflowScripts(t, "--all"))
	assert.Equal(t, []string{script("own ", " --target shadow.t --lookback 0")}, workflowScripts(t, "own", "--lookback", "0", "--target", "shadow.t"))
	assert.Equal(t, []string{script("", " --source a.t --target b.t --lookback 3")}, workflowScripts(t, "--source", "a.t", "--target", "b.t"))
	assert.Len(t, workflowScripts(t, "own", "--workers", "2"), 3)

	for _, args := range [][]string{{}, {"plan"}, {"own", "--at", "noon"}, {"own", "--timezone", "Beijing"}, {"own", "--lookback", "-1"}} {
		code, stdout, _ := offline(t, append([]string{"workflow"}, args...)...)
		assert.Equal(t, 2, code, args)
		assert.Empty(t, stdout)
	}
}
