package parquet_test

import (
	"bytes"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/parquet"
)

var codecs = []string{"SNAPPY", "", "gzip"}

// write first sets to NULL the cells of rows that Parquet refuses.
func write(t testing.TB, codec string, fields []batch.Field, rows []ft.Row, writers int) []byte {
	t.Helper()
	f, err := parquet.New(fields, codec)
	require.NoError(t, err)
	ft.DropRefused(t, ft.Rand(0), f, fields, rows)
	return ft.Write(t, ft.Rand(uint64(len(rows))), f, fields, rows, writers)
}

func read(file []byte, fields []batch.Field, options parquet.ReadOptions) (rows []ft.Row, err error) {
	err = parquet.Read(bytes.NewReader(file), int64(len(file)), fields, options, func(b *batch.Batch) error {
		rows = append(rows, ft.RowsOf(fields, b)...)
		return nil
	})
	return rows, err
}

func TestRandomTablesComeBack(t *testing.T) {
	for seed, n := range []int{0, 1, 9, 300, 300, 300, 2000} {
		r := ft.Rand(uint64(seed))
		fields := ft.Schema(r, 8)
		rows := ft.Rows(r, fields, 0, n)
		file := write(t, codecs[seed%len(codecs)], fields, rows, 1+seed%3)

		got, err := read(file, fields, parquet.ReadOptions{})
		require.NoError(t, err)
		ft.RequireSame(t, fields, rows, got)
		var shared []ft.Row
		for share := range 2 {
			got, err := read(file, fields, parquet.ReadOptions{Share: share, Shares: 2})
			require.NoError(t, err)
			shared = append(shared, got...)
		}
		ft.RequireSame(t, fields, rows, shared)
		count, err := parquet.CountRows(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		require.EqualValues(t, n, count)
	}
}

func TestLargeValuesAndManyPagesComeBack(t *testing.T) {
	fields := ft.Fields(ft.String, ft.List(ft.Int))
	var rows []ft.Row
	for id := range int64(40_000) {
		rows = append(rows, ft.Row{id, "x", ft.Row{id / 20_000 * id, nil}[:id%3]})
		if id%2000 == 0 {
			rows[id][1] = strings.Repeat("雷", 400_000+int(id))
		}
	}
	got, err := read(write(t, "SNAPPY", fields, rows, 1), fields, parquet.ReadOptions{})
	require.NoError(t, err)
	require.True(t, reflect.DeepEqual(rows, got))
}

func TestOnlyJulianTimestampsAreRefused(t *testing.T) {
	fields, first := ft.Fields(ft.Date, ft.Timestamp), time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC)
	f, err := parquet.New(fields, "")
	require.NoError(t, err)
	rows := []ft.Row{{int64(0), first.AddDate(-1000, 0, 0), first}, {int64(1), first, first.Add(-1)}}
	require.Equal(t, []any{first.Add(-1)}, ft.DropRefused(t, ft.Rand(0), f, fields, rows))
}

func TestRefusedCodecs(t *testing.T) {
	for _, codec := range []string{"ZSTD", "LZ4", "LZO", "zlib"} {
		_, err := parquet.New(ft.Fields(), codec)
		require.ErrorContains(t, err, "'parquet.compression'='SNAPPY'")
		require.Equal(t, fault.Usage, fault.KindOf(err))
	}
}

func TestStatistics(t *testing.T) {
	for name, c := range map[string]struct {
		typ       batch.Type
		values    []any
		low, high string // empty for none
	}{
		"negative":     {ft.Smallint, []any{int64(-2), int64(3)}, "\xfe\xff\xff\xff", "\x03\x00\x00\x00"},
		"decimal":      {ft.Decimal(4, 2), []any{big.NewInt(300), big.NewInt(-2)}, "\xff\xfe", "\x01\x2c"},
		"wide decimal": {ft.Decimal(21, 0), []any{big.NewInt(-1), new(big.Int).Lsh(big.NewInt(1), 64)}, strings.Repeat("\xff", 9), "\x01" + strings.Repeat("\x00", 8)},
		"zero":         {ft.Float, []any{0.0}, "\x00\x00\x00\x80", "\x00\x00\x00\x00"},
		"NaN":          {ft.Double, []any{1.0, math.NaN()}, "", ""},
		"not ASCII":    {ft.String, []any{"雷达", "z", "z", "z"}, "z", "雷达"},
		"long":         {ft.String, []any{strings.Repeat("a", 99)}, strings.Repeat("a", 64), strings.Repeat("a", 63) + "b"},
		"char":         {ft.Char, []any{"a"}, "", ""},
		"only NULL":    {ft.Int, nil, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			rows := []ft.Row{{int64(0), nil}}
			for _, v := range c.values {
				rows = append(rows, ft.Row{int64(0), v})
			}
			file := write(t, "", ft.Fields(c.typ), rows, 1)
			f, err := parquetgo.OpenFile(bytes.NewReader(file), int64(len(file)))
			require.NoError(t, err)
			s := f.Metadata().RowGroups[0].Columns[1].MetaData.Statistics
			require.Equal(t, []any{c.low, c.high, int64(1)}, []any{string(s.MinValue), string(s.MaxValue), s.NullCount})
		})
	}
}
