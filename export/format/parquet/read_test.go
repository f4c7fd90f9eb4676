package parquet_test

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/parquet"
)

var east = time.FixedZone("", 8*3600)

// foreign returns a file from another writer, with its own page format and encodings.
func foreign[T any](t testing.TB, rows ...T) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, parquetgo.Write(&out, rows, parquetgo.Compression(&parquetgo.Zstd)))
	return out.Bytes()
}

// edited returns the file with a changed footer.
func edited(t *testing.T, file []byte, edit func(*meta.FileMetaData)) []byte {
	t.Helper()
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	var m meta.FileMetaData
	require.NoError(t, thrift.Unmarshal(&thrift.CompactProtocol{}, file[start:end], &m))
	edit(&m)
	footer, err := thrift.Marshal(&thrift.CompactProtocol{}, &m)
	require.NoError(t, err)
	return slices.Concat(file[:start], footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), file[end+4:])
}

func TestReadMatchesAndConvertsAsHiveDoes(t *testing.T) {
	type row struct {
		ID    int32
		Spare string
		C2    uint32
		C3    int32  `parquet:"c3,decimal(2:9)"`
		C4    int64  `parquet:"c4,timestamp(microsecond)"`
		C5    int64  `parquet:"c5,timestamp(millisecond:local)"`
		C6    string `parquet:"c6,dict"`
		C7    float32
		C8    struct{ F1 string }
	}
	fields := ft.Fields(ft.Int, ft.Bigint, ft.Decimal(10, 2), ft.Timestamp, ft.Timestamp, ft.Char, ft.Double, ft.Struct(ft.Int, ft.String))
	file := foreign(t, row{1, "x", 1 << 31, -5, -1, -1, "雷达abc defg", 0.5, struct{ F1 string }{"s"}})

	got, err := read(file, fields, parquet.ReadOptions{Zone: east})
	require.NoError(t, err)
	ft.RequireSame(t, fields, []ft.Row{{
		int64(1), nil, nil, big.NewInt(-5), time.Unix(8*3600, -1e3).UTC(), time.Unix(0, -1e6).UTC(), "雷达abc", 0.5, ft.Row{nil, "s"},
	}}, got)
}

func TestReadOldLists(t *testing.T) {
	type one struct{ F0 int32 }
	type two struct{ F0, F1 int32 }
	type row struct {
		ID int64
		C1 []int32
		C2 struct{ Element []int32 }
		C3 struct {
			Array []one `parquet:"array"`
		}
		C4 struct{ Element []two }
		C5 struct{ Bag []one }
	}
	full := row{ID: 1, C1: []int32{1, 2}}
	full.C2.Element, full.C3.Array, full.C4.Element, full.C5.Bag = []int32{3}, []one{{4}}, []two{{5, 6}}, []one{{7}, {8}}
	fields := ft.Fields(ft.List(ft.Int), ft.List(ft.Int), ft.List(ft.Struct(ft.Int)), ft.List(ft.Struct(ft.Int, ft.Int)), ft.List(ft.Int))

	got, err := read(foreign(t, full, row{ID: 2}), fields, parquet.ReadOptions{})
	require.NoError(t, err)
	whole := batch.Type{Kind: batch.Struct, Elems: fields}
	require.Len(t, got, 2)
	require.Equal(t, "[1,[1,2],[3],[[4]],[[5,6]],[7,8]]", ft.Show(whole, got[0]))
	require.Equal(t, "[2,[],[],[],[],[]]", ft.Show(whole, got[1]))
}

func TestReadTakesTheZoneFromTheFileThenFromTheCaller(t *testing.T) {
	fields, noon := ft.Fields(ft.Timestamp), time.Date(2024, 7, 1, 12, 0, 0, 5, time.UTC)
	file := write(t, "", fields, []ft.Row{{int64(0), noon}}, 1)
	for zone, shift := range map[string]time.Duration{"": 8, "America/New_York": -4, "UTC": 0} {
		got, err := read(edited(t, file, func(m *meta.FileMetaData) { m.KeyValueMetadata[0].Value = zone }), fields, parquet.ReadOptions{Zone: east})
		require.NoError(t, err)
		require.Equal(t, noon.Add(shift*time.Hour), got[0][1])
	}
}

