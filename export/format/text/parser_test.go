package text_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/text"
	"ch2hive/hiveddl"
)

func parsedLayout(escaped bool) hiveddl.Layout {
	return hiveddl.Layout{Format: hiveddl.Text, Text: hiveddl.TextLayout{
		Separators: []byte(",\x02\x03\x04\x05\x06\x07\x08"), Null: []byte(`\N`), Escaped: escaped, Escape: 27,
	}}
}

func parseAll(name string, file []byte, fields []batch.Field, layout hiveddl.Layout) (rows []ft.Row, err error) {
	plain, err := text.Decompress(name, bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	parser, err := text.NewParser(fields, layout.Text)
	for chunks := text.NewChunks(plain, layout); err == nil; {
		var chunk []byte
		if chunk, err = chunks.Next(nil); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err == nil {
			err = parser.Parse(chunk, func(b *batch.Batch) error {
				rows = append(rows, ft.RowsOf(fields, b)...)
				return nil
			})
		}
	}
	return nil, err
}

func TestParserReadsWhatIsWritten(t *testing.T) {
	for seed := range uint64(12) {
		r := ft.Rand(seed)
		fields, layout := ft.Schema(r, 6), parsedLayout(seed%2 == 0)
		layout.Header, layout.Footer = int(seed%3), int(seed%4)
		f, rows := text.New(fields, layout), ft.Rows(r, fields, 0, 60)
		ft.DropRefused(t, r, f, fields, rows)
		got, err := parseAll(f.Extension(), ft.Write(t, r, f, fields, rows, 2), fields, layout)
		require.NoError(t, err)
		ft.RequireSame(t, fields, rows, got)
	}
}

func TestParserTakesRaggedLines(t *testing.T) {
	got, err := parseAll("", []byte("\ufeff1,a,7,extra\r\n2,b\r3,,\n\n4,\\N,-0"), ft.Fields(ft.String, ft.Int), parsedLayout(false))
	require.NoError(t, err)
	assert.Equal(t, []ft.Row{{int64(1), "a", int64(7)}, {int64(2), "b", nil}, {int64(3), "", nil}, {nil, nil, nil}, {int64(4), nil, int64(0)}}, got)
}

func TestParserLeavesOddSpellingsToHive(t *testing.T) {
	for _, c := range []struct {
		batch.Type
		fields string
	}{
		{ft.Boolean, "1|t|falſe"}, {ft.Tinyint, "128|1.9| 1|1e1|-|x"}, {ft.Bigint, "9223372036854775808|18446744073709551617"},
		{ft.Double, "nan|inf|0x1p2|1d|1e999|1_0"}, {ft.Decimal(4, 2), "1.005|100|1e1|1 "}, {ft.Decimal(30, 2), "1.005|1e1|-"},
		{ft.Date, "2024-02-30|2024-1-1|2024-01-01 00:00:00"}, {ft.Timestamp, "2024/01/01 00:00:00|2024-01-01 00:00:00.0123456789|2024-01-01T00:00:00Z"},
		{ft.Varchar, "thirteen long"}, {ft.Binary, "a b"}, {ft.Struct(ft.Int), "1\x022"},
		{ft.Map(ft.Int, ft.Int), "1\x031\x021\x032|1|\\N\x031"},
	} {
		for field := range strings.SplitSeq(c.fields, "|") {
			_, err := parseAll("", []byte("1,"+field), ft.Fields(c.Type), parsedLayout(false))
			assert.ErrorIs(t, err, text.ErrIrregular, "%s %q", c.Name, field)
		}
	}
}

func TestChunksJoinLinesAcrossReads(t *testing.T) {
	layout := parsedLayout(false)
	layout.Header, layout.Footer = 1, 2
	// With 17 bytes a line, a read of 1 MiB ends between CR and LF.
	got, err := parseAll("", bytes.Repeat([]byte("1,abcdefghijklm\r\n"), 70_000), ft.Fields(ft.String), layout)
	require.NoError(t, err)
	require.Len(t, got, 70_000-3)
	for _, row := range got {
		require.True(t, row[0] == int64(1) && row[1] == "abcdefghijklm", row)
	}
}

func TestChunksRefuseATruncatedFile(t *testing.T) {
	r, fields, layout := ft.Rand(1), ft.Fields(ft.Int), parsedLayout(false)
	file := ft.Write(t, r, text.New(fields, layout), fields, ft.Rows(r, fields, 0, 100), 1)
	for size := range file {
		_, err := parseAll(".gz", file[:size], fields, layout)
		require.Error(t, err, size)
	}
}

func TestParserAllocatesNothingForARow(t *testing.T) {
	fields := ft.Fields(ft.String, ft.Double, ft.Decimal(10, 2), ft.Decimal(30, 2), ft.Date, ft.Timestamp, ft.List(ft.Int))
	parser, err := text.NewParser(fields, parsedLayout(false).Text)
	require.NoError(t, err)
	chunk := bytes.Repeat([]byte("1,a,0.5,1.25,1.5,2024-10-16,2024-10-16 01:02:03,1\x022\n"), 1000)
	assert.Less(t, testing.AllocsPerRun(3, func() {
		require.NoError(t, parser.Parse(chunk, func(*batch.Batch) error { return nil }))
	}), 20.0)
}

// FuzzParser checks that any text is either left to Hive, or gives a row for each line, which survives being written again.
func FuzzParser(f *testing.F) {
	fields := ft.Fields(ft.String, ft.Decimal(9, 2), ft.Map(ft.String, ft.List(ft.Float)), ft.Struct(ft.Boolean, ft.Char), ft.Timestamp, ft.Binary, ft.Decimal(38, 4))
	f.Add([]byte("1,a\x1b,b,-1.5,k\x031\x04NaN\x02l\x03\\N,true\x02x ,2024-10-16 01:02:03.4,YQ==,12.5\r\n2\n"), true)
	f.Add([]byte("\ufeff\r\r\n,,,,,,,,,"), false)
	f.Fuzz(func(t *testing.T, file []byte, escaped bool) {
		layout := parsedLayout(escaped)
		rows, err := parseAll("", file, fields, layout)
		if err != nil {
			require.ErrorIs(t, err, text.ErrIrregular)
			return
		}
		lines, err := text.CountRows("", bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff"))), layout)
		require.NoError(t, err)
		require.Len(t, rows, int(lines))
		for i, row := range rows {
			row[0] = int64(i)
		}
		r, format := ft.Rand(1), text.New(fields, layout)
		ft.DropRefused(t, r, format, fields, rows)
		again, err := parseAll(".gz", ft.Write(t, r, format, fields, rows, 1), fields, layout)
		require.NoError(t, err)
		ft.RequireSame(t, fields, rows, again)
	})
}
