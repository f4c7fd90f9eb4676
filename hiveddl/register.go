package hiveddl

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Registration is a way to make a directory known as a partition.
type Registration string

// The ways to register a partition.
const (
	ByAdd  Registration = "add"  // AddPartition
	ByMSCK Registration = "msck" // RepairTable
)

// Statement gives the SQL that Register runs. MSCK fails on a value that is escaped in its directory's name,
// such as 12:00, so that partition is always added.
func (r Registration) Statement(table Name, spec Spec, location string) string {
	if r == ByMSCK && !strings.Contains(spec.Path(), "%") {
		return RepairTable(table)
	}
	return AddPartition(table, spec, location)
}

// Register makes the directory at location a partition, and checks that Hive now reads it there: both
// statements succeed silently over a partition that points elsewhere. It is safe to repeat.
func (c *Catalog) Register(ctx context.Context, table Name, spec Spec, location string, how Registration) error {
	if err := spec.Validate(); err != nil {
		return err
	}
	// Describing costs Hive as much as adding, which tells in a backfill. Without IF NOT EXISTS, success says
	// that the partition is new, and a location that differs from a proven one only in digits needs no look.
	shape := digits.ReplaceAllString(location, "0")
	if _, proven := c.keptAsGiven.Load(shape); proven && how == ByAdd {
		if c.hive.ExecIdempotent(ctx, addPartition(table, "", spec, location)) == nil {
			return nil
		}
	}
	if err := c.hive.ExecIdempotent(ctx, how.Statement(table, spec, location)); err != nil {
		return fmt.Errorf("register %v in %v: %w", spec, table, err)
	}
	partition, _, err := c.findPartition(ctx, table, spec)
	switch {
	case err != nil:
		return err
	case partition == nil:
		return fmt.Errorf("%v still has no partition %v after %s", table, spec, how.Statement(table, spec, location))
	case !sameLocation(location, partition.Location):
		return unsupportedf("the files are in %s, but Hive reads partition %v of %v from %s: run again to write there",
			location, spec, table, partition.Location)
	}
	c.keptAsGiven.Store(shape, true)
	return nil
}

var digits = regexp.MustCompile(`[0-9]`)

// sameLocation compares a location with the one that Hive made of it, by adding its file system if it had none.
func sameLocation(given, registered string) bool {
	givenSystem, givenPath := splitLocation(given)
	system, registeredPath := splitLocation(registered)
	return givenPath == registeredPath && (givenSystem == "" || strings.EqualFold(givenSystem, system))
}

func splitLocation(location string) (authority, cleanPath string) {
	if _, rest, qualified := strings.Cut(location, "://"); qualified {
		authority, location, _ = strings.Cut(rest, "/")
	}
	return authority, path.Clean("/" + location)
}

// UpdateStatistics runs the statement of that name.
func (c *Catalog) UpdateStatistics(ctx context.Context, table Name, spec Spec, rows int64) error {
	return c.hive.ExecIdempotent(ctx, UpdateStatistics(table, spec, rows))
}