func TestReadDoubtsATimeThatHiveMayHaveMoved(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	fields, gapEnd := ft.Fields(ft.Timestamp), time.Date(2024, 3, 10, 7, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		after  time.Duration
		origin *time.Location
		doubt  bool
	}{{0, east, true}, {time.Hour - 1, east, true}, {time.Hour, east, false}, {-1, east, false}, {0, newYork, false}} {
		file := write(t, "", fields, []ft.Row{{int64(0), gapEnd.Add(c.after)}}, 1)
		_, err := read(edited(t, file, func(m *meta.FileMetaData) { m.KeyValueMetadata[0].Value = newYork.String() }), fields, parquet.ReadOptions{CopiedFrom: c.origin})
		require.Equal(t, c.doubt, err != nil, "%+v: %v", c, err)
	}
}

func TestReadLeavesDoubtToHive(t *testing.T) {
	old := time.Date(1500, 1, 1, 0, 0, 0, 0, time.UTC)
	file := write(t, "", ft.Fields(ft.Decimal(10, 2), ft.Date, ft.Timestamp), []ft.Row{{int64(0), big.NewInt(1), old, old.AddDate(300, 0, 0)}}, 1)
	bare := edited(t, file, func(m *meta.FileMetaData) { m.KeyValueMetadata = nil })
	lz4 := edited(t, file, func(m *meta.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.Codec = meta.Lz4 })
	for name, c := range map[string]struct {
		file  []byte
		field batch.Field
		zone  *time.Location
	}{
		"another scale":      {file, batch.Field{Name: "c1", Type: ft.Decimal(10, 1)}, nil},
		"a number as text":   {file, batch.Field{Name: "id", Type: ft.String}, nil},
		"a scalar as a list": {file, batch.Field{Name: "id", Type: ft.List(ft.Bigint)}, nil},
		"an old date":        {bare, batch.Field{Name: "c2", Type: ft.Date}, nil},
		"an old timestamp":   {bare, batch.Field{Name: "c3", Type: ft.Timestamp}, east},
		"no zone":            {bare, batch.Field{Name: "c3", Type: ft.Timestamp}, nil},
		"Hadoop's LZ4":       {lz4, batch.Field{Name: "id", Type: ft.Bigint}, nil},
	} {
		_, err := read(c.file, []batch.Field{c.field}, parquet.ReadOptions{Zone: c.zone})
		require.ErrorIs(t, err, parquet.ErrUnsupported, name)
	}
}

func TestReadFindsDamage(t *testing.T) {
	fields := ft.Fields(ft.String)
	file := write(t, "", fields, []ft.Row{{int64(0), "value"}, {int64(1), "other"}}, 1)
	for name, damaged := range map[string][]byte{
		"a changed byte": bytes.Replace(file, []byte("value"), []byte("valve"), 1),
		"cut short":      file[:len(file)-1],
		"too many rows":  edited(t, file, func(m *meta.FileMetaData) { m.RowGroups[0].NumRows++ }),
		"too few rows":   edited(t, file, func(m *meta.FileMetaData) { m.RowGroups[0].NumRows-- }),
	} {
		_, err := read(damaged, fields, parquet.ReadOptions{})
		require.Error(t, err, name)
	}
}

func FuzzRead(f *testing.F) {
	fields := ft.Fields(ft.Timestamp, ft.Decimal(20, 2), ft.Map(ft.String, ft.List(ft.Boolean)), ft.Struct(ft.Char, ft.Float))
	f.Add(write(f, "", fields, ft.Rows(ft.Rand(1), fields, 0, 3), 1))
	f.Fuzz(func(t *testing.T, file []byte) {
		count, _ := parquet.CountRows(bytes.NewReader(file), int64(len(file)))
		require.GreaterOrEqual(t, count, int64(0))
		_, _ = read(file, fields, parquet.ReadOptions{}) // every batch must be well formed, which RowsOf tries
	})
}
