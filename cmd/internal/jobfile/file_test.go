package jobfile

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
	"ch2hive/export/job"
)

const example = `clickhouse: clickhouse://reader:${TEST_PASSWORD}@ch1:9000,ch2:9000
hive: hive2://etl@hs2:10000
hive_password_file: hive.password
defaults: {lookback: 3, null_string: "", settings: {max_threads: 2, priority: 1}}
jobs:
  users: &users
    query: |
      SELECT * FROM crm.users
      WHERE updated >= {start};
    target: dwd.users
    merge: {key: [id, shop], deleted: is_deleted}
    null_string: ~
  orders:
    source: [product.orders, product.old_orders]
    target: ${TEST_DATABASE:-dwd}.orders
    partition: {region: 007, pt: "{yyyyMMddHH}"}
    columns: {note: "substringUTF8(note, 1, 200)", gone: NULL}
    settings: {priority: 5}
    lookback: 0
  copy:
    <<: *users
    target: ${TEST_UNSET}
`

// load returns the file's job a.
func load(text string) (job.Job, error) {
	f, err := Parse("jobs.yaml", []byte(text))
	if err != nil {
		return job.Job{}, err
	}
	return f.Job("a", nil)
}

func parse(t *testing.T, text string) *File {
	f, err := Parse("/etc/x/jobs.yaml", []byte(text))
	require.NoError(t, err)
	return f
}

