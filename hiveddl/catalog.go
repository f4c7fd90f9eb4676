package hiveddl

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
)

// Querier runs statements, as an hs2.Pool does. Each setting is "key=value", and holds for that statement alone.
// An error that Hive itself reported has a method ErrorCode() int.
type Querier interface {
	Query(ctx context.Context, sql string, settings ...string) ([][]*string, error)
	ExecIdempotent(ctx context.Context, sql string, settings ...string) error
}

// Hive's error codes.
const (
	codeNoTable     = 10001
	codeNoPartition = 10006
	codeNoDatabase  = 10072
)

// Catalog reads and changes Hive's metadata. It keeps no state, and is as safe for concurrent use as its Querier.
type Catalog struct{ hive Querier }

// NewCatalog makes a Catalog.
func NewCatalog(hive Querier) *Catalog { return &Catalog{hive} }

// Table describes a table, in a time that does not depend on its number of partitions.
func (c *Catalog) Table(ctx context.Context, name Name) (*Table, error) {
	table, err := c.tableFromJSON(ctx, name)
	if err != nil {
		return nil, describeError(name, err)
	}
	return table, nil
}

// Partition describes a partition. It returns nil, and no error, for one that is not registered.
func (c *Catalog) Partition(ctx context.Context, table Name, spec Spec) (*Partition, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	storage, err := c.partitionFromJSON(ctx, table, spec)
	switch code, _ := errorCode(err); {
	case code == codeNoPartition:
		return nil, nil
	case err != nil:
		return nil, describeError(table, err)
	}
	return &Partition{spec, storage}, nil
}

// Partitions lists the partitions of a partitioned table, in the order of their names.
func (c *Catalog) Partitions(ctx context.Context, table Name) ([]Spec, error) {
	rows, err := c.hive.Query(ctx, "SHOW PARTITIONS "+table.SQL())
	if err != nil {
		return nil, describeError(table, err)
	}
	specs := make([]Spec, len(rows))
	for i, row := range rows {
		if specs[i], err = ParseSpec(cell(row, 0)); err != nil {
			return nil, describeError(table, err)
		}
	}
	return specs, nil
}

// Registration is a way to make a directory known as a partition.
type Registration string

// The ways to register a partition.
const (
	ByAdd  Registration = "add"  // AddPartition
	ByMSCK Registration = "msck" // RepairTable
)

// Statement gives the SQL that Register runs.
func (r Registration) Statement(table Name, spec Spec, location string) string {
	if r == ByMSCK {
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
	if err := c.hive.ExecIdempotent(ctx, how.Statement(table, spec, location)); err != nil {
		return fmt.Errorf("register %v in %v: %w", spec, table, err)
	}
	partition, err := c.Partition(ctx, table, spec)
	switch {
	case err != nil:
		return err
	case partition == nil:
		return fmt.Errorf("%v still has no partition %v after %s", table, spec, how.Statement(table, spec, location))
	case !sameLocation(location, partition.Location):
		return unsupportedf("the files are in %s, but Hive reads partition %v of %v from %s: run again to write there",
			location, spec, table, partition.Location)
	}
	return nil
}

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

func describeError(table Name, err error) error {
	if code, _ := errorCode(err); code == codeNoTable || code == codeNoDatabase {
		return fmt.Errorf("%w: %v", ErrNoTable, table)
	}
	return fmt.Errorf("describe %v: %w", table, err)
}

func errorCode(err error) (code int, fromHive bool) {
	var coded interface{ ErrorCode() int }
	if !errors.As(err, &coded) {
		return 0, false
	}
	return coded.ErrorCode(), true
}

// cell gives one cell of a row, or nothing if it is NULL or absent.
func cell(row []*string, i int) string {
	if i >= len(row) || row[i] == nil {
		return ""
	}
	return *row[i]
}
