package jobfile

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ch2hive/export/job"
)

// rivals are keys of which a job has only one, so that giving either sets aside the other from a weaker place.
var rivals = map[string]string{"source": "query", "query": "source"}

// pathKeys are relative to the job file, since a scheduler runs each task in a directory of its own.
var pathKeys = []string{"clickhouse_password_file", "hive_password_file", "metrics_dir"}

// Job builds and validates the job of that name. With no name, it takes only the connections and defaults.
//
// overrides, from flags and the environment, maps keys to text as job.Set takes it. They beat the file, whose values
// for those keys are not even read.
func (f *File) Job(name string, overrides map[string]string) (job.Job, error) {
	named, err := f.withDefaults(name)
	if err != nil {
		return job.Job{}, err
	}
	named.entries = slices.DeleteFunc(named.entries, func(e entry) bool {
		_, overridden := overrides[e.key]
		_, rivalled := overrides[rivals[e.key]]
		return e.unset || overridden || rivalled
	})
	j := job.Job{Name: name}
	for _, e := range named.entries {
		if err := f.apply(&j, e); err != nil {
			return job.Job{}, f.locate(lineError{err, e.line})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		if err := j.Set(key, overrides[key]); err != nil {
			return job.Job{}, err
		}
	}
	if err := j.Validate(); err != nil {
		return job.Job{}, f.blame(named, err)
	}
	return j, nil
}

// Text returns the single value that the file gives a job's key, as it is written there.
func (f *File) Text(name, key string) (text string, ok bool) {
	named, _ := f.withDefaults(name)
	if e := lookUp(named.entries, key); e.text != nil {
		return *e.text, true
	}
	return "", false
}

func (f *File) withDefaults(name string) (named namedJob, err error) {
	if name != "" {
		if named, err = f.find(name); err != nil {
			return namedJob{}, err
		}
	}
	own := slices.Clone(named.entries)
	for i, e := range own {
		if (e.key == "settings" || e.key == "hive_settings") && !e.unset {
			own[i].pairs = overlay(lookUp(f.defaults, e.key).pairs, e.pairs)
		}
	}
	defaults := slices.DeleteFunc(slices.Clone(f.defaults), func(e entry) bool { return lookUp(own, rivals[e.key]).key != "" })
	named.entries = overlay(defaults, own)
	return named, nil
}

func lookUp(entries []entry, key string) entry {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return entries[i]
	}
	return entry{}
}

// blame gives err the line of the key that it is about, else that of the job.
func (f *File) blame(named namedJob, err error) error {
	line := named.line
	if keyErr, ok := errors.AsType[*job.KeyError](err); ok && lookUp(named.entries, keyErr.Key).line > 0 {
		line = lookUp(named.entries, keyErr.Key).line
	}
	if line == 0 {
		return err
	}
	return f.locate(lineError{err, line})
}

func (f *File) apply(j *job.Job, e entry) error {
	if e.text != nil {
		return f.applyText(j, e.key, *e.text)
	}
	list, pairs, err := e.expanded()
	if err != nil {
		return fmt.Errorf("%s: %w", e.key, err)
	}
	switch e.key {
	case "source":
		j.Sources = list
	case "ignore_columns":
		j.IgnoreColumns = list
	case "columns":
		j.ColumnList, j.Columns = list, pairs
	case "partition":
		j.Partition = pairs
	case "settings":
		j.Settings = pairs
	case "hive_settings":
		j.HiveSettings = pairs
	case "merge":
		j.Merge = &job.Merge{Deleted: pairs["deleted"]}
		j.Merge.Key, _, err = lookUp(e.pairs, "key").expanded()
	}
	return err
}

func (f *File) applyText(j *job.Job, key, written string) error {
	expand := expandText
	if key == "clickhouse" || key == "hive" {
		expand = expandURL
	}
	text, err := expand(written)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if slices.Contains(pathKeys, key) && text != "" && !filepath.IsAbs(text) {
		text = filepath.Join(filepath.Dir(f.path), text)
	}
	err = j.Set(key, text)
	if err != nil && text != "" && (text != written || strings.Contains(text, "://")) {
		return fmt.Errorf("%s: the value is not valid for this key; it is not shown, as a variable or URL in it may be secret", key)
	}
	return err
}

// expanded returns the entry's items, or its pairs that have a single value, with variables replaced.
func (e entry) expanded() (list []string, pairs map[string]string, err error) {
	list = slices.Clone(e.list)
	if e.text != nil {
		list = []string{*e.text}
	}
	for i := range list {
		if list[i], err = expandText(list[i]); err != nil {
			return nil, nil, err
		}
	}
	for _, pair := range e.pairs {
		if pair.text == nil {
			continue
		}
		if pairs == nil {
			pairs = map[string]string{}
		}
		if pairs[pair.key], err = expandText(*pair.text); err != nil {
			return nil, nil, err
		}
	}
	return list, pairs, nil
}
