//go:build stack

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

func TestImportedKettleJobRunsUnedited(t *testing.T) {
	t.Parallel()
	e, day := stacktest.New(t), stacktest.DaysAgo(1)
	e.CreateStatistics()
	e.FillStatistics(day, 500)
	original, err := os.ReadFile(dailyTransformation)
	require.NoError(t, err)
	transformation := e.File("daily.ktr", strings.NewReplacer("hurys_jw", "{db}", "hurys_db", "{db}").Replace(string(original)))

	jobs := e.File("jobs.yaml", e.OK("import-kettle", transformation).Stdout)
	assert.Equal(t, 500, e.OK("sync", "--config", jobs, "--json").Line().Rows)

	e.RequireSame(stacktest.Comparison{
		Source: stacktest.Statistics, Target: stacktest.Statistics, Where: "day = '" + day + "'",
		Columns: map[string]string{
			"create_time":        "formatDateTime(create_time, '%Y/%m/%d %T.000')",
			"source_device_type": "ifNull(source_device_type, '')",
		},
	})
}
