package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

const (
	// stagingPrefix begins the name of every staging table, and marks the statements that swap one in.
	stagingPrefix = "_ch2hive_staging_"
	dropTime      = 20 * time.Second
)

// Staging is a copy of a Destination's tables, for rows that are not yet known to be whole. Always Drop it.
type Staging struct {
	*Destination
	name string
	// loaded, set by Reconcile, has the stores whose staged rows are to be swapped in: at least one of each shard.
	loaded [][]store
	// rows counts each shard's.
	rows []int64
}

// Stage creates empty tables whose names hold the label, which must never be used again. It returns them after an error too.
func (d *Destination) Stage(ctx context.Context, label string) (*Staging, error) {
	s := &Staging{Destination: d, name: stagingPrefix + label}
	for _, t := range d.stores() {
		if err := t.Exec(ctx, t.stagingSQL(s.beside(t))); err != nil {
			return s, err
		}
	}
	if d.table.cluster == nil {
		return s, nil
	}
	return s, d.client.Exec(ctx, d.entry.spreadSQL(s.Table().Name, s.beside(d.shards[0][0])))
}

func (s *Staging) beside(t store) chsql.Name {
	return chsql.Name{Database: t.name.Database, Table: s.name}
}

// Table is the one through which all staged rows go in, each to the shard that the sharding key names.
func (s *Staging) Table() *Table {
	t := &Table{Name: chsql.Name{Database: s.table.Name.Database, Table: s.name}, Columns: s.table.Columns}
	if s.table.cluster != nil {
		t.Name.Table += "_all"
	}
	return t
}

// Drop removes the staging tables, even if ctx has been cancelled.
func (s *Staging) Drop(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTime)
	defer cancel()
	if s.table.cluster != nil {
		err = s.client.drop(ctx, s.Table().Name)
	}
	for _, t := range s.stores() {
		err = errors.Join(err, t.drop(ctx, s.beside(t)))
	}
	return err
}

func (c *Client) drop(ctx context.Context, name chsql.Name) error {
	return c.Exec(ctx, "DROP TABLE IF EXISTS "+name.SQL())
}

// Sweep drops the staging tables whose labels begin with prefix and are not in use. It asks that only after listing them.
func (d *Destination) Sweep(ctx context.Context, prefix string, inUse func(label string) (bool, error)) error {
	for _, t := range append(d.stores(), store{Client: d.client}) {
		found, err := t.Query(ctx, "SELECT database, name FROM system.tables WHERE startsWith(name, "+chsql.Literal(stagingPrefix+prefix)+")")
		for _, row := range found {
			used, err := inUse(strings.TrimPrefix(row[1], stagingPrefix))
			if err == nil && !used {
				err = t.drop(ctx, chsql.Name{Database: row[0], Table: row[1]})
			}
			if err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Reconcile ends the load. It fails unless the shards together hold exactly this many rows, none of which a TTL is due for.
func (s *Staging) Reconcile(ctx context.Context, rows int64) error {
	var total int64
	for _, replicas := range s.shards {
		counts := make([]int64, len(replicas))
		for i, t := range replicas {
			var err error
			if counts[i], err = s.countUnexpired(ctx, t); err != nil {
				return err
			}
		}
		most := slices.Max(counts)
		if replicas[0].replicated() { // one replica passes the rows on to the others
			replicas = replicas[slices.Index(counts, most):][:1]
		} else if slices.Min(counts) != most {
			return fmt.Errorf("the replicas of %s took %d rows, and nothing was changed. Fix: make it a Replicated table, or set internal_replication to false", replicas[0].name, counts)
		}
		s.loaded, s.rows, total = append(s.loaded, replicas), append(s.rows, most), total+most
	}
	switch {
	case total < rows && s.table.HasTTL():
		return s.expired(rows - total)
	case total != rows:
		return fmt.Errorf("%d rows were sent, but the staging table holds %d; nothing was changed", rows, total)
	}
	return nil
}

func (s *Staging) countUnexpired(ctx context.Context, t store) (int64, error) {
	for _, rule := range t.ttls() {
		due, err := t.Count(ctx, rowsOf(s.beside(t), rule.seconds()+" BETWEEN 1 AND toUInt32(now())"))
		if err != nil {
			return 0, err
		} else if due > 0 {
			return 0, s.expired(due)
		}
	}
	return t.Count(ctx, rowsOf(s.beside(t)))
}

func (d *Destination) expired(rows int64) error {
	return fault.Refused.Errorf("the TTL of %s would delete or change %d of these rows at once. Fix: restore --into DB.TABLE, which is created without a TTL", d.table.Name, rows)
}

// Outside counts the reconciled rows that are not in the scope.
func (s *Staging) Outside(ctx context.Context, scope Scope) (total int64, err error) {
	for _, replicas := range s.loaded {
		t := replicas[0]
		rows, err := t.Count(ctx, rowsOf(s.beside(t), "NOT ifNull("+scope.String()+", 0)"))
		if err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

// Rivals counts the reconciled rows that share a key with an earlier one, where the order of rows would pick the winner.
func (s *Staging) Rivals(ctx context.Context) (total int64, err error) {
	for _, replicas := range s.loaded {
		t := replicas[0]
		if !t.lastRowWins() {
			continue
		}
		key := joinList(append([]string{"_partition_id"}, s.table.sortingKey...))
		keys, err := t.summarize(ctx, rowsOf(s.beside(t)), "uniqExact(tuple("+key+"))")
		if err != nil {
			return 0, err
		}
		total += keys.Rows - int64(keys.Fingerprint)
	}
	return total, nil
}

// Summarize summarizes the reconciled rows in the columns of a selection from the real table.
func (s *Staging) Summarize(ctx context.Context, columns []Column) (total Summary, err error) {
	for _, replicas := range s.loaded {
		t := replicas[0]
		part, err := t.Summarize(ctx, Selection{Table: &Table{Name: s.beside(t)}, Columns: columns})
		if err != nil {
			return total, err
		}
		total = total.Add(part)
	}
	return total, nil
}
