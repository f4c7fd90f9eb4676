//go:build stack && slow

package formattest

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/format"
	"ch2hive/export/format/orc"
	"ch2hive/export/format/parquet"
	"ch2hive/export/format/text"
)

const escapedText = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' " +
	"WITH SERDEPROPERTIES ('field.delim'=',', 'escape.delim'='27') STORED AS TEXTFILE"

func TestSparkReadsEveryCell(t *testing.T) {
	r := Rand(1)
	fields := Schema(r, 6)
	asParquet, err := parquet.New(fields, "SNAPPY")
	require.NoError(t, err)
	asORC, err := orc.New(fields, "ZLIB")
	require.NoError(t, err)
	asText := text.New(fields, NewHive(t).Create(fields, escapedText, "").Layout())

	var script []string
	want, lines := map[string][]Row{}, map[string]int{}
	for _, c := range []struct {
		name          string
		format        format.Format
		storage, zone string
	}{
		{"orc", asORC, "STORED AS ORC", "+08:00"},
		{"text", asText, escapedText, "+08:00"},
		// Spark takes a Parquet timestamp for an instant, so only this zone shows the wall clock that was written.
		{"parquet", asParquet, "STORED AS PARQUET", "UTC"},
	} {
		dir := t.TempDir()
		var all []Row
		for _, n := range []int{300, 300, 300, 0} {
			rows := Rows(r, fields, len(all), n)
			Modernize(rows)
			DropRefused(t, r, c.format, fields, rows)
			name := filepath.Join(dir, fmt.Sprint("part-", len(all), c.format.Extension()))
			require.NoError(t, os.WriteFile(name, Write(t, r, c.format, fields, rows, 2), 0o600))
			all = append(all, rows...)
		}
		var columns []string
		for _, f := range fields {
			columns = append(columns, asStrings(f.Type, f.Name, 0))
		}
		script = append(script, "SET TIME ZONE '"+c.zone+"'",
			fmt.Sprintf("CREATE EXTERNAL TABLE %s (%s) %s LOCATION 'file://%s'", c.name, Columns(fields), c.storage, dir),
			fmt.Sprintf("SELECT %s FROM %s", strings.Join(columns, ", "), c.name))
		want[c.name], lines[c.name] = all, len(script)-1
	}
	copies := t.TempDir()
	for i, setting := range []string{"writeLegacyFormat=false", "writeLegacyFormat=true", "outputTimestampType=TIMESTAMP_MICROS"} {
		script = append(script, "SET spark.sql.parquet."+setting,
			fmt.Sprintf("INSERT OVERWRITE DIRECTORY 'file://%s/%d' USING parquet SELECT /*+ COALESCE(1) */ * FROM parquet", copies, i))
	}

	answers := runSpark(t, script)
	for name, rows := range want {
		t.Run(name, func(t *testing.T) {
			var got []Row
			for _, cells := range answers[lines[name]] {
				got = append(got, fromStrings(t, batch.Type{Kind: batch.Struct, Elems: fields}, cells).(Row))
			}
			RequireSame(t, fields, rows, got)
		})
	}
	t.Run("we read what Spark wrote", func(t *testing.T) {
		names, err := filepath.Glob(copies + "/*/*.parquet")
		require.NoError(t, err)
		require.Len(t, names, 3)
		for _, name := range names {
			RequireSame(t, fields, want["parquet"], readParquet(t, name, fields))
		}
	})
}

func readParquet(t *testing.T, name string, fields []batch.Field) (rows []Row) {
	t.Helper()
	file, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, parquet.Read(bytes.NewReader(file), int64(len(file)), fields, parquet.ReadOptions{Zone: time.UTC}, func(b *batch.Batch) error {
		rows = append(rows, RowsOf(fields, b)...)
		return nil
	}))
	return rows
}

// runSpark returns the rows of each statement.
func runSpark(t *testing.T, statements []string) [][]any {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "../../../scripts/servers/spark")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(statements, "\n")), &log
	cmd.Env = append(os.Environ(), "TZ=Etc/GMT-8") // 8 hours east, and no summer time that would skip a wall clock
	out, err := cmd.Output()
	require.NoError(t, err, log.String())
	answers := make([][]any, len(statements))
	lines := json.NewDecoder(bytes.NewReader(out))
	for i := range answers {
		require.NoError(t, lines.Decode(&answers[i]))
	}
	return answers
}

// asStrings has Spark spell each scalar within a value, so that Python converts nothing.
func asStrings(t batch.Type, value string, depth int) string {
	part := fmt.Sprint("part", depth)
	switch t.Kind {
	case batch.List:
		return fmt.Sprintf("transform(%s, %s -> %s)", value, part, asStrings(t.Elems[0].Type, part, depth+1))
	case batch.Map:
		return fmt.Sprintf("transform(map_entries(%s), %s -> struct(%s, %s))", value, part,
			asStrings(t.Elems[0].Type, part+".key", depth+1), asStrings(t.Elems[1].Type, part+".value", depth+1))
	case batch.Struct:
		var parts []string
		for _, f := range t.Elems {
			parts = append(parts, asStrings(f.Type, value+"."+f.Name, depth))
		}
		return fmt.Sprintf("if(%s IS NULL, NULL, struct(%s))", value, strings.Join(parts, ", "))
	case batch.Binary:
		return "hex(" + value + ")"
	default:
		return "cast(" + value + " AS string)"
	}
}

func fromStrings(t *testing.T, typ batch.Type, value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = fromStrings(t, PartType(typ, i), v[i])
		}
	case string:
		if typ.Kind == batch.Binary {
			raw, err := hex.DecodeString(v)
			require.NoError(t, err)
			return string(raw)
		}
		parsed, err := parseScalar(typ, v)
		require.NoError(t, err)
		return parsed
	}
	return value
}
