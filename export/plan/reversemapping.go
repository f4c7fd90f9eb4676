package plan

import (
	"slices"
	"strings"

	"ch2hive/export/fault"
)

// CheckMapping refuses to read a partition by other rules than it was written by. stored is the Mapping in its manifest.
func (r *Reverse) CheckMapping(stored []string) error {
	now := r.Mapping()
	for _, key := range []string{"timezone", "timestamp_format", "null_string"} {
		if then, was := lookUp(stored, key); was && !slices.Contains(now, key+": "+then) {
			return fault.Refused.Errorf("the partition was written with %s %q, and would be misread without. Fix: restore with the job that wrote it, or give the same %[1]s", key, then)
		}
	}
	for i, field := range r.Fields {
		then, was := lookUp(stored, field.Name+" "+field.Type.Name)
		column := r.Selection.Columns[i]
		if was && !r.Elsewhere && column.Expr == "" && strings.Trim(then, "`\"") != column.Name {
			return fault.Refused.Errorf("the Hive column %s holds %s, and not %s. Fix: restore with the job that wrote it, or --into another table", field.Name, then, column.Name)
		}
	}
	return nil
}

func lookUp(mapping []string, key string) (value string, found bool) {
	for _, line := range mapping {
		if value, found = strings.CutPrefix(line, key+": "); found {
			return value, true
		}
	}
	return "", false
}
