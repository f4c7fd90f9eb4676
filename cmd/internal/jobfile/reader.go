package jobfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Aliases can make a small file stand for an endless one, so reading is counted.
const (
	maxValues     = 1_000_000
	maxMergeDepth = 16
)

// entry is a key and its value.
type entry struct {
	key  string
	line int
	node *yaml.Node

	// readValue sets one of the rest.
	unset bool
	text  *string
	list  []string
	pairs []entry
}

// reader follows aliases and << merges, and checks shapes.
type reader struct {
	values int
	depth  int
}

// follow returns the node that an alias stands for.
func (r *reader) follow(node *yaml.Node) (*yaml.Node, error) {
	if r.values++; r.values > maxValues {
		return nil, errorAt(node.Line, "with its aliases, the file has more than the limit of %d values; split it", maxValues)
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" {
		return nil, errorAt(node.Line, "a value that starts with ! must be in quotes")
	}
	return node, nil
}

// mapping returns a map's entries in order, those merged in first. A blank value is an empty map.
func (r *reader) mapping(node *yaml.Node, what string) ([]entry, error) {
	node, err := r.follow(node)
	if err != nil || isBlank(node) {
		return nil, err
	}
	if node.Kind != yaml.MappingNode {
		return nil, errorAt(node.Line, "%s must be lines of \"key: value\", each with an ASCII colon and a space", what)
	}
	var merged, own []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, err := r.scalar(pair[0], "a key")
		if err != nil {
			return nil, err
		}
		if first, twice := lines[key]; twice {
			return nil, errorAt(pair[0].Line, "the key %s is already at line %d; remove one", show(key), first)
		}
		lines[key] = pair[0].Line
		if pair[0].Tag != "!!merge" {
			own = append(own, entry{key: key, line: pair[0].Line, node: pair[1]})
		} else if merged, err = r.merge(pair[1]); err != nil {
			return nil, err
		}
	}
	return overlay(merged, own), nil
}

func (r *reader) merge(node *yaml.Node) (merged []entry, err error) {
	if r.depth++; r.depth > maxMergeDepth {
		return nil, errorAt(node.Line, "<< is nested deeper than the limit of %d, or refers to itself", maxMergeDepth)
	}
	defer func() { r.depth-- }()
	sources := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		sources = node.Content
	}
	for _, source := range sources {
		entries, err := r.mapping(source, "what << merges")
		if err != nil {
			return nil, err
		}
		r.values += len(merged)
		merged = overlay(entries, merged)
	}
	return merged, nil
}

// scalar returns a value's text as it was typed, so that 007, no and NULL are not reinterpreted.
func (r *reader) scalar(node *yaml.Node, what string) (string, error) {
	node, err := r.follow(node)
	switch {
	case err != nil:
		return "", err
	case node.Kind != yaml.ScalarNode:
		return "", errorAt(node.Line, `%s must be a single value; put it in quotes if it starts with a brace, as in "{yyyyMMdd}"`, what)
	case isBlank(node):
		return "", errorAt(node.Line, "%s has no value; give one, and quote it if it starts with # or has a comma inside { }", what)
	}
	return node.Value, nil
}

// overlay returns over, after the entries of under that it does not replace.
func overlay(under, over []entry) []entry {
	replaced := make(map[string]bool, len(over))
	for _, e := range over {
		replaced[e.key] = true
	}
	return append(slices.DeleteFunc(slices.Clone(under), func(e entry) bool { return replaced[e.key] }), over...)
}
