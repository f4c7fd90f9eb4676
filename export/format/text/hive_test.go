//go:build stack

package text_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	ft "ch2hive/export/format/formattest"
	"ch2hive/export/format/text"
)

const (
	lazySimple = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'"
	openCSV    = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
)

func TestHiveReadsDelimitedText(t *testing.T) {
	for name, c := range map[string]struct {
		serde, properties string
		holdsAnyString    bool
	}{
		"Hive's defaults":      {serde: "'serialization.format'='1'"},
		"commas and a header":  {serde: "'field.delim'=','", properties: "TBLPROPERTIES ('skip.header.line.count'='1')"},
		"commas and ESC":       {serde: "'field.delim'=',', 'escape.delim'='27'", holdsAnyString: true},
		"tabs and a backslash": {serde: `'field.delim'='\t', 'escape.delim'='\\', 'collection.delim'=',', 'mapkey.delim'='='`, holdsAnyString: true},
		"an empty NULL":        {serde: "'field.delim'='|', 'escape.delim'='27', 'serialization.null.format'=''"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ft.Rand(uint64(len(name)))
			fields := ft.Schema(r, 6)
			table := ft.NewHive(t).Create(fields, lazySimple+" WITH SERDEPROPERTIES ("+c.serde+") STORED AS TEXTFILE", c.properties)
			f := text.New(fields, table.Layout())
			var all []ft.Row
			for _, n := range []int{150, 150, 150, 0} {
				rows := ft.Rows(r, fields, len(all), n)
				for _, v := range ft.DropRefused(t, r, f, fields, rows) {
					_, isString := v.(string)
					require.False(t, isString && c.holdsAnyString, "%q was refused", v)
				}
				table.Add(ft.Write(t, r, f, fields, rows, 2), f.Extension())
				all = append(all, rows...)
			}
			table.RequireRows(all)
			table.RequireVectorized(all, misreadWhenVectorized)
		})
	}
}

// Hive 3.1's vectorized parser leaves a binary in base64, and finds an element in an empty array or map.
func misreadWhenVectorized(t batch.Type) bool {
	return t.Kind == batch.Binary || t.Kind == batch.List || t.Kind == batch.Map ||
		slices.ContainsFunc(t.Elems, func(f batch.Field) bool { return misreadWhenVectorized(f.Type) })
}

func TestHiveReadsOpenCSV(t *testing.T) {
	for name, serde := range map[string]string{
		"defaults":  "",
		"custom":    ` WITH SERDEPROPERTIES ('separatorChar'='\t', 'quoteChar'="'", 'escapeChar'='N')`,
		"backslash": ` WITH SERDEPROPERTIES ('escapeChar'='\\')`,
	} {
		t.Run(name, func(t *testing.T) {
			r := ft.Rand(uint64(len(name)))
			fields := ft.Fields(ft.String, ft.String, ft.String)
			table := ft.NewHive(t).Create(fields, openCSV+serde+" STORED AS TEXTFILE", "")
			// Every column of such a table is a string, and none can be NULL.
			stored := slices.Concat([]batch.Field{{Name: "id", Type: ft.String}}, fields[1:])
			var rows, asStored []ft.Row
			values := slices.DeleteFunc(ft.Edges(ft.String), func(v any) bool { return v == "line\nend\r" })
			values = append(values, `""`, `\`, `\"`, `a\`, `'`, `","`, "N'N", "a\tb", ` "a" `)
			for id := range int64(600) {
				cells := ft.Row{values[r.IntN(len(values))], values[r.IntN(len(values))], values[r.IntN(len(values))]}
				rows = append(rows, append(ft.Row{id}, cells...))
				asStored = append(asStored, append(ft.Row{ft.Show(ft.Bigint, id)}, cells...))
			}
			f := text.New(stored, table.Layout())
			table.Add(ft.Write(t, r, f, stored, asStored, 2), f.Extension())
			table.RequireRows(rows)
		})
	}
}
