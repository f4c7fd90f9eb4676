package clickhouse

import (
	"context"
	"slices"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

const systemTables = "system.tables"

// definition is a table's CREATE statement. It is the one place where every version gives keys and TTLs.
type definition struct {
	name   chsql.Name
	engine string
	uuid   string
	sql    string
	// columns is the list in parentheses, storage runs from ENGINE to the end or to a view's AS, and query follows that.
	columns, storage, query chsql.Tokens
	// target is where a materialized view writes, if it says TO.
	target chsql.Name
}

func (c *Client) define(ctx context.Context, name chsql.Name) (definition, error) {
	found, err := c.defineIn(ctx, systemTables, name)
	if err != nil {
		return definition{}, err
	}
	return found[0], nil
}

// defineIn reads one table's definition from a catalog, which is system.tables here, or on the shards, which each give one.
func (c *Client) defineIn(ctx context.Context, catalog string, name chsql.Name) ([]definition, error) {
	found, err := c.definitions(ctx, catalog, named(name))
	if err == nil && len(found) == 0 {
		return nil, fault.Usage.Errorf("ClickHouse does not show table %s, whose engine and TTL must be known. Fix: GRANT SHOW TABLES ON %s, if it exists", name, name.SQL())
	}
	return found, err
}

func named(name chsql.Name) string { return name.Matches("name") }

func (c *Client) definitions(ctx context.Context, catalog, condition string) ([]definition, error) {
	uuid := "''"
	if c.Version().AtLeast(20, 5) {
		uuid = "toString(uuid)"
	}
	rows, err := c.Query(ctx, "SELECT database, name, engine, create_table_query, "+uuid+" FROM "+catalog+" WHERE "+condition)
	found := make([]definition, len(rows))
	for i, row := range rows {
		found[i] = parseDefinition(row[3])
		found[i].name, found[i].engine, found[i].uuid = chsql.Name{Database: row[0], Table: row[1]}, row[2], row[4]
	}
	return found, err
}

func parseDefinition(sql string) definition {
	d := definition{sql: sql}
	tokens := chsql.Scan(sql)
	open := tokens.Index("(")
	if to := keyword(tokens[:open], "TO"); to < open {
		d.target, _ = nameAt(tokens[to+1:])
	}
	d.columns = tokens.Inside()
	rest := tokens[tokens.Index(")"):]
	as := keyword(rest, "AS")
	d.storage, d.query = rest[keyword(rest[:as], "ENGINE"):as], rest[min(as+1, len(rest)):]
	return d
}

// keyword finds a keyword outside brackets. The server prints keywords in capitals, so a column named ttl is none.
func keyword(tokens chsql.Tokens, words ...string) int {
	for i, t := range tokens {
		if t.Kind == chsql.Word && t.Depth == tokens[0].Depth && slices.Contains(words, t.Text) && (i == 0 || !tokens[i-1].Is(".")) {
			return i
		}
	}
	return len(tokens)
}

// nameAt reads a table's name from the start of tokens, and returns what follows.
func nameAt(tokens chsql.Tokens) (chsql.Name, chsql.Tokens) {
	switch {
	case len(tokens) == 0 || !tokens[0].IsName():
		return chsql.Name{}, tokens
	case len(tokens) >= 3 && tokens[1].Is("."):
		return chsql.Name{Database: tokens[0].Text, Table: tokens[2].Text}, tokens[3:]
	}
	return chsql.Name{Table: tokens[0].Text}, tokens[1:]
}

// clause returns the part of the storage definition that begins with these words, without them.
func (d definition) clause(words ...string) chsql.Tokens {
	start := min(keyword(d.storage, words[0])+len(words), len(d.storage))
	rest := d.storage[start:]
	return rest[:keyword(rest, "PARTITION", "PRIMARY", "ORDER", "SAMPLE", "TTL", "SETTINGS", "COMMENT")]
}

// arguments returns the engine's arguments.
func (d definition) arguments() []chsql.Tokens {
	return d.clause("ENGINE", "=").Inside().Split()
}

// argument returns an engine's argument that is a name or a string.
func (d definition) argument(i int) string {
	if args := d.arguments(); i < len(args) {
		return args[i][len(args[i])-1].Text
	}
	return ""
}

// keys returns the partition key and the parts of the sorting key.
func (d definition) keys() (partition chsql.Tokens, sorting []chsql.Tokens) {
	partition, order := d.clause("PARTITION", "BY"), d.clause("ORDER", "BY")
	if len(order) == 0 {
		// The old syntax is MergeTree(date, key, granularity), after any replication path and name.
		args := slices.DeleteFunc(d.arguments(), func(arg chsql.Tokens) bool { return arg[0].Kind == chsql.String })
		if len(args) >= 3 {
			return args[0], nil
		}
		return partition, nil
	}
	if (order[0].Is("(") || order[0].Is("tuple")) && order.Index(")") == len(order)-1 {
		order = order.Inside()
	}
	return partition, order.Split()
}
