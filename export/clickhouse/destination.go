package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

// Destination is a table whose rows are to be replaced, with every server that stores them. Always Close it.
type Destination struct {
	client *Client
	table  *Table
	entry  definition
	// shards has each shard's replicas. A table that is not Distributed has one, on the client's own server.
	shards [][]store
}

// store is a table that holds rows, on one server.
type store struct {
	*Client
	definition
}

// Destination refuses a table that cannot take rows from a staging table, and fails if one of its servers is out of reach.
func (c *Client) Destination(ctx context.Context, t *Table) (_ *Destination, err error) {
	d := &Destination{client: c, table: t}
	defer func() {
		if err != nil {
			d.Close()
		}
	}()
	if d.entry, err = c.define(ctx, t.Name); err != nil {
		return nil, err
	}
	if d.entry.engine != "Distributed" {
		d.shards = [][]store{{{c, d.entry}}}
	} else if err := d.connectShards(ctx); err != nil {
		return nil, err
	}
	for _, s := range d.stores() {
		if !strings.HasSuffix(s.engine, "MergeTree") || len(s.clause("ORDER", "BY")) == 0 {
			return nil, fault.Refused.Errorf("%s is a %s, and rows can be swapped only into a MergeTree with an ORDER BY. Fix: create such a table, and name it with --into", s.name, s.engine)
		}
	}
	return d, nil
}

func (d *Destination) connectShards(ctx context.Context) error {
	of := d.table.cluster
	shards, err := d.client.shards(ctx, of)
	if err != nil {
		return err
	}
	if len(shards) == 0 || of.local.Database == "" {
		return fault.Refused.Errorf("cannot tell where the shards of %s are. Fix: GRANT SELECT ON system.clusters, and name a database in the table's engine", d.table.Name)
	}
	d.shards = make([][]store, len(shards))
	for i, sh := range shards {
		for _, address := range sh.replicas {
			conn, err := d.client.Peer(ctx, address.host, address.port)
			if err != nil {
				return fmt.Errorf("every server of %s is needed, and shard %d lacks one: %w", d.table.Name, sh.number, err)
			}
			d.shards[i] = append(d.shards[i], store{Client: &Client{Conn: conn}})
			s := &d.shards[i][len(d.shards[i])-1]
			if s.definition, err = s.define(ctx, of.local); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Destination) stores() []store { return slices.Concat(d.shards...) }

// Close ends the connections to the shards.
func (d *Destination) Close() {
	for _, s := range d.stores() {
		if s.Client != d.client {
			s.Close()
		}
	}
}

// CheckReplication refuses a table whose database would repeat the swap on other servers,
// and fails on a replica that lags, since it would not count the rows that the swap takes from the others.
func (d *Destination) CheckReplication(ctx context.Context) error {
	for _, s := range d.stores() {
		row, err := s.Row(ctx, chconn.Request{SQL: "SELECT count() FROM system.databases WHERE engine = 'Replicated' AND name = " + chsql.Literal(s.name.Database)})
		if err != nil {
			return err
		}
		if row[0] != "0" {
			return fault.Refused.Errorf("%s is in a Replicated database, whose other shards would replace their rows with none. Fix: restore --into a table of an Atomic database", s.name)
		}
		if err := checkLag(ctx, s.Conn, d.table.replicated); err != nil {
			return err
		}
	}
	return nil
}

// Views names the materialized views that an INSERT into the table would feed, and that a swap does not.
func (d *Destination) Views(ctx context.Context) ([]string, error) {
	var views []string
	for _, s := range append(d.stores(), store{d.client, d.entry}) {
		rows, err := s.Query(ctx, "SELECT concat(ch2hive_database, '.', ch2hive_view) FROM system.tables "+
			"ARRAY JOIN dependencies_database AS ch2hive_database, dependencies_table AS ch2hive_view WHERE "+named(s.name))
		if err != nil {
			return nil, err
		}
		views = append(views, slices.Concat(rows...)...)
	}
	slices.Sort(views)
	return slices.Compact(views), nil
}

// Overwritten returns a stored column that the load would not bring back as the scope's rows have it now, or nothing.
// That is one which no input fills, and which holds other values than its constant or its default.
func (d *Destination) Overwritten(ctx context.Context, load Load, scope Scope) (string, error) {
	for _, s := range d.stores() {
		columns, err := s.Query(ctx, "SELECT name, type, default_expression FROM system.columns WHERE "+s.name.Matches("table")+
			" AND default_kind NOT IN ('ALIAS', 'EPHEMERAL') AND name NOT IN ("+chsql.Literals(load.Filled())+")")
		if err != nil {
			return "", err
		}
		for _, column := range columns {
			name, coming := chsql.Ident(column[0]), column[2]
			if constant, ok := load.Constants[column[0]]; ok {
				coming = chsql.Literal(constant)
			} else if coming == "" {
				coming = "defaultValueOfArgumentType(" + name + ")"
			}
			changes := fmt.Sprintf("toString(tuple(%s)) != toString(tuple(%s))", name, cast(coming, column[1]))
			rows, err := s.Count(ctx, rowsOf(s.name, scope.String(), changes))
			if err != nil && fault.KindOf(err) != fault.Usage {
				return "", err
			}
			if err != nil { // such as a default that only an INSERT can work out
				rows, err = s.Count(ctx, rowsOf(s.name, scope.String()))
			}
			if err != nil || rows > 0 {
				return column[0], err
			}
		}
	}
	return "", nil
}

// rowsOf selects a table's rows as they are stored, without FINAL.
func rowsOf(table chsql.Name, where ...string) Selection {
	return Selection{Table: &Table{Name: table}, Where: where}
}
