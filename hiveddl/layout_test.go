package hiveddl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func textTable(serDeParams, params properties) *Table {
	return &Table{Name: Name{"d", "t"}, Storage: Storage{
		Columns: []Column{{Name: "a", Type: Type{Kind: Int}}}, SerDe: lazySerDe, InputFormat: textInput,
		SerDeParams: serDeParams, Params: params,
	}}
}

func TestDelimiterByte(t *testing.T) {
	for value, want := range map[string]byte{
		"": 1, "001": 1, "9": '\t', "44": ',', ",": ',', "-2": 0xfe, "254": '2', "||": '|', `\t`: '\\', "，": 0x0c, "😀": 0x3d,
	} {
		assert.Equal(t, want, delimiterByte(value, 1), value)
	}
}

func TestTextSettingsAndTheirPrecedence(t *testing.T) {
	table := textTable(
		properties{"serialization.format": "|", "serialization.null.format": "NULL", "escape.delim": "", "mapkey.delim": ":"},
		properties{"serialization.null.format": "", "skip.footer.line.count": "2", "timestamp.formats": "yyyy,millis", "serialization.encoding": "utf8"})
	partition := &Partition{Storage: textTable(properties{"field.delim": "124"}, properties{"skip.footer.line.count": "9"}).Storage}
	layout, err := table.Layout(partition)
	require.NoError(t, err)
	assert.Equal(t, Layout{Format: Text, Columns: table.Columns, Footer: 2, Text: TextLayout{
		Separators: []byte("|\x02:\x04\x05\x06\x07\x08"), Escaped: true, Escape: '\\', Null: []byte{}, TimestampFormats: []string{"yyyy", "millis"},
	}}, layout)

	assert.Equal(t, byte(1), separators(properties{"field.delim": "", "serialization.format": "|"})[0])
	assert.Equal(t, byte(28), separators(properties{"hive.serialization.extend.nesting.levels": "TRUE"})[22])
	assert.Len(t, separators(properties{allNestingLevels: "true"}), 154)
}

func TestAPartitionKeepsItsOwnFormat(t *testing.T) {
	table := textTable(nil, properties{"orc.compress": "ZLIB"})
	partition := &Partition{Storage: textTable(nil, properties{"orc.compress": "SNAPPY"}).Storage}
	partition.SerDe, partition.InputFormat = "org.apache.hadoop.hive.ql.io.orc.OrcSerde", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"
	layout, err := table.Layout(partition)
	require.NoError(t, err)
	assert.Equal(t, Layout{Format: ORC, Columns: table.Columns, Codec: "snappy"}, layout)

	partition.Columns[0].Name = "old"
	_, err = table.Layout(partition)
	assert.ErrorContains(t, err, "CHANGE COLUMN `old` `a` int")
}

func TestTablesThatHiveMustLoad(t *testing.T) {
	for reason, change := range map[string]func(*Table){
		"its encoding is GBK": func(t *Table) { t.Params["serialization.encoding"] = "GBK" },
		"transactional":       func(t *Table) { t.Params["transactional"] = "TRUE" },
		"SequenceFile":        func(t *Table) { t.InputFormat = "org.apache.hadoop.mapred.SequenceFileInputFormat" },
	} {
		table := textTable(nil, properties{})
		change(table)
		layout, err := table.Layout(nil)
		require.NoError(t, err)
		assert.Equal(t, Other, layout.Format)
		assert.Contains(t, layout.Reason, reason)
	}
}

func TestLayoutRefuses(t *testing.T) {
	deep := mustParse(t, strings.Repeat("array<", 8)+"int"+strings.Repeat(">", 8))
	for want, change := range map[string]func(*Table, *Partition){
		"a view":                  func(t *Table, _ *Partition) { t.View = true },
		"an Iceberg table":        func(t *Table, _ *Partition) { t.Params["table_type"] = "ICEBERG" },
		"handler x.HBase":         func(t *Table, _ *Partition) { t.Params["storage_handler"] = "x.HBase" },
		`rows end in "|"`:         func(t *Table, _ *Partition) { t.Params["textinputformat.record.delimiter"] = "|" },
		"line.count is \"one\"":   func(t *Table, _ *Partition) { t.Params["skip.header.line.count"] = "one" },
		`'\n' has two meanings`:   func(t *Table, _ *Partition) { t.Params["field.delim"] = "10" },
		`'\x01' has two meanings`: func(t *Table, _ *Partition) { t.Params["escape.delim"] = "1" },
		"needs 9 separators":      func(t *Table, _ *Partition) { t.Columns[0].Type = deep },
		"archived":                func(_ *Table, p *Partition) { p.Params["is_archived"] = "true" },
		"has 'escape.delim'='27'": func(_ *Table, p *Partition) { p.Params["escape.delim"] = "27" },
		"has the column a bigint": func(_ *Table, p *Partition) { p.Columns[0].Type.Kind = BigInt },
		`quoteChar is "“"`:        func(_ *Table, p *Partition) { p.SerDe, p.Params["quoteChar"] = csvSerDe, "“" },
		"must all differ":         func(_ *Table, p *Partition) { p.SerDe, p.Params["quoteChar"] = csvSerDe, "," },
	} {
		table, partition := textTable(nil, properties{}), &Partition{Storage: textTable(nil, properties{}).Storage}
		change(table, partition)
		_, err := table.Layout(partition)
		assert.ErrorIs(t, err, ErrUnsupported, want)
		assert.ErrorContains(t, err, want)
	}
}
