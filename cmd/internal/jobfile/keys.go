package jobfile

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"ch2hive/export/job"
)

// A key takes a single value if job.Set does. These take a list or a map, instead or as well.
var (
	textKeys  = job.TextKeys()
	listKeys  = []string{"source", "columns", "ignore_columns"}
	mapKeys   = []string{"columns", "partition", "settings", "hive_settings", "merge"}
	mergeKeys = []string{"key", "deleted"}
	allKeys   = slices.Compact(slices.Sorted(slices.Values(slices.Concat(textKeys, listKeys, mapKeys))))
)

// job reads the keys of a job, or of defaults.
func (r *reader) job(node *yaml.Node, what string) ([]entry, error) {
	entries, err := r.mapping(node, what)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		if !slices.Contains(allKeys, e.key) {
			return nil, unknownKey(e, allKeys)
		}
		if err := r.readValue(&entries[i]); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// readValue checks that a job's key has a value of the right shape, and stores it in e.
func (r *reader) readValue(e *entry) error {
	node, err := r.follow(e.node)
	switch {
	case err != nil:
	case node.Tag == "!!null" && node.Value == "~":
		e.unset = true
	case node.Tag == "!!null":
		err = errorAt(e.line, `%s has no value; give one (in quotes for "" or "NULL"), or write ~ for the default`, e.key)
	case node.Kind == yaml.SequenceNode && slices.Contains(listKeys, e.key):
		err = r.readList(e, node)
	case slices.Contains(mapKeys, e.key):
		err = r.readPairs(e, node)
	default:
		err = r.readText(e, e.key)
	}
	return err
}

func (r *reader) readText(e *entry, what string) error {
	text, err := r.scalar(e.node, what)
	e.text = &text
	return err
}

func (r *reader) readList(e *entry, node *yaml.Node) error {
	for _, item := range node.Content {
		text, err := r.scalar(item, "an item of "+e.key)
		if err != nil {
			return err
		}
		e.list = append(e.list, text)
	}
	return nil
}

func (r *reader) readPairs(e *entry, node *yaml.Node) (err error) {
	if e.pairs, err = r.mapping(node, e.key); err != nil {
		return err
	}
	for i := range e.pairs {
		pair := &e.pairs[i]
		if node, err = r.follow(pair.node); err != nil {
			return err
		}
		switch {
		case e.key == "merge" && !slices.Contains(mergeKeys, pair.key):
			err = unknownKey(*pair, mergeKeys)
		case e.key == "merge" && pair.key == "key" && node.Kind == yaml.SequenceNode:
			err = r.readList(pair, node)
		default:
			err = r.readText(pair, show(pair.key)+" in "+e.key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
