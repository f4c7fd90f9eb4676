// Package merge makes a day's rows update, add to or delete from what a partition holds. docs/merge.md has the rules.
package merge

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"ch2hive/export/fault"
	"ch2hive/export/load"
	"ch2hive/export/state"
	"ch2hive/export/verify"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// Merge is a day's staged rows on their way into a partition.
type Merge struct {
	*load.Load
	Staged hiveddl.Name
}

// Rows checks the keys, and returns what the partition is to hold. staged is the number of the day's rows,
// and held that of the rows in the partition's files, or state.Uncounted.
func (m Merge) Rows(ctx context.Context, staged, held int64) (load.Rows, error) {
	found, err := m.census(ctx)
	switch {
	case err != nil:
		return load.Rows{}, err
	case found.staged != staged:
		return load.Rows{}, fmt.Errorf("only %d of the %d staged rows show in Hive. Fix: run it again", found.staged, staged)
	case found.held != held && held != state.Uncounted:
		return load.Rows{}, fault.Refused.Errorf("Hive reads %d rows where the partition's files hold %d, so a merge could lose some. Fix: stop any other writer, and move files out of subdirectories", found.held, held)
	case found.nullKeys > 0:
		return load.Rows{}, fault.Refused.Errorf("%d of the day's rows have NULL in the key %v. Fix: leave them out with `where`, or choose another key", found.nullKeys, m.Day.Key)
	case found.stagedTwice != nil:
		return load.Rows{}, fault.Refused.Errorf("the day has duplicate keys, such as %.200q. Fix: keep one row for each key, with `final: true` or a `query` that ends in ORDER BY … LIMIT 1 BY the key", *found.stagedTwice)
	case found.heldTwice != nil:
		return load.Rows{}, fault.Refused.Errorf("Hive holds duplicate keys that the day would change, such as %.200q. Fix: choose a key that is unique there, or remove the extra rows", *found.heldTwice)
	}
	return load.Rows{Select: m.joinSQL(), Check: m.unionSQL(), Count: found.merged}, nil
}

// census is what both sides' keys say.
type census struct {
	staged, held, merged, nullKeys int64
	// stagedTwice and heldTwice are examples, or nil.
	stagedTwice, heldTwice *string
}

func (m Merge) census(ctx context.Context) (c census, err error) {
	rows, err := m.Hive.Query(ctx, m.censusSQL())
	if err != nil {
		return c, fmt.Errorf("check the keys: %w", err)
	}
	if len(rows) != 1 {
		return c, fmt.Errorf("the check of the keys came back as %d rows", len(rows))
	}
	row := rows[0]
	for i, number := range []*int64{&c.staged, &c.held, &c.merged, &c.nullKeys} {
		if row[i] == nil { // the sum of no rows
			continue
		}
		if *number, err = strconv.ParseInt(*row[i], 10, 64); err != nil {
			return c, err
		}
	}
	c.stagedTwice, c.heldTwice = row[4], row[5]
	return c, nil
}

// compileState is the SQLSTATE of a statement that Hive turned down before it ran.
const compileState = "42000"

// Commit changes a transactional partition into rows, and returns the digest of what it then holds. It rewrites what
// MERGE cannot change: an insert-only table, or one that is bucketed by a column outside the key.
func (m Merge) Commit(ctx context.Context, rows load.Rows) (verify.Digest, error) {
	if m.Day.Layout.InsertOnly {
		return m.Overwrite(ctx, rows)
	}
	// The keys are checked already.
	held, err := m.Load.Commit(ctx, m.mergeSQL(), rows.Count, "hive.merge.cardinality.check=false", load.DynamicPartitions)
	if answer, is := errors.AsType[*hs2.ServerError](err); is && answer.SQLState == compileState {
		return m.Overwrite(ctx, rows)
	}
	return held, err
}