func TestJobs(t *testing.T) {
	t.Setenv("TEST_PASSWORD", "secret")
	base := job.Job{ClickHouse: "clickhouse://reader:secret@ch1:9000,ch2:9000", Hive: "hive2://etl@hs2:10000", HivePasswordFile: "/etc/x/hive.password"}
	users, orders := base, base
	users.Name, users.Query, users.Target = "users", "SELECT * FROM crm.users\nWHERE updated >= {start}", "dwd.users"
	users.Lookback, users.Settings = 3, map[string]string{"max_threads": "2", "priority": "1"}
	users.Merge = &job.Merge{Key: []string{"id", "shop"}, Deleted: "is_deleted"}
	orders.Name, orders.Sources, orders.Target = "orders", []string{"product.orders", "product.old_orders"}, "dwd.orders"
	orders.NullString, orders.Settings = new(""), map[string]string{"max_threads": "2", "priority": "5"}
	orders.Partition = map[string]string{"region": "007", "pt": "{yyyyMMddHH}"}
	orders.Columns = map[string]string{"note": "substringUTF8(note, 1, 200)", "gone": "NULL"}

	for _, text := range []string{example, "\uFEFF" + example, strings.ReplaceAll(example, "\n", "\r\n"), "---\n" + example + "---\n"} {
		f := parse(t, text)
		assert.Equal(t, []string{"users", "orders", "copy"}, f.Names())
		for _, want := range []job.Job{users, orders} {
			got, err := f.Job(want.Name, nil)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
		_, err := f.Job("copy", nil)
		assert.ErrorContains(t, err, "target: the variable TEST_UNSET is not set")
	}
}

func TestOverridesBeatTheFileWithoutReadingIt(t *testing.T) {
	overrides := map[string]string{"clickhouse": "http://other", "target": "shadow.t", "source": "db.t"}
	j, err := parse(t, example).Job("copy", overrides)
	require.NoError(t, err)
	assert.Equal(t, []string{"http://other", "shadow.t", "", "is_deleted"}, []string{j.ClickHouse.Reveal(), j.Target, j.Query, j.Merge.Deleted})

	j, err = parse(t, example).Job("", overrides)
	require.NoError(t, err)
	assert.Equal(t, 3, j.Lookback)

	_, err = new(File).Job("", map[string]string{"source": "db.t"})
	assert.EqualError(t, err, "target: missing; name the Hive table as DB.TABLE")
}

func TestVariablesInURLs(t *testing.T) {
	t.Setenv("P", "p@/#% +:;&${X}")
	t.Setenv("HOSTS", "a:1,b:2")
	t.Setenv("URL", "http://u:p%40@h")
	const escaped = "p%40%2F%23%25%20%2B%3A%3B%26%24%7BX%7D"
	for written, want := range map[string]string{
		"clickhouse://u:${P}@${HOSTS}/db":               "clickhouse://u:" + escaped + "@a:1,b:2/db",
		"jdbc:hive2://${HOSTS}/;user=a@b;password=${P}": "jdbc:hive2://a:1,b:2/;user=a@b;password=" + escaped,
		"http://h?user=u&password=${P}":                 "http://h?user=u&password=" + escaped,
		"${URL}":                                        "http://u:p%40@h",
		"http://u:a$b$${c@h":                            "http://u:a$b${c@h",
	} {
		got, err := expandURL(written)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestErrorsGiveTheLineAndNoSecret(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	const start = "jobs:\n  a:\n    source: db.t\n    target: db.t\n"
	for text, want := range map[string]string{
		start + "    lookbak: 1":                         `:5: unknown key "lookbak"; did you mean "lookback"?`,
		start + "    Allow-Empty: true":                  `:5: unknown key "Allow-Empty"; did you mean "allow_empty"?`,
		start + "    merge: {keys: id}":                  `:5: unknown key "keys"; did you mean "key"?`,
		start + "    target: db.u":                       `:5: the key "target" is already at line 4`,
		start + "  a: {}":                                `:5: the key "a" is already at line 2`,
		start + "lookback: 1":                            ":5: lookback belongs in a job",
		start + "    lookback: soon":                     `:5: lookback: found "soon"`,
		start + "    lookback: ${SECRET}":                ":5: lookback: the value is not valid",
		start + "    since: http://u:hunter2@h":          ":5: since: the value is not valid",
		start + "    query: SELECT 1":                    ":5: query: a job has a source or a query",
		start + "    null_string:":                       ":5: null_string has no value",
		start + "    null_string: NULL":                  ":5: null_string has no value",
		start + "    where: !deleted AND a":              ":5: a value that starts with !",
		start + "    where: a = ${no.such}":              ":5: where: a variable is written ${NAME}",
		start + "    partition: {pt: {yyyyMMdd}}":        `:5: "pt" in partition must be a single value; put it in quotes`,
		start + "    columns: {a: substring(a, 1, 2)}":   "has a comma inside",
		start + "    columns: [a, substring(a, 1, 2)]":   ":5: columns: the brackets",
		start + "    settings: {a: ${SECRET}}":           `as in "${VAR}"`,
		start + "\u3000\u3000lookback: 1":                ":5: a no-break or full-width space",
		start + "    lookback:\u00A01\n":                 ":5: a no-break or full-width space",
		start + "\tlookback: 1":                          "indent with spaces",
		start + "    where: \xc0\xd7\xb4\xef":            "save the file as UTF-8",
		start + "---\n" + start:                          ":5: a second YAML document",
		"jobs:\n  a:\n    source: db.t":                  ":2: target: missing",
		"jobs:\n  - a":                                   `:2: jobs must be lines of "key: value"`,
		"jobs: {-a: {}}":                                 ":1: a job's name",
		"hive: *hunter2":                                 "put it in quotes",
		"{hive:hive2://u:hunter2@h}":                     ":1: a key must end in an ASCII colon and a space",
		"hive:hive2://u:hunter2@h":                       ":1: the file must be lines",
		"defaults: &d {<<: *d}":                          "refers to itself",
		"jobs: " + strings.Repeat("[", 50_000):           "not valid YAML",
		start + "#" + strings.Repeat(" ", maxBytes):      "limit of 4 MiB",
		"jobs:\n  a0: &a0 {alter: true}\n" + aliasBomb(): "limit of 1000000 values",
	} {
		_, err := load(text)
		require.ErrorContains(t, err, want)
		assert.True(t, strings.HasPrefix(err.Error(), "jobs.yaml"), err)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.NotContains(t, err.Error(), "\n")
		assert.Equal(t, fault.Usage, fault.KindOf(err))
	}
}

func aliasBomb() (text string) {
	for level := range 10 {
		text += fmt.Sprintf("  a%d: &a%[1]d {<<: [%s]}\n", level+1, strings.Repeat(fmt.Sprintf("*a%d, ", level), 10))
	}
	return text
}

func TestSelect(t *testing.T) {
	f := parse(t, example)
	names, err := f.Select([]string{"orders", "users", "orders"}, false)
	require.NoError(t, err)
	assert.Equal(t, []string{"orders", "users"}, names)
	names, _ = f.Select(nil, true)
	assert.Equal(t, f.Names(), names)
	names, _ = parse(t, "jobs: {only: {}}").Select(nil, false)
	assert.Equal(t, []string{"only"}, names)

	_, err = f.Select(nil, false)
	assert.ErrorContains(t, err, "give --all, or name some of: users, orders, copy")
	_, err = f.Select([]string{"order"}, false)
	assert.ErrorContains(t, err, `did you mean "orders"?`)
	_, err = f.Select([]string{"users"}, true)
	assert.ErrorContains(t, err, "not both")
	_, err = parse(t, "").Select(nil, true)
	assert.ErrorContains(t, err, "has no jobs")
}

func TestLoadOfAMissingFile(t *testing.T) {
	_, err := Load(t.TempDir() + "/none.yaml")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("jobs.yaml", []byte(text))
		if err != nil {
			require.Equal(t, fault.Usage, fault.KindOf(err))
			return
		}
		for _, name := range file.Names() {
			if _, err := file.Job(name, map[string]string{"clickhouse": "http://h"}); err != nil {
				require.Equal(t, fault.Usage, fault.KindOf(err))
			}
		}
	})
}
