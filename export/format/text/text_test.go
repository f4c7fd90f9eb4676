package text

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

var stringField = batch.Field{Name: "s", Type: batch.Type{Kind: batch.String}}

func commas(null string, escape byte) hiveddl.Layout {
	return hiveddl.Layout{Format: hiveddl.Text, Text: hiveddl.TextLayout{Separators: []byte(",\x02\x03"), Null: []byte(null), Escaped: escape != 0, Escape: escape}}
}

func oneString(value string) batch.Column {
	return batch.Column{Data: []byte(value), Spans: []batch.Span{{End: uint32(len(value))}}}
}

// onlyMember returns the text of a gzip file that must have one member and nothing after it.
func onlyMember(t *testing.T, file []byte) string {
	t.Helper()
	rest := bufio.NewReader(bytes.NewReader(file))
	member, err := gzip.NewReader(rest)
	require.NoError(t, err)
	member.Multistream(false)
	text, err := io.ReadAll(member)
	require.NoError(t, err)
	_, err = rest.ReadByte()
	require.ErrorIs(t, err, io.EOF)
	return string(text)
}

func spell(t *testing.T, layout hiveddl.Layout, field batch.Field, rows int, column batch.Column) (string, error) {
	t.Helper()
	var out bytes.Buffer
	file, err := New([]batch.Field{field}, layout).Create(&out)
	require.NoError(t, err)
	w := file.NewWriter(1)
	if err := w.Write(&batch.Batch{Rows: rows, Columns: []batch.Column{column}}); err != nil {
		return "", err
	}
	require.NoError(t, w.Close())
	require.NoError(t, file.Close())
	return onlyMember(t, out.Bytes()), nil
}

func TestStringsAreEscapedOrRefused(t *testing.T) {
	for _, c := range []struct {
		value, null string
		escape      byte
		want        string // empty if refused
	}{
		{`"雷达" C:\new`, `\N`, 0, `"雷达" C:\new` + "\n"},
		{"", `\N`, 0, "\n"},
		{"\ufeffx", `\N`, 0, "\ufeff\ufeffx\n"},
		{"a,b", `\N`, 0, ""},
		{"a\rb", `\N`, 0, ""},
		{`\N`, `\N`, 0, ""},
		{"", "", '\\', ""},
		{"a,b\r\n!", `\N`, '!', "a!,b!r!n!!\n"},
		{`\N`, `\N`, '\\', `\\N` + "\n"},
		{`\N`, `\N`, '!', `!\N` + "\n"},
		{"null", "null", '!', "n!ull\n"},
	} {
		got, err := spell(t, commas(c.null, c.escape), stringField, 1, oneString(c.value))
		require.Equal(t, c.want == "", err != nil, "%+v: %v", c, err)
		require.Equal(t, c.want, got, "%+v", c)
	}
}

func TestNumbersThatLookLikeNullOrSeparatorsAreRefused(t *testing.T) {
	field, column := batch.Field{Type: batch.Type{Kind: batch.Int}}, batch.Column{Ints: []int64{-1}}
	_, err := spell(t, commas("-1", 0), field, 1, column)
	require.ErrorContains(t, err, "spells NULL")

	dashes := commas(`\N`, '\\')
	dashes.Text.Separators[0] = '-'
	_, err = spell(t, dashes, field, 1, column)
	require.ErrorContains(t, err, "separator")
}

