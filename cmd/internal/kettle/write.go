package kettle

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const heading = "Made by ch2hive import-kettle. Kettle did not talk to Hive, so set CH2HIVE_HIVE or add a line:\n" +
	"hive: hive2://user@host:10000"

// Write prints a job file with the outcomes that have a job, and their notes. The others are named in a comment.
func Write(out io.Writer, outcomes []Outcome) error {
	comment := heading
	var whole []Outcome
	for _, o := range outcomes {
		if o.Err != nil {
			comment += "\nNOT IMPORTED: " + oneLine(fmt.Sprintf("%s: %v", o.Name, o.Err))
		} else {
			whole = append(whole, o)
		}
	}
	top, jobs := mapping(), mapping()
	shared := len(whole) > 0 && !slices.ContainsFunc(whole, func(o Outcome) bool { return o.job.clickHouse != whole[0].job.clickHouse })
	for _, o := range whole {
		if shared {
			o.job.clickHouse = ""
		}
		name := scalar(o.Name)
		name.HeadComment = strings.Join(o.Notes, "\n")
		jobs.Content = append(jobs.Content, name, o.job.node())
	}
	if shared {
		put(top, "clickhouse", scalar(whole[0].job.clickHouse))
	}
	top.Content = append(top.Content, scalar("jobs"), jobs)

	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&yaml.Node{Kind: yaml.DocumentNode, HeadComment: comment, Content: []*yaml.Node{top}}); err != nil {
		return err
	}
	return encoder.Close()
}

func (d draft) node() *yaml.Node {
	node := mapping()
	put(node, "clickhouse", scalar(d.clickHouse))
	put(node, "source", scalar(d.source))
	put(node, "query", scalar(d.query))
	put(node, "target", scalar(d.target))
	put(node, "date_column", scalar(d.dateColumn))
	put(node, "where", scalar(d.where))
	put(node, "partition", mapping(d.partition...))
	put(node, "timestamp_format", scalar(d.timestampFormat))
	if d.nullString != nil {
		node.Content = append(node.Content, scalar("null_string"), scalar(*d.nullString))
	}
	put(node, "columns", mapping(d.columns...))
	put(node, "columns", sequence(d.columnList))
	put(node, "ignore_columns", sequence(d.ignoreColumns))
	return node
}

// put leaves out a key whose value is empty.
func put(to *yaml.Node, key string, value *yaml.Node) {
	if value.Value != "" || len(value.Content) > 0 {
		to.Content = append(to.Content, scalar(key), value)
	}
}

func scalar(text string) *yaml.Node {
	node := new(yaml.Node)
	node.SetString(text)
	return node
}

func mapping(pairs ...pair) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, p := range pairs {
		put(node, p.key, scalar(p.value))
	}
	return node
}

func sequence(items []string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		node.Content = append(node.Content, scalar(item))
	}
	return node
}
