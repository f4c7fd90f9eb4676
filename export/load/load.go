// Package load has Hive write the files of a table that ours cannot simply be dropped into, and checks what it wrote.
// docs/hive-loaded-tables.md describes the steps.
package load

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"ch2hive/export/plan"
	"ch2hive/export/publish"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

// cleanupTime bounds Close. What it does not get done, the next run does.
const cleanupTime = 20 * time.Second

// Lock is the hold on the partition that is being loaded.
type Lock interface {
	ID() string
	Check(ctx context.Context) error
	Scratch(ctx context.Context, name string) (hdfsio.Location, error)
}

// Load is one partition's load, and the temporary tables that it needs. Always Close it.
type Load struct {
	Day  *plan.Day
	Hive Hive
	HDFS *publish.Table
	Lock Lock

	created []hiveddl.Name
}

// database holds the temporary tables.
func (l *Load) database() string {
	if name := l.Day.Job.StagingDatabase; name != "" {
		return strings.ToLower(strings.Trim(name, "`"))
	}
	return l.Day.Table.Name.Database
}

// prefix begins the name of every temporary table of the target. It goes by the location, as the locks do.
func (l *Load) prefix() string {
	sum := sha256.Sum256([]byte(l.Day.Table.Location))
	return fmt.Sprintf("ch2hive_%x_", sum[:6])
}

func (l *Load) prefixOf(lockID string) string {
	return l.prefix() + strings.ToLower(strings.ReplaceAll(lockID, "-", "_")) + "_"
}

// reserve names a temporary table. Close drops it even if creating it seems to fail, since the statement may have run.
func (l *Load) reserve(role string) hiveddl.Name {
	name := hiveddl.Name{Database: l.database(), Table: l.prefixOf(l.Lock.ID()) + role}
	l.created = append(l.created, name)
	return name
}

// create makes a temporary table over a new directory, by the statement that define gives.
func (l *Load) create(ctx context.Context, role string, define func(hiveddl.Name, string) (string, error)) (hiveddl.Name, hdfsio.Location, error) {
	name := l.reserve(role)
	dir, err := l.Lock.Scratch(ctx, role)
	if err != nil {
		return name, dir, err
	}
	statement, err := define(name, dir.String())
	if err != nil {
		return name, dir, err
	}
	if err := l.Hive.Pool.Exec(ctx, statement); err != nil {
		return name, dir, fmt.Errorf("create a staging table in %s (`staging_database` chooses another database): %w", name.Database, err)
	}
	return name, dir, nil
}

// Close drops the temporary tables, even if ctx has been cancelled. Their files go with the lock.
func (l *Load) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	return l.drop(ctx, l.created)
}

func (l *Load) drop(ctx context.Context, names []hiveddl.Name) error {
	for _, name := range names {
		if err := l.Hive.Pool.ExecIdempotent(ctx, hiveddl.DropTable(name)); err != nil {
			return fmt.Errorf("drop the staging table %v: %w", name, err)
		}
	}
	return nil
}
