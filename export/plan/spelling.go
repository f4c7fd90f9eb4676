package plan

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

// dateSpelling is a way in which a string or an integer holds a time. Each sorts as time does.
type dateSpelling struct {
	write func(time.Time) string
	read  func(string) (time.Time, error)
}

var dateSpellings = []dateSpelling{
	inLayout(time.DateOnly), inLayout("20060102"), inLayout("2006/01/02"), inLayout("2006-01"), inLayout("200601"),
	inLayout(time.DateTime), inLayout("2006/01/02 15:04:05"), inLayout("2006-01-02T15:04:05"), inLayout("2006-01-02 15:04"),
	inLayout("2006-01-02 15"), inLayout("2006010215"), inLayout("200601021504"), inLayout("20060102150405"),
	sinceEpoch(1), sinceEpoch(1000),
}

func inLayout(layout string) dateSpelling {
	return dateSpelling{
		write: func(t time.Time) string { return t.Format(layout) },
		read:  func(text string) (time.Time, error) { return time.Parse(layout, text) },
	}
}

func sinceEpoch(perSecond int64) dateSpelling {
	return dateSpelling{
		write: func(t time.Time) string { return strconv.FormatInt(t.Unix()*perSecond, 10) },
		read: func(text string) (time.Time, error) {
			n, err := strconv.ParseInt(text, 10, 64)
			if len(text) != len(strconv.FormatInt(1e9*perSecond, 10)) {
				return time.Time{}, strconv.ErrRange
			}
			return time.Unix(n/perSecond, 0), err
		},
	}
}

// fits allows a fraction of a second after the spelling, which does not change its order.
func (s dateSpelling) fits(value string) bool {
	t, err := s.read(value)
	return err == nil && t.Year() >= 1970 && t.Year() < 2200 && strings.HasPrefix(value, s.write(t))
}

// findSpelling learns how a string or an integer column spells times, from the least and greatest value of each shape.
// A row in a second spelling would belong to no day, and so be left behind without a word.
func findSpelling(ctx context.Context, ch *clickhouse.Client, s clickhouse.Selection, date *clickhouse.DateColumn) error {
	column := chsql.Ident(date.Name)
	if date.Expr != "" {
		column = chsql.Group(date.Expr)
	}
	shape, given := fmt.Sprintf(" GROUP BY length(%[1]s), substring(%[1]s, 5, 1) LIMIT 100", column), column+" != ''"
	if date.Type.IsInt() {
		shape, given = " HAVING count() > 0", column+" != 0"
	}
	rows, err := ch.Query(ctx, fmt.Sprintf("SELECT toString(min(%[1]s)), toString(max(%[1]s)) %s%s", column, s.Filtered(given).From(), shape))
	if err != nil {
		return err
	}
	values := slices.Concat(rows...)
	for _, spelling := range dateSpellings {
		if len(values) == 0 && date.Type.IsInt() {
			spelling = sinceEpoch(1) // with no rows, any will do
		}
		if !slices.ContainsFunc(values, func(value string) bool { return !spelling.fits(value) }) {
			date.Spell = spelling.write
			return nil
		}
	}
	return fault.Usage.Errorf("the date column %s holds %.24q, which are not all times in one known spelling. Fix: make `date_column` an expression that gives a date or a time, such as parseDateTimeBestEffort(%[1]s)",
		date.Name, slices.Compact(values[:min(len(values), 6)]))
}
