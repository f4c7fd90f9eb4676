package job

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

// now is already 17 October in Shanghai, and still the 16th in UTC.
var now = time.Date(2024, 10, 16, 18, 0, 0, 0, time.UTC)

func zone(t *testing.T, name string) *time.Location {
	location, err := time.LoadLocation(name)
	require.NoError(t, err)
	return location
}

func date(t *testing.T, text string) Date {
	d, err := ParseDate(text)
	require.NoError(t, err)
	return d
}

func periods(t *testing.T, text string, unit Unit, in *time.Location) []Period {
	found, err := date(t, text).Periods(unit, in, now)
	require.NoError(t, err)
	return found
}

func TestParseDate(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-01-06":    {"2024-01-06", "20240106", "2024/01/06", "2024/1/6", "2024.1.6", "2024年1月6日", " 2024-01-06\r\n"},
		"2024-10-16T13": {"2024-10-16T13", "2024-10-16t13", "2024101613", "2024-10-16 13"},
		"2024-10":       {"2024-10", "202410", "2024/10"},
		"yesterday":     {"Yesterday"},
		"today":         {"TODAY"},
	} {
		for _, text := range texts {
			assert.Equal(t, want, date(t, text).String())
		}
	}
}

func TestParseDateRefuses(t *testing.T) {
	for cause, texts := range map[string][]string{
		"is empty":          {"", " "},
		"placeholder":       {"${system.biz.date}", "$[yyyy-MM-dd-1]", "{{ ds }}", "%%DAY%%", "$day"},
		"more than one way": {"01/02/2024", "24-10-16", "16.10.2024"},
		"not a date":        {"2023-02-29", "2024116", "241016", "16102024", "1729036800", "2024-10-16T24", "2024-10-16 00:00:00", "yyyy-MM-dd"},
	} {
		for _, text := range texts {
			_, err := ParseDate(text)
			assert.ErrorContains(t, err, cause, text)
			assert.Equal(t, fault.Usage, fault.KindOf(err))
		}
	}
}

func TestWhatADateMeans(t *testing.T) {
	shanghai := zone(t, "Asia/Shanghai")
	assert.Equal(t, "[2024-10-16]", fmt.Sprint(periods(t, "yesterday", Day, shanghai)))
	assert.Equal(t, "[2024-10-15]", fmt.Sprint(periods(t, "yesterday", Day, time.UTC)))
	assert.Equal(t, "[2024-10]", fmt.Sprint(periods(t, "today", Month, shanghai)))
	assert.Equal(t, "[2024-10-16T13]", fmt.Sprint(periods(t, "2024-10-16T13", Hour, shanghai)))
	assert.Len(t, periods(t, "2024-10-16", Hour, shanghai), 24)
	assert.Len(t, periods(t, "2024-03-10", Hour, zone(t, "America/New_York")), 23)
}

func TestRange(t *testing.T) {
	months, err := Range(date(t, "2023-12-31"), date(t, "2024-02"), Month, time.UTC, now)
	require.NoError(t, err)
	assert.Equal(t, "[2023-12 2024-01 2024-02]", fmt.Sprint(months))

	for _, c := range []struct {
		from, to    string
		unit        Unit
		zone, cause string
	}{
		{"2024-10-17", "2024-10-16", Day, "UTC", "swap them"},
		{"2024-10-17", "2024-10-16", Month, "UTC", "swap them"},
		{"2000-01-01", "2024-10-16", Hour, "UTC", "limit"},
		{"2024-10-16T13", "today", Day, "UTC", "give a day such as 2024-10-16"},
		{"201012", "today", Day, "UTC", "is one month"},
		{"2024-03-10T02", "2024-03-10T02", Hour, "America/New_York", "skip"},
		{"2011-12-30", "2011-12-30", Day, "Pacific/Apia", "skip"},
	} {
		_, err := Range(date(t, c.from), date(t, c.to), c.unit, zone(t, c.zone), now)
		assert.ErrorContains(t, err, c.cause, c)
	}
}

func TestPeriodsWhenClocksChange(t *testing.T) {
	for _, c := range []struct {
		zone, date string
		unit       Unit
		start      string
		hours      float64
	}{
		{"America/Sao_Paulo", "2018-11-04", Day, "2018-11-04T01:00:00-02:00", 23},
		{"America/Sao_Paulo", "2018-02-17", Day, "2018-02-17T00:00:00-02:00", 25},
		{"America/Havana", "2023-11-05", Day, "2023-11-05T00:00:00-04:00", 25},
		{"Europe/Berlin", "2024-10-27T02", Hour, "2024-10-27T02:00:00+02:00", 2},
		{"Australia/Lord_Howe", "2024-10-06T02", Hour, "2024-10-06T02:30:00+11:00", 0.5},
		{"Europe/Berlin", "2024-03", Month, "2024-03-01T00:00:00+01:00", 31*24 - 1},
	} {
		p := periods(t, c.date, c.unit, zone(t, c.zone))[0]
		assert.Equal(t, c.start, p.Start().Format(time.RFC3339))
		assert.Equal(t, c.hours, p.End().Sub(p.Start()).Hours(), c)
	}
}

func TestPeriodsCoverTimeOnce(t *testing.T) {
	for _, name := range []string{"Asia/Shanghai", "America/Havana", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"} {
		for _, unit := range []Unit{Hour, Day, Month} {
			for p := periods(t, "2011-01-01", unit, zone(t, name))[0]; p.Start().Year() < 2012; p = p.Next() {
				if !p.End().Equal(p.Next().Start()) || p.Next().Prev() != p ||
					PeriodAt(p.Start(), unit) != p || PeriodAt(p.End().Add(-time.Second), unit) != p {
					t.Fatalf("%s in %s is from %s to %s, and then comes %s", p, name, p.Start(), p.End(), p.Next())
				}
			}
		}
	}
}

func FuzzParseDate(f *testing.F) {
	f.Add("2024-10-16T13")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDate(text); err == nil {
			require.Equal(t, d, date(t, d.String()))
		}
	})
}
