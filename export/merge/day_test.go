package merge

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
	"ch2hive/export/publish"
	"ch2hive/export/state"
)

func dayOf(number int, rows int64) publish.Merge {
	return publish.Merge{Period: fmt.Sprintf("%04d", number), Rows: rows, Fingerprint: fmt.Sprint(rows)}
}

func TestAnOlderDayNeverUndoesANewerOne(t *testing.T) {
	const leave, write, refuse = "leave", "write", "refuse"
	named, force := state.Permits{Named: true}, state.Permits{Named: true, Force: true}
	for name, c := range map[string]struct {
		day     Day
		permits state.Permits
		state   state.State
		want    string
	}{
		"a new day":                   {Day{Now: dayOf(5, 1)}, named, state.Missing, write},
		"a new day that is expiring":  {Day{Now: dayOf(5, 1), Expiring: true}, named, state.Missing, write},
		"the last day again":          {Day{Now: dayOf(4, 9)}, named, state.OK, leave},
		"the last day, forced":        {Day{Now: dayOf(4, 9)}, force, state.OK, write},
		"the last day, shrunk":        {Day{Now: dayOf(4, 1)}, state.Permits{}, state.Changed, write},
		"the last day, expiring":      {Day{Now: dayOf(4, 1), Expiring: true}, named, state.Archived, leave},
		"an older day again":          {Day{Now: dayOf(2, 9)}, named, state.OK, leave},
		"an older day, rows moved on": {Day{Now: dayOf(2, 8)}, named, state.Archived, leave},
		"an older day, late rows":     {Day{Now: dayOf(2, 10)}, state.Permits{}, state.Changed, refuse},
		"an older day, never merged":  {Day{Now: dayOf(3, 1)}, named, state.Missing, refuse},
		"an older day, forced":        {Day{Now: dayOf(3, 1)}, force, state.Missing, write},
		"an expiring one, forced":     {Day{Now: dayOf(3, 1), Expiring: true}, force, state.Missing, refuse},
		"an older day with no rows":   {Day{Now: dayOf(3, 0)}, state.Permits{}, state.Empty, leave},
		"no rows":                     {Day{Now: dayOf(5, 0)}, force, state.Empty, refuse},
		"no rows, allowed":            {Day{Now: dayOf(5, 0), AllowEmpty: true, Registered: true}, named, state.Empty, leave},
		"no rows and no partition":    {Day{Now: dayOf(5, 0), AllowEmpty: true}, named, state.Empty, write},
		"a forgotten day":             {Day{Now: dayOf(5, 0), Expiring: true, AllowEmpty: true}, named, state.Lost, refuse},
	} {
		c.day.History = History{dayOf(2, 9), dayOf(4, 9)}
		action, err := c.day.Decide(c.permits)
		got := map[state.Action]string{state.Leave: leave, state.Write: write}[action]
		if err != nil {
			got = refuse
			assert.True(t, fault.KindOf(err) == fault.Refused && errors.Is(err, ErrAside), name)
		}
		assert.Equal(t, []any{c.state, c.want}, []any{c.day.State(), got}, name)
	}
}

func TestHistoryIsBoundedAndEndsInTheDayMergedLast(t *testing.T) {
	var h History
	for number := range remembered + 5 {
		h = h.With(dayOf(number, 1))
	}
	require.Len(t, h, remembered)
	assert.Equal(t, state.Archived, Day{Now: dayOf(4, 7), History: h}.State())
	assert.Equal(t, History{dayOf(5, 1), dayOf(6, 2)}, h.With(dayOf(6, 2)))
	assert.Equal(t, dayOf(6, 1), h[1], "the old manifest's history stays")
}
