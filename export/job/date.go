package job

import (
	"regexp"
	"strings"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/timeformat"
)

// MaxPeriods is the most periods in one range: over ten years of hours.
const MaxPeriods = 100_000

// Date is a month, day or hour as someone typed it. Which moments it means is settled later, by a zone and a clock.
// The zero Date is one that was not given.
type Date struct {
	unit Unit
	wall int64
	// word is "yesterday" or "today", in place of wall.
	word string
}

// The dates that depend on the clock.
var (
	Yesterday = Date{unit: Day, word: "yesterday"}
	Today     = Date{unit: Day, word: "today"}
)

// spellings all start with the year, so that none can be read in two ways.
var spellings = compileAll(
	"yyyy-MM-dd", "yyyyMMdd", "yyyy/MM/dd", "yyyy.MM.dd", "yyyy_MM_dd", "yyyy年MM月dd日",
	"yyyy-MM-dd'T'HH", "yyyyMMddHH", "yyyyMMdd'T'HH", "yyyy-MM-dd HH", "yyyy-MM-dd-HH", "yyyy/MM/dd HH", "yyyy/MM/dd/HH",
	"yyyy-MM", "yyyyMM", "yyyy/MM", "yyyy年MM月",
	"yyyy-M-d", "yyyy/M/d", "yyyy.M.d", "yyyy年M月d日", "yyyy-M", "yyyy/M", "yyyy年M月",
)

var (
	unexpanded = regexp.MustCompile(`[$%{\[` + "`]")
	yearLast   = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})$`)
)

func compileAll(patterns ...string) []*timeformat.Format {
	formats := make([]*timeformat.Format, len(patterns))
	for i, pattern := range patterns {
		formats[i] = timeformat.MustCompile(pattern)
	}
	return formats
}

// ParseDate reads a day (2024-10-16, 20241016, 2024/10/16, yesterday, today), an hour (2024-10-16T13)
// or a month (2024-10).
func ParseDate(text string) (Date, error) {
	text = strings.TrimSpace(text)
	for _, date := range []Date{Yesterday, Today} {
		if strings.EqualFold(text, date.word) {
			return date, nil
		}
	}
	for _, spelling := range spellings {
		if wall, _, ok := spelling.Parse(strings.ToUpper(text)); ok && plausible(wall) {
			return Date{unit: spelling.Finest(), wall: wall}, nil
		}
	}
	switch {
	case text == "":
		return Date{}, fault.Usage.Errorf("the date is empty; give one such as 2024-10-16 or yesterday, " +
			"and check that the scheduler's parameter is set")
	case unexpanded.MatchString(text):
		return Date{}, fault.Usage.Errorf("the date %.60q is a placeholder that was not replaced; "+
			"in DolphinScheduler, define it as a parameter of the workflow", text)
	case yearLast.MatchString(text):
		return Date{}, fault.Usage.Errorf("the date %q can be read in more than one way; write it as 2024-10-16", text)
	}
	return Date{}, fault.Usage.Errorf("%.60q is not a date from 1900 to 2299; write a day as 2024-10-16, 20241016, "+
		"yesterday or today, an hour as 2024-10-16T13, or a month as 2024-10", text)
}

// plausible keeps to the years of ClickHouse's dates. So 16102024 and most Unix times are no dates.
func plausible(wall int64) bool {
	year := time.Unix(wall, 0).UTC().Year()
	return 1900 <= year && year <= 2299
}

// IsZero reports whether no date was given.
func (d Date) IsZero() bool { return d == Date{} }

// String returns the date in a spelling that ParseDate reads, or nothing for the zero Date.
func (d Date) String() string {
	if d.word != "" || d.IsZero() {
		return d.word
	}
	return Period{unit: d.unit, wall: d.wall}.String()
}

// Periods returns the periods that the date means for a job of this unit, oldest first.
// A day means all its hours on an hourly job, and its month on a monthly one.
func (d Date) Periods(unit Unit, zone *time.Location, now time.Time) ([]Period, error) {
	return Range(d, d, unit, zone, now)
}

// Range returns the periods from the first that from means to the last that to means, oldest first.
// It returns at least one, and at most MaxPeriods.
func Range(from, to Date, unit Unit, zone *time.Location, now time.Time) ([]Period, error) {
	first, err := from.resolve(unit, zone, now)
	if err != nil {
		return nil, err
	}
	last, err := to.resolve(unit, zone, now)
	if err != nil {
		return nil, err
	}
	end := last.shift(1)
	if !first.Before(end) {
		return nil, fault.Usage.Errorf("the range starts on %s, after its end on %s; swap them", first, last)
	}
	var periods []Period
	for p := periodOn(first.wall, unit, zone); p.Before(end); p = p.shift(1) {
		if len(periods) == MaxPeriods {
			return nil, fault.Usage.Errorf("%s to %s is more than the limit of %d %ss; split the range",
				first, last, MaxPeriods, unit)
		}
		if !p.skipped() {
			periods = append(periods, p)
		}
	}
	if len(periods) == 0 {
		return nil, fault.Usage.Errorf("clocks in %s skip %s, so it has no rows; choose another %s", zone, first, unit)
	}
	return periods, nil
}

// resolve returns the date as a period of its own unit, if it suits a job of the given one.
func (d Date) resolve(unit Unit, zone *time.Location, now time.Time) (Period, error) {
	switch {
	case d.IsZero():
		return Period{}, fault.Usage.Errorf("a date is missing; give one such as 2024-10-16")
	case d == Today:
		return PeriodAt(now.In(zone), Day), nil
	case d == Yesterday:
		return PeriodAt(now.In(zone), Day).Prev(), nil
	case d.unit != Day && d.unit != unit:
		return Period{}, fault.Usage.Errorf("%s is one %s, but the job has a partition for each %s; give a day such as %s",
			d, d.unit, unit, periodOn(d.wall, Day, zone))
	}
	return Period{d.unit, d.wall, zone}, nil
}
