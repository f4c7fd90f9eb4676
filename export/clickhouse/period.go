package clickhouse

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/fault"
)

// DateColumn is the column that says which period a row belongs to.
type DateColumn struct {
	// Name is a column of the source, unless there is an Expr.
	Name, Expr string
	Type       chtype.Type
	// Spell writes a time as a String or an integer column holds it. Other types need none.
	Spell func(time.Time) string
	// boundZone, unless empty, is the zone that the constants of a Filter must carry.
	boundZone string
}

// Fit returns a date column whose filters this server's index reads rightly. Before 21.1, a key such as toYYYYMMDD(at)
// is applied to a constant in the constant's own zone, which skips rows without an error unless that is the column's.
func (c *Client) Fit(d DateColumn) DateColumn { return d.fit(c.Version(), c.Zone()) }

func (d DateColumn) fit(version chconn.Version, server *time.Location) DateColumn {
	if d.Type.IsDateTime() && !version.AtLeast(21, 1) {
		d.boundZone = cmp.Or(d.Type.Zone, server.String())
	}
	return d
}

func (d DateColumn) sql() string {
	if d.Expr != "" {
		return chsql.Group(d.Expr)
	}
	return chsql.Ident(d.Name)
}

// Filter returns the condition for the rows from start up to, but without, end. Both are in the period's zone.
// It compares the bare column with constants, which lets ClickHouse skip partitions.
func (d DateColumn) Filter(start, end time.Time) (string, error) {
	spelled := d.Type.IsText() || d.Type.IsInt()
	switch {
	case !d.Type.IsDate() && !d.Type.IsDateTime() && (!spelled || d.Spell == nil):
		return "", fault.Usage.Errorf("date column %s is of type %s. Fix: name a date or time column in `date_column`, or give its spelling", d.Name, d.Type.Name)
	case spelled && !spellsInOrder(d.Spell):
		return d.listFilter(start, end)
	}
	// A bound must be a value that the instant before it is not, or the column cannot tell the two apart.
	for _, bound := range []time.Time{start, end} {
		before := bound.Add(-time.Second)
		if d.Type.IsDate() && before.Day() == bound.Day() || spelled && d.Spell(before) == d.Spell(bound) {
			return "", d.tooCoarse()
		}
	}
	from, err := d.literal(start)
	if err != nil {
		return "", err
	}
	until, err := d.literal(end)
	return fmt.Sprintf("%[1]s >= %s AND %[1]s < %[3]s", d.sql(), from, until), err
}

func (d DateColumn) tooCoarse() error {
	return fault.Usage.Errorf("date column %s (%s) is too coarse for the partition's period. Fix: name a finer one in `date_column`", d.Name, d.Type.Name)
}

// literal writes a time as a value of the column. An instant is given in UTC, where none is missing or doubled.
func (d DateColumn) literal(t time.Time) (string, error) {
	switch {
	case d.boundZone != "":
		return "toTimeZone(" + timeLiteral(d.Type, t) + ", " + chsql.Literal(d.boundZone) + ")", nil
	case d.Type.IsDateTime() || d.Type.IsDate():
		return timeLiteral(d.Type, t), nil
	case d.Type.IsText():
		return chsql.Literal(d.Spell(t)), nil
	}
	number, err := strconv.ParseInt(d.Spell(t), 10, 64)
	if err != nil {
		return "", fault.Usage.Errorf("date column %s holds integers, but its spelling gives %q. Fix: use one of digits only, such as yyyyMMdd", d.Name, d.Spell(t))
	}
	return strconv.FormatInt(number, 10), nil
}

// timeLiteral writes t in a date or time type. Beyond its range a narrow type would wrap around, so t stops at the end.
func timeLiteral(of chtype.Type, t time.Time) string {
	switch of.Base {
	case "Date":
		return "toDate('" + min(max(t.Format(time.DateOnly), "1970-01-01"), "2149-06-06") + "')"
	case "Date32":
		return "toDate32('" + t.Format(time.DateOnly) + "')"
	case "DateTime":
		return "toDateTime('" + time.Unix(min(max(t.Unix(), 0), math.MaxUint32), 0).UTC().Format(time.DateTime) + "', 'UTC')"
	}
	return fmt.Sprintf("toDateTime64('%s', %d, 'UTC')", t.UTC().Format(time.DateTime), of.Scale)
}

// listFilter names each value, for a spelling such as dd/MM/yyyy that does not sort by time.
func (d DateColumn) listFilter(start, end time.Time) (string, error) {
	if d.Spell(start.Add(-time.Second)) == d.Spell(start) || d.Spell(end.Add(-time.Second)) == d.Spell(end) {
		return "", d.tooCoarse()
	}
	if d.Spell(start) != d.Spell(start.Add(61*time.Second)) {
		return "", fault.Usage.Errorf("date column %s spells times in a way that does not sort. Fix: make `date_column` an expression that parses it", d.Name)
	}
	var values []string
	for t := start; t.Before(end); t = t.Add(time.Hour) {
		value, err := d.literal(t)
		if err != nil {
			return "", err
		}
		values = append(values, value)
	}
	return d.sql() + " IN (" + joinList(slices.Compact(values)) + ")", nil
}

// spellsInOrder tries a spelling where each field gains a digit and where each starts again.
func spellsInOrder(spell func(time.Time) string) bool {
	var spellings []string
	for _, year := range []int{2023, 2024} {
		for month := time.January; month <= time.December; month++ {
			for _, day := range []int{9, 10} {
				for _, hour := range []int{0, 9, 10, 13} {
					spellings = append(spellings, spell(time.Date(year, month, day, hour, 0, 0, 0, time.UTC)))
				}
			}
		}
	}
	return slices.IsSorted(spellings)
}
