package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chsql"
)

// CreateLike makes a table like the one that holds the source's rows, if none has that name.
// It has no TTL, and is neither replicated nor distributed.
func (c *Client) CreateLike(ctx context.Context, source *Table, name chsql.Name) error {
	d, err := c.Destination(ctx, source)
	if err != nil {
		return err
	}
	defer d.Close()
	return c.Exec(ctx, d.shards[0][0].archiveSQL(name))
}

func (d definition) archiveSQL(name chsql.Name) string {
	var columns, arguments []string
	for _, column := range d.columns.Split() {
		columns = append(columns, d.withoutTTL(column))
	}
	for _, argument := range d.arguments() {
		if argument[0].Kind != chsql.String { // else it is the replication path or the replica's name
			arguments = append(arguments, argument.In(d.sql))
		}
	}
	engine := strings.TrimPrefix(strings.TrimPrefix(d.engine, "Replicated"), "Shared")
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s(%s) %s",
		name.SQL(), joinList(columns), engine, joinList(arguments), d.withoutTTL(d.afterEngine()))
}

// withoutTTL spells a column or the table's clauses, in which only settings and a comment follow the TTL.
func (d definition) withoutTTL(tokens chsql.Tokens) string {
	start := keyword(tokens[1:], "TTL") + 1
	end := start + keyword(tokens[start:], "SETTINGS", "COMMENT")
	return strings.TrimSpace(tokens[:start].In(d.sql) + " " + tokens[end:].In(d.sql))
}

func (d definition) afterEngine() chsql.Tokens {
	return d.storage[keyword(d.storage, "PARTITION", "PRIMARY", "ORDER"):]
}

func (d definition) replicated() bool { return strings.HasPrefix(d.engine, "Replicated") }

// stagingSQL makes a table whose parts this one can take. It is a plain MergeTree, which has no replication path
// and keeps every row, so that they can be counted. It has the TTL, without which its parts would never expire.
func (d definition) stagingSQL(name chsql.Name) string {
	var settings []string
	if d.replicated() {
		// A replicated table passes over a part that it was given before, even after deleting its rows.
		settings = append(settings, "assign_part_uuids = 1")
	}
	if mergingEngine.MatchString(d.engine) {
		// FINAL takes a merged part to be free of duplicates.
		settings = append(settings, "max_bytes_to_merge_at_max_space_in_pool = 1", "max_bytes_to_merge_at_min_space_in_pool = 1")
	}
	clauses := d.afterEngine()
	comment := keyword(clauses, "COMMENT")
	sql := clauses[:comment].In(d.sql)
	if len(d.clause("SETTINGS")) == 0 && len(settings) > 0 {
		sql, settings = sql+" SETTINGS "+settings[0], settings[1:]
	}
	return strings.TrimSpace(fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = MergeTree %s %s",
		name.SQL(), d.columns.In(d.sql), joinList(slices.Insert(settings, 0, sql)), clauses[comment:].In(d.sql)))
}

// spreadSQL makes a Distributed table like this one, over another table of each shard.
func (d definition) spreadSQL(name, local chsql.Name) string {
	var arguments []string
	for _, argument := range d.arguments() {
		arguments = append(arguments, argument.In(d.sql))
	}
	arguments[2] = chsql.Literal(local.Table)
	return fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = Distributed(%s)", name.SQL(), d.columns.In(d.sql), joinList(arguments))
}
