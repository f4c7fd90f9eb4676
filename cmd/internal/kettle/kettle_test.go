package kettle

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

func statistics(t testing.TB) string {
	text, err := os.ReadFile("testdata/statistics.ktr")
	require.NoError(t, err)
	return string(text)
}

func TestDailyTransformation(t *testing.T) {
	t.Setenv("CH_PASSWORD", "p@ss")
	for _, text := range []string{statistics(t), "\uFEFF" + strings.ReplaceAll(statistics(t), "\n", "\r\n")} {
		j, notes := imported(t, text)
		assert.Equal(t, "01_ClickHouse_to_Hive_dwd_statistics", j.Name)
		assert.Equal(t, "http://default:p%40ss@ch1:8123/hurys_jw", j.ClickHouse.Reveal())
		assert.Equal(t, []string{"hurys_jw.dwd_statistics"}, j.Sources)
		assert.Equal(t, []string{"hurys_db.dwd_statistics", "day", "", dateMask, ""},
			[]string{j.Target, j.DateColumn, j.Where, j.TimestampFormat.String(), *j.NullString})
		assert.Len(t, j.ColumnList, 22)
		assert.Contains(t, notes, "Kettle wrote speed_avg, speed_85")
	}
}

func TestFieldsKeepTheirPositions(t *testing.T) {
	j, _ := imported(t, ktr(input("SELECT d, c, b, a, e FROM t"),
		selecting(`<field><name>C</name><rename>x</rename></field><select_unspecified>Y</select_unspecified><remove><name>b</name></remove>`),
		output()))
	assert.Equal(t, []string{"c", "a", "d", "e"}, j.ColumnList)

	rename := selecting(`<remove><name>b</name></remove><meta><name>a</name><rename>x</rename></meta>`)
	j, _ = imported(t, ktr(input("SELECT * FROM t"), rename, output("z z", "x")))
	assert.Equal(t, []string{"`z z`", "a"}, j.ColumnList)

	j, notes := imported(t, ktr(input("SELECT * FROM t"), rename, output()))
	assert.Equal(t, map[string]string{"x": "a"}, j.Columns)
	assert.Equal(t, []string{"b"}, j.IgnoreColumns)
	assert.Contains(t, notes, "match by name")
}

func TestTimesAndNullsKeepTheirForm(t *testing.T) {
	j, notes := imported(t, ktr(input("SELECT * FROM t"),
		output(`a,Timestamp,,\N`, `b,Timestamp,,\N`, `c,Date,yyyy-MM-dd HH:mm,\N`, "d,Date,M/d/yy,-")))
	assert.Equal(t, timestampMask, j.TimestampFormat.String())
	assert.Equal(t, []string{"a", "b", "formatDateTime(c, '%Y-%m-%d %R')", "d"}, j.ColumnList)
	assert.Nil(t, j.NullString)
	assert.Contains(t, notes, "Kettle wrote d as M/d/yy")
	assert.Contains(t, notes, `Kettle wrote NULL in d as "-"`)

	// One field's short mask must not cut the times of fields whose type the file does not tell.
	j, _ = imported(t, ktr(input("SELECT day, at FROM t"),
		selecting(`<meta><name>day</name><type>String</type><conversion_mask>yyyyMMdd</conversion_mask></meta>`), output()))
	assert.Equal(t, dateMask, j.TimestampFormat.String())
	assert.Equal(t, []string{"formatDateTime(day, '%Y%m%d')", "at"}, j.ColumnList)
}

func TestConnections(t *testing.T) {
	t.Setenv("CH_PASSWORD", "first")
	t.Setenv("PASS", "own")
	url := func(text string) string { return fmt.Sprintf(generic, html.EscapeString(text)) }
	for elements, want := range map[string]string{
		url("jdbc:clickhouse://a:1,b:2/x?ssl=true&user=u&password=hunter2"):                   "https://u:first@a:1,b:2/x",
		url("jdbc:ch:https://u:hunter2@h"):                                                    "https://u:first@h/default",
		url("jdbc:clickhouse://h:1") + "<username>a@b</username><password>hunter2</password>": "http://a%40b:first@h:1/default",
		url("jdbc:clickhouse://h:1") + "<password>${PASS}</password>":                         "http://default:own@h:1/default",
		"<type>Clickhouse</type><server>h</server><password>Encrypted </password>":            "http://default@h:8123/default",
		url("${URL}"): "",
	} {
		j, _ := imported(t, strings.Replace(ktr(input("SELECT a FROM t"), output()), url("jdbc:clickhouse://h:8123/db"), elements, 1))
		assert.Equal(t, want, j.ClickHouse.Reveal())
	}
}

