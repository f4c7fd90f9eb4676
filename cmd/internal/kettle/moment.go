package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"ch2hive/export/timeformat"
)

// Kettle's own forms of a Date and a Timestamp.
const (
	dateMask      = "yyyy/MM/dd HH:mm:ss.SSS"
	timestampMask = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS"
)

// yesterday is the day that a job copies, counted from the day of the run.
const yesterday = -1

// clock is the time of day of a moment.
type clock int

const (
	running  clock = iota // whenever the run happens to start
	dayStart              // 00:00:00
	dayEnd                // 23:59:59
	wholeDay              // none: the moment is a date
)

// moment is a time that depends on when the transformation runs.
type moment struct {
	days  int
	clock clock
	// mask is its form as text, and isText says that it has been turned into that.
	mask   string
	isText bool
	// variable names the variable that seems to hold it. isNumber says that the SQL has it without quotes.
	variable string
	isNumber bool
}

var systemMoments = map[string]moment{
	"system date (variable)": {},
	"system date (fixed)":    {},
	"yesterday start":        {days: -1, clock: dayStart},
	"yesterday end":          {days: -1, clock: dayEnd},
	"today start":            {clock: dayStart},
	"today end":              {clock: dayEnd},
	"tomorrow start":         {days: 1, clock: dayStart},
	"tomorrow end":           {days: 1, clock: dayEnd},
}

// evaluateDates follows the steps before the query, and returns the values of its question marks.
func evaluateDates(steps []*step) ([]moment, error) {
	dates := new(row[moment])
	for _, s := range steps {
		var err error
		switch s.Type {
		case systemInfo:
			err = addSystemDates(dates, s)
		case javaScript:
			err = runScripts(dates, s)
		case selectValues:
			err = dates.selectValues(s, nil, moment.convert)
		case dummy:
		default:
			err = errors.New("it cannot come before the table input")
		}
		if err != nil {
			return nil, s.blame(err)
		}
	}
	return dates.values, nil
}

func addSystemDates(dates *row[moment], s *step) error {
	for _, f := range s.Fields {
		m, ok := systemMoments[strings.ToLower(f.Type)]
		if !ok {
			return fmt.Errorf("the field %q is %q, and only the system date and the ends of a day can be translated", f.Name, f.Type)
		}
		dates.add(f.Name, m)
	}
	return nil
}

// convert gives the moment the type and mask of a field.
func (m moment) convert(f field) (moment, error) {
	if f.Zone != "" {
		return m, errors.New("it is converted to another time zone; write the job by hand, with timezone")
	}
	switch f.Type {
	case "String":
		if m.isText {
			return m, nil
		}
		return m.text(cmp.Or(f.Mask, m.mask, dateMask))
	case "Date", "Timestamp":
		if m.isText && m.clock == wholeDay || f.Precision == "1" {
			m.clock = wholeDay
		}
		m.isText = false
	case "", "-", "None":
	default:
		return m, fmt.Errorf("a date is converted to %s", oneLine(f.Type))
	}
	if !m.isText {
		m.mask = cmp.Or(f.Mask, m.mask)
	}
	return m, nil
}

// text returns the moment as it is once written by mask.
func (m moment) text(mask string) (moment, error) {
	format, err := timeformat.Compile(mask)
	switch {
	case err != nil:
		return m, err
	case !format.Shows(timeformat.Year) || !format.Shows(timeformat.Month) || !format.Shows(timeformat.Day):
		return m, fmt.Errorf("the mask %q does not show a whole date; write the job by hand", mask)
	case strings.HasSuffix(mask, "23:59:59"):
		m.clock = dayEnd
	case strings.HasSuffix(mask, "00:00:00"):
		m.clock = dayStart
	case format.Finest() == timeformat.Day:
		m.clock = wholeDay
	}
	m.mask, m.isText = mask, true
	return m, nil
}

// asDay drops the time of day.
func (m moment) asDay() moment { return moment{days: m.days, clock: wholeDay, variable: m.variable} }

// isPlain reports whether ClickHouse takes the moment for a date or time, and not for other text or a number.
func (m moment) isPlain() bool {
	return !m.isText || strings.HasPrefix(m.mask, timeformat.Date.String())
}

// sql returns the moment in terms of the job's placeholders.
func (m moment) sql() (string, error) {
	day := "toDate({date})"
	if m.days != yesterday {
		day = fmt.Sprintf("addDays(%s, %d)", day, m.days-yesterday)
	}
	switch {
	case m.clock == running:
		return "", errors.New("the SQL depends on the time of day at which it runs, so no day has a fixed set of rows; " +
			"write the job by hand, with date_column")
	case m.isNumber:
		return "toYYYYMMDD(" + day + ")", nil
	case m.isText && (m.clock == wholeDay || !m.isPlain()):
		if sql, ok := formatSQL(day, m.mask); ok && m.clock == wholeDay {
			return sql, nil
		}
		return "", fmt.Errorf("ClickHouse cannot write a date as %q; write the job by hand", m.mask)
	case m.clock == wholeDay:
		return day, nil
	case m.clock == dayEnd:
		return "(" + midnight(m.days+1) + " - 1)", nil
	}
	return midnight(m.days), nil
}

func midnight(days int) string {
	switch days {
	case yesterday:
		return "toDateTime({start})"
	case yesterday + 1:
		return "toDateTime({end})"
	}
	return fmt.Sprintf("addDays(toDateTime({start}), %d)", days-yesterday)
}

// %M is the minute in old versions of ClickHouse and the month in new ones, so minutes come only as part of %T or %R.
var specifiers = strings.NewReplacer("HH:mm:ss", "%T", "HH:mm", "%R", "yyyy", "%Y", "MM", "%m", "dd", "%d", "HH", "%H", "'T'", "T")

// formatSQL writes a time by a mask, if every version of ClickHouse can.
func formatSQL(expression, mask string) (sql string, ok bool) {
	pattern := specifiers.Replace(mask)
	if strings.ContainsAny(mask, `%\$`) || strings.ContainsAny(strings.NewReplacer("%m", "", "%d", "", "%H", "").Replace(pattern), "yMdHmsS'") {
		return "", false
	}
	return fmt.Sprintf("formatDateTime(%s, '%s')", expression, pattern), true
}
