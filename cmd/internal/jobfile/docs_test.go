package jobfile

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readProjectFile(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join("../../..", path))
	require.NoError(t, err)
	return string(text)
}

func TestEveryKeyIsInTheReference(t *testing.T) {
	reference := readProjectFile(t, "docs/job-file.md")
	for _, key := range slices.Concat(allKeys, mergeKeys) {
		assert.Regexp(t, "(?m)^\\| .*`"+key+"`.* \\|", reference, "no table has the key %s", key)
	}
}

func TestExamplesLoad(t *testing.T) {
	t.Setenv("CH_PASSWORD", "secret")
	examples := []string{readProjectFile(t, "scripts/examples/jobs.yaml")}
	for _, page := range []string{"docs/job-file.md", "docs/moving-from-kettle.md"} {
		blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readProjectFile(t, page), -1)
		require.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			examples = append(examples, block[1])
		}
	}
	for _, example := range examples {
		f := parse(t, example)
		for _, name := range f.Names() {
			_, err := f.Job(name, nil)
			assert.NoError(t, err)
		}
	}
}
