package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/fault"
)

// Selection is a set of rows and columns. All that takes one, but for Describe and Count, needs it described.
// Table, Query and Where may be changed afterwards, as long as the columns keep their types.
type Selection struct {
	// Table is the source, from DescribeTable or DescribeQuery.
	Table *Table
	// Query, unless empty, is read in place of the one that Table was described from: the same query for another day.
	Query string
	// Columns are all of Table's if empty.
	Columns []Column
	// Where holds conditions that must all be true.
	Where []string

	// shards, unless empty, limits a piece to these shards of a Distributed table.
	shards []int
}

// Column is one column of a Selection.
type Column struct {
	// Name is for messages. With no Expr, it names a column of the source.
	Name string
	Expr string

	// Source, set by Describe, is ClickHouse's type for Expr, with aggregate states finalized.
	Source chtype.Type
	// Type, set by Describe, is what Unpack gives. Its Name is Source's.
	Type batch.Type

	// value gives Source. plain gives wire, which the decoder knows.
	value, plain string
	wire         chtype.Type
}

// Value returns the SQL for a described column's values, of type Source.
func (c Column) Value() string { return c.value }

// Plain returns the SQL for a described column's values as they are read: Value, with exotic types converted.
func (c Column) Plain() string { return c.plain }

// Filtered returns the selection with one more condition.
func (s Selection) Filtered(condition string) Selection {
	s.Where = append(slices.Clip(s.Where), condition)
	return s
}

// From returns the FROM and WHERE clauses, for a query of the caller's own.
func (s Selection) From() string {
	if len(s.shards) > 0 {
		var numbers []string
		for _, number := range s.shards {
			numbers = append(numbers, strconv.Itoa(number))
		}
		s = s.Filtered("_shard_num IN (" + joinList(numbers) + ")")
	}
	return s.from(s.Table.Name)
}

// from reads the rows from a table of this name, unless they come from a query.
func (s Selection) from(table chsql.Name) string {
	var sql strings.Builder
	switch {
	case s.Query != "":
		sql.WriteString("FROM " + chsql.Group(s.Query))
	case s.Table.query != "":
		sql.WriteString("FROM " + chsql.Group(s.Table.query))
	case s.Table.Final && !s.Table.finalInView:
		sql.WriteString("FROM " + table.SQL() + " FINAL")
	default:
		sql.WriteString("FROM " + table.SQL())
	}
	if s.Table.Final && len(s.Table.summed) > 0 {
		var columns []string
		for _, name := range s.Table.summed {
			columns = append(columns, chsql.Ident(name))
		}
		s = s.Filtered("NOT ignore(" + joinList(columns) + ")")
	}
	// Some servers let a cancel row that has no partner through FINAL.
	if s.Table.Final && s.Table.Sign != "" && !s.Table.finalInView {
		s = s.Filtered(chsql.Ident(s.Table.Sign) + " > 0")
	}
	keyword := " WHERE "
	for _, condition := range s.Where {
		if strings.TrimSpace(condition) != "" {
			sql.WriteString(keyword + chsql.Group(condition))
			keyword = " AND "
		}
	}
	return sql.String()
}

// alias names a column of the result. A name of the user's could hide the source's own column from the other expressions.
func alias(i int) string { return fmt.Sprintf("ch2hive_%d", i) }

func (s Selection) selectList() string {
	list := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		list[i] = column.plain + " AS " + alias(i)
	}
	return strings.Join(list, ", ")
}

// Request gives a query the settings that every look at the rows must share.
func (s Selection) Request(sql string) chconn.Request {
	hints := map[string]string{}
	if s.Table.cluster != nil {
		hints[staleReplicasSetting] = "0"
	}
	if s.Table.maySkipShards {
		// Only a query's own clause outranks the table's setting.
		sql += " SETTINGS skip_unavailable_shards = 0"
	}
	if s.Table.Final {
		// Real merges stay within a partition. Across them, a later day's row would hide one that ClickHouse keeps for good.
		hints["do_not_merge_across_partitions_select_final"] = "1"
	}
	if s.Table.Final && s.Table.finalInView {
		hints["final"] = "1"
	}
	return chconn.Request{SQL: sql, Hints: hints}
}

// Describe returns the selection with its columns' types. It fails on SQL that the server rejects,
// and on a type that cannot be read exactly.
func (c *Client) Describe(ctx context.Context, s Selection) (Selection, error) {
	s.Columns = slices.Clone(s.Columns)
	if len(s.Columns) == 0 {
		for _, column := range s.Table.Columns {
			s.Columns = append(s.Columns, Column{Name: column.Name})
		}
	}
	for i, column := range s.Columns {
		s.Columns[i] = Column{Name: column.Name, Expr: column.Expr, plain: chsql.Ident(column.Name)}
		if column.Expr != "" {
			s.Columns[i].plain = chsql.Group(column.Expr)
		}
	}
	// Plain types take one round, exotic ones two, and states that finalize to exotic ones three.
	for settled := false; !settled; {
		described, err := describe(ctx, c.Conn, chsql.Group("SELECT "+s.selectList()+" "+s.From()))
		if err != nil {
			return Selection{}, err
		}
		if len(described) != len(s.Columns) {
			return Selection{}, fault.Usage.Errorf("%d expressions give %d columns. Fix: give one expression for each column", len(s.Columns), len(described))
		}
		settled = true
		for i := range s.Columns {
			if err := s.Columns[i].learn(described[i].Type); err != nil {
				return Selection{}, err
			}
			settled = settled && described[i].Type.IsPlain()
		}
	}
	return s, nil
}

// learn takes the type that the column's SQL gives so far, and converts the SQL if that is not plain.
func (c *Column) learn(t chtype.Type) error {
	if c.value == "" && !t.HasState() {
		c.Source, c.value = t, c.plain
	}
	plain, err := t.Plain(c.plain)
	if err == nil && !t.IsPlain() && t.Name == c.wire.Name {
		err = fmt.Errorf("type %s cannot be read exactly", t.Name)
	}
	if err != nil {
		return fault.Refused.Errorf("column %s: %w. Fix: give it an expression under `columns`, or list it in `ignore_columns`", c.Name, err)
	}
	c.plain, c.wire = plain, t
	if t.IsPlain() {
		c.Type = t.Batch()
		c.Type.Name = c.Source.Name
	}
	return nil
}
