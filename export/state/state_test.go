package state

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

const refuse Action = 99

func decide(t *testing.T, d Day, p Permits) Action {
	t.Helper()
	action, err := d.Decide(p)
	if err != nil {
		require.Equal(t, fault.Refused, fault.KindOf(err))
		return refuse
	}
	return action
}

func TestStatesAndActions(t *testing.T) {
	ours := func(change func(*Day)) Day {
		d := Day{SourceRows: 10, HeldRows: 10, Registered: true, Ours: true, SameRows: true, SameMapping: true}
		change(&d)
		return d
	}
	for name, c := range map[string]struct {
		day            Day
		state          State
		differs        bool
		inRange, named Action
	}{
		"up to date":            {ours(func(*Day) {}), OK, false, Leave, Write},
		"untouched by its TTL":  {ours(func(d *Day) { d.Expiring = true }), OK, false, Leave, Leave},
		"new":                   {Day{SourceRows: 10}, Missing, true, Write, Write},
		"new and expiring":      {Day{SourceRows: 10, Expiring: true}, Missing, true, Write, Write},
		"ours, unregistered":    {ours(func(d *Day) { d.Registered = false }), Missing, true, Register, Write},
		"only copy, unknown":    {Day{HeldRows: 10, Expiring: true}, Missing, true, Register, Register},
		"truncated, unknown":    {Day{SourceRows: 10, HeldRows: Uncounted}, Missing, true, refuse, refuse},
		"late rows":             {ours(func(d *Day) { d.SourceRows, d.SameRows = 11, false }), Changed, true, Write, Write},
		"half loaded":           {ours(func(d *Day) { d.SourceRows, d.SameRows = 5, false }), Changed, true, refuse, refuse},
		"another tool's":        {Day{SourceRows: 10, HeldRows: 10, Registered: true}, Foreign, false, Leave, Write},
		"another tool's, short": {Day{SourceRows: 10, HeldRows: 9, Registered: true}, Foreign, true, Leave, Write},
		"header only":           {Day{SourceRows: 10, Registered: true}, Missing, true, Write, Write},
		"rolled back":           {ours(func(d *Day) { d.RolledBack = true }), RolledBack, false, Leave, Write},
		"job changed":           {ours(func(d *Day) { d.SameMapping, d.SameRows = false, false }), Remapped, false, Leave, Write},
		"another job's":         {ours(func(d *Day) { d.SameMapping, d.OtherJob = false, "b" }), Remapped, false, Leave, refuse},
		"another server's":      {ours(func(d *Day) { d.SameRows, d.OtherJob = false, "b" }), Changed, true, refuse, refuse},
		"a column expired":      {ours(func(d *Day) { d.Expiring, d.SameRows = true, false }), Archived, false, Leave, refuse},
		"past snapshot":         {ours(func(d *Day) { d.PastSnapshot = true }), Archived, false, Leave, refuse},
		"missed snapshot":       {Day{SourceRows: 10, PastSnapshot: true}, Lost, true, refuse, refuse},
		"saved in part":         {ours(func(d *Day) { d.Expiring, d.Partial = true, true }), Partial, true, Leave, refuse},
		"no rows":               {Day{}, Empty, true, refuse, refuse},
		"registered as empty":   {ours(func(d *Day) { d.SourceRows, d.HeldRows = 0, 0 }), OK, false, Leave, Write},
		"gone":                  {Day{Expiring: true}, Lost, true, refuse, refuse},
	} {
		require.Equal(t, c.state, c.day.State(), name)
		require.Equal(t, c.differs, c.day.Differs(), name)
		require.Equal(t, c.inRange, decide(t, c.day, Permits{}), name)
		require.Equal(t, c.named, decide(t, c.day, Permits{Named: true}), name)
	}
}

func TestNoCombinationLosesRowsUnasked(t *testing.T) {
	for flags := range 1 << 13 {
		on := func(bit int) bool { return flags>>bit&1 == 1 }
		p := Permits{Named: on(0), Force: on(1), AllowShrink: on(2), AllowEmpty: on(3)}
		for _, held := range []int64{Uncounted, 5} {
			for _, source := range []int64{0, 4, 5, 6} {
				d := Day{source, on(4), on(12), on(5), held, on(6), on(7), on(8), on(9), on(10), on(11), ""}
				if decide(t, d, p) != Write || p.Force && p.Named {
					continue
				}
				require.NotZero(t, source, "%+v %+v", d, p)
				require.True(t, !d.forgetting() && (p.Force || held != Uncounted), "%+v %+v", d, p)
				require.True(t, source >= held || !d.forgetting() && !d.UnsureTTL && (p.AllowShrink || p.Force), "%+v %+v", d, p)
			}
		}
	}
}
