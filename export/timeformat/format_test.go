package timeformat

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

var example = time.Date(2024, 3, 7, 5, 4, 9, 0, time.UTC).Unix()

func TestAppend(t *testing.T) {
	for pattern, want := range map[string]string{
		"yyyy-MM-dd HH:mm:ss":           "2024-03-07 05:04:09",
		"yyyy/MM/dd HH:mm:ss.SSS":       "2024/03/07 05:04:09.012",
		"yyyyMMddHHmmssSSSSSSSSS":       "20240307050409012345678",
		"yy.M.d H:mm:ss.S":              "24.3.7 5:04:09.0",
		"yyyy年M月d日":                     "2024年3月7日",
		"yyyy-MM-dd'T'HH 'o''clock' ''": "2024-03-07T05 o'clock '",
	} {
		assert.Equal(t, ">"+want, string(MustCompile(pattern).Append([]byte(">"), example, 12345678)))
	}
}

func TestAppendAgreesWithTheCalendarOnEveryDay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got, want []byte
	for day := int64(MinWall); day < MaxWall; day += 86400 {
		wall := day + random.Int64N(86400)
		got, want = DateTime.Append(got[:0], wall, 0), time.Unix(wall, 0).UTC().AppendFormat(want[:0], time.RFC3339)
		if want[10] = ' '; string(got) != string(want[:19]) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	assert.Equal(t, "0000-01-01 00:00:00", string(DateTime.Append(nil, MinWall, 0)))
	assert.Equal(t, "9999-12-31 23:59:59", string(DateTime.Append(nil, MaxWall, 0)))
}

func TestNothingIsAllocated(t *testing.T) {
	f, buffer := MustCompile("yyyy/M/dd HH:mm:ss.SSS"), make([]byte, 0, 64)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		f.Append(buffer, example, 1)
		f.Parse("2024/3/07 05:04:09.012")
	}))
}

func TestCompileNamesTheFix(t *testing.T) {
	for pattern, fix := range map[string]string{
		"YYYY-MM-dd":               "write yyyy",
		"yyyy-MM-DD":               "write dd",
		"yyyy-MM-dd hh:mm":         "write HH",
		"yyyy-mm-dd":               "write MM",
		"yyyy-MM-dd HH:MM:ss":      "write HH:mm:ss",
		"yyyy-MM-dd HH:mm:SS":      "write ss",
		"yyyy-MM-ddTHH":            "write 'T'",
		"yyy":                      "write yyyy",
		"MMM":                      "write MM or M",
		"yyyyMd":                   "double its letter",
		"yyyy 'at":                 "not closed",
		"2006-01-02":               "no part of a time",
		"":                         "no part of a time",
		strings.Repeat("dd-", 100): "limit",
	} {
		_, err := Compile(pattern)
		assert.ErrorContains(t, err, fix, pattern)
		assert.Equal(t, fault.Usage, fault.KindOf(err))
	}
}

func TestCompileTemplate(t *testing.T) {
	f, err := CompileTemplate("day's {yyyy}{MM}x{dd}")
	require.NoError(t, err)
	assert.Equal(t, []Token{{Text: "day's "}, {Unit: Year, Width: 4}, {Unit: Month, Width: 2}, {Text: "x"}, {Unit: Day, Width: 2}}, f.Tokens())
	for _, text := range []string{"{yyyy", "yyyy}", "{}{yyyy}", "{{yyyy}}", "{yyyy}{M}{d}"} {
		_, err := CompileTemplate(text)
		assert.Error(t, err, text)
	}
}

func TestWhatAPatternShows(t *testing.T) {
	f := MustCompile("yyyy-MM-dd HH:mm:ss.SSSSSS")
	assert.Equal(t, Fraction, f.Finest())
	assert.Equal(t, 6, f.FractionDigits())
	assert.Equal(t, Day, Date.Finest())
	assert.False(t, Date.Shows(Hour))
}

func TestParseIsStrict(t *testing.T) {
	wall, nanos, ok := MustCompile("yyyy/M/d HH:mm:ss.SSS").Parse("2024/3/7 05:04:09.012")
	assert.Equal(t, []any{example, int32(12_000_000), true}, []any{wall, nanos, ok})
	for _, c := range [][2]string{
		{"yyyy-MM-dd", "2023-02-29"}, {"yyyy-MM-dd", "2024-3-07"}, {"yyyy-MM-dd", "2024-03-07 "}, {"yyyy-MM-dd", "0000-00-00"},
		{"yyyy-M-d", "2024-03-07"}, {"yyyyMMddHH", "2024030724"}, {"yyyy/yyyyMM", "2023/202403"}, {"yyyy", "+024"}, {"yyyy", ""},
	} {
		_, _, ok := MustCompile(c[0]).Parse(c[1])
		assert.False(t, ok, c)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("yyyy-MM-dd'T'HH:mm:ss.SSS", uint64(1e10), uint32(5), "2024-03-07T05:04:09.012")
	f.Add("d/M/yyyy", uint64(0), uint32(0), "7/3/2024")
	f.Fuzz(func(t *testing.T, pattern string, seconds uint64, nanos uint32, other string) {
		format, err := Compile(pattern)
		if err != nil {
			return
		}
		format.Parse(other)
		text := string(format.Append(nil, MinWall+int64(seconds%(MaxWall-MinWall+1)), int32(nanos%1e9)))
		_, _, ok := format.Parse(text)
		require.True(t, ok, "%q wrote %q", pattern, text)
	})
}

func BenchmarkAppend(b *testing.B) {
	buffer := make([]byte, 0, 64)
	for wall := example; b.Loop(); wall += 7 {
		DateTime.Append(buffer, wall, 0)
	}
}
