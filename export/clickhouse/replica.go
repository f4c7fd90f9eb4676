package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
)

const staleReplicasSetting = "fallback_to_stale_replicas_for_distributed_queries"

type replicaAddress struct{ host, port string }

// replica is a server of a cluster, as one run has found it.
type replica struct {
	replicaAddress
	// failed puts it last among its shard's replicas.
	failed atomic.Bool

	// One try at connecting is enough: a firewall makes each take long.
	dial        sync.Once
	conn        *chconn.Conn
	unreachable error
}

// fitReplica returns the first replica that can serve the selection, trying those that have failed before last.
func (c *Client) fitReplica(ctx context.Context, s Selection, sh shard) (*replica, error) {
	var sound, failed []*replica
	c.mu.Lock()
	for _, address := range sh.replicas {
		if c.replicas[address] == nil {
			c.replicas[address] = &replica{replicaAddress: address}
		}
		if r := c.replicas[address]; r.failed.Load() {
			failed = append(failed, r)
		} else {
			sound = append(sound, r)
		}
	}
	c.mu.Unlock()
	var failure error
	for _, r := range slices.Concat(sound, failed) {
		err := c.checkReplica(ctx, s, sh.number, r)
		r.failed.Store(err != nil)
		if err == nil {
			return r, nil
		}
		if !isLag(failure) {
			failure = err
		}
	}
	return nil, fmt.Errorf("shard %d has no usable replica: %w", sh.number, failure)
}

// checkReplica makes sure that the server at a replica's address is that replica, is up to date,
// and gives the same columns as the entry server.
func (c *Client) checkReplica(ctx context.Context, s Selection, number int, r *replica) error {
	r.dial.Do(func() { r.conn, r.unreachable = c.Peer(ctx, r.host, r.port) })
	if r.unreachable != nil {
		return r.unreachable
	}
	of := s.Table.cluster
	row, err := r.conn.Row(ctx, chconn.Request{SQL: fmt.Sprintf(
		"SELECT count() FROM system.clusters WHERE cluster = %s AND shard_num = %d AND is_local", c.expand(of.name), number)})
	if err != nil {
		return err
	}
	if row[0] == "0" || r.conn.Zone().String() != c.Zone().String() || hashesAll(r.conn.Version()) != hashesAll(c.Version()) {
		return fmt.Errorf("%s is not that shard's server, or differs from %s in zone or version", r.conn.Address(), c.Address())
	}
	if err := checkLag(ctx, r.conn, s.Table.replicated); err != nil {
		return err
	}
	described, err := describe(ctx, r.conn, chsql.Group("SELECT "+s.selectList()+" "+s.from(of.local)))
	if err != nil {
		return err
	}
	if !slices.EqualFunc(described, s.Columns, func(there TableColumn, here Column) bool { return there.Type.Name == here.wire.Name }) {
		return fmt.Errorf("%s has other types on %s", of.local, r.conn.Address())
	}
	return nil
}

// lagError is a replica that lacks rows which the others have.
type lagError struct{ error }

func (lagError) Passing() bool { return true }

func isLag(err error) bool {
	_, ok := errors.AsType[lagError](err)
	return ok
}

// checkLag fails if a server's replica of any of the tables is as far behind as ClickHouse itself calls stale,
// or has lost ZooKeeper and so cannot know.
func checkLag(ctx context.Context, conn *chconn.Conn, tables []chsql.Name) error {
	if len(tables) == 0 {
		return nil
	}
	var conditions []string
	for _, table := range tables {
		conditions = append(conditions, table.Matches("table"))
	}
	row, err := conn.Row(ctx, chconn.Request{SQL: "SELECT max(absolute_delay), max(is_session_expired) FROM system.replicas WHERE " + strings.Join(conditions, " OR ")})
	if err != nil {
		return err
	}
	delay, _ := strconv.Atoi(row[0])
	allowed, _ := strconv.Atoi(conn.Setting("max_replica_delay_for_distributed_queries"))
	switch {
	case row[1] != "0":
		return lagError{fmt.Errorf("the replica of %s on %s has lost ZooKeeper, and may lack rows. Fix: run again once it is back, or connect to another", tables[0], conn.Address())}
	case allowed > 0 && delay >= allowed:
		return lagError{fmt.Errorf("the replica of %s on %s is %d s behind. Fix: run again once it has caught up, or connect to another", tables[0], conn.Address(), delay)}
	}
	return nil
}

// refusesStale reports whether the entry server fails rather than read a lagging replica.
func (c *Client) refusesStale() bool {
	return c.Accepts(staleReplicasSetting) || c.Setting(staleReplicasSetting) == "0"
}
