package merge

import (
	"errors"
	"fmt"

	"ch2hive/export/fault"
	"ch2hive/export/publish"
	"ch2hive/export/state"
)

// ErrAside matches the refusal of a day that has nothing to put in order, so that later days need not wait for it.
var ErrAside = errors.New("the day is set aside")

type asideError struct{ error }

func (asideError) Is(target error) bool { return target == ErrAside }

func setAside(format string, args ...any) error {
	return fault.Refused.Wrap(asideError{fmt.Errorf(format, args...)})
}

// Day is what is known of one day of a merge. It stands in for state.Day: Hive's rows are those of many days,
// so only the history can tell whether this one is among them.
type Day struct {
	// Now is the day as ClickHouse has it.
	Now     publish.Merge
	History History
	// Expiring and PastSnapshot are as in state.Day.
	Expiring, PastSnapshot bool
	Registered             bool
	AllowEmpty             bool
}

// Overtaken reports whether a later day has been merged.
func (d Day) Overtaken() bool { return d.History.Last() > d.Now.Period }

// State names the day's state.
func (d Day) State() state.State {
	then, merged := d.History.Find(d.Now.Period)
	switch {
	case d.History.forgets(d.Now.Period):
		return state.Archived
	case !merged && (d.PastSnapshot || d.Expiring && d.Now.Rows == 0):
		return state.Lost
	case !merged && d.Now.Rows == 0:
		return state.Empty
	case !merged:
		return state.Missing
	case then.Partial:
		return state.Partial
	case then == d.Now:
		return state.OK
	case d.Expiring || d.PastSnapshot:
		return state.Archived
	case d.Now.Rows < then.Rows && (d.Now.Rows == 0 || d.Overtaken()): // updates have moved its rows to later days
		return state.Archived
	case then.Mapping != d.Now.Mapping:
		return state.Remapped
	}
	return state.Changed
}

// Differs reports whether the day needs someone's attention.
func (d Day) Differs() bool {
	switch d.State() {
	case state.OK, state.Archived, state.Remapped:
		return false
	case state.Empty:
		return !d.AllowEmpty && !d.Overtaken()
	default:
		return true
	}
}

// Decide returns what to do with the day, or a fault.Refused error. No count is too small: a merge keeps Hive's other rows.
func (d Day) Decide(p state.Permits) (state.Action, error) {
	now := d.State()
	if d.Now.Rows == 0 {
		return d.decideEmpty(now, p)
	}
	wanted := p.Force || now == state.Missing || now == state.Changed || now == state.Remapped && p.Named
	switch {
	case now == state.Lost && !p.Force:
		return state.Leave, setAside("the source is a snapshot of the present, not of this past day. Fix: --force merges today's rows under that date")
	case !wanted:
		return state.Leave, nil
	case d.Overtaken() && (d.Expiring || d.History.forgets(d.Now.Period)):
		return state.Leave, setAside("%s is merged already, and the days up to it can no longer all be merged again. Fix: check the date; `since` in the job leaves out earlier days", d.History.Last())
	case d.Overtaken() && !p.Force:
		return state.Leave, setAside("%s is merged already, and this older day could undo it. Fix: --force merges this day and every later one again, in order", d.History.Last())
	}
	return state.Write, nil
}

func (d Day) decideEmpty(now state.State, p state.Permits) (state.Action, error) {
	switch {
	case now != state.Empty && now != state.Lost, d.Overtaken() && !p.Named:
		return state.Leave, nil
	case now == state.Lost:
		return state.Leave, setAside("the day was never merged, and ClickHouse no longer has it. Fix: check the date; `since` in the job leaves out earlier days")
	case !d.AllowEmpty:
		return state.Leave, setAside("ClickHouse has no rows for this day. Fix: check the date and the upstream load; --allow-empty accepts a day with no changes")
	case d.Registered:
		return state.Leave, nil
	}
	return state.Write, nil
}
