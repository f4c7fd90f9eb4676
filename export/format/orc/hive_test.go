//go:build stack

package orc_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/orc"
)

// byStripe makes Hive use the statistics of files and stripes, as well as those of row groups.
const byStripe = "hive.exec.orc.split.strategy=ETL"

func TestHiveReadsEveryCell(t *testing.T) {
	r := ft.Rand(1)
	fields := ft.Schema(r, 8)
	table := ft.NewHive(t).Create(fields, "STORED AS ORC", "")
	var all []ft.Row
	for i, n := range []int{12_000, 500, 500, 500, 500, 1, 0} {
		rows := ft.Rows(r, fields, len(all), n)
		table.Add(write(t, codecs[i%len(codecs)], fields, rows, 1+i%2), ".orc")
		all = append(all, rows...)
	}
	table.RequireRows(all)
	table.RequireVectorized(all, nil)
}

func TestHiveSeeksToRowGroups(t *testing.T) {
	hive := ft.NewHive(t)
	for i, codec := range []string{"ZLIB", "NONE"} {
		r := ft.Rand(uint64(2 + i))
		fields := ft.Schema(r, 4)
		table := hive.Create(fields, "STORED AS ORC", "")
		rows := ft.Rows(r, fields, 0, 30_100)
		table.Add(write(t, codec, fields, rows, 1), ".orc")
		ft.RequireSame(t, fields, slices.Concat(rows[10_000:10_601], rows[30_000:]), table.Rows("id BETWEEN 10000 AND 10600 OR id >= 30000"))
	}
}

// The last two row groups add nothing to the streams of values, and the doubles end exactly with their fourth block.
func TestHiveSeeksPastTheLastValue(t *testing.T) {
	const values = 4 * (128 << 10) / 8
	fields := ft.Fields(ft.Double, ft.Boolean, ft.Bigint, ft.String, ft.String, ft.List(ft.Int))
	rows := make([]ft.Row, 80_010)
	for i := range int64(len(rows)) {
		rows[i] = ft.Row{i, nil, nil, nil, nil, "", ft.Row{}}
		if i < values {
			rows[i] = ft.Row{i, math.Sqrt(float64(i)), i % 2, i * i, "same", fmt.Sprint(i), ft.Row{i}}
		}
	}
	for _, codec := range []string{"ZLIB", "NONE"} {
		t.Run(codec, func(t *testing.T) {
			f, err := orc.New(fields, codec)
			require.NoError(t, err)
			table := ft.NewHive(t).Create(fields, "STORED AS ORC", "")
			table.Add(ft.WriteGroups(t, f, fields, [][]ft.Row{rows}), ".orc")
			ft.RequireSame(t, fields, rows[80_000:], table.Rows("id >= 80000"))
			ft.RequireSame(t, fields, slices.Concat(rows[:10], rows[70_000:70_010]), table.Rows("id < 10 OR id BETWEEN 70000 AND 70009"))
		})
	}
}

func TestHiveFiltersByStatistics(t *testing.T) {
	fields := ft.Fields(ft.Boolean, ft.Tinyint, ft.Bigint, ft.Float, ft.Double, ft.Date, ft.Timestamp,
		ft.String, ft.Varchar, ft.Char, ft.Decimal(10, 2), ft.Decimal(38, 10))
	f, err := orc.New(fields, "NONE")
	require.NoError(t, err)
	ft.NewHive(t).Create(fields, "STORED AS ORC", "").RequireFilters(f, nil, byStripe)
}

func TestHiveReadsLargeValues(t *testing.T) {
	table := ft.NewHive(t).Create(ft.Fields(ft.String, ft.Binary), "STORED AS ORC", "")
	var all []ft.Row
	for _, codec := range codecs {
		rows := ft.LargeRows(ft.Rand(1), len(all))
		table.Add(write(t, codec, table.Fields, rows, 1), ".orc")
		all = append(all, rows...)
	}
	table.RequireRows(all)
}

func TestHiveSkipsData(t *testing.T) {
	fields := ft.Fields(ft.Tinyint, ft.Double, ft.Date, ft.Timestamp, ft.String, ft.Decimal(10, 2), ft.Decimal(38, 10))
	f, err := orc.New(fields, "")
	require.NoError(t, err)
	day := time.Date(2024, 10, 16, 0, 0, 0, 0, time.UTC)
	ft.NewHive(t).Create(fields, "STORED AS ORC", "").RequireSkips(f,
		ft.Row{int64(1), int64(1), 1.5, day, day, "相机，旧", big.NewInt(1), big.NewInt(1)},
		ft.Row{int64(2), int64(2), 2.5, day.AddDate(0, 0, 1), day.AddDate(0, 0, 2), "雷达", big.NewInt(2), big.NewInt(2)}, byStripe)
}

func TestCountRowsOfHivesFiles(t *testing.T) {
	hive := ft.NewHive(t)
	table := hive.Create(ft.Fields(), "STORED AS ORC", "")
	for _, codec := range []string{"NONE", "ZLIB", "SNAPPY", "LZ4"} {
		hive.Exec("ALTER TABLE " + table.Name + " SET TBLPROPERTIES ('orc.compress'='" + codec + "')")
		hive.Exec("INSERT INTO "+table.Name+" VALUES (1), (2), (3)", "hive.stats.autogather=false")
	}
	files := table.Files()
	require.Len(t, files, 4)
	for _, file := range files {
		n, err := orc.CountRows(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		require.EqualValues(t, 3, n)
	}
}
