package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ch2hive/hiveddl"
)

// Sweep drops the target's temporary tables whose runs no longer hold a lock.
func (l *Load) Sweep(ctx context.Context) error {
	// The tables are listed first: a run takes its lock before it makes any.
	rows, err := l.Hive.Pool.Query(ctx, "SHOW TABLES IN "+hiveddl.QuoteName(l.database()))
	if err != nil {
		return fmt.Errorf("list the staging tables: %w", err)
	}
	holders, err := l.HDFS.Holders(ctx)
	if err != nil {
		return err
	}
	var dead []hiveddl.Name
	for _, row := range rows {
		table := *row[0]
		held := slices.ContainsFunc(holders, func(id string) bool { return strings.HasPrefix(table, l.prefixOf(id)) })
		if strings.HasPrefix(table, l.prefix()) && !held {
			dead = append(dead, hiveddl.Name{Database: l.database(), Table: table})
		}
	}
	return l.drop(ctx, dead)
}
