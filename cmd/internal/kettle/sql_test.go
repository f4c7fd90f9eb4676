package kettle

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDayFilters(t *testing.T) {
	for _, c := range []struct{ dates, where, dateColumn, rest string }{
		{"yesterday start", "day = ?", "day", ""},
		{"yesterday start", "1=1 AND toDate(at)=toDate(?) and (a or b) -- why?\n and c != '?';", "at", "(a or b) AND c != '?'"},
		{"yesterday start", "cast(`日期` as String) = substring(?, 1, 10)", "日期", ""},
		{"yesterday start,today start", "at >= ? AND at < ?", "at", ""},
		{"today start,yesterday start", "at < ? AND n BETWEEN 1 AND 2 AND at >= ?", "at", "n BETWEEN 1 AND 2"},
		{"yesterday start,yesterday end", "a AND at between ? and ? AND b", "at", "a AND b"},
		{"system date (fixed)", "day = toDate(?) - 1", "day", ""},
		{"", "day = yesterday() ORDER BY a", "day", ""},
		{"", "day = addDays(toDate(now()), -1)", "day", ""},
		{"", "day = today() - INTERVAL 1 DAY AND shop = ${shop.id}", "day", "shop = 7"},
		{"", "day = '${biz_date}'", "day", ""},
		{"", "toDate(create_time) = toDate('${P1}')", "create_time", ""},
		{"", "toYYYYMMDD(at) = %%when%%", "at", ""},
		{"", "at >= '${start_time}' AND at < '${end_time}'", "at", ""},
		{"", "dt = '${when}'", "dt", ""},
		{"", "f(dt) = '${when}'", "none", "f(dt) = formatDateTime(toDate({date}), '%Y%m%d')"},
		{"", "f(dt) = ${when}", "none", "f(dt) = toYYYYMMDD(toDate({date}))"},
		{"yesterday start", "day = ? OR pinned", "none", "day = toDateTime({start}) OR pinned"},
		{"yesterday start", "at >= ?", "none", "at >= toDateTime({start})"},
		{"yesterday start,today end", "at >= ? AND at <= ?", "none", "at >= toDateTime({start}) AND at <= (addDays(toDateTime({start}), 2) - 1)"},
		{"", "day >= today() - 7", "none", "day >= addDays(toDate({date}), -6)"},
		{"", "a > 0", "none", "a > 0"},
	} {
		steps := []string{input("SELECT a FROM t WHERE " + c.where), output()}
		if c.dates != "" {
			steps = append([]string{system(strings.Split(c.dates, ",")...)}, steps...)
		}
		j, _ := imported(t, ktr(steps...))
		assert.Equal(t, []string{"db.t", c.dateColumn, c.rest}, []string{strings.Join(j.Sources, ""), j.DateColumn, j.Where}, c.where)
	}
}

func TestScripts(t *testing.T) {
	for code, note := range map[string]string{
		"d0 = new Date(d0.getTime() - 86400000)":                       "",
		"var day = 1000*60*60*24;\nvar d0 = new Date(d0 - day);":       "",
		"d0 = date2str(dateAdd(new Date(), 'd', -1), 'yyyy-MM-dd');":   "",
		"var d = d0; /* it's the same */ d.setDate(d.getDate() - 1);;": "",
		"d0 = truncDate(dateAdd(d0, \"d\", -2), 3)":                    "the day -2 from the run's",
		"// nothing": "the day +0 from the run's",
	} {
		j, notes := imported(t, ktr(system("system date (fixed)"), script(code), input("SELECT a FROM t WHERE day = ?"), output()))
		assert.Equal(t, "day", j.DateColumn, code)
		assert.Equal(t, note != "", strings.Contains(notes, "--date"), code)
		assert.Contains(t, notes, note)
	}
}

func TestOnlyPlainSelectsBecomeASource(t *testing.T) {
	for sql, want := range map[string][]string{
		"select x.a, x.b as c, f(a, 'x,y') d, a+b, `e f` from other.t x where x.day = yesterday()": {"a", "b", "f(a, 'x,y')", "a+b", "`e f`"},
		"select case when a then 1 else 2 end n, not b, 1 one, cast(day as String) day from t where day = yesterday()": {
			"case when a then 1 else 2 end", "not b", "1", "cast(day as String)",
		},
	} {
		j, _ := imported(t, ktr(input(sql), output()))
		assert.Equal(t, want, j.ColumnList)
		assert.Equal(t, "day", j.DateColumn)
	}
	for _, sql := range []string{
		"SELECT DISTINCT a FROM t", "SELECT count() a FROM t", "SELECT a FROM t FINAL", "SELECT a FROM t JOIN u USING (a)",
		"SELECT a FROM t, u", "SELECT a FROM t WHERE b GROUP BY a", "SELECT a FROM t ORDER BY a LIMIT 1", "SELECT a FROM (SELECT 1 a)",
		"SELECT b + 1 AS a FROM t WHERE a > 0", "SELECT a FROM t WHERE b UNION ALL SELECT a FROM u", "SELECT a FROM t PREWHERE b",
	} {
		j, notes := imported(t, ktr(input(sql), output()))
		assert.Equal(t, sql, j.Query)
		assert.Equal(t, []string{"a"}, j.ColumnList, sql)
		assert.Contains(t, notes, "hides the TTL")
	}
	j, _ := imported(t, ktr(system("system date (fixed)"), script("d0 = dateAdd(d0, 'd', -1)"),
		input("WITH 1 AS b SELECT a FROM t WHERE day = ?"), output("a")))
	assert.Equal(t, "WITH 1 AS b SELECT a FROM t WHERE day = toDate({date})", j.Query)
}
