package transfer

import (
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/format"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/orc"
	"ch2hive/export/format/parquet"
	"ch2hive/export/format/text"
	"ch2hive/hiveddl"
)

// BenchmarkWorkers fills one file from every core, with no server to share them with. Compare runs under -cpu.
func BenchmarkWorkers(b *testing.B) {
	const rows = 1 << 14
	fields := ft.Fields(ft.Int, ft.Bigint, ft.Double, ft.Decimal(10, 2), ft.Date, ft.String, ft.String)
	input := ft.Batch(ft.Rand(1), fields, ft.Rows(ft.Rand(1), fields, 0, rows))
	formats := map[string]format.Format{
		"text": text.New(fields, hiveddl.Layout{Text: hiveddl.TextLayout{Separators: []byte{','}, Null: []byte(`\N`), Escaped: true, Escape: 27}}),
	}
	var err error
	formats["orc"], err = orc.New(fields, "ZLIB")
	require.NoError(b, err)
	formats["parquet"], err = parquet.New(fields, "SNAPPY")
	require.NoError(b, err)
	for name, f := range formats {
		b.Run(name, func(b *testing.B) {
			file, err := f.Create(io.Discard)
			require.NoError(b, err)
			b.RunParallel(func(pb *testing.PB) {
				w := file.NewWriter(runtime.GOMAXPROCS(0))
				for pb.Next() && assert.NoError(b, w.Write(input)) {
				}
				assert.NoError(b, w.Close())
			})
			b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
