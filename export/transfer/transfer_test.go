//go:build stack

package transfer

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/clickhouse"
	"ch2hive/export/format/text"
	"ch2hive/export/progress"
	"ch2hive/hiveddl"
)

type memoryFile struct {
	bytes.Buffer
	closed int
}

func (f *memoryFile) Close() error {
	f.closed++
	return nil
}

// newTransfer copies numbered rows, which compress to some 40 bytes each, into text files with a header.
func newTransfer(t *testing.T, rows int) *Transfer {
	client, err := clickhouse.Connect(t.Context(), clickhouse.Options{URL: os.Getenv("CH2HIVE_CLICKHOUSE")})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	table, err := client.DescribeQuery(t.Context(), "SELECT toInt64(number) AS id, hex(SHA256(toString(number))) AS note FROM numbers("+strconv.Itoa(rows)+")")
	require.NoError(t, err)
	selection, err := client.Describe(t.Context(), clickhouse.Selection{Table: table})
	require.NoError(t, err)
	layout := hiveddl.Layout{Format: hiveddl.Text, Header: 1, Text: hiveddl.TextLayout{Separators: []byte{','}, Null: []byte(`\N`)}}
	return &Transfer{
		Client: client, Selections: []clickhouse.Selection{selection}, Fields: selection.Fields(),
		Format: text.New(selection.Fields(), layout), Counters: &progress.Counters{},
	}
}

// rowsOf requires one gzip member that begins with the header, and returns the lines after it.
func rowsOf(t *testing.T, file *memoryFile) []string {
	member, err := gzip.NewReader(file)
	require.NoError(t, err)
	member.Multistream(false)
	content, err := io.ReadAll(member)
	require.NoError(t, err)
	require.Zero(t, file.Len(), "bytes after the first member")
	lines := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	require.Equal(t, "id,note", lines[0])
	return lines[1:]
}

func TestLargeDayIsCutIntoWholeFiles(t *testing.T) {
	const rows = 500_000
	for _, workers := range []int{1, 3, workersPerFile + 2} {
		var files []*memoryFile
		transfer := newTransfer(t, rows)
		transfer.Workers, transfer.FileBytes = workers, 1_000_000
		transfer.Create = func(string) (io.WriteCloser, error) {
			files = append(files, &memoryFile{})
			return files[len(files)-1], nil
		}
		summary, err := transfer.Run(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, rows, summary.Rows)
		require.Greater(t, len(files), 1, "%d workers", workers)

		ids, lines := map[string]bool{}, 0
		for _, file := range files {
			require.Equal(t, 1, file.closed)
			inFile := rowsOf(t, file)
			require.NotEmpty(t, inFile)
			for _, line := range inFile {
				id, _, _ := strings.Cut(line, ",")
				ids[id], lines = true, lines+1
			}
		}
		require.Equal(t, []int{rows, rows}, []int{lines, len(ids)}, "%d workers", workers)
	}
}
