package batch

import (
	"fmt"
	"strings"
	"time"

	"ch2hive/export/timeformat"
)

const secondsPerDay = 24 * 60 * 60

// Pattern is how both engines spell a Date or a Timestamp of this type.
func (t Type) Pattern() *timeformat.Format {
	switch {
	case t.Kind == Date:
		return timeformat.Date
	case t.Scale == 0:
		return timeformat.DateTime
	}
	return timeformat.MustCompile("yyyy-MM-dd HH:mm:ss." + strings.Repeat("S", t.Scale))
}

// unit is the number of seconds in one step of a Date or a Timestamp.
func (t Type) unit() int64 {
	if t.Kind == Date {
		return secondsPerDay
	}
	return 1
}

// toTimes fills a Date or a Timestamp from any kind of column. Every value that enters such a type is checked here.
func toTimes(to Type, read func(in *Column, row int) (seconds int64, nanos int32, err *ValueError)) step {
	unit, tick := to.unit(), int32(time.Second)
	for range to.Scale {
		tick /= 10
	}
	var values []int64
	var fractions []int32
	return func(in, out *Column, rows int) *ValueError {
		values, fractions = Resize(values, rows), Resize(fractions, rows)
		out.Ints, out.Nanos = values, fractions
		return eachValue(in, rows, func(row int) *ValueError {
			seconds, nanos, err := read(in, row)
			values[row], fractions[row] = seconds/unit, nanos
			switch {
			case err != nil:
				return err
			case seconds%unit != 0 || nanos%tick != 0:
				return &ValueError{
					Problem: "is more precise than " + to.Name,
					Fix:     "give the target column a finer type, or write the cut out in `columns`, as toDate(x) or toDateTime(x)",
				}
			case values[row] < to.Min || values[row] > to.Max:
				pattern := to.Pattern()
				return &ValueError{
					Problem: fmt.Sprintf("is outside %s's range of %s to %s", to.Name, pattern.Append(nil, to.Min*unit, 0), pattern.Append(nil, to.Max*unit, 0)),
					Fix:     "give the target column a wider type or a string type",
				}
			}
			return nil
		})
	}
}

func timeToTime(c pair) step {
	unit := c.from.unit()
	convert := toTimes(c.to, func(in *Column, row int) (int64, int32, *ValueError) { return in.Ints[row] * unit, in.Nano(row), nil })
	return func(in, out *Column, rows int) *ValueError {
		if c.from.Kind == c.to.Kind && c.from.Scale <= c.to.Scale && allWithin(in.Ints, c.to.Min, c.to.Max) {
			return nil
		}
		return convert(in, out, rows)
	}
}

func stringToTime(c pair) step {
	var day sameDay
	return toTimes(c.to, func(in *Column, row int) (int64, int32, *ValueError) {
		text := in.Bytes(row)
		if c.TimestampFormat != nil && c.to.Kind == Timestamp {
			if seconds, nanos, ok := c.TimestampFormat.Parse(string(text)); ok {
				return seconds, nanos, nil
			}
		}
		if seconds, ok := day.parse(text); ok {
			return seconds, 0, nil
		}
		t, ok := parseTime(string(text))
		if !ok {
			return 0, 0, unreadable(c.to)
		}
		day.learn(text, t.Unix())
		return t.Unix(), int32(t.Nanosecond()), nil
	})
}

// parseTime reads a wall clock as yyyy-MM-dd, with or without a time and a fraction. Text with a zone is not one.
func parseTime(text string) (time.Time, bool) {
	layout := time.DateTime
	switch {
	case len(text) <= len(time.DateOnly):
		layout = time.DateOnly
	case len(text) > len(time.DateTime+".000000000"): // time.Parse would drop the tenth digit
		return time.Time{}, false
	case text[len(time.DateOnly)] == 'T':
		layout = "2006-01-02T15:04:05"
	}
	t, err := time.Parse(layout, text)
	return t, err == nil
}
