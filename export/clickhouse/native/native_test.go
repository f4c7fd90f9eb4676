package native

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
)

var inUTC = Zones{Server: time.UTC}

// encode has ch-go write a block, so that the decoder is checked against code that is not ours.
func encode(t testing.TB, columns ...proto.ColInput) []byte {
	var input []proto.InputColumn
	for i, column := range columns {
		input = append(input, proto.InputColumn{Name: fmt.Sprint("c", i), Data: column})
	}
	var buffer proto.Buffer
	require.NoError(t, proto.Block{Columns: len(input), Rows: columns[0].Rows()}.EncodeRawBlock(&buffer, 0, input))
	return buffer.Buf
}

func decode(d *Decoder, r Reader, block *Block) error {
	header, err := ReadHeader(r)
	if err != nil {
		return err
	}
	return d.Decode(r, header, block)
}

func mixedBlock(t testing.TB, rows int) []byte {
	var (
		texts   = new(proto.ColStr).Nullable()
		words   = new(proto.ColStr).LowCardinality()
		lists   = new(proto.ColStr).LowCardinality().Array()
		pairs   = proto.NewMap[string, uint64](new(proto.ColStr), new(proto.ColUInt64))
		moments = new(proto.ColDateTime64).WithPrecision(3).WithLocation(time.UTC)
		kinds   proto.ColEnum
	)
	require.NoError(t, kinds.Infer("Enum8('a' = -1, 'b' = 3)"))
	for i := range rows {
		texts.Append(proto.Nullable[string]{Set: i%3 > 0, Value: strings.Repeat("x", i*70%200)})
		words.Append(fmt.Sprint(i % 300))
		lists.Append([]string{"p", "q"}[:i%3])
		pairs.Append(map[string]uint64{"k": uint64(-i)})
		moments.Append(time.UnixMilli(int64(i-1) * 1001))
		kinds.Append([]string{"a", "b"}[i%2])
	}
	return encode(t, texts, words, lists, pairs, moments, &kinds)
}

type oneByteReader struct {
	io.Reader
	io.ByteReader
}

func TestStringsOfAnyLengthAreFoundWithoutReadingPastTheBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		var column proto.ColStr
		for range 1 + random.IntN(40) {
			column.Append(strings.Repeat("\xff", []int{0, 0, 1, 127, 128, 129, 16383, 16384}[random.IntN(1+round%8)]))
		}
		source := bytes.NewReader(append(encode(t, column), "next"...))
		var block Block
		var values batch.Batch
		require.NoError(t, decode(&Decoder{Zones: inUTC}, oneByteReader{iotest.HalfReader(source), source}, &block))
		require.Equal(t, len("next"), source.Len())
		require.NoError(t, block.Unpack(&values))
		for i := range column.Rows() {
			require.Equal(t, column.Row(i), string(values.Columns[0].Bytes(i)))
		}
		data := values.Columns[0].Data
		require.Equal(t, len(column.Buf), len(data)-bytes.Count(data, []byte{0}), "lengths are zeroed")
	}
}

func TestNoCutBlockPasses(t *testing.T) {
	data := mixedBlock(t, 4)
	for n := 1; n < len(data); n++ {
		require.ErrorIs(t, decode(&Decoder{Zones: inUTC}, bytes.NewReader(data[:n]), new(Block)), io.ErrUnexpectedEOF, n)
	}
}

func TestABlockOfOtherTypesIsRefused(t *testing.T) {
	ints, floats := encode(t, proto.ColInt64{1}), encode(t, proto.ColFloat64{1})
	d := Decoder{Zones: inUTC}
	require.NoError(t, decode(&d, bytes.NewReader(ints), new(Block)))
	assert.ErrorIs(t, decode(&d, bytes.NewReader(floats), new(Block)), ErrCorrupt)

	d = Decoder{Zones: inUTC, Types: []chtype.Type{{Name: "Int64", Base: "Int64"}}}
	assert.ErrorContains(t, decode(&d, bytes.NewReader(floats), new(Block)), "described as Int64 but arrives as Float64")
}

func TestAClaimedSizeIsNotAllocated(t *testing.T) {
	for size, want := range map[uint64]error{MaxBlockBytes / 2: io.ErrUnexpectedEOF, MaxBlockBytes: ErrTooLarge, 1 << 63: ErrCorrupt} {
		var block Block
		data := binary.AppendUvarint([]byte("\x01\x01\x01c\x06String"), size)
		assert.ErrorIs(t, decode(&Decoder{Zones: inUTC}, bytes.NewReader(data), &block), want)
		assert.Less(t, cap(block.data), 1<<16)
	}
}

func TestAWarmBlockAllocatesNothing(t *testing.T) {
	data, source := mixedBlock(t, 1000), new(bytes.Reader)
	d := Decoder{Zones: inUTC}
	var block Block
	var values batch.Batch
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		source.Reset(data)
		if decode(&d, source, &block) != nil || block.Unpack(&values) != nil {
			t.Fail()
		}
	}))
}

func TestTheWallClockFollowsEveryChangeOfOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"Asia/Shanghai", "America/Sao_Paulo", "Australia/Lord_Howe", "Europe/Berlin"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		var instants, want []int64
		for at := int64(-2e9); at < 5e9; at += random.Int64N(3e5) {
			_, offset := time.Unix(at, 0).In(zone).Zone()
			instants, want = append(instants, at), append(want, at+int64(offset))
		}
		toWallClock(instants, zone)
		require.Equal(t, want, instants)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(mixedBlock(f, 3))
	f.Add(encode(f, proto.ColFixedStr{Buf: []byte("ab"), Size: 2}, proto.ColTuple{&proto.ColDate32{1}, &proto.ColFloat32{2}}, proto.ColBool{true}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var block Block
		var values batch.Batch
		if decode(&Decoder{Zones: inUTC, Limit: 1 << 20}, bytes.NewReader(data), &block) != nil || block.Unpack(&values) != nil {
			return
		}
		for i := range values.Columns {
			touch(block.layouts[i].values, &values.Columns[i], values.Rows)
		}
	})
}

// touch reads every value, and so panics if a column breaks batch's promises.
func touch(t batch.Type, c *batch.Column, rows int) {
	if t.Kind == batch.List || t.Kind == batch.Map {
		rows = int(c.Offsets[rows])
	}
	for i, elem := range t.Elems {
		touch(elem.Type, &c.Elems[i], rows)
	}
	for row := 0; row < rows && len(t.Elems) == 0; row++ {
		cellText(t, c, row)
	}
}
