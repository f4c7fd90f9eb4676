package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ch2hive/export/job"
	"ch2hive/export/timeformat"
)

var (
	// tablePath finds DATABASE.db/TABLE, or a table of the default database, then partitions, then the file.
	tablePath = regexp.MustCompile(`/(?:(\w+)\.db|warehouse|warehouse/tablespace/\w+/hive)/(\w+)((?:/\w+=[^/]*)*)/[^/]+$`)
	fixedKey  = regexp.MustCompile(`^(\w+)=([\pL\pN_.-]*\pL[\pL\pN_.-]*)$`)
)

func (tr *translator) translateOutput(s *step, fields *row[column], from server) error {
	if err := tr.setTarget(s); err != nil {
		return err
	}
	if len(s.Fields) > maxFields {
		return fmt.Errorf("it has more than the limit of %d fields", maxFields)
	}
	if len(s.Fields) > 0 {
		if err := fields.pick(s.Fields, false, columnNamed); err != nil {
			return err
		}
	}
	for i, f := range s.Fields {
		c := &fields.values[i]
		if c.nullText = f.NullText; !c.fixed && f.Type != "-" {
			c.kind, c.mask = cmp.Or(f.Type, c.kind), cmp.Or(f.Format, c.mask)
		}
	}
	if s.FastDump.yes() {
		tr.notef("Kettle's fast dump wrote times in Java's own form. Set timestamp_format if queries rely on it.")
	} else {
		tr.keepTimes(fields, from.timeMask)
	}
	tr.keepNulls(fields)
	tr.setColumns(fields)
	tr.noteDifferences(s)
	return nil
}

// setTarget never repeats the path, whose URL may hold a password.
func (tr *translator) setTarget(s *step) error {
	path := variable.ReplaceAllStringFunc(s.Path, func(use string) string {
		if _, fallback := tr.lookUp(use); fallback != "" && !tr.holdsDate(use, "") {
			return fallback
		}
		return use
	})
	tr.job.target = escapeVariables(tr.importer.target)
	match := tablePath.FindStringSubmatch(strings.TrimSpace(path))
	switch {
	case s.PathInField.yes():
		return errors.New("it takes the file's name from a field; write the job by hand")
	case match == nil && tr.job.target == "":
		return errors.New("its path does not end in DATABASE.db/TABLE/FILE; name the Hive table with --target")
	case match == nil:
		return nil
	}
	tr.job.target = cmp.Or(tr.job.target, cmp.Or(match[1], "default")+"."+match[2])
	for directory := range strings.SplitSeq(match[3], "/") {
		if key := fixedKey.FindStringSubmatch(directory); key != nil {
			tr.job.partition = append(tr.job.partition, pair{key[1], key[2]})
		}
	}
	return nil
}

// keepTimes gives the job the commonest mask, and has ClickHouse write the fields that had another.
func (tr *translator) keepTimes(fields *row[column], defaultMask string) {
	var masks []string
	unknown := fields.open
	for i := range fields.values {
		if c := &fields.values[i]; c.isTime() {
			c.mask = cmp.Or(c.mask, map[string]string{"Date": dateMask, "Timestamp": timestampMask}[c.kind])
			masks = append(masks, c.mask)
		} else if c.kind == "" && !c.isText {
			unknown = true
		}
	}
	common := commonest(masks)
	if unknown {
		common = defaultMask
		tr.notef("Fields of no stated type are taken to have Kettle's default form for times. Compare with a day that Kettle wrote.")
	}
	if common != "" {
		probe := job.Job{Sources: []string{"source"}, Target: "target"}
		if err := cmp.Or(probe.Set("timestamp_format", common), probe.Validate()); err != nil {
			tr.notef("Times will be written as yyyy-MM-dd HH:mm:ss, since Kettle's mask cannot be kept: %v.", err)
			return
		}
	}
	if tr.job.timestampFormat = escapeVariables(common); common != "" && common != timeformat.Date.String() {
		tr.notef("timestamp_format is for DateTime columns. A Date column becomes 2024-10-16, unless columns gives it another form.")
	}
	for i := range fields.values {
		c := &fields.values[i]
		if !c.isTime() || c.mask == common {
			continue
		}
		if sql, ok := formatSQL(c.expression, c.mask); ok {
			c.expression = sql
		} else {
			tr.notef("Kettle wrote %s as %s, and the job will write it as %s.", fields.names[i], c.mask, common)
		}
	}
}

// keepNulls keeps what Kettle wrote for NULL, which Hive reads as a string unless it is \N.
func (tr *translator) keepNulls(fields *row[column]) {
	var texts []string
	for _, c := range fields.values {
		if c.mayBeText() {
			texts = append(texts, c.nullText)
		}
	}
	common := commonest(texts)
	if common != `\N` {
		tr.job.nullString = new(escapeVariables(common))
	}
	for i, c := range fields.values {
		if c.nullText != common && c.mayBeText() || !c.mayBeText() && c.nullText != "" && c.nullText != `\N` {
			tr.notef("Kettle wrote NULL in %s as %q, and the job will not.", fields.names[i], c.nullText)
		}
	}
	if common != "" {
		tr.notef("Kettle took empty strings for NULL, and the job keeps them empty.")
	}
}

func commonest(texts []string) (best string) {
	counts := map[string]int{}
	for _, text := range texts {
		if counts[text]++; counts[text] > counts[best] {
			best = text
		}
	}
	return best
}

func (tr *translator) noteDifferences(s *step) {
	for _, d := range []struct {
		note    string
		applies func(field) bool
	}{
		{"Kettle cut or padded %s to a fixed length, and the job keeps whole values.", func(f field) bool {
			length, _ := strconv.Atoi(f.Length)
			return f.Type == "String" && length > 0 && !s.FastDump.yes()
		}},
		{"Kettle trimmed %s, and the job keeps spaces.", func(f field) bool { return f.Type == "String" && f.Trim != "" && f.Trim != "none" }},
		{"Kettle wrote %s by a number mask, which may round, pad or drop zeros. The job keeps the exact value.", func(f field) bool {
			return f.Type == "Number" || f.Type == "BigNumber"
		}},
		{"Kettle wrote %s as Y and N, and the job does not.", func(f field) bool { return f.Type == "Boolean" }},
	} {
		var names []string
		for _, f := range s.Fields {
			if d.applies(f) {
				names = append(names, f.Name)
			}
		}
		if len(names) > 0 {
			tr.notef(d.note, strings.Join(names, ", "))
		}
	}
	if s.Enclosed.yes() && s.Enclosure != "" {
		tr.notef("Kettle put quotes around values. Unless the table uses OpenCSVSerde, Hive shows them in the old days only.")
	}
	if s.Append.yes() {
		tr.notef("Kettle appended to its file, and the job replaces the whole partition.")
	}
	if !slices.Contains([]string{"", "UTF-8", "UTF8"}, strings.ToUpper(s.Encoding)) {
		tr.notef("Kettle wrote %s, and the job writes what the Hive table declares.", s.Encoding)
	}
}
