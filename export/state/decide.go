package state

import "ch2hive/export/fault"

// Action is what a run does with a day.
type Action uint8

// The actions.
const (
	Leave Action = iota
	// Register makes files that are already in place known to Hive.
	Register
	Write
)

// Permits is what the person asked for.
type Permits struct {
	// Named says that the day was asked for by itself, and not as part of a range.
	Named       bool
	Force       bool
	AllowShrink bool
	AllowEmpty  bool
}

// Decide returns what to do with the day, or a fault.Refused error if that would lose data.
func (d Day) Decide(p Permits) (Action, error) {
	state := d.State()
	switch {
	case state == Lost && d.SourceRows == 0:
		return Leave, fault.Refused.Errorf("neither side has rows, and the day is past ClickHouse's TTL. Fix: check the date; `since` in the job leaves out earlier days")
	case state == Empty && !p.AllowEmpty:
		return Leave, fault.Refused.Errorf("ClickHouse has no rows for this period. Fix: check the date and the upstream load; --allow-empty registers an empty day")
	case p.Force && (p.Named || !d.forgetting() || d.HeldRows == 0):
		// One --force over a long range must not replace the only copy of its old days.
		return Write, d.checkLoss(p)
	case state == Lost:
		return Leave, fault.Refused.Errorf("the source is a snapshot of the present, not of this past day. Fix: --force stores today's rows under that date")
	case state == Missing && d.HeldRows > 0 && (d.forgetting() || d.current() && !p.Named):
		return Register, nil
	case (state == Archived || state == Partial) && (p.Named || p.Force), state == Missing && d.forgetting() && d.HeldRows != 0:
		return Leave, fault.Refused.Errorf("Hive has this day, and ClickHouse may have forgotten some of it. Fix: none is needed; `sync --date … --force` replaces Hive's copy with the %d rows that ClickHouse holds now", d.SourceRows)
	case d.OtherJob != "" && (state == Changed || state == Remapped && p.Named):
		return Leave, fault.Refused.Errorf("the job %s has filled this partition, and its rows would be lost. Fix: give one job both tables as a `source` list, or each job a `partition` value of its own; after renaming a job, use --force once", d.OtherJob)
	case state == Missing, state == Changed, state == Empty, p.Named && !d.forgetting():
		return Write, d.checkLoss(p)
	}
	return Leave, nil
}

// checkLoss refuses to replace rows with fewer: a half-loaded or expiring day looks just like that.
func (d Day) checkLoss(p Permits) error {
	switch {
	case p.Force && p.Named:
		return nil
	case d.HeldRows == Uncounted && (!p.Force || d.SourceRows == 0):
		return fault.Refused.Errorf("the rows in Hive's files cannot be counted, so they may be more than ClickHouse's %d. Fix: look at the files; `sync --date … --force` replaces them", d.SourceRows)
	case d.SourceRows >= d.HeldRows:
		return nil
	case d.SourceRows == 0 || d.UnsureTTL:
		return fault.Refused.Errorf("Hive holds %d rows and ClickHouse %d. Fix: if Hive's should go, run `sync --date … --force` for this day alone", d.HeldRows, d.SourceRows)
	case p.AllowShrink || p.Force:
		return nil
	}
	return fault.Refused.Errorf("Hive holds %d rows and ClickHouse only %d. Fix: let the upstream load finish; if the rows were deleted on purpose, add --allow-shrink", d.HeldRows, d.SourceRows)
}
