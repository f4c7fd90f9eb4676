package orc_test

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/orc"
)

var codecs = []string{"", "NONE", "snappy", "LZ4"}

// write first sets to NULL the cells of rows that ORC refuses.
func write(t testing.TB, codec string, fields []batch.Field, rows []ft.Row, writers int) []byte {
	t.Helper()
	r := ft.Rand(uint64(len(rows)))
	plain, err := orc.New(fields, "NONE")
	require.NoError(t, err)
	ft.DropRefused(t, r, plain, fields, rows)
	f, err := orc.New(fields, codec)
	require.NoError(t, err)
	return ft.Write(t, r, f, fields, rows, writers)
}

func TestCodecsThatCannotBeWritten(t *testing.T) {
	for _, codec := range []string{"ZSTD", "LZO", "gzip"} {
		_, err := orc.New(ft.Fields(), codec)
		require.ErrorContains(t, err, "'orc.compress'='ZLIB'")
		require.Equal(t, fault.Usage, fault.KindOf(err))
	}
}

func TestOnlyTheLastSecondBefore1970IsRefused(t *testing.T) {
	r := ft.Rand(1)
	fields := ft.Schema(r, 0)
	f, err := orc.New(fields, "NONE")
	require.NoError(t, err)
	var refused []any
	for range 5 {
		refused = append(refused, ft.DropRefused(t, r, f, fields, ft.Rows(r, fields, 0, 300))...)
	}
	require.NotEmpty(t, refused)
	for _, v := range refused {
		require.Equal(t, time.Unix(-1, 5e8).UTC(), v)
	}
}

func TestARefusalNamesTheOuterCell(t *testing.T) {
	fields := ft.Fields(ft.Int, ft.List(ft.Struct(ft.Timestamp)))
	good, bad := ft.Row{time.Unix(-1, 999_999)}, ft.Row{time.Unix(-1, 1_000_000)}
	f, err := orc.New(fields, "")
	require.NoError(t, err)
	file, err := f.Create(io.Discard)
	require.NoError(t, err)
	w := file.NewWriter(1)

	err = w.Write(ft.Batch(ft.Rand(1), fields, []ft.Row{
		{int64(0), nil, ft.Row{good, good, good}}, {int64(1), nil, ft.Row{}}, {int64(2), nil, ft.Row{bad, good}}, {int64(3), nil, ft.Row{}},
	}))
	var refused *batch.ValueError
	require.ErrorAs(t, err, &refused)
	require.Equal(t, []int{2, 2}, []int{refused.Column, refused.Row})
	require.Contains(t, refused.Problem, "has a part that is within the last second")
	require.Error(t, w.Close(), "rows were left out")
}

func TestCountRows(t *testing.T) {
	fields := ft.Schema(ft.Rand(1), 3)
	for _, codec := range codecs {
		for _, n := range []int{0, 300} {
			file := write(t, codec, fields, ft.Rows(ft.Rand(1), fields, 0, n), 3)
			count, err := orc.CountRows(bytes.NewReader(file), int64(len(file)))
			require.NoError(t, err)
			require.EqualValues(t, n, count)

			for _, size := range []int{1, 3, 4, len(file) / 2, len(file) - 1} {
				_, err = orc.CountRows(bytes.NewReader(file), int64(size))
				require.Error(t, err, "cut at %d", size)
			}
		}
	}
}

func FuzzCountRows(f *testing.F) {
	for _, codec := range codecs {
		f.Add(write(f, codec, ft.Fields(ft.String, ft.String), []ft.Row{{int64(1), "aaaaaaaaaaaaaaaaaaaa", "aaaaaaaaaaaaaaaaaaaa"}}, 1))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		count, _ := orc.CountRows(bytes.NewReader(file), int64(len(file)))
		require.GreaterOrEqual(t, count, int64(0))
	})
}
