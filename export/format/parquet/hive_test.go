//go:build stack

package parquet_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/parquet"
)

// fill adds a file of each size, and returns their rows.
func fill(t *testing.T, table *ft.Table, prepare func(ft.Row), sizes ...int) (all []ft.Row) {
	t.Helper()
	for i, n := range sizes {
		rows := ft.Rows(ft.Rand(uint64(i)), table.Fields, len(all), n)
		for _, row := range rows {
			prepare(row)
		}
		table.Add(write(t, codecs[i%len(codecs)], table.Fields, rows, 1+i%2), ".parquet")
		all = append(all, rows...)
	}
	return all
}

func TestHiveReadsEveryCell(t *testing.T) {
	fields := ft.Schema(ft.Rand(1), 0)
	table := ft.NewHive(t).Create(fields, "STORED AS PARQUET", "")
	// In Hive's own files too, its vectorized reader misreads a NULL in or for a nested value, and Hive 4's an empty array.
	rows := fill(t, table, func(row ft.Row) {
		for i, f := range fields {
			if len(f.Type.Elems) > 0 {
				row[i] = filled(f.Type, row[i])
			}
		}
	}, 24_000, 500, 500, 500, 500, 1, 0)
	table.RequireRows(rows)
	table.RequireVectorized(rows, nil)
}

// filled replaces each NULL and each empty list within v.
func filled(t batch.Type, v any) any {
	if len(t.Elems) == 0 {
		return cmp.Or(v, ft.Edges(t)[0])
	}
	parts, _ := v.(ft.Row)
	if len(parts) == 0 {
		parts = ft.Row{nil}
		if t.Kind == batch.Struct {
			parts = make(ft.Row, len(t.Elems))
		}
	}
	out := ft.Row{}
	for i, part := range parts {
		out = append(out, filled(ft.PartType(t, i), part))
	}
	return out
}

// Hive does not vectorize a Parquet table that has types nested so deeply.
func TestHiveReadsDeepTypes(t *testing.T) {
	table := ft.NewHive(t).Create(ft.Schema(ft.Rand(1), 16), "STORED AS PARQUET", "")
	table.RequireRows(fill(t, table, func(ft.Row) {}, 500, 500, 500, 500))
}

// Hive filters Parquet by no other types but char. Its test of each row, which uses no statistics,
// loses rows of that type and of -0 in any file.
func TestHiveFiltersByStatistics(t *testing.T) {
	fields := ft.Fields(ft.Boolean, ft.Tinyint, ft.Bigint, ft.Float, ft.Double, ft.String, ft.Varchar)
	f, err := parquet.New(fields, "")
	require.NoError(t, err)
	ft.NewHive(t).Create(fields, "STORED AS PARQUET", "").RequireFilters(f, func(v any) bool {
		zero, ok := v.(float64)
		return ok && zero == 0 && math.Signbit(zero)
	})
}

func TestHiveReadsLargeValues(t *testing.T) {
	table := ft.NewHive(t).Create(ft.Fields(ft.String, ft.Binary), "STORED AS PARQUET", "")
	var all []ft.Row
	for _, codec := range codecs {
		rows := ft.LargeRows(ft.Rand(1), len(all))
		table.Add(write(t, codec, table.Fields, rows, 1), ".parquet")
		all = append(all, rows...)
	}
	table.RequireRows(all)
}

func TestHiveSkipsData(t *testing.T) {
	fields := ft.Fields(ft.Tinyint, ft.Float, ft.Double, ft.String)
	f, err := parquet.New(fields, "SNAPPY")
	require.NoError(t, err)
	ft.NewHive(t).Create(fields, "STORED AS PARQUET", "").RequireSkips(f,
		ft.Row{int64(1), int64(1), 1.5, 1.5, "相机，旧"}, ft.Row{int64(2), int64(2), 2.5, 2.5, "雷达"})
}

func TestReadsHivesFilesAsHiveDoes(t *testing.T) {
	hive, fields := ft.NewHive(t), ft.Schema(ft.Rand(2), 8)
	rows := ft.Rows(ft.Rand(2), fields, 0, 1500)
	ft.Modernize(rows)
	ours := hive.Create(fields, "STORED AS PARQUET", "")
	ours.Add(write(t, "", fields, rows, 1), ".parquet")
	theirs := hive.Create(fields, "STORED AS PARQUET", "TBLPROPERTIES ('parquet.compression'='SNAPPY')")
	hive.Exec("INSERT INTO "+theirs.Name+" SELECT * FROM "+ours.Name, "hive.stats.autogather=false")

	var got []ft.Row
	for _, file := range theirs.Files() {
		rows, err := read(file, fields, parquet.ReadOptions{})
		require.NoError(t, err)
		got = append(got, rows...)
	}
	theirs.RequireRows(got)
}
