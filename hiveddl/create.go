package hiveddl

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// NewTable describes an external table for CreateTable.
type NewTable struct {
	Name          Name
	Comment       string
	Columns       []Column
	PartitionKeys []Column
	Format        Format            // Text, Parquet or ORC
	Location      string            // optional
	Properties    map[string]string // optional
}

// CreateTable makes an external table, and fails if the name is taken.
// A text table is comma-separated and has an escape character, so that it can hold any string.
func CreateTable(t NewTable) (string, error) {
	columns, err := columnList(t.Columns, ",\n  ")
	if err != nil {
		return "", err
	}
	clauses := []string{fmt.Sprintf("CREATE EXTERNAL TABLE %s (\n  %s\n)", t.Name.SQL(), columns)}
	if t.Comment != "" {
		clauses = append(clauses, "COMMENT "+QuoteString(t.Comment))
	}
	if len(t.PartitionKeys) > 0 {
		keys, err := columnList(t.PartitionKeys, ", ")
		if err != nil {
			return "", err
		}
		clauses = append(clauses, "PARTITIONED BY ("+keys+")")
	}
	storage, err := t.storageClause()
	if err != nil {
		return "", err
	}
	clauses = append(clauses, storage)
	if t.Location != "" {
		clauses = append(clauses, "LOCATION "+QuoteString(t.Location))
	}
	if len(t.Properties) > 0 {
		clauses = append(clauses, "TBLPROPERTIES "+propertyList(t.Properties))
	}
	return strings.Join(clauses, "\n"), nil
}

func (t NewTable) storageClause() (string, error) {
	switch t.Format {
	case Parquet, ORC:
		return "STORED AS " + strings.ToUpper(t.Format.String()), nil
	case Text:
		// Without the last setting, Hive's own INSERT would write line ends raw.
		params := properties{"field.delim": ",", "escape.delim": fmt.Sprint(LosslessEscape), "serialization.escape.crlf": "true"}
		if slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type.SeparatorLevels() >= defaultSeparators }) {
			params[allNestingLevels] = "true"
		}
		return fmt.Sprintf("ROW FORMAT SERDE '%s'\nWITH SERDEPROPERTIES %s\nSTORED AS TEXTFILE", lazySerDe, propertyList(params)), nil
	}
	return "", fmt.Errorf("cannot create a table in the format %v: choose text, parquet or orc", t.Format)
}

func propertyList(props map[string]string) string {
	return "(" + join(slices.Sorted(maps.Keys(props)), ", ", func(key string) string {
		return QuoteString(key) + "=" + QuoteString(props[key])
	}) + ")"
}

var (
	// Hive rejects dots and colons, keeps column names in comma-separated lists, and expands ${ even in backquotes.
	badColumnName = regexp.MustCompile(`^$|[.:,[:cntrl:]]|\$\{`)
	// The metastore keeps a type as text with no quoting.
	goodFieldName = regexp.MustCompile(`^[\pL\p{Nd}_]+$`)
)

func columnList(columns []Column, separator string) (string, error) {
	for _, c := range columns {
		if badColumnName.MatchString(c.Name) {
			return "", unsupportedf("%q cannot be a Hive column's name: choose one without . : , ${ or control characters", c.Name)
		}
		if err := checkFieldNames(c.Type); err != nil {
			return "", unsupportedf("column %s: %w", c.Name, err)
		}
	}
	return join(columns, separator, func(c Column) string {
		definition := QuoteName(c.Name) + " " + c.Type.SQL()
		if c.Comment != "" {
			definition += " COMMENT " + QuoteString(c.Comment)
		}
		return definition
	}), nil
}

func checkFieldNames(t Type) error {
	for _, f := range t.Elems {
		if t.Kind == Struct && !goodFieldName.MatchString(f.Name) {
			return fmt.Errorf("%q cannot be the name of a struct's field: choose one in letters, digits and _", f.Name)
		}
		if err := checkFieldNames(f.Type); err != nil {
			return err
		}
	}
	return nil
}
