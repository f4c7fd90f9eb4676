package native

import (
	"math"
	"time"

	"ch2hive/export/batch"
)

// toWallClock adds the zone's offset to instants, looking it up only when one leaves the span of the last.
func toWallClock(seconds []int64, zone *time.Location) {
	var from, until, offset int64
	for i, instant := range seconds {
		if instant < from || instant >= until {
			from, until, offset = offsetAround(instant, zone)
		}
		seconds[i] = instant + offset
	}
}

func offsetAround(instant int64, zone *time.Location) (from, until, offset int64) {
	t := time.Unix(instant, 0).In(zone)
	_, east := t.Zone()
	start, end := t.ZoneBounds()
	from, until = math.MinInt64, math.MaxInt64
	if !start.IsZero() {
		from = start.Unix()
	}
	if !end.IsZero() {
		until = end.Unix()
	}
	return from, until, int64(east)
}

// splitTicks turns a DateTime64's ticks into seconds and a fraction, which counts forwards before 1970 too.
func splitTicks(c *batch.Column, scale int) {
	if scale == 0 {
		return
	}
	perSecond := int64(math.Pow10(scale))
	nanosPerTick := 1e9 / perSecond
	c.Nanos = batch.Resize(c.Nanos, len(c.Ints))
	for i, ticks := range c.Ints {
		seconds, fraction := ticks/perSecond, ticks%perSecond
		if fraction < 0 {
			seconds, fraction = seconds-1, fraction+perSecond
		}
		c.Ints[i], c.Nanos[i] = seconds, int32(fraction*nanosPerTick)
	}
}
