package hiveddl

import (
	"fmt"
	"maps"
	"strings"
)

// Format is a kind of data file.
type Format uint8

const (
	// Other is any table that only Hive can write files for. Layout.Reason says why.
	Other Format = iota
	// Text is delimited text, read by LazySimpleSerDe.
	Text
	// OpenCSV is quoted text, read by OpenCSVSerde.
	OpenCSV
	// Parquet is Apache Parquet.
	Parquet
	// ORC is Apache ORC.
	ORC
)

func (f Format) String() string { return [...]string{"other", "text", "csv", "parquet", "orc"}[f] }

const (
	lazySerDe = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
	csvSerDe  = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
	textInput = "org.apache.hadoop.mapred.TextInputFormat"
)

// formats gives the Format of each SerDe and input format whose files we can write.
var formats = map[[2]string]Format{
	{lazySerDe, textInput}: Text,
	{csvSerDe, textInput}:  OpenCSV,
	{"org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe", "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"}: Parquet,
	{"org.apache.hadoop.hive.ql.io.orc.OrcSerde", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"}:                                 ORC,
}

// Layout is what files must look like for Hive to read them in one partition.
type Layout struct {
	Format  Format
	Reason  string   // why Format is Other, such as "it is bucketed"
	Columns []Column // the table's
	// Missing are the columns that the table has gained since the partition was made.
	// They read as NULL there until AddColumns has run on the partition.
	Missing       []Column
	Transactional bool
	InsertOnly    bool // transactional, but without MERGE, UPDATE and DELETE

	Header, Footer int        // lines that Hive skips in every file of a text input format
	Text           TextLayout // for Text
	CSV            CSVLayout  // for OpenCSV
	Codec          string     // for Parquet and ORC: in lower case, and empty if the table names none
	Positional     bool       // for Parquet and ORC: columns are matched by position, not by name
}

// Layout works out how Hive reads the partition, or a new one if partition is nil. Its errors match ErrUnsupported.
func (t *Table) Layout(partition *Partition) (Layout, error) {
	layout, err := t.layout(partition)
	if err != nil {
		return Layout{}, unsupportedf("cannot fill %v: %w", t.Name, err)
	}
	return layout, nil
}

func (t *Table) layout(partition *Partition) (l Layout, err error) {
	storage, tableProps := &t.Storage, merge(t.SerDeParams, t.Params)
	props := tableProps
	if partition != nil {
		storage, props = &partition.Storage, merge(tableProps, partition.SerDeParams, partition.Params)
	}
	if err := t.checkKind(props); err != nil {
		return l, err
	}
	l.Columns = t.Columns
	l.Transactional = isTrue(t.Params["transactional"])
	l.InsertOnly = l.Transactional && strings.EqualFold(t.Params["transactional_properties"], "insert_only")
	l.Format, l.Reason = t.format(storage, props)
	if storage.InputFormat == textInput {
		if l.Header, l.Footer, err = skippedLines(tableProps); err != nil {
			return l, err
		}
	}
	if err := l.readSettings(props); err != nil || partition == nil {
		return l, err
	}
	if l.Format == Text {
		if err := checkReadersAgree(t, partition, tableProps, props); err != nil {
			return l, err
		}
	}
	if props["avro.schema.literal"] == "" && props["avro.schema.url"] == "" { // else no stored column counts
		l.Missing, err = missingColumns(t, partition, l.Format)
	}
	return l, err
}

func (t *Table) checkKind(props properties) error {
	const fix = "choose a table whose files Hive keeps in plain directories"
	handler := t.Params["storage_handler"]
	switch delimiter, custom := props["textinputformat.record.delimiter"]; {
	case t.View:
		return fmt.Errorf("it is a view: %s", fix)
	case strings.EqualFold(t.Params["table_type"], "iceberg") || strings.Contains(handler, "Iceberg"):
		return fmt.Errorf("it is an Iceberg table: %s", fix)
	case handler != "":
		return fmt.Errorf("it is stored by the handler %s: %s", handler, fix)
	case custom:
		return fmt.Errorf("its rows end in %q (textinputformat.record.delimiter), and only line feeds are supported", delimiter)
	case isTrue(props["is_archived"]):
		return fmt.Errorf("the partition is archived: run ALTER TABLE %s UNARCHIVE PARTITION first", t.Name.SQL())
	}
	return nil
}

func (t *Table) format(s *Storage, props properties) (format Format, reason string) {
	format = formats[[2]string{s.SerDe, s.InputFormat}]
	encoding := props.get("serialization.encoding", "UTF-8")
	switch {
	case isTrue(t.Params["transactional"]):
		return Other, "it is transactional"
	case t.Buckets > 0 || s.Buckets > 0:
		return Other, "it is bucketed"
	case t.Skewed || s.Skewed:
		return Other, "it is skewed"
	case format == Other:
		return Other, fmt.Sprintf("it is read by %s from %s", s.SerDe, s.InputFormat)
	case s.InputFormat == textInput && !strings.EqualFold(strings.ReplaceAll(encoding, "-", ""), "utf8"):
		return Other, "its encoding is " + encoding
	}
	return format, ""
}

func (l *Layout) readSettings(props properties) (err error) {
	switch l.Format {
	case Text:
		l.Text = textLayout(props)
		err = l.Text.check(l.Columns)
	case OpenCSV:
		l.CSV, err = csvLayout(props)
	case Parquet:
		l.Codec, l.Positional = strings.ToLower(props["parquet.compression"]), isTrue(props["parquet.column.index.access"])
	case ORC:
		l.Codec, l.Positional = strings.ToLower(props["orc.compress"]), isTrue(props["orc.force.positional.evolution"])
	}
	return err
}

// missingColumns compares the partition's own columns, by which Hive parses its files, with the table's.
func missingColumns(t *Table, p *Partition, format Format) ([]Column, error) {
	shared := min(len(t.Columns), len(p.Columns))
	for i, want := range t.Columns[:shared] {
		have := p.Columns[i]
		renamed := format != Text && format != OpenCSV && have.Name != want.Name
		if renamed || !strings.EqualFold(have.Type.String(), want.Type.String()) {
			return nil, fmt.Errorf("partition %v has the column %s %v where the table has %s %v: run %s CHANGE COLUMN %s %s %s",
				p.Spec, have.Name, have.Type, want.Name, want.Type,
				alter(t.Name, p.Spec), QuoteName(have.Name), QuoteName(want.Name), want.Type.SQL())
		}
	}
	return append([]Column(nil), t.Columns[shared:]...), nil
}

// properties are the settings that a SerDe is given.
type properties map[string]string

// merge lays each layer over those before it.
func merge(layers ...map[string]string) properties {
	props := properties{}
	for _, layer := range layers {
		maps.Copy(props, layer)
	}
	return props
}

// get falls back only for an absent key: Hive treats an empty value differently.
func (p properties) get(key, fallback string) string {
	if value, ok := p[key]; ok {
		return value
	}
	return fallback
}

func isTrue(value string) bool { return strings.EqualFold(value, "true") }