func TestWhatCannotBeTranslatedIsNamedAndLeftOut(t *testing.T) {
	plain, now := input("SELECT a FROM t"), system("system date (fixed)")
	dated := input("SELECT a FROM t WHERE at > ?")
	edit := func(old, new string) string { return strings.Replace(ktr(plain, output()), old, new, 1) }
	for document, want := range map[string]string{
		ktr(plain, "<type>FilterRows</type>", output()):                             `step "s1" (FilterRows)`,
		edit("<step>", "<step><name>alone</name><type>ExecSQL</type></step><step>"): `step "alone" (ExecSQL)`,
		ktr(plain, script("a = 1"), output()):                                       `step "s1" (ScriptValueMod): it changes the query's rows`,
		ktr(now, script("\nd0 = new Date(d0 - 3600000)"), dated, output()):          `step "s1" (ScriptValueMod): line 2`,
		ktr(now, script("for (var i = 0; i < 1; i++) {}"), dated, output()):         `step "s1" (ScriptValueMod): its script`,
		ktr(system("last month start"), dated, output()):                            `step "s0" (SystemInfo)`,
		ktr(now, dated, output()):                                                   "time of day",
		ktr(now, plain, output()):                                                   "0 question marks",
		ktr(input("SELECT a FROM t WHERE day = ?"), output()):                       "1 question marks",
		ktr(input("SELECT a FROM t WHERE day >= '${since_date}'"), output()):        "which day the variable",
		ktr(input("SELECT a FROM t WHERE at LIKE '${day}%'"), output()):             "builds text from the date",
		ktr(input("SELECT a FROM remote('h', d, t, 'u', 'hunter2')"), output()):     "may hold a password",
		ktr(plain+"<limit>10</limit>", output()):                                    "row limit",
		ktr(plain, output("b")):                                                     `step "s1" (TextFileOutput): it uses the field "b"`,
		ktr(plain, output(), output()):                                              "one query and one target",
		ktr(plain):                                                                  "no file output",
		edit("/warehouse/dwd.db/t/file", "hdfs://u:hunter2@h/data/file"):            "--target",
		edit("GENERIC", "MYSQL"):                                                    "not to ClickHouse",
		edit("h:8123/db", "u:hunter2/x@h"):                                          "not of the form",
	} {
		outcomes, text, file := convert(t, document)
		assert.ErrorContains(t, outcomes[0].Err, want)
		assert.Empty(t, file.Names())
		assert.Contains(t, text, "# NOT IMPORTED: t: ")
		assert.NotContains(t, text, "hunter2")
	}
}

func TestBadFiles(t *testing.T) {
	for document, want := range map[string]string{
		"":                          "no transformation",
		"<job><name>j</name></job>": "not a .kjb",
		statistics(t)[:1000]:        "not well-formed",
		"<transformation>&hunter2;": "line 1 is not well-formed",
		"<transformation>\xc0\xd7</transformation>":                   "UTF-8",
		strings.Repeat("<a>", 1000):                                   "limits",
		"<transformation>" + strings.Repeat("<step/>", maxElements+1): "limits",
	} {
		_, err := read(strings.NewReader(document))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestImportOfFoldersAndExports(t *testing.T) {
	dir, one := t.TempDir(), ktr(input("SELECT a FROM t"), output())
	require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	for name, content := range map[string]string{
		"a.ktr": one, "sub/B.KTR": one, "sub/cut.ktr": one[:50], "notes.txt": "",
		"export.xml": "<repository><transformations>" + one + one + "</transformations><jobs><job/></jobs></repository>",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	outcomes, err := Import([]string{dir, filepath.Join(dir, "export.xml")}, "")
	require.NoError(t, err)
	var got []string
	for _, o := range outcomes {
		got = append(got, fmt.Sprint(filepath.Base(o.Name), " ", o.Err == nil))
	}
	assert.Equal(t, []string{"t true", "t_2 true", "cut.ktr false", "t_3 true", "t_4 true"}, got)

	outcomes, err = Import([]string{filepath.Join(dir, "a.ktr")}, "shadow.t")
	require.NoError(t, err)
	assert.Equal(t, "shadow.t", outcomes[0].job.target)
	_, err = Import([]string{dir}, "shadow.t")
	assert.Equal(t, fault.Usage, fault.KindOf(err))
	_, err = Import([]string{t.TempDir()}, "")
	assert.ErrorContains(t, err, "no .ktr file")
}

// Whatever comes in, what goes out is a job file: convert checks that.
func FuzzDocument(f *testing.F) {
	f.Add(statistics(f))
	f.Fuzz(func(t *testing.T, document string) {
		if _, err := read(strings.NewReader(document)); err == nil {
			convert(t, document)
		}
	})
}

func FuzzCode(f *testing.F) {
	f.Add("SELECT a, f(`b`) c FROM t x WHERE x.day = toDate(?) - 1 AND s = '${shop.id}'", "d0 = new Date(d0.getTime() - 24*60*60*1000)", "a,Date,yyyy,")
	f.Add("SELECT * FROM t WHERE at BETWEEN ? AND today() -- c", "var d0 = date2str(dateAdd(d0, 'd', -1), 'yyyy-MM-dd')", "a")
	f.Fuzz(func(t *testing.T, sql, code, field string) {
		document := ktr(system("system date (fixed)"), script(code), input(sql), output(html.EscapeString(field)))
		if _, err := read(strings.NewReader(document)); err == nil {
			convert(t, document)
		}
	})
}
