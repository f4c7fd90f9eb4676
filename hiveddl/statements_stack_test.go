//go:build stack

package hiveddl

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHiveReadsQuotedStringsBack(t *testing.T) {
	h := newRealHive(t)
	var ascii strings.Builder
	for c := range byte(128) {
		ascii.WriteByte(c)
	}
	values := []string{ascii.String(), "", "中文😀\u2028", `\`, `\%\_\u0041\101\Z`, "\x001", "\n", "${system:user.name}", "' -- x\n-- y", "/* ; */"}
	var selects, want []string
	for _, value := range values {
		selects = append(selects, "lower(hex("+QuoteString(value)+"))")
		want = append(want, hex.EncodeToString([]byte(value)))
	}
	assert.Equal(t, [][]string{want}, h.query("SELECT "+strings.Join(selects, ", ")))
}

func TestCreatedTablesAreAsAsked(t *testing.T) {
	h := newRealHive(t)
	columns := []Column{
		{"select", mustParse(t, "struct<from:decimal(38,10),名:map<string,array<char(3)>>>"), "设备's\n;编号"},
		{"a`b 名", mustParse(t, "timestamp"), ""},
		{"deep", mustParse(t, strings.Repeat("array<", 9)+"binary"+strings.Repeat(">", 9)), ""},
	}
	h.exec("CREATE EXTERNAL TABLE {db}.sibling (a int)")
	sibling := h.table("sibling").Location
	for _, format := range []Format{Text, Parquet, ORC} {
		name := h.name(format.String())
		h.run(CreateTable(NewTable{
			Name: name, Comment: "表'", Columns: columns, PartitionKeys: []Column{{Name: "day", Type: Type{Kind: String}}},
			Format: format, Location: sibling + "/it's 1", Properties: map[string]string{"k'": "v\t"},
		}))
		table := h.table(name.Table)
		layout, err := table.Layout(nil)
		require.NoError(t, err)
		assert.Equal(t, format, layout.Format)
		assert.Equal(t, format == Text, layout.Text.Escaped)
		assert.True(t, table.External)
		assert.True(t, strings.HasSuffix(table.Location, "/it's 1"), table.Location)
		assert.Equal(t, []string{"表'", "v\t"}, []string{table.Params["comment"], table.Params["k'"]})
		for i, c := range columns {
			assert.Equal(t, Column{Name: c.Name, Type: c.Type}, table.Columns[i])
		}
		assert.Contains(t, h.query("DESCRIBE "+name.SQL(), outputFormatSetting+"=json")[0][0], `"设备's\n;编号"`)

		fromText, err := NewCatalog(withoutSettings{h.pool}).Table(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, []any{table.Location, table.Columns}, []any{fromText.Location, fromText.Columns})

		h.exec(DropTable(name), DropTable(name))
		_, err = h.Table(t.Context(), name)
		assert.ErrorIs(t, err, ErrNoTable)
	}
}

func TestUpdateStatisticsEndsStaleAnswers(t *testing.T) {
	h := newRealHive(t)
	h.exec("CREATE TABLE {db}.whole (a int)", "INSERT INTO {db}.whole VALUES (1)",
		"CREATE TABLE {db}.parts (a int) PARTITIONED BY (day string)", "INSERT INTO {db}.parts PARTITION (day='1') VALUES (1)")
	for name, spec := range map[string]Spec{"whole": nil, "parts": day1} {
		storage := func() *Storage {
			if spec == nil {
				return &h.table(name).Storage
			}
			partition, err := h.Partition(t.Context(), h.name(name), spec)
			require.NoError(t, err)
			return &partition.Storage
		}
		require.True(t, storage().TrustsStatistics(), name)
		// A wrong count shows that Hive stops trusting the number, as it must if a run dies before its swap.
		h.exec(UpdateStatistics(h.name(name), spec, 77))
		assert.False(t, storage().TrustsStatistics(), name)
		assert.Equal(t, "77", storage().Params["numRows"])
		h.put(storage().Location, "5\n9\n")
		// One query each, since Hive only uses statistics when they can answer all of it.
		assert.Equal(t, [][]string{{"2"}}, h.query("SELECT count(*) FROM {db}."+name), name)
		assert.Equal(t, [][]string{{"9"}}, h.query("SELECT max(a) FROM {db}."+name), name)
	}
}

func TestOldPartitionsTakeANewEscapeAndNewColumns(t *testing.T) {
	h := newRealHive(t)
	h.exec("CREATE EXTERNAL TABLE {db}.t (a string, b string) PARTITIONED BY (day string) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','",
		"ALTER TABLE {db}.t ADD PARTITION (day='0') PARTITION (day='1')")
	table := h.table("t")
	h.put(table.Location+"/day=0", `C:\new\,\N`+"\n")
	added := []Column{{Name: "c", Type: Type{Kind: Int}}}
	h.exec(SetEscape(table.Name))
	h.run(AddColumns(table.Name, nil, added))

	layout, err := h.layout("t", day1)
	require.NoError(t, err)
	require.Equal(t, []any{true, byte(LosslessEscape), added}, []any{layout.Text.Escaped, layout.Text.Escape, layout.Missing})
	h.run(AddColumns(table.Name, day1, layout.Missing))
	layout, err = h.layout("t", day1)
	require.NoError(t, err)
	require.Empty(t, layout.Missing)

	h.put(table.Location+"/day=1", "x\x1b,y\x1bn\x1br\x1b\x1b,\x1b\\N,3\n")
	h.requireBothReaders([][]string{{`C:\new\`, "<null>", "<null>", "0"}, {"x,y\n\r\x1b", `\N`, "3", "1"}},
		"SELECT decode(unhex(hex(a)), 'UTF-8'), b, c, day FROM {db}.t")

	h.exec("ALTER TABLE {db}.t CHANGE COLUMN c c bigint")
	_, err = h.layout("t", day1)
	require.ErrorIs(t, err, ErrUnsupported)
	_, fix, _ := strings.Cut(err.Error(), ": run ")
	h.exec(fix)
	_, err = h.layout("t", day1)
	require.NoError(t, err)

	h.exec("ALTER TABLE {db}.t SET SERDEPROPERTIES ('field.delim'='|')")
	_, err = h.layout("t", day1)
	require.ErrorContains(t, err, "has 'field.delim'=','")
}
