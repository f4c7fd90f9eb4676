package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/jobfile"
)

const dailyTransformation = "../internal/kettle/testdata/statistics.ktr"

func TestImportKettleCommand(t *testing.T) {
	code, stdout, stderr := offline(t, "import-kettle", dailyTransformation, "--target", "shadow.t")
	assert.Zero(t, code)
	assert.Contains(t, stdout, "target: shadow.t")
	assert.Contains(t, stderr, "CH_PASSWORD")
	assert.NotRegexp(t, "hunter2|2be98afc", stdout+stderr)

	code, _, _ = offline(t, "import-kettle")
	assert.Equal(t, 2, code)
}

func TestImportKettlePrintsTheWholeJobsAndFails(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other.ktr")
	require.NoError(t, os.WriteFile(other, []byte("<transformation><step><name>sum</name><type>GroupBy</type></step></transformation>"), 0o600))
	code, stdout, stderr := offline(t, "import-kettle", other, dailyTransformation)
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, `step "sum" (GroupBy)`)
	file, err := jobfile.Parse("jobs.yaml", []byte(stdout))
	require.NoError(t, err)
	assert.Equal(t, []string{"01_ClickHouse_to_Hive_dwd_statistics"}, file.Names())
}
