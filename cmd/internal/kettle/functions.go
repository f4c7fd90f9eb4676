package kettle

import (
	"go/token"
	"math"
)

// calculate does a script's arithmetic, as long as dates move by whole days.
func calculate(left any, operator token.Token, right any) any {
	n, ok := right.(int)
	switch {
	case !ok:
		return nil
	case operator == token.MUL:
		if m, ok := left.(int); ok && math.Abs(float64(m)*float64(n)) < 1e15 {
			return m * n
		}
		return nil
	case operator == token.SUB:
		n = -n
	case operator != token.ADD:
		return nil
	}
	switch l := left.(type) {
	case int:
		return l + n
	case dayOfMonth:
		return dayOfMonth{l.of, l.shift + n}
	case *moment:
		// JavaScript subtracts from a date's milliseconds, but adds to its text.
		if operator == token.SUB && !l.isText {
			return calculate(millis(*l), token.ADD, n)
		}
	case millis:
		if n%millisPerDay == 0 {
			l.days += n / millisPerDay
			return l
		}
	}
	return nil
}

// callFunction knows JavaScript's and Kettle's date functions, by name and number of arguments.
func callFunction(signature string, args [3]any) any {
	if signature == "newDate/0" {
		return &moment{}
	}
	if ms, ok := args[0].(millis); ok && signature == "newDate/1" {
		return &moment{days: ms.days, clock: ms.clock}
	}
	date, ok := args[0].(*moment)
	switch {
	case !ok:
		return nil
	case !date.isText:
		return callOnDate(signature, date, args[1], args[2])
	case signature == "str2date/2" && args[1] == date.mask:
		return &moment{days: date.days, clock: date.clock}
	}
	return nil
}

func callOnDate(signature string, date *moment, second, third any) any {
	switch signature {
	case "newDate/1":
		return &moment{days: date.days, clock: date.clock}
	case ".getTime/1", ".valueOf/1":
		return millis(*date)
	case ".getDate/1":
		return dayOfMonth{of: date}
	case ".setDate/2":
		if day, ok := second.(dayOfMonth); ok && day.of.days == date.days {
			date.days += day.shift
			return millis(*date)
		}
	case ".setTime/2":
		if ms, ok := second.(millis); ok {
			*date = moment(ms)
			return ms
		}
	case "dateAdd/3":
		if days, ok := third.(int); ok && (second == "d" || second == "D") {
			return &moment{days: date.days + days, clock: date.clock}
		}
	case "truncDate/2":
		if second == 3 { // The level that clears the hours.
			return &moment{days: date.days, clock: dayStart}
		}
	case "date2str/2":
		if mask, ok := second.(string); ok {
			if text, err := date.text(mask); err == nil {
				return &text
			}
		}
	}
	return nil
}
