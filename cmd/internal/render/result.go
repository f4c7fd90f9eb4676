package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ch2hive/export"
	"ch2hive/export/state"
)

// Result prints what became of a partition. Its error goes to the log, with Error.
func (c *Console) Result(r export.Result) {
	if r.Period.IsZero() || r.Err != nil && !r.Wrote() && len(r.Steps) == 0 && r.Comparison == nil {
		return
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", r.Subject(), c.paint(colourOf(r), string(r.Status)))
	if r.Status != export.Planned {
		fmt.Fprintf(&text, ", %s %s in %s (%s), %.1f s",
			count(r.Rows), english.PluralWord(int(r.Rows), "row", ""), english.Plural(r.Files, "file", ""), humanize.Bytes(uint64(r.Bytes)), r.Elapsed.Seconds())
	}
	if r.Wrote() && r.State != state.Missing && r.State != state.Empty {
		fmt.Fprintf(&text, "; was %s", r.State)
	}
	for _, step := range r.Steps {
		fmt.Fprintf(&text, "\n  %-10s %s", step.Name, strings.Join(step.Lines, "\n"+strings.Repeat(" ", 13)))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "\n  %-10s %s", "note", note)
	}
	c.Printf("%s%s\n", &text, comparisonLines(r.Comparison))
}

// Summary prints a line for each status, which lists the partitions that were changed or need attention.
func (c *Console) Summary(results []export.Result) {
	const mostListed = 12
	groups := groupBy(results, func(r export.Result) string { return string(r.Status) })
	severalJobs := len(groupBy(results, jobOf)) > 1
	c.Printf("summary:\n")
	for _, group := range groups {
		var names []string
		for _, r := range group {
			switch {
			case r.Kind() == 0 && string(r.Status) == string(r.State):
			case severalJobs:
				names = append(names, r.Subject())
			default:
				names = append(names, cmp.Or(r.Partition, r.Subject()))
			}
		}
		slices.Sort(names)
		if len(names) > mostListed {
			names = append(names[:mostListed], "…")
		}
		line := fmt.Sprintf("  %d %s: %s", len(group), c.paint(colourOf(group[0]), string(group[0].Status)), strings.Join(names, ", "))
		c.Printf("%s\n", strings.TrimSuffix(line, ": "))
	}
}

func jobOf(r export.Result) string { return r.Job }

// groupBy keeps the groups in the order of their first members.
func groupBy(results []export.Result, key func(export.Result) string) (groups [][]export.Result) {
	index := map[string]int{}
	for _, r := range results {
		i, seen := index[key(r)]
		if !seen {
			i, index[key(r)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

func count(rows int64) string {
	if rows == state.Uncounted {
		return "?"
	}
	return humanize.Comma(rows)
}

// colour is an ANSI style.
type colour string

const (
	plain  colour = ""
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	alarm  colour = "1;37;41"
)

func colourOf(r export.Result) colour {
	switch {
	case r.Kind() != 0:
		return red
	case r.Status == export.Status(state.Archived):
		return faint
	case string(r.Status) == string(r.State) && r.State != state.OK:
		return yellow
	}
	return green
}

func (c *Console) paint(style colour, text string) string {
	if !c.colour || style == plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
