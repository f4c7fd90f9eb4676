package parquet

import (
	"encoding/binary"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// standardTimeStart is 1900-01-01, in seconds. Before it, Java's old and new libraries differ on the zones.
const standardTimeStart = -2208988800

// clock is how Hive turns a file's dates and instants into what it shows.
type clock struct {
	// server and writer are nil where unknown.
	server, writer *time.Location
	copiedFrom     *time.Location
	proleptic      bool
}

func newClock(f *parquetgo.File, options ReadOptions) clock {
	calendar, _ := f.Lookup(prolepticKey)
	c := clock{server: options.Zone, writer: options.Zone, copiedFrom: options.CopiedFrom, proleptic: calendar == "true"}
	if name, _ := f.Lookup(zoneKey); name != "" {
		c.writer, _ = time.LoadLocation(name) // nil for a name that only Java knows
	}
	return c
}

func (k clock) decodeDate(c *batch.Column, v *parquetgo.Value) error {
	if v.Int32() < columnar.GregorianStart && !k.proleptic {
		return unsupportedf("it has a date before October 1582, and does not say by which calendar")
	}
	c.Ints = append(c.Ints, int64(v.Int32()))
	return nil
}

func (k clock) timestampDecoder(e *meta.SchemaElement) (decoder, error) {
	zone, split := k.writer, splitInt96
	if e.Type.V != meta.Int96 {
		unit, instant := int64Timestamp(e)
		if unit == 0 {
			return nil, nil
		}
		if zone, split = time.UTC, int64Splitter(unit); instant {
			zone = k.server
		}
	}
	if zone == nil {
		return nil, unsupportedf("the time zone of its column %s is not known", e.Name)
	}
	return func(c *batch.Column, v *parquetgo.Value) error {
		t := split(v)
		if t.Unix() < standardTimeStart && zone != time.UTC || t.Unix() < columnar.GregorianStart*secondsPerDay {
			return unsupportedf("it has a timestamp before 1900, which versions of Hive show differently")
		}
		if k.copiedFrom != nil && mayHaveMoved(t.In(zone), k.copiedFrom) {
			return unsupportedf("it has the time %s, which Hive may have moved out of a gap in %s's clocks", t.In(zone).Format(time.DateTime), zone)
		}
		_, offset := t.In(zone).Zone()
		c.Ints, c.Nanos = append(c.Ints, t.Unix()+int64(offset)), append(c.Nanos, int32(t.Nanosecond()))
		return nil
	}, nil
}

// mayHaveMoved reports whether t lies just after a gap in its zone, and the clocks of origin show the matching time within the gap.
func mayHaveMoved(t time.Time, origin *time.Location) bool {
	start, _ := t.ZoneBounds()
	_, offset := t.Zone()
	_, before := start.Add(-time.Second).Zone()
	if start.IsZero() || t.Unix()-start.Unix() >= int64(offset-before) {
		return false
	}
	skipped := time.Unix(t.Unix()+int64(before), 0).UTC().Format(time.DateTime)
	shown, _ := time.ParseInLocation(time.DateTime, skipped, origin) // it was just written in that form
	return shown.Format(time.DateTime) == skipped
}

// int64Timestamp returns the unit of a timestamp column, else 0, and whether it holds instants and not wall clocks.
func int64Timestamp(e *meta.SchemaElement) (unit time.Duration, instant bool) {
	t, logical := e.LogicalType.Value.(*meta.TimestampType)
	switch {
	case e.Type.V != meta.Int64:
		return 0, false
	case logical && t.Unit.Value != nil:
		return t.Unit.Value.Duration(), t.IsAdjustedToUTC
	case e.ConvertedType.V == deprecated.TimestampMillis:
		return time.Millisecond, true
	case e.ConvertedType.V == deprecated.TimestampMicros:
		return time.Microsecond, true
	default:
		return 0, false
	}
}

func splitInt96(v *parquetgo.Value) time.Time {
	b := v.ByteArray()
	days := int64(int32(binary.LittleEndian.Uint32(b[8:]))) - julianEpoch
	return time.Unix(days*secondsPerDay, int64(binary.LittleEndian.Uint64(b)))
}

func int64Splitter(unit time.Duration) func(*parquetgo.Value) time.Time {
	perSecond := int64(time.Second / unit)
	return func(v *parquetgo.Value) time.Time {
		return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit))
	}
}
