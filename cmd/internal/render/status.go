package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ch2hive/export"
	"ch2hive/export/state"
)

// soon is how near its expiry a day that Hive lacks has to be to stand out.
const soon = 48 * time.Hour

// DayTable prints a line for each day of one job.
func (c *Console) DayTable(results []export.Result) {
	t := table{header: []string{"DAY", "CLICKHOUSE", "HIVE", "STATE", "EXPIRES", ""}, rightAligned: []int{1, 2}}
	var notes []string
	for _, r := range results {
		if r.Period.IsZero() {
			notes = append(notes, r.Notes...)
			continue
		}
		expires := cell{text: expiry(r)}
		if atRisk(r) {
			expires = cell{"!! " + expires.text, alarm}
		}
		t.rows = append(t.rows, []cell{
			{text: r.Period.String()}, {text: count(r.SourceRows)}, {text: count(r.Rows)},
			{string(r.Status), colourOf(r)}, expires, {text: strings.Join(r.Notes, "; ")},
		})
	}
	c.printTable(t)
	for _, note := range notes {
		c.Printf("%s\n", c.paint(red, note))
	}
}

// JobTable prints a line for each job.
func (c *Console) JobTable(results []export.Result) {
	t := table{header: []string{"JOB", "NEWEST", "DAYS", ""}}
	for _, days := range groupBy(results, jobOf) {
		newest, states, remark := "-", cell{colour: green}, cell{colour: red}
		var counts []string
		for _, group := range groupBy(days, func(r export.Result) string { return string(r.Status) }) {
			counts = append(counts, fmt.Sprintf("%d %s", len(group), group[0].Status))
		}
		for _, r := range days {
			if r.Files > 0 {
				newest = r.Period.String()
			}
			if r.Kind() != 0 {
				states.colour = red
			}
			if atRisk(r) && remark.text == "" {
				remark = cell{fmt.Sprintf("!! %s expires %s", r.Period, expiry(r)), alarm}
			} else if r.Period.IsZero() && remark.text == "" {
				remark.text = strings.Join(r.Notes, "; ")
			}
		}
		states.text = strings.Join(counts, ", ")
		t.rows = append(t.rows, []cell{{text: days[0].Job}, {text: newest}, states, remark})
	}
	c.printTable(t)
}

// atRisk says that ClickHouse is about to forget rows that Hive lacks.
func atRisk(r export.Result) bool {
	return slices.Contains([]state.State{state.Missing, state.Changed}, r.State) && r.SourceRows > 0 && !r.Expires.IsZero() && time.Until(r.Expires) < soon
}

func expiry(r export.Result) string {
	switch left := time.Until(r.Expires); {
	case r.Expires.IsZero():
		return "-"
	case left <= 0 && r.SourceRows == 0:
		return "gone"
	case left <= 0:
		return "now"
	case left < time.Hour:
		return fmt.Sprintf("in %d min", left/time.Minute)
	case left < soon:
		return fmt.Sprintf("in %d h", left/time.Hour)
	default:
		return fmt.Sprintf("in %d days", left/(24*time.Hour))
	}
}
