package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/fault"
)

// Table is a table, a view or a query. Its keys, TTLs and Final are those of the table that holds the rows.
type Table struct {
	// Name has its Database. It is empty for a query.
	Name chsql.Name
	// Engine is the table's own, such as Distributed.
	Engine string
	// Columns include the MATERIALIZED and ALIAS ones, which SELECT * leaves out.
	Columns []TableColumn
	// PartitionColumns and SortingColumns name the columns that those keys mention.
	PartitionColumns, SortingColumns []string
	// Merges says that the engine merges rows with the same key, and Final that it is read so.
	Merges, Final bool
	// Sign is the column of a Collapsing engine.
	Sign string

	query string
	// finalInView says that the merging table is behind a view, where only a setting can ask for FINAL.
	finalInView bool
	// summed are the columns that every query with FINAL must read.
	summed []string
	// adding is the table that holds the rows, if its merges add them up.
	adding *definition
	// maySkipShards says that a Distributed table's own settings may let it leave out a shard.
	maySkipShards bool
	sortingKey    []string
	ttls          []ttl
	cluster       *cluster
	// replicated names the tables that may lag behind their other replicas.
	replicated []chsql.Name
}

// TableColumn is a column as its table declares it.
type TableColumn struct {
	Name    string
	Type    chtype.Type
	Comment string
	// DefaultKind is DEFAULT, MATERIALIZED, ALIAS or empty.
	DefaultKind string
}

// Column finds a column by its exact name.
func (t *Table) Column(name string) (TableColumn, bool) {
	i := slices.IndexFunc(t.Columns, func(c TableColumn) bool { return c.Name == name })
	if i < 0 {
		return TableColumn{}, false
	}
	return t.Columns[i], true
}

// HasTTL reports whether ClickHouse may delete or change any of the rows as they age.
func (t *Table) HasTTL() bool { return len(t.ttls) > 0 }

// DescribeTable describes the table or view of this name, in two round trips for a plain table.
// It refuses a queue, which reading would empty.
func (c *Client) DescribeTable(ctx context.Context, name string) (*Table, error) {
	parsed, err := chsql.ParseName(name)
	if err != nil {
		return nil, err
	}
	t := &Table{}
	if t.Columns, err = describe(ctx, c.Conn, parsed.SQL()); err != nil {
		return nil, err
	}
	d, err := c.define(ctx, parsed)
	if err != nil {
		return nil, err
	}
	t.Name, t.Engine = d.name, d.engine
	if err := (walk{client: c, table: t, catalog: systemTables}).visit(ctx, d); err != nil {
		return nil, err
	}
	return t, nil
}

// DescribeQuery describes a SELECT. The tables that it names lend it their TTLs, and must not be queues.
func (c *Client) DescribeQuery(ctx context.Context, sql string) (*Table, error) {
	t := &Table{query: sql}
	var err error
	if t.Columns, err = describe(ctx, c.Conn, chsql.Group(sql)); err != nil {
		return nil, err
	}
	if err := (walk{client: c, table: t, catalog: systemTables}).visitQuery(ctx, chsql.Scan(sql), ""); err != nil {
		return nil, err
	}
	return t, nil
}

// describe lists the columns that can be selected from a table or a sub-query.
func describe(ctx context.Context, conn *chconn.Conn, source string) ([]TableColumn, error) {
	rows, err := conn.Query(ctx, "DESCRIBE TABLE "+source)
	if err != nil {
		return nil, err
	}
	var columns []TableColumn
	for _, row := range rows {
		// Each row has a name, a type, a default's kind and expression and, on all but the oldest servers, a comment.
		row = append(row, "", "", "", "")
		t, err := chtype.Parse(row[1])
		if err != nil {
			return nil, fault.Refused.Errorf("column %s: %w", row[0], err)
		}
		if row[2] != "EPHEMERAL" {
			columns = append(columns, TableColumn{Name: row[0], Type: t, DefaultKind: row[2], Comment: row[4]})
		}
	}
	if len(columns) == 0 {
		return nil, chconn.Interrupted(fmt.Errorf("ClickHouse at %s described no columns", conn.Address()))
	}
	return columns, nil
}

// mentioned lists the columns that an expression refers to.
func (t *Table) mentioned(expr chsql.Tokens) []string {
	var names []string
	for _, column := range t.Columns {
		if expr.Mentions(column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}

func joinList(items []string) string { return strings.Join(items, ", ") }
