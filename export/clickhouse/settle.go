package clickhouse

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

const (
	// mutationPatience is how long a mutation may go without finishing a part.
	mutationPatience = 30 * time.Minute
	// listingPatience is how long a replica may take to learn of a mutation.
	listingPatience = time.Minute
)

// Settle waits until every swap into the table has ended, a dead run's too. Until then replaced rows may still count.
// It refuses a table with a failing mutation, behind which a swap's would wait for ever.
func (d *Destination) Settle(ctx context.Context) error {
	for _, t := range d.stores() {
		if err := t.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitListing waits until system.mutations shows the mutation with this mark. Each replica, the one that ran the ALTER too,
// loads it from ZooKeeper in the background, and until then would look settled.
func (t store) awaitListing(ctx context.Context, mark string) error {
	request := chconn.Request{SQL: "SELECT count() FROM system.mutations WHERE " + t.name.Matches("table") + " AND position(command, " + chsql.Literal(mark) + ") > 0"}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		row, err := t.Row(ctx, request)
		if err == nil && row[0] == "0" {
			return struct{}{}, fmt.Errorf("%s on %s has not learnt of the mutation that deletes the replaced rows. Fix: see system.replicas", t.name, t.Address())
		}
		return struct{}{}, backoff.Permanent(err)
	}, backoff.WithMaxElapsedTime(listingPatience))
	return err
}

func (t store) settle(ctx context.Context) error {
	mark := chsql.Literal(stagingPrefix)
	// Code 236 is no failure: attaching a partition interrupts mutations, which then go on.
	request := chconn.Request{SQL: fmt.Sprintf("SELECT maxIf(latest_fail_reason, NOT match(latest_fail_reason, '^Code: 236[.,]')), sum(parts_to_do), countIf(position(command, %[1]s) > 0) + "+
		"(SELECT count() FROM system.processes WHERE startsWith(query, %[2]s) AND position(query, %[1]s) > 0) "+
		"FROM system.mutations WHERE %[3]s AND NOT is_done", mark, chsql.Literal("ALTER TABLE "+t.name.SQL()), t.name.Matches("table"))}
	left, since := "", time.Now()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		row, err := t.Row(ctx, request)
		switch {
		case err != nil:
			return err
		case row[0] != "":
			reason, _, _ := strings.Cut(row[0], "\n")
			return fault.Refused.Errorf("a mutation of %s keeps failing (%.200s), so replaced rows would stay. Fix: see system.mutations, and cure or KILL it", t.name, reason)
		case row[2] == "0":
			return nil
		case row[1] != left:
			left, since = row[1], time.Now()
		case time.Since(since) > mutationPatience:
			return fmt.Errorf("the mutation that deletes the replaced rows of %s has not moved for %s, and they count until it ends. Fix: SYSTEM START MERGES, and see system.mutations", t.name, mutationPatience)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
