package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

// cluster is what a Distributed table reads.
type cluster struct {
	name  string
	local chsql.Name
}

// shard lists the servers that hold the same rows.
type shard struct {
	number   int
	replicas []replicaAddress
}

// shards lists the cluster's shards in order. It gives none if the user may not see them.
func (c *Client) shards(ctx context.Context, of *cluster) ([]shard, error) {
	rows, err := c.Query(ctx, "SELECT shard_num, host_name, port FROM system.clusters WHERE cluster = "+c.expand(of.name)+" ORDER BY shard_num, replica_num")
	if fault.KindOf(err) == fault.Usage {
		return nil, nil
	}
	var shards []shard
	for _, row := range rows {
		number, _ := strconv.Atoi(row[0])
		if len(shards) == 0 || shards[len(shards)-1].number != number {
			shards = append(shards, shard{number: number})
		}
		last := &shards[len(shards)-1]
		last.replicas = append(last.replicas, replicaAddress{row[1], row[2]})
	}
	return shards, err
}

// expand gives the SQL for a cluster's name, which may be a macro such as {cluster}.
func (c *Client) expand(name string) string {
	if len(name) > 2 && name[0] == '{' && name[len(name)-1] == '}' {
		return "(SELECT any(substitution) FROM system.macros WHERE macro = " + chsql.Literal(name[1:len(name)-1]) + ")"
	}
	return chsql.Literal(name)
}

// route is the way to one shard's rows.
type route struct {
	shard
	// first is a replica that was just found fit.
	first *replica
}

// route finds a fit replica of each shard. It returns none if the rows are to be read through the entry server,
// which then fails by itself if a shard is missing.
func (c *Client) route(ctx context.Context, s Selection) ([]route, error) {
	if s.Table.cluster == nil {
		return nil, checkLag(ctx, c.Conn, s.Table.replicated)
	}
	shards, err := c.shards(ctx, s.Table.cluster)
	if err != nil {
		return nil, err
	}
	if len(s.shards) > 0 {
		shards = slices.DeleteFunc(shards, func(sh shard) bool { return !slices.Contains(s.shards, sh.number) })
	}
	routes, failures := make([]route, len(shards)), make([]error, len(shards))
	var group sync.WaitGroup
	for i, sh := range shards {
		group.Go(func() {
			routes[i].shard = sh
			routes[i].first, failures[i] = c.fitReplica(ctx, s, sh)
		})
	}
	group.Wait()
	if i := slices.IndexFunc(failures, isLag); i >= 0 && !c.refusesStale() {
		return nil, failures[i]
	}
	if len(routes) > 0 && errors.Join(failures...) == nil && !s.usesAlias() {
		return routes, nil
	}
	if len(s.Table.replicated) > 0 && !c.refusesStale() {
		return nil, fault.Refused.Errorf("not all shards of %s can be reached directly, and %s may read a replica that lags. Fix: set %s=0 in the user's profile",
			s.Table.Name, c.Address(), staleReplicasSetting)
	}
	return nil, nil
}

// usesAlias reports whether the selection has a column that the entry server computes, maybe otherwise than the shards would.
func (s Selection) usesAlias() bool {
	sql := chsql.Scan(s.selectList() + " " + s.From())
	return slices.ContainsFunc(s.Table.Columns, func(c TableColumn) bool { return c.DefaultKind == "ALIAS" && sql.Mentions(c.Name) })
}

// shard reads one shard from the replica that was found fit or, once that has failed, from the next.
func (r *reading) shard(ctx context.Context, to route) (delivered bool, err error) {
	from := to.first
	if from.failed.Load() {
		if from, err = r.client.fitReplica(ctx, r.selection, to.shard); err != nil {
			return false, chconn.Interrupted(err)
		}
	}
	delivered, err = r.stream(ctx, from.conn, r.selection.from(r.selection.Table.cluster.local))
	if fault.Passing(err) && ctx.Err() == nil {
		from.failed.Store(true)
		return delivered, fmt.Errorf("shard %d: %w", to.number, err)
	}
	return delivered, err
}
