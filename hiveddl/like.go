package hiveddl

import (
	"fmt"
	"maps"
	"regexp"
)

// ownProperties belong to one table's life, and say nothing of how its files are written or read.
var ownProperties = regexp.MustCompile(`(?i)^(external.*|translated_to_external|transactional.*|auto\.purge|immutable|comment|` +
	`discover\.partitions|partition\.retention\.period|transient_lastddltime|last_modified_.*|column_stats_accurate|` +
	`num(files|rows|partitions).*|rawdatasize|totalsize|spark\.sql\..*)$`)

// CreateLike makes an external table whose files are written and read as the model's are, but for the given properties.
// It is never transactional, and dropping it deletes no file.
func CreateLike(name Name, model *Table, location string, changes map[string]string) string {
	// LIKE itself drops most properties. Without bucketing_version, a table's rows are spread by the first hash.
	props := merge(map[string]string{"bucketing_version": "1"}, model.Params, changes)
	maps.DeleteFunc(props, func(key, _ string) bool { return ownProperties.MatchString(key) })
	props["external.table.purge"] = "false"
	return fmt.Sprintf("CREATE EXTERNAL TABLE %s LIKE %s LOCATION %s TBLPROPERTIES %s",
		name.SQL(), model.Name.SQL(), QuoteString(location), propertyList(props))
}

// CheckStoredAlike refuses a partition that would misread the files which Hive writes for its table.
// Its errors match ErrUnsupported.
func (t *Table) CheckStoredAlike(p *Partition) error {
	alike := p.SerDe == t.SerDe && p.InputFormat == t.InputFormat && p.Buckets == t.Buckets
	for key, value := range p.SerDeParams {
		alike = alike && t.SerDeParams[key] == value
	}
	if !alike {
		return unsupportedf("cannot fill %v: partition %v has another SerDe or number of buckets than the table now has. "+
			"Fix: have Hive rewrite it in the table's way, with INSERT OVERWRITE from itself", t.Name, p.Spec)
	}
	return nil
}

// TextLines reports whether the files are lines of text, whatever SerDe reads them.
func (s *Storage) TextLines() bool { return s.InputFormat == textInput }
