package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

const maxIndirection = 16

var queueEngines = []string{"Kafka", "RabbitMQ", "NATS", "FileLog", "S3Queue", "AzureQueue"}

// walk follows views and Distributed tables down to the tables that hold the rows, and notes what they say in table.
type walk struct {
	client *Client
	table  *Table
	// catalog is where definitions are found.
	catalog string
	depth   int
	// inQuery is set below a SELECT, which may rename columns and which FINAL does not pass.
	inQuery bool
	// grouped is set below a SELECT that aggregates.
	grouped bool
}

func (w walk) visit(ctx context.Context, d definition) error {
	if w.depth++; w.depth > maxIndirection {
		return fault.Usage.Errorf("%s is behind more than %d views and tables. Fix: name the table that holds the rows", d.name, maxIndirection)
	}
	switch {
	case slices.Contains(queueEngines, d.engine):
		return w.refuseQueue(ctx, d)
	case d.engine == "Distributed":
		return w.visitShards(ctx, d)
	case d.engine == "MaterializedView":
		return w.visitName(ctx, d.storedIn())
	case d.engine == "Buffer":
		if d.argument(1) == "" {
			return nil
		}
		return w.visitName(ctx, chsql.Name{Database: cmp.Or(d.argument(0), d.name.Database), Table: d.argument(1)})
	case d.engine == "Merge":
		return w.visitMerged(ctx, d)
	case d.engine == "View":
		return w.visitQuery(ctx, d.query, d.name.Database)
	case strings.HasSuffix(d.engine, "MergeTree"):
		w.note(d)
		return w.noteMerging(d)
	}
	return nil
}

func (w walk) visitName(ctx context.Context, name chsql.Name) error {
	found, err := w.client.defineIn(ctx, w.catalog, name)
	return cmp.Or(err, w.visitEach(ctx, found))
}

func (w walk) visitAll(ctx context.Context, condition string) error {
	found, err := w.client.definitions(ctx, w.catalog, condition)
	return cmp.Or(err, w.visitEach(ctx, found))
}

func (w walk) visitEach(ctx context.Context, found []definition) error {
	for _, d := range found {
		if err := w.visit(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// visitQuery visits the tables after FROM and JOIN. A name that is no table's, such as one from WITH, finds nothing.
func (w walk) visitQuery(ctx context.Context, query chsql.Tokens, database string) error {
	var conditions []string
	for i, token := range query {
		if name, _ := nameAt(query[i+1:]); name.Table != "" && (token.Is("FROM") || token.Is("JOIN")) {
			name.Database = cmp.Or(name.Database, database)
			conditions = append(conditions, named(name))
		}
	}
	if len(conditions) == 0 {
		return nil
	}
	w.inQuery = true
	w.grouped = w.grouped || slices.ContainsFunc(query, func(t chsql.Token) bool { return t.Is("GROUP") || t.Is("sum") })
	return w.visitAll(ctx, strings.Join(conditions, " OR "))
}

func (w walk) visitMerged(ctx context.Context, d definition) error {
	args := d.arguments()
	database := "database = " + chsql.Literal(d.name.Database)
	if len(args) == 2 && args[0][0].Is("REGEXP") {
		database = "match(database, " + args[0].Inside().In(d.sql) + ")"
	} else if len(args) == 2 {
		database = "database = " + chsql.Literal(d.argument(0))
	}
	return w.visitAll(ctx, fmt.Sprintf("%s AND match(name, %s) AND NOT (%s)", database, chsql.Literal(d.argument(max(len(args)-1, 0))), named(d.name)))
}

// visitShards finds the shards' table on this server or, if this one only passes queries on, on the shards.
func (w walk) visitShards(ctx context.Context, d definition) error {
	local := chsql.Name{Database: d.argument(1), Table: d.argument(2)}
	if w.depth == 1 && !w.inQuery {
		w.table.cluster = &cluster{name: d.argument(0), local: local}
	}
	w.table.maySkipShards = w.client.Version().AtLeast(23, 12)
	local.Database = cmp.Or(local.Database, d.name.Database)
	found, err := w.client.definitions(ctx, w.catalog, named(local)+" AND NOT ("+named(d.name)+")")
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return w.visit(ctx, found[0])
	}
	w.catalog = "cluster(" + chsql.Literal(d.argument(0)) + ", system, tables)"
	if err := w.visitName(ctx, local); err != nil {
		return fmt.Errorf("looking on the shards for %s, which holds the rows of %s: %w", local, d.name, err)
	}
	return nil
}

// storedIn names the table that holds a materialized view's rows.
func (d definition) storedIn() chsql.Name {
	switch {
	case d.target.Table != "":
		return chsql.Name{Database: cmp.Or(d.target.Database, d.name.Database), Table: d.target.Table}
	case strings.Trim(d.uuid, "0-") != "":
		return chsql.Name{Database: d.name.Database, Table: ".inner_id." + d.uuid}
	}
	return chsql.Name{Database: d.name.Database, Table: ".inner." + d.name.Table}
}

// note records a table that holds rows.
func (w walk) note(d definition) {
	t := w.table
	for _, rule := range d.ttls() {
		rule.hidden = w.inQuery
		t.ttls = append(t.ttls, rule)
	}
	if strings.HasPrefix(d.engine, "Replicated") {
		t.replicated = append(t.replicated, d.name)
	}
	if w.inQuery {
		return
	}
	partition, sorting := d.keys()
	t.PartitionColumns, t.SortingColumns, t.sortingKey = t.mentioned(partition), nil, nil
	for _, part := range sorting {
		t.sortingKey = append(t.sortingKey, part[:keyword(part, "ASC", "DESC")].In(d.sql))
		for _, name := range t.mentioned(part) {
			if !slices.Contains(t.SortingColumns, name) {
				t.SortingColumns = append(t.SortingColumns, name)
			}
		}
	}
}

func (w walk) refuseQueue(ctx context.Context, queue definition) error {
	views, err := w.client.definitions(ctx, w.catalog, "engine = 'MaterializedView' AND position(create_table_query, "+chsql.Literal(queue.name.Table)+") > 0")
	if err != nil {
		return err
	}
	var filled []string
	for _, view := range views {
		from := view.query[min(keyword(view.query, "FROM")+1, len(view.query)):]
		if name, _ := nameAt(from); name.Table == queue.name.Table && cmp.Or(name.Database, view.name.Database) == queue.name.Database {
			filled = append(filled, cmp.Or(view.target, view.name).String())
		}
	}
	fix := "fill a MergeTree table from it with a materialized view, and read that"
	if len(filled) > 0 {
		fix = "read " + strings.Join(filled, " or ") + ", which its view fills"
	}
	return fault.Refused.Errorf("%s is a %s table, and reading it would consume its messages. Fix: %s", queue.name, queue.engine, fix)
}
