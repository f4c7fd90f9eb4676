package columnar_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/format"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/orc"
	"ch2hive/export/format/parquet"
)

var formats = map[string]func([]batch.Field) (format.Format, error){
	"orc":     func(fields []batch.Field) (format.Format, error) { return orc.New(fields, "ZLIB") },
	"parquet": func(fields []batch.Field) (format.Format, error) { return parquet.New(fields, "SNAPPY") },
}

func create(t testing.TB, name string, fields []batch.Field, w io.Writer) format.File {
	t.Helper()
	f, err := formats[name](fields)
	require.NoError(t, err)
	file, err := f.Create(w)
	require.NoError(t, err)
	return file
}

// noise returns columns of text that does not compress, each value size bytes long.
func noise(columns, rows, size int) ([]batch.Field, *batch.Batch) {
	r := ft.Rand(1)
	c := batch.Column{Data: make([]byte, size+rows*64)}
	for i := range c.Data {
		c.Data[i] = byte(r.IntN(128))
	}
	for row := range rows {
		c.Spans = append(c.Spans, batch.Span{Start: uint32(row * 64), End: uint32(row*64 + size)})
	}
	fields := ft.Fields(slices.Repeat([]batch.Type{ft.String}, columns)...)[1:]
	return fields, &batch.Batch{Rows: rows, Columns: slices.Repeat([]batch.Column{c}, columns)}
}

// heapWatch is a file that notes the most live memory at any write of a group.
type heapWatch struct{ peak, written, checked uint64 }

func (h *heapWatch) Write(p []byte) (int, error) {
	if h.written += uint64(len(p)); h.written-h.checked > 8<<20 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		h.peak, h.checked = max(h.peak, m.HeapAlloc), h.written
	}
	return len(p), nil
}

func TestMemoryIsBounded(t *testing.T) {
	for name := range formats {
		for _, shape := range []struct{ columns, rows, size, mebibytes int }{{200, 6000, 40, 340}, {1, 32, 1 << 20, 128}} {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				fields, b := noise(shape.columns, shape.rows, shape.size)
				var heap heapWatch
				file := create(t, name, fields, &heap)
				writers := make([]format.Writer, 8)
				for i := range writers {
					writers[i] = file.NewWriter(len(writers))
				}
				for _, w := range writers {
					require.NoError(t, w.Write(b))
				}
				for _, w := range writers {
					require.NoError(t, w.Close())
				}
				require.NotZero(t, heap.peak)
				require.Less(t, heap.peak, uint64(shape.mebibytes<<20))
			})
		}
	}
}

func TestAWideTableKeepsItsDictionaries(t *testing.T) {
	const columns, rows, distinct = 200, 40_000, 5000
	r, c := ft.Rand(1), batch.Column{}
	for range rows {
		c.Ints = append(c.Ints, r.Int64N(distinct)*0x1234567891)
	}
	var heap heapWatch
	file := create(t, "parquet", ft.Fields(slices.Repeat([]batch.Type{ft.Bigint}, columns)...)[1:], &heap)
	w := file.NewWriter(2)
	require.NoError(t, w.Write(&batch.Batch{Rows: rows, Columns: slices.Repeat([]batch.Column{c}, columns)}))
	require.NoError(t, w.Close())
	require.Less(t, heap.written, uint64(3*columns*rows), "13 bits a value, and one dictionary a column")
}

func TestNoAllocationForARow(t *testing.T) {
	const rows = 4000
	fields := ft.Schema(ft.Rand(1), 2)
	values := ft.Rows(ft.Rand(1), fields, 0, rows)
	for name := range formats {
		f, err := formats[name](fields)
		require.NoError(t, err)
		ft.DropRefused(t, ft.Rand(1), f, fields, values)
		b, w := ft.Batch(ft.Rand(1), fields, values), create(t, name, fields, io.Discard).NewWriter(1)
		require.Less(t, testing.AllocsPerRun(20, func() { require.NoError(t, w.Write(b)) }), rows/8.0, name)
	}
}

type full struct{ room int }

var errFull = errors.New("no room")

func (f *full) Write(p []byte) (int, error) {
	if f.room -= len(p); f.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedWriteFailsTheFile(t *testing.T) {
	fields, b := noise(1, 100, 100)
	for name := range formats {
		file := create(t, name, fields, &full{room: 1000})
		w := file.NewWriter(1)
		require.NoError(t, w.Write(b))
		require.ErrorIs(t, w.Close(), errFull)
		require.ErrorIs(t, file.Close(), errFull)
	}
}
