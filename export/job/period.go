package job

import (
	"sort"
	"time"
	_ "time/tzdata" // A worker may have no zone files.

	"ch2hive/export/timeformat"
)

// Unit is the length of a period: Hour, Day or Month. A greater unit is a shorter one.
type Unit = timeformat.Unit

// The lengths that a period can have.
const (
	Month = timeformat.Month
	Day   = timeformat.Day
	Hour  = timeformat.Hour
)

// layouts are the spellings in which periods are shown.
var layouts = map[Unit]string{Month: "2006-01", Day: time.DateOnly, Hour: "2006-01-02T15"}

// Period is an hour, a day or a month on the clocks of one zone: the rows of one partition.
//
// Periods leave no gap and never overlap. When clocks go back, the repeated hour is one period of two hours, since it
// has one name. An hour or day that clocks skip is no period. Periods of one *time.Location can be compared with ==.
type Period struct {
	unit Unit
	wall int64
	zone *time.Location
}

// PeriodAt returns the period that the clocks of t's zone show at t.
func PeriodAt(t time.Time, unit Unit) Period {
	return periodOn(timeformat.Wall(t), unit, t.Location())
}

// periodOn returns the period around a reading of the clock, which may be one that the zone skips.
func periodOn(wall int64, unit Unit, zone *time.Location) Period {
	t := time.Unix(wall, 0).UTC()
	day, hour := t.Day(), t.Hour()
	if unit < Hour {
		hour = 0
	}
	if unit < Day {
		day = 1
	}
	return Period{unit, time.Date(t.Year(), t.Month(), day, hour, 0, 0, 0, time.UTC).Unix(), zone}
}

// Unit returns the period's length.
func (p Period) Unit() Unit { return p.unit }

// Zone returns the zone on whose clocks the period lies.
func (p Period) Zone() *time.Location { return p.zone }

// IsZero reports whether p is no period.
func (p Period) IsZero() bool { return p.zone == nil }

// Start returns the period's first moment, in its zone. Where clocks skip midnight, a day starts at 01:00.
func (p Period) Start() time.Time { return firstMoment(p.wall, p.zone) }

// End returns the first moment after the period, in its zone.
func (p Period) End() time.Time { return p.shift(1).Start() }

// Next returns the period that starts when p ends.
func (p Period) Next() Period { return p.step(1) }

// Prev returns the period that ends when p starts.
func (p Period) Prev() Period { return p.step(-1) }

// Before reports whether p starts before q on the clock.
func (p Period) Before(q Period) bool { return p.wall < q.wall }

// Date returns the period's first day, as 2024-10-16.
func (p Period) Date() string { return p.clock().Format(time.DateOnly) }

// String returns 2024-10, 2024-10-16 or 2024-10-16T13, which ParseDate reads.
func (p Period) String() string { return p.clock().Format(layouts[p.unit]) }

// MarshalText writes the period as String does.
func (p Period) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func (p Period) clock() time.Time { return time.Unix(p.wall, 0).UTC() }

func (p Period) skipped() bool { return p.Start().Equal(p.End()) }

func (p Period) step(direction int) Period {
	for p = p.shift(direction); p.skipped(); {
		p = p.shift(direction)
	}
	return p
}

func (p Period) shift(n int) Period {
	switch p.unit {
	case Month:
		p.wall = p.clock().AddDate(0, n, 0).Unix()
	case Day:
		p.wall = p.clock().AddDate(0, 0, n).Unix()
	default:
		p.wall = p.clock().Add(time.Duration(n) * time.Hour).Unix()
	}
	return p
}

// firstMoment returns the first moment at which the zone's clocks show wall or later.
// time.Date will not do: for a reading that is repeated or skipped, it may choose either side.
func firstMoment(wall int64, zone *time.Location) time.Time {
	const day = 24 * 60 * 60
	at := func(unix int64) time.Time { return time.Unix(unix, 0).In(zone) }
	_, offsetBefore := at(wall - day).Zone()
	_, offsetAfter := at(wall + day).Zone()
	byOld, byNew := wall-int64(offsetBefore), wall-int64(offsetAfter)
	for _, unix := range []int64{byOld, byNew} {
		if timeformat.Wall(at(unix)) == wall {
			return at(unix)
		}
	}
	untilJump := sort.Search(int(byOld-byNew), func(s int) bool { return timeformat.Wall(at(byNew+int64(s))) >= wall })
	return at(byNew + int64(untilJump))
}
