package hiveddl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesThatHiveCannotKeepAreRefused(t *testing.T) {
	for _, column := range []Column{
		{Name: ""}, {Name: "a.b"}, {Name: "a,b"}, {Name: "a\n"}, {Name: "${x}"},
		{Name: "a", Type: mustParse(t, "array<struct<`x:int,y`:int>>")},
	} {
		_, err := AddColumns(Name{"d", "t"}, nil, []Column{column})
		assert.ErrorIs(t, err, ErrUnsupported, column.Name)
		_, err = CreateTable(NewTable{Format: ORC, Columns: []Column{column}})
		assert.ErrorIs(t, err, ErrUnsupported, column.Name)
	}
}

const handlerDDL = "CREATE EXTERNAL TABLE `d`.`t`(\n  `a` int COMMENT 'from deserializer')\nROW FORMAT SERDE \n  'x.SerDe' \n" +
	"STORED BY \n  'x.Handler' \nWITH SERDEPROPERTIES ( \n  'k'='\\u4E2D\\\\u0041\\;')\nLOCATION\n  'hdfs://nn/t'"

func TestShowCreateOfAStorageHandler(t *testing.T) {
	table, err := parseCreateTable(Name{"d", "t"}, handlerDDL)
	require.NoError(t, err)
	assert.Equal(t, `中\u0041;`, table.SerDeParams["k"])
	_, err = table.Layout(nil)
	assert.ErrorContains(t, err, "stored by the handler x.Handler")
}

func TestUnknownDDLIsRefused(t *testing.T) {
	for _, ddl := range []string{"", "CREATE TABLE d.t (\n  a INT)\nUSING parquet", handlerDDL + "\nTBLPROPERTIES (\n  'a'=b)"} {
		_, err := parseCreateTable(Name{"d", "t"}, ddl)
		assert.ErrorIs(t, err, errUnknownForm, ddl)
	}
}

func FuzzParseCreateTable(f *testing.F) {
	f.Add(handlerDDL)
	f.Fuzz(func(t *testing.T, ddl string) {
		if table, err := parseCreateTable(Name{"d", "t"}, ddl); err == nil {
			if _, err := table.Layout(nil); err != nil {
				require.ErrorIs(t, err, ErrUnsupported)
			}
		}
	})
}
