package job

import (
	"maps"
	"slices"
	"strings"

	"ch2hive/export/timeformat"
)

// Validate checks that the keys fit together, as far as that can be told without a server. Set has checked each
// value by itself. It does not ask for the servers' URLs, since not every command needs both.
func (j Job) Validate() error {
	for _, check := range []func() error{j.checkTables, j.checkColumns, j.checkTimes, j.checkMerge} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (j Job) checkTables() error {
	switch {
	case len(j.Sources) == 0 && j.Query == "":
		return keyErrorf("source", "missing; name the ClickHouse table as DB.TABLE, or give a query")
	case len(j.Sources) > 0 && j.Query != "":
		return keyErrorf("query", "a job has a source or a query, not both; filter a source with where")
	case j.Target == "":
		return keyErrorf("target", "missing; name the Hive table as DB.TABLE")
	}
	return checkNames("source", j.Sources, strings.TrimSpace)
}

func (j Job) checkColumns() error {
	if len(j.Columns) > 0 && len(j.ColumnList) > 0 {
		return keyErrorf("columns", "give a map or a list, not both")
	}
	for _, expression := range slices.AppendSeq(slices.Clone(j.ColumnList), maps.Values(j.Columns)) {
		if strings.TrimSpace(expression) == "" {
			return keyErrorf("columns", `an expression is empty; write "NULL" for a column that has no source`)
		}
		if err := checkBrackets(expression); err != nil {
			return keyErrorf("columns", "%w", err)
		}
	}
	if err := checkNames("columns", slices.Sorted(maps.Keys(j.Columns)), strings.ToLower); err != nil {
		return err
	}
	return checkNames("ignore_columns", j.IgnoreColumns, strings.TrimSpace)
}

func (j Job) checkTimes() error {
	if f := j.TimestampFormat; f != nil {
		for unit := timeformat.Year; unit < f.Finest(); unit++ {
			if !f.Shows(unit) {
				return keyErrorf("timestamp_format", "%q shows the %s but not the %s; write one such as %s",
					f, f.Finest(), unit, timeformat.DateTime)
			}
		}
	}
	keys := slices.Sorted(maps.Keys(j.Partition))
	for _, key := range keys {
		if _, err := parseTemplate(j.Partition[key]); err != nil {
			return keyErrorf("partition", "%s: %w", key, err)
		}
	}
	return checkNames("partition", keys, strings.ToLower)
}

func (j Job) checkMerge() error {
	if j.Merge == nil {
		return nil
	}
	if len(j.Merge.Key) == 0 {
		return keyErrorf("merge", "it has no key; write merge: {key: [id]}")
	}
	return checkNames("merge", j.Merge.Key, strings.ToLower)
}

// checkNames refuses names that are empty, or the same once folded.
func checkNames(key string, names []string, fold func(string) string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if strings.TrimSpace(name) == "" {
			return keyErrorf(key, "a name is empty")
		}
		if seen[fold(name)] {
			return keyErrorf(key, "%q is there twice; remove one", name)
		}
		seen[fold(name)] = true
	}
	return nil
}
