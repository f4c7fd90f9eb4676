package job

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

func TestSecretsPrintMasked(t *testing.T) {
	j := Job{ClickHouse: "clickhouse://u:hunter2@h"}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %q %d", j, j, j, j.ClickHouse, j.ClickHouse)
	require.NoError(t, json.NewEncoder(&out).Encode(j))
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "url", j.ClickHouse, "job", j)
	assert.NotContains(t, out.String(), "hunter2")
	assert.Contains(t, j.ClickHouse.Reveal(), "hunter2")
}

func TestSet(t *testing.T) {
	var j Job
	for key, text := range map[string]string{
		"source": " db.t ", "date_column": "None", "query": "SELECT 1;\n", "final": "no", "min_rows": "1_000", "lookback": "010",
		"null_string": "", "register": "MSCK", "max_rate": "1.5MiB/s", "alter": "True", "since": "yesterday",
	} {
		require.NoError(t, j.Set(key, text))
	}
	assert.Equal(t, Job{
		Sources: []string{"db.t"}, DateColumn: NoDateColumn, Query: "SELECT 1", Final: new(false), MinRows: 1000, Lookback: 10,
		NullString: new(""), Register: RegisterMSCK, MaxRate: 3 << 19, Alter: true, Since: Yesterday,
	}, j)
}

func TestSetRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"target", " ", "empty"}, {"lookback", "-1", "at least 0"}, {"lookback", "20241016", "limit"}, {"pieces", "0", "at least 1"},
		{"min_rows", "1,000", "plain digits"}, {"max_rate", "1,5MB", "50MB"}, {"alter", "maybe", "true or false"},
		{"timezone", "Local", "Asia/Shanghai"}, {"timezone", "CST", "Asia/Shanghai"}, {"register", "repair", "add or msck"},
		{"where", "day = '{date}'", "write it bare"}, {"where", "a) OR (b", "brackets"}, {"timestamp_format", "YYYY", "write yyyy"},
	} {
		err := new(Job).Set(c[0], c[1])
		assert.ErrorContains(t, err, c[0]+": ")
		assert.ErrorContains(t, err, c[2])
		assert.Equal(t, fault.Usage, fault.KindOf(err))
	}
}

func TestValidate(t *testing.T) {
	for want, spoil := range map[string]func(*Job){
		"source: missing":          func(j *Job) { j.Sources = nil },
		"target: missing":          func(j *Job) { j.Target = "" },
		"not both":                 func(j *Job) { j.Query = "SELECT 1" },
		`"db.t" is there twice`:    func(j *Job) { j.Sources = []string{"db.t", "db.t"} },
		`"a" is there twice`:       func(j *Job) { j.Columns = map[string]string{"a": "1", "A": "2"} },
		"an expression is empty":   func(j *Job) { j.ColumnList = []string{"a", ""} },
		"do not pair up":           func(j *Job) { j.ColumnList = []string{"substring(a", "1", "2)"} },
		"merge: it has no key":     func(j *Job) { j.Merge = &Merge{Deleted: "gone"} },
		"partition: pt: ":          func(j *Job) { j.Partition = map[string]string{"pt": "{yyyy"} },
		"the day but not the year": func(j *Job) { require.NoError(t, j.Set("timestamp_format", "MM-dd")) },
	} {
		j := Job{Sources: []string{"db.t"}, Target: "db.t"}
		require.NoError(t, j.Validate())
		spoil(&j)
		assert.ErrorContains(t, j.Validate(), want)
		assert.Equal(t, fault.Usage, fault.KindOf(j.Validate()))
	}
}

func TestExpand(t *testing.T) {
	with := Literals{Date: "'D'", Start: "'{end}'", End: "'E'"}
	assert.Equal(t, "d = 'D' AND t >= '{end}' AND t < 'E'", Expand("d = {date} AND t >= {start} AND t < {end}", with))
	for _, untouched := range []string{
		`'{date}'`, `'it''s {date}'`, `'it\'s {date}'`, `'\\'`, "`{date}`", `"{date}"`, "$$ {date} $$",
		"-- it's {date}\n", "# {date}\n", "/* it's\n{date} */", "{other} {date:Date} { date }",
	} {
		assert.Equal(t, untouched+" 'D'", Expand(untouched+" {date}", with))
		assert.False(t, HasPlaceholder(untouched))
	}
}

func FuzzSplitSQL(f *testing.F) {
	f.Add("a 'b\\' -- c\n /* d")
	f.Fuzz(func(t *testing.T, sql string) {
		var whole strings.Builder
		for part := range SplitSQL(sql) {
			whole.WriteString(part)
		}
		require.Equal(t, sql, whole.String())
	})
}
