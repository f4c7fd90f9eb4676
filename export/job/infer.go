package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ch2hive/export/timeformat"
)

// hiveNull is the value of the partition that Hive makes for rows with a NULL key.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// wholeDates are the templates that one key may have, the most usual first.
var wholeDates = func() []template {
	var texts []string
	for _, spelling := range spellings {
		texts = append(texts, "{"+spelling.String()+"}")
	}
	return mustTemplates(append(texts, "{yyyy-MM-dd} 00:00:00", "{yyyy-MM-dd HH}:00:00")...)
}()

// dateParts are the templates of a key that holds one part of a date.
var dateParts = map[Unit][]template{
	timeformat.Year: mustTemplates("{yyyy}"),
	Month:           mustTemplates("{MM}", "{M}"),
	Day:             mustTemplates("{dd}", "{d}"),
	Hour:            mustTemplates("{HH}", "{H}"),
}

// unitsByName tells what a key holds by the last word of its name, as in year, p_month or pt_h.
var unitsByName = map[string]Unit{
	"year": timeformat.Year, "yr": timeformat.Year, "yyyy": timeformat.Year, "y": timeformat.Year,
	"month": Month, "mon": Month, "mm": Month, "m": Month,
	"day": Day, "dd": Day, "d": Day, "date": Day, "dt": Day, "ds": Day, "pt": Day,
	"hour": Hour, "hr": Hour, "hh": Hour, "h": Hour,
}

func mustTemplates(texts ...string) []template {
	templates := make([]template, len(texts))
	for i, text := range texts {
		var err error
		if templates[i], err = parseTemplate(text); err != nil {
			panic(err)
		}
	}
	return templates
}

func (k Key) unit() Unit {
	return unitsByName[strings.ToLower(k.Name[strings.LastIndexByte(k.Name, '_')+1:])]
}

// infer gives a template to each key that has none. Where it cannot, its error shows the line to write.
func (p Partitioning) infer(existing [][]string) error {
	existing = slices.DeleteFunc(slices.Clone(existing), p.othersPartition)
	guessed := p.withoutTemplate() > 0
	var failure error
	for i := range p.keys {
		if p.templates[i].text != "" {
			continue
		}
		var values []string
		for _, partition := range existing {
			values = append(values, partition[i])
		}
		var err error
		p.templates[i], err = p.inferKey(p.keys[i], values)
		failure = cmp.Or(failure, err)
	}
	if failure == nil && guessed {
		failure = p.checkOneDate(existing)
	}
	if failure != nil {
		return fmt.Errorf("%w; say what to write with a line in the job such as partition: %s", failure, p)
	}
	return nil
}

// checkOneDate refuses keys that each look like a date, but hold different ones, such as a start and an end.
func (p Partitioning) checkOneDate(existing [][]string) error {
	for _, values := range existing {
		if _, ok := p.Period(values, time.UTC); !ok && len(p.DateKeys()) > 1 && !p.othersPartition(values) {
			return fmt.Errorf("the values %q of one partition are not one date", values)
		}
	}
	return nil
}

// othersPartition reports whether a partition cannot be the job's, and so says nothing about its spelling.
func (p Partitioning) othersPartition(values []string) bool {
	if len(values) != len(p.keys) || slices.Contains(values, hiveNull) {
		return true
	}
	for i, t := range p.templates {
		if t.text != "" && !t.matches(values[i]) {
			return true
		}
	}
	return false
}

// inferKey returns, with an error, the template to suggest.
func (p Partitioning) inferKey(key Key, values []string) (template, error) {
	candidates := p.candidates(key, len(values) > 0)
	// Values that are no dates, such as "test", do not count.
	dates := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return !slices.ContainsFunc(candidates, func(t template) bool { return t.matches(value) })
	})
	switch {
	case len(values) > 0 && len(dates) == 0:
		return template{text: values[0]}, fmt.Errorf("the key %s has values such as %q, which is no date", key.Name, values[0])
	case len(candidates) == 0:
		return template{text: "VALUE"}, fmt.Errorf("nothing tells what the key %s holds", key.Name)
	case len(dates) == 0:
		return candidates[0], nil
	}
	if i := slices.IndexFunc(candidates, func(t template) bool { return t.firstMisfit(dates) == "" }); i >= 0 {
		return candidates[i], nil
	}
	last := dates[len(dates)-1]
	likely := candidates[slices.IndexFunc(candidates, func(t template) bool { return t.matches(last) })]
	return likely, fmt.Errorf("the key %s is spelled both as %q and as %q", key.Name, likely.firstMisfit(dates), last)
}

// candidates returns the templates that the key may have, the best first. With no values to go by, one of several
// keys needs a telling name or type.
func (p Partitioning) candidates(key Key, hasValues bool) []template {
	var candidates []template
	unit := key.unit()
	if len(p.keys) > 1 && (unit == Hour || p.hasKeyFor(timeformat.Year) || hasValues) {
		candidates = slices.Clone(dateParts[unit])
	}
	onlyOneLeft := !p.Dated() && p.withoutTemplate() == 1
	if hasValues || onlyOneLeft || !p.shows(Day) && (unit == Day || strings.EqualFold(key.Type, "date")) {
		candidates = append(candidates, wholeDates...)
	}
	return slices.DeleteFunc(candidates, func(t template) bool { return key.holds(t) != nil })
}

func (p Partitioning) hasKeyFor(unit Unit) bool {
	return slices.ContainsFunc(p.keys, func(k Key) bool { return k.unit() == unit })
}

func (p Partitioning) withoutTemplate() int {
	return len(slices.DeleteFunc(slices.Clone(p.templates), func(t template) bool { return t.text != "" }))
}

func (t template) matches(value string) bool {
	if t.format == nil {
		return value == t.text
	}
	wall, _, ok := t.format.Parse(value)
	return ok && plausible(wall)
}

func (t template) firstMisfit(values []string) string {
	for _, value := range values {
		if !t.matches(value) {
			return value
		}
	}
	return ""
}
