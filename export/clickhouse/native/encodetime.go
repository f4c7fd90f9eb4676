package native

import (
	"math"
	"math/bits"
	"time"

	"ch2hive/export/batch"
)

// widestOffset is more than any zone's distance from UTC, in seconds.
const widestOffset = 24 * 60 * 60

// wallClock finds the instants that a zone's clocks show.
type wallClock struct {
	zone *time.Location
	// Wall clocks from and until these, far from any change, have this offset.
	from, until, offset int64
	repeated            int64
}

// instant returns false for a time that the clocks skipped.
func (w *wallClock) instant(wall int64) (first int64, shown bool) {
	if w.from <= wall && wall < w.until {
		return wall - w.offset, true
	}
	for at := wall - widestOffset; at <= wall+widestOffset; {
		from, until, offset := offsetAround(at, w.zone)
		if instant := wall - offset; from <= instant && instant < until {
			if shown {
				w.repeated++
				break
			}
			first, shown = instant, true
			w.from, w.until, w.offset = from+widestOffset, until-widestOffset, offset
		}
		at = max(until, at+1)
	}
	return first, shown
}

func (e *Encoder) appendInstants(dst []byte, l *layout, c *batch.Column, rows int) ([]byte, *batch.ValueError) {
	clock := e.clocks[l]
	if clock == nil {
		clock = &wallClock{zone: l.zone}
		e.clocks[l] = clock
	}
	perSecond := int64(math.Pow10(l.Scale))
	e.ints = batch.Resize(e.ints, rows)
	for row := range e.ints {
		if e.ints[row] = 0; c.IsNull(row) {
			continue
		}
		seconds, shown := clock.instant(c.Ints[row])
		if !shown {
			return dst, &batch.ValueError{Row: row, Problem: "is a time that the clocks of " + l.zone.String() + " skipped", Fix: "name the zone that Hive's times are in with --timezone"}
		}
		ticks, fits := toTicks(seconds, int64(c.Nano(row))/(1e9/perSecond), perSecond)
		if !fits || l.Base == "DateTime" && uint64(ticks) > math.MaxUint32 {
			return dst, &batch.ValueError{Row: row, Problem: "is outside the range of " + l.Name, Fix: "give the column a wider type"}
		}
		e.ints[row] = ticks
	}
	return appendInts(dst, e.ints, l.width), nil
}

// toTicks is seconds*perSecond + fraction, worked out in 128 bits.
func toTicks(seconds, fraction, perSecond int64) (ticks int64, fits bool) {
	high, low := bits.Mul64(uint64(seconds), uint64(perSecond))
	low, carry := bits.Add64(low, uint64(fraction), 0)
	high += carry - uint64(seconds>>63&perSecond)
	return int64(low), int64(high) == int64(low)>>63
}
