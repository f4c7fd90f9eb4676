package kettle

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	columnPattern = `(` + namePattern + `)`
	// sameDayPattern is a column, bare or converted in a way that keeps its day.
	sameDayPattern = columnPattern + `|(?:toDate|date|toString)\s*\(\s*` + columnPattern + `\s*\)|` +
		`cast\s*\(\s*` + columnPattern + `\s+as\s+(?:date|string|varchar)\s*\)`
)

var (
	sameDay       = regexp.MustCompile(`(?i)^(?:` + sameDayPattern + `)$`)
	dayAsNumber   = regexp.MustCompile(`^toYYYYMMDD\s*\(\s*` + columnPattern + `\s*\)$`)
	comparison    = regexp.MustCompile(`(?s)^(.+?)\s*(==|=|>=|<=|<)\s*` + datePattern + `$`)
	between       = regexp.MustCompile(`(?i)(^|\band\s+)(` + sameDayPattern + `)\s+between\s+` + datePattern + `\s+and\s+` + datePattern + `\s*($|\band\b)`)
	and           = regexp.MustCompile(`(?i)\band\b`)
	looserThanAnd = regexp.MustCompile(`(?i)\b(or|case)\b|\?`)
	alwaysTrue    = regexp.MustCompile(`^1\s*=\s*1$`)
)

// folds turn SQL around a date into another date. The date is group 1, and a number of days group 2.
var folds = []struct {
	pattern *regexp.Regexp
	apply   func(m moment, days int) (moment, bool)
}{
	{fold(`(?:toDate|date)\( DATE \)`), dropTime},
	{fold(`cast\( DATE as date \)`), dropTime},
	{fold(`(?:substring|substr)\( DATE , 1 , 10 \)`), dropTime},
	{fold(`toDateTime\( DATE \)`), toTime},
	{fold(`cast\( DATE as (?:datetime|timestamp) \)`), toTime},
	{fold(`toStartOfDay\( DATE \)`), func(m moment, _ int) (moment, bool) { return toTime(m.asDay(), 0) }},
	{fold(`addDays\( DATE , (-?\d{1,4}) \)`), shift},
	{fold(`subtractDays\( DATE , (-?\d{1,4}) \)`), func(m moment, days int) (moment, bool) { return shift(m, -days) }},
}

// plusDays needs the text around it, to know that nothing else binds the date or the number more tightly.
var plusDays = regexp.MustCompile(`(?i)([=<>(,]\s*)` + datePattern + `\s*([-+])\s*(?:(\d{1,4})|interval\s+(\d{1,4})\s+day)(\s*(?:$|[),]|\s[a-z]))`)

func fold(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b` + strings.NewReplacer(" ", `\s*`, `\(`, `\s*\(`, "DATE", datePattern).Replace(pattern))
}

func dropTime(m moment, _ int) (moment, bool) { return m.asDay(), m.isPlain() }

func toTime(m moment, _ int) (moment, bool) {
	ok := m.isPlain()
	if m.isText = false; m.clock == wholeDay {
		m.clock = dayStart
	}
	return m, ok
}

func shift(m moment, days int) (moment, bool) {
	m.days += days
	return m, !m.isText && m.variable == ""
}

// foldDates makes one date of each cast or sum of a date, such as toDate(now()) - 1.
func (q *query) foldDates() {
	const maxNesting = 8
	for range maxNesting {
		for _, f := range folds {
			q.text = f.pattern.ReplaceAllStringFunc(q.text, func(found string) string {
				match := f.pattern.FindStringSubmatch(found)
				days, _ := strconv.Atoi(match[len(match)-1])
				if m, ok := f.apply(q.date(match[1]), days); ok {
					return q.markDate(m)
				}
				return found
			})
		}
		q.text = plusDays.ReplaceAllStringFunc(q.text, func(found string) string {
			match := plusDays.FindStringSubmatch(found)
			days, _ := strconv.Atoi(match[3] + match[4] + match[5])
			// A bare number is days for a date, but seconds for a time.
			if m, ok := shift(q.date(match[2]), days); ok && (m.clock == wholeDay || match[4] == "") {
				return match[1] + q.markDate(m) + match[6]
			}
			return found
		})
	}
}

// dayFilter is a WHERE clause split into the choice of one day by a column, and the rest.
type dayFilter struct {
	column string
	day    moment
	rest   string
}

// bound is a condition that compares a column with a date.
type bound struct {
	column, operator string
	moment
}

// findDayFilter leaves the column empty, and everything in rest, unless all dates in where serve to choose one day.
func (q *query) findDayFilter(where string) dayFilter {
	whole := dayFilter{rest: where}
	if looserThanAnd.MatchString(outline(where)) {
		return whole
	}
	var bounds []bound
	var rest []string
	for _, condition := range splitOutside(between.ReplaceAllString(strings.TrimSpace(where), "$1$2 >= $6 and $2 <= $7 $8"), and) {
		if b, ok := q.parseBound(condition); ok {
			bounds = append(bounds, b)
		} else if strings.ContainsRune(condition, dateMark) {
			return whole
		} else if !alwaysTrue.MatchString(condition) {
			rest = append(rest, condition)
		}
	}
	// ">=" sorts after "<" and "<=".
	slices.SortFunc(bounds, func(a, b bound) int { return strings.Compare(b.operator, a.operator) })
	if len(bounds) == 1 && bounds[0].operator[0] == '=' || len(bounds) == 2 && q.spanOneDay(bounds[0], bounds[1]) {
		return dayFilter{bounds[0].column, bounds[0].moment, strings.Join(rest, " AND ")}
	}
	return whole
}

func (q *query) parseBound(condition string) (bound, bool) {
	match := comparison.FindStringSubmatch(condition)
	if match == nil {
		return bound{}, false
	}
	b := bound{operator: match[2], moment: q.date(match[3])}
	// A date column may also be text or a number in these spellings.
	spelled := b.mask == "yyyyMMdd" || b.mask == "yyyy/MM/dd"
	if column := sameDay.FindStringSubmatch(match[1]); column != nil && (b.isPlain() || spelled) {
		b.column = cmp.Or(column[1:]...)
	} else if column := dayAsNumber.FindStringSubmatch(match[1]); column != nil && b.mask == "yyyyMMdd" {
		b.column = column[1]
	}
	return b, b.column != ""
}

func (q *query) spanOneDay(from, to bound) bool {
	switch {
	case q.name(from.column) != q.name(to.column) || from.operator != ">=" || to.operator[0] != '<':
		return false
	case from.variable != "" || to.variable != "":
		return from.variable != "" && to.variable != "" && from.variable != to.variable
	case from.clock != dayStart && from.clock != wholeDay:
		return false
	case to.operator == "<":
		return to.days == from.days+1 && (to.clock == dayStart || to.clock == wholeDay)
	}
	return to.days == from.days && (to.clock == dayEnd || to.clock == wholeDay)
}
