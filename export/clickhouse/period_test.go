//go:build stack

package clickhouse

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

func layout(text string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(text) }
}

type dateCase struct {
	expr  string
	spell func(time.Time) string
}

var classicDates = []dateCase{
	{"at", nil},
	{"toDate(at)", nil},
	{"toYYYYMMDD(at)", layout("20060102")},
	{"toUInt32(at)", func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }},
	{"toString(at)", layout(time.DateOnly)},
	{"concat(toString(toDayOfMonth(at)), '/', toString(toMonth(at)), '/', toString(toYear(at)))", layout("2/1/2006")},
}

func TestADayHasAllItsHoursWhenClocksChange(t *testing.T) {
	checkDays(newFixture(t, nativeURL()), slices.Concat(classicDates, []dateCase{
		{"toDate32(at)", nil}, {"toDateTime64(at, 6, 'America/New_York')", nil}, {"toNullable(at)", nil}, {"toLowCardinality(toString(toDate(at)))", layout(time.DateOnly)},
	}))
}

func checkDays(f fixture, cases []dateCase) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(f, err)
	for _, c := range cases {
		s := f.query("SELECT " + c.expr + " AS d FROM (SELECT toDateTime(1704067200 + 3600 * number, 'America/New_York') AS at FROM numbers(9000))")
		date := DateColumn{Name: "d", Type: s.Columns[0].Source, Spell: c.spell}
		var filters []string
		for _, day := range []time.Time{time.Date(2024, 3, 10, 0, 0, 0, 0, zone), time.Date(2024, 9, 30, 0, 0, 0, 0, zone), time.Date(2024, 11, 3, 0, 0, 0, 0, zone), time.Date(1960, 1, 1, 0, 0, 0, 0, zone)} {
			filter, err := date.Filter(day, day.AddDate(0, 0, 1))
			require.NoError(f, err)
			filters = append(filters, filter)
		}
		sums, err := f.SummarizeEach(f.Context(), s, filters)
		require.NoError(f, err)
		for i, hours := range []int64{23, 24, 25, 0} {
			assert.Equal(f, hours, sums[i].Rows, filters[i])
			assert.Equal(f, f.summary(s.Filtered(filters[i])), sums[i])
		}
	}
}

func TestOldServersGetBoundsInTheColumnsZone(t *testing.T) {
	f := newFixture(t, nativeURL())
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	start := time.Date(2024, 1, 2, 0, 0, 0, 0, tokyo)
	for i, declared := range []string{"DateTime", "DateTime('Asia/Tokyo')", "DateTime64(3, 'Asia/Tokyo')"} {
		name := fmt.Sprint("t", i)
		f.exec("CREATE TABLE {db}."+name+" (at "+declared+") ENGINE = MergeTree ORDER BY toYYYYMMDD(at)",
			"INSERT INTO {db}."+name+" SELECT toDateTime(1704067200 + 60 * number) FROM numbers(3000)")
		s := f.all(name)
		date := DateColumn{Name: "at", Type: s.Columns[0].Source}.fit("20.3.5.21", f.Zone())
		filter, err := date.Filter(start, start.Add(time.Hour))
		require.NoError(t, err)
		assert.EqualValues(t, 60, f.summary(s.Filtered(filter)).Rows, filter)

		bound, err := date.literal(start)
		require.NoError(t, err)
		zones, err := f.Query(f.Context(), "SELECT timezoneOf(at), timezoneOf("+bound+") "+s.From()+" LIMIT 1")
		require.NoError(t, err)
		assert.Equal(t, zones[0][0], zones[0][1], declared)
	}
}

func TestAnHourCannotBeToldFromADate(t *testing.T) {
	f := newFixture(t, nativeURL())
	start := time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)
	for _, c := range []dateCase{{"today()", nil}, {"'x'", layout(time.DateOnly)}, {"'x'", layout("2/1/2006")}} {
		_, err := DateColumn{Name: "d", Type: f.query("SELECT " + c.expr).Columns[0].Source, Spell: c.spell}.Filter(start, start.Add(time.Hour))
		requireFault(t, err, fault.Usage, "too coarse")
	}
}

// rowsRead returns the rows that ClickHouse would have to read.
func (f fixture) rowsRead(s Selection) int {
	rows, err := f.Query(f.Context(), "EXPLAIN ESTIMATE SELECT * "+s.From())
	require.NoError(f, err)
	n, err := strconv.Atoi(rows[0][3])
	require.NoError(f, err)
	return n
}

func TestADaySkipsOtherPartitionsAndAPieceOtherKeys(t *testing.T) {
	f := newFixture(t, nativeURL())
	f.exec("CREATE TABLE {db}.t ENGINE = MergeTree PARTITION BY toYYYYMMDD(at) ORDER BY (toDate(at), id) SETTINGS index_granularity = 64 AS " +
		"SELECT toDateTime('2024-01-01 00:00:00') + number * 10 AS at, hex(sipHash64(number)) AS id FROM numbers(3 * 8640)")
	s, start := f.all("t"), time.Date(2024, 1, 2, 0, 0, 0, 0, f.Zone())
	filter, err := DateColumn{Name: "at", Type: s.Columns[0].Source}.Filter(start, start.AddDate(0, 0, 1))
	require.NoError(t, err)
	assert.Equal(t, 8640, f.rowsRead(s.Filtered(filter)))
	for _, piece := range f.pieces(s.Filtered(filter), 8) {
		assert.Less(t, f.rowsRead(piece), 8640/5)
	}
}

// pieces checks that they hold each row once, and that another process would cut the same.
func (f fixture) pieces(s Selection, n int) []Selection {
	pieces, err := f.Pieces(f.Context(), s, n)
	require.NoError(f, err)
	require.Len(f, pieces, n)
	again, err := f.via(Options{URL: f.url}).Pieces(f.Context(), s, n)
	require.NoError(f, err)
	var rows []string
	for i, piece := range pieces {
		assert.Equal(f, piece.From(), again[i].From())
		rows = append(rows, f.read(piece)...)
	}
	slices.Sort(rows)
	assert.Equal(f, f.read(s), rows)
	return pieces
}

var classicKeys = []string{"tuple()", "(flag, at)", "(intHash32(n), n)", "bytes", "ratio", "(flag, ratio)", "flag", "(kind, id)", "(big, n)"}

func TestPiecesHoldEachRowOnce(t *testing.T) {
	f := newFixture(t, nativeURL())
	checkPieces(f, append(slices.Clip(classicKeys), "toDateTime64(at, 3)", "toLowCardinality(bytes)"))
	f.pieces(f.query("SELECT number FROM numbers(100)"), 3)
	f.pieces(f.all("t1").Filtered("0"), 3)
}

func checkPieces(f fixture, keys []string) {
	for i, key := range keys {
		name := fmt.Sprint("t", i)
		f.exec("CREATE TABLE {db}." + name + " ENGINE = MergeTree ORDER BY " + key + " AS SELECT number AS n, number % 2 AS flag, " +
			"toDateTime(1730600000 + number * 30, 'America/New_York') AS at, reinterpretAsString(sipHash64(number)) AS bytes, 0 / (number % 7) AS ratio, " +
			"CAST(toInt8(number % 2) AS Enum8('z' = 0, 'a' = 1)) AS kind, sipHash64(number) AS big, " +
			"toUUID(UUIDNumToString(sipHash128(toString(number)))) AS id FROM numbers(900)")
		for _, piece := range f.pieces(f.all(name), 3) {
			assert.InDelta(f, 300, f.summary(piece).Rows, 100, key)
		}
	}
}
