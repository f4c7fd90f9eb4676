package kettle

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// column is a field that comes from the query.
type column struct {
	expression string
	// isText says that ClickHouse itself makes it text.
	isText bool
	// kind is its type in Kettle, where a step says so. mask is the form in which Kettle writes it, which is fixed once
	// the field has become a String.
	kind, mask string
	fixed      bool
	nullText   string
}

func columnNamed(name string) column { return column{expression: quoteName(name)} }

func (c column) isTime() bool { return !c.isText && (c.kind == "Date" || c.kind == "Timestamp") }

// mayBeText reports whether the field may have filled a string column in Hive.
func (c column) mayBeText() bool {
	return !slices.Contains([]string{"Integer", "Number", "BigNumber", "Boolean"}, c.kind)
}

// rearrange follows a step between the query and the file.
func (tr *translator) rearrange(fields *row[column], s *step) error {
	switch s.Type {
	case selectValues:
		return fields.selectValues(s, columnNamed, tr.convertColumn)
	case dummy:
		return nil
	}
	return errors.New("it changes the query's rows, which cannot be translated; write the job by hand, with that work as SQL")
}

func (tr *translator) convertColumn(c column, f field) (column, error) {
	switch {
	case f.Zone != "":
		return c, errors.New("it is converted to another time zone; write the job by hand, with toTimeZone in columns")
	case c.fixed:
	case f.Type == "String" && (c.isTime() || strings.Contains(f.Mask, "yy")):
		c.kind, c.mask, c.fixed = "Date", cmp.Or(f.Mask, c.mask, dateMask), true
	case f.Type == "String" || f.Type == "" || f.Type == "-":
		c.mask = cmp.Or(f.Mask, c.mask)
	default:
		if f.Type == "Integer" || c.isText {
			tr.notef("Kettle converted %s to %s. The job keeps ClickHouse's value, and stops if Hive's column cannot hold it.", f.Name, f.Type)
		}
		c.kind, c.mask = f.Type, cmp.Or(f.Mask, c.mask)
	}
	return c, nil
}

// setColumns maps by position, as Hive read Kettle's files, wherever the order of the fields is known.
func (tr *translator) setColumns(fields *row[column]) {
	if !fields.open {
		for _, c := range fields.values {
			tr.job.columnList = append(tr.job.columnList, c.expression)
		}
		return
	}
	tr.notef("The file does not tell the order of the fields, so columns match by name, where Kettle's matched by position. " +
		"Check the mapping that sync --dry-run prints.")
	for i, c := range fields.values {
		name := fields.names[i]
		taken := slices.ContainsFunc(tr.job.columns, func(p pair) bool { return strings.EqualFold(p.key, name) })
		if c.expression != quoteName(name) && !taken {
			tr.job.columns = append(tr.job.columns, pair{name, c.expression})
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(fields.removed))) {
		tr.job.ignoreColumns = append(tr.job.ignoreColumns, escapeVariables(name))
	}
}
