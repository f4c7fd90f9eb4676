package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

// Method is a way to swap staged rows in. Each is one statement a server, which the server finishes without its client.
type Method string

// The methods, as a dry run shows them.
const (
	Exchange        Method = "EXCHANGE TABLES"
	Replace         Method = "REPLACE PARTITION"
	DeleteAndAttach Method = "DELETE and ATTACH PARTITION, since the partitions can hold other rows too"
)

// Method says how a scope's rows are replaced on the first shard.
func (d *Destination) Method(ctx context.Context, scope Scope) (Method, error) {
	return d.shards[0][0].method(ctx, scope)
}

func (t store) method(ctx context.Context, scope Scope) (Method, error) {
	if !scope.fillsPartitions(t.definition, t.Zone()) {
		return DeleteAndAttach, nil
	}
	// One partition is replaced in one step anyway, and the staging table is the very same only as a plain MergeTree.
	if len(scope.Where) > 0 || len(t.clause("PARTITION", "BY")) == 0 || t.engine != "MergeTree" {
		return Replace, nil
	}
	// Versions differ on which of two exchanged tables keeps its views.
	row, err := t.Row(ctx, chconn.Request{SQL: "SELECT count() FROM system.tables WHERE " + named(t.name) +
		" AND empty(dependencies_table) AND database IN (SELECT name FROM system.databases WHERE engine = 'Atomic')"})
	if err != nil || row[0] == "0" {
		return Replace, err
	}
	return Exchange, nil
}

// Swap replaces the scope's rows with the reconciled ones. It calls last just before it changes anything,
// and from then on cancelling ctx stops only the wait for a mutation.
func (s *Staging) Swap(ctx context.Context, scope Scope, last func() error) error {
	stores := slices.Concat(s.loaded...)
	statements := make([]string, len(stores))
	for i, t := range stores {
		var err error
		if statements[i], err = s.swapSQL(ctx, t, scope); err != nil {
			return err
		}
	}
	if err := last(); err != nil {
		return err
	}
	var group errgroup.Group
	for i, t := range stores {
		if statements[i] != "" {
			group.Go(func() error { return t.Exec(context.WithoutCancel(ctx), statements[i]) })
		}
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%s may hold only a part of these rows until restore has run again: %w", s.table.Name, err)
	}
	if err := s.awaitMutations(ctx, statements); err != nil {
		return fault.Failed.Errorf("the new rows are in, beside old ones: %w", err)
	}
	return s.checkArrival(ctx, scope)
}

// awaitMutations waits for the mutations among the statements, of which each loaded store has run one.
func (s *Staging) awaitMutations(ctx context.Context, statements []string) error {
	for i, loaded := range s.loaded {
		mutated := strings.Contains(statements[0], chsql.Literal(s.name))
		statements = statements[len(loaded):]
		if !mutated {
			continue
		}
		replicas := loaded[:1]
		if loaded[0].replicated() {
			replicas = s.shards[i]
		}
		for _, t := range replicas {
			if err := t.awaitListing(ctx, s.name); err != nil {
				return err
			}
		}
	}
	return s.Settle(ctx)
}

// checkArrival allows for rows inserted since, and passes over engines that merge rows away.
func (s *Staging) checkArrival(ctx context.Context, scope Scope) error {
	for i, replicas := range s.loaded {
		for _, t := range replicas {
			rows, err := t.Count(ctx, rowsOf(t.name, scope.String()))
			if err != nil {
				return err
			}
			if rows < s.rows[i] && !mergingEngine.MatchString(t.engine) {
				return fault.Differs.Errorf("%s on %s was given %d rows, but holds %d. Fix: see what deletes them, and run again", t.name, t.Address(), s.rows[i], rows)
			}
		}
	}
	return nil
}

// swapSQL returns nothing for a store that has no rows in the scope, and gets none.
func (s *Staging) swapSQL(ctx context.Context, t store, scope Scope) (string, error) {
	if now, err := t.define(ctx, t.name); err != nil {
		return "", err
	} else if now.sql != t.sql {
		return "", fmt.Errorf("%s was altered meanwhile, and nothing was changed. Fix: run again", t.name)
	}
	method, err := t.method(ctx, scope)
	if err != nil || method == Exchange {
		return "EXCHANGE TABLES " + s.beside(t).SQL() + " AND " + t.name.SQL(), err
	}
	old, oldErr := t.partitions(ctx, rowsOf(t.name, scope.String()))
	staged, stagedErr := t.partitions(ctx, rowsOf(s.beside(t)))
	if err := errors.Join(oldErr, stagedErr); err != nil || len(old)+len(staged) == 0 {
		return "", err
	}
	gone := slices.DeleteFunc(old, func(id string) bool { return slices.Contains(staged, id) })
	from := " FROM " + s.beside(t).SQL()
	commands := slices.Concat(onEach("REPLACE", staged, from), onEach("DROP", gone, ""))
	if method == DeleteAndAttach {
		// A mutation passes over the parts that come after it. The constant marks it for Settle.
		where := fmt.Sprintf(" WHERE %s AND %s != ''", scope.String(), chsql.Literal(s.name))
		commands = slices.Concat(onEach("DELETE IN", slices.Concat(staged, gone), where), onEach("ATTACH", staged, from))
	}
	return "ALTER TABLE " + t.name.SQL() + " " + joinList(commands) + " SETTINGS mutations_sync = 0", nil
}

func onEach(verb string, partitions []string, rest string) (commands []string) {
	for _, id := range partitions {
		commands = append(commands, verb+" PARTITION ID "+chsql.Literal(id)+rest)
	}
	return commands
}

func (t store) partitions(ctx context.Context, rows Selection) ([]string, error) {
	ids, err := t.Query(ctx, "SELECT DISTINCT _partition_id "+rows.From())
	return slices.Concat(ids...), err
}
