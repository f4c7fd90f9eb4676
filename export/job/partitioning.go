package job

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"ch2hive/export/timeformat"
)

// Key is a partition key of the Hive table.
type Key struct {
	Name string
	// Type is as Hive spells it, such as string, int or varchar(10).
	Type string
}

// Partitioning says which partition each period belongs in, and the reverse.
// Values are Hive's own, not escaped for a path, and in the order of the table's keys.
type Partitioning struct {
	keys      []Key
	templates []template
}

// Partitioning fits the job's partition templates to the table's keys. A key that has no template gets the spelling of
// the existing partitions, each given as its values. It refuses to put two periods into one partition, unless the job
// is a snapshot or a merge.
func (j Job) Partitioning(keys []Key, existing [][]string) (Partitioning, error) {
	p := Partitioning{keys, make([]template, len(keys))}
	for _, name := range slices.Sorted(maps.Keys(j.Partition)) {
		i := slices.IndexFunc(keys, func(k Key) bool { return strings.EqualFold(k.Name, name) })
		if i < 0 {
			return Partitioning{}, keyErrorf("partition", "%s has no partition key %q; %s", j.Target, name, p.describeKeys())
		}
		var err error
		if p.templates[i], err = parseTemplate(j.Partition[name]); err != nil {
			return Partitioning{}, keyErrorf("partition", "%s: %w", name, err)
		}
	}
	if err := p.infer(existing); err != nil {
		return Partitioning{}, keyErrorf("partition", "%s: %w", j.Target, err)
	}
	if err := p.check(j); err != nil {
		return Partitioning{}, err
	}
	return p, nil
}

func (p Partitioning) check(j Job) error {
	for i, key := range p.keys {
		if err := key.holds(p.templates[i]); err != nil {
			return keyErrorf("partition", "%w", err)
		}
	}
	if !p.Dated() {
		if j.Snapshot() || j.Merge != nil {
			return nil
		}
		return keyErrorf("partition", "%s has no partition for each day, so every run would replace the day before; "+
			"write date_column: none to copy the whole table, or merge: {key: [...]} to update rows", j.Target)
	}
	for unit := timeformat.Year; unit <= max(p.finest(), Month); unit++ {
		if !p.shows(unit) {
			return keyErrorf("partition", "%s shows no %s, so different %ss would replace each other; "+
				`show the whole date, as "{yyyy-MM-dd}" does`, p, unit, unit)
		}
	}
	return nil
}

// Dated reports whether each period has a partition of its own. If not, all periods share one, or the table has none.
func (p Partitioning) Dated() bool { return p.finest() != timeformat.Literal }

// Unit returns the length of the job's periods. It is Day where the partitions show no date.
func (p Partitioning) Unit() Unit {
	if !p.Dated() {
		return Day
	}
	return p.finest()
}

// DateKeys returns the names of the keys whose values depend on the period.
func (p Partitioning) DateKeys() []string {
	var names []string
	for i, t := range p.templates {
		if t.format != nil {
			names = append(names, p.keys[i].Name)
		}
	}
	return names
}

// Values returns the values of the period's partition.
func (p Partitioning) Values(period Period) []string {
	values := make([]string, len(p.templates))
	for i, t := range p.templates {
		values[i] = t.value(period.wall)
	}
	return values
}

// Period is the reverse of Values. It returns false for a partition that is not the job's.
func (p Partitioning) Period(values []string, zone *time.Location) (Period, bool) {
	if !p.Dated() || len(values) != len(p.templates) {
		return Period{}, false
	}
	fields := map[Unit]int{Day: 1}
	for i, t := range p.templates {
		if t.format == nil {
			continue
		}
		wall, _, _ := t.format.Parse(values[i])
		c := time.Unix(wall, 0).UTC()
		for unit, n := range map[Unit]int{timeformat.Year: c.Year(), Month: int(c.Month()), Day: c.Day(), Hour: c.Hour()} {
			if t.shows(unit) {
				fields[unit] = n
			}
		}
	}
	wall := time.Date(fields[timeformat.Year], time.Month(fields[Month]), fields[Day], fields[Hour], 0, 0, 0, time.UTC).Unix()
	period := Period{p.Unit(), wall, zone}
	if !plausible(wall) || !slices.Equal(p.Values(period), values) || period.skipped() {
		return Period{}, false
	}
	return period, true
}

// String returns the templates as the job file spells them: {region: "east", pt: "{yyyyMMdd}"}.
func (p Partitioning) String() string {
	entries := make([]string, len(p.keys))
	for i, key := range p.keys {
		entries[i] = key.Name + ": " + strconv.Quote(p.templates[i].text)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (p Partitioning) shows(unit Unit) bool {
	return slices.ContainsFunc(p.templates, func(t template) bool { return t.shows(unit) })
}

func (p Partitioning) finest() Unit {
	unit := Hour
	for unit > timeformat.Literal && !p.shows(unit) {
		unit--
	}
	return unit
}

func (p Partitioning) describeKeys() string {
	if len(p.keys) == 0 {
		return "it is not partitioned, so remove partition from the job"
	}
	names := make([]string, len(p.keys))
	for i, key := range p.keys {
		names[i] = key.Name
	}
	return "its keys are " + strings.Join(names, ", ")
}