func TestANullThatHiveWouldSplitIsRefused(t *testing.T) {
	null := batch.Column{Nulls: []byte{0, 1}, Ints: []int64{5, 0}}
	number := batch.Field{Type: batch.Type{Kind: batch.Int}}
	for _, c := range []struct {
		null   string
		escape byte
		fits   bool
	}{{"N,A", 0, false}, {"a\n", 0, false}, {`\N`, 'N', false}, {`\`, '\\', false}, {`\N`, '\\', true}, {`\,`, '\\', true}} {
		_, err := spell(t, commas(c.null, c.escape), number, 2, null)
		require.Equal(t, c.fits, err == nil, "%+v: %v", c, err)
		_, err = spell(t, commas(c.null, c.escape), number, 1, null)
		require.NoError(t, err)
	}

	layout := commas(`\N`, 0)
	layout.Text.Separators = []byte{',', 'N'}
	list := batch.Field{Type: batch.Type{Kind: batch.List, Elems: []batch.Field{number}}}
	_, err := spell(t, layout, list, 1, batch.Column{Offsets: []uint32{0, 2}, Elems: []batch.Column{null}})
	require.ErrorContains(t, err, "spells NULL")
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := []int64{0, math.MinInt64, math.MaxInt64, 9999, 10000, 99999999, 100000000}
	for range 2000 {
		values = append(values, int64(random.Uint64())>>random.IntN(64))
	}
	for scale := range 19 {
		var want strings.Builder
		for _, v := range values {
			digits, negative := strings.CutPrefix(strconv.FormatInt(v, 10), "-")
			digits = fmt.Sprintf("%0*s", scale+1, digits)
			if negative {
				want.WriteByte('-')
			}
			want.WriteString(strings.TrimSuffix(digits[:len(digits)-scale]+"."+digits[len(digits)-scale:], ".") + "\n")
		}
		got, err := spell(t, commas(`\N`, 0), batch.Field{Type: batch.Type{Kind: batch.Decimal, Scale: scale}}, len(values), batch.Column{Ints: values})
		require.NoError(t, err)
		require.Equal(t, want.String(), got, "scale %d", scale)
	}
}

func TestManyWritersMakeOneMember(t *testing.T) {
	const writers, rows = 3, 200_000
	layout := commas(`\N`, 0)
	layout.Header, layout.Footer = 1, 2
	var out bytes.Buffer
	file, err := New([]batch.Field{{Name: "n", Type: batch.Type{Kind: batch.Int}}}, layout).Create(&out)
	require.NoError(t, err)
	values, sum := make([]int64, rows), int64(0)
	random := rand.New(rand.NewPCG(5, 6))
	for i := range values {
		values[i] = random.Int64()
		sum += values[i] * writers
	}
	var running sync.WaitGroup
	for range writers {
		running.Go(func() {
			w := file.NewWriter(1)
			assert.NoError(t, w.Write(&batch.Batch{Rows: rows, Columns: []batch.Column{{Ints: values}}}))
			assert.NoError(t, w.Close())
		})
	}
	running.Wait()
	require.NoError(t, file.Close())

	lines := strings.Fields(onlyMember(t, out.Bytes()))
	require.Equal(t, []string{"n", "n", "n"}, []string{lines[0], lines[len(lines)-2], lines[len(lines)-1]})
	for _, line := range lines[1 : len(lines)-2] {
		value, _ := strconv.ParseInt(line, 10, 64)
		sum -= value
	}
	require.Zero(t, sum)

	counted, err := CountRows("a.gz", bytes.NewReader(out.Bytes()), layout)
	require.NoError(t, err)
	require.EqualValues(t, writers*rows, counted)
	_, err = CountRows("a.gz", bytes.NewReader(out.Bytes()[:out.Len()/2]), layout)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestTextWithNoMatchesIsStillCompressed(t *testing.T) {
	const rows, size = 100, 200_000
	noise := make([]byte, rows*size/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	column := batch.Column{Data: hex.AppendEncode(nil, noise)}
	for row := range uint32(rows) {
		column.Spans = append(column.Spans, batch.Span{Start: row * size, End: (row + 1) * size})
	}
	var out bytes.Buffer
	file, err := New([]batch.Field{stringField}, commas(`\N`, 0)).Create(&out)
	require.NoError(t, err)
	w := file.NewWriter(1)
	require.NoError(t, w.Write(&batch.Batch{Rows: rows, Columns: []batch.Column{column}}))
	require.NoError(t, w.Close())
	require.NoError(t, file.Close())
	require.Less(t, out.Len(), rows*size*6/10)
	require.True(t, strings.ReplaceAll(onlyMember(t, out.Bytes()), "\n", "") == string(column.Data))
}

func TestCountRowsKnowsEveryLineEnd(t *testing.T) {
	for text, want := range map[string]int64{"": 0, "a": 1, "a\r\nb\rc\n\nd": 5, "a\r": 1} {
		got, err := CountRows("plain", iotest.OneByteReader(strings.NewReader(text)), hiveddl.Layout{})
		require.NoError(t, err)
		require.Equal(t, want, got, "%q", text)
	}
}
