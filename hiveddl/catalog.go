package hiveddl

import (
	"context"
	"errors"
	"fmt"
	"sync"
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

var errUnknownForm = errors.New("the description is not in a form that Hive 3 or 4 prints")

// Catalog reads and changes Hive's metadata. It is as safe for concurrent use as its Querier.
type Catalog struct {
	hive Querier
	// keptAsGiven has the shape of each location that Hive has been seen to register unchanged.
	keptAsGiven sync.Map
}

// NewCatalog makes a Catalog.
func NewCatalog(hive Querier) *Catalog { return &Catalog{hive: hive} }

// Table describes a table, in a time that does not depend on its number of partitions.
func (c *Catalog) Table(ctx context.Context, name Name) (*Table, error) {
	table, err := c.tableFromJSON(ctx, name)
	if needsText(err) {
		table, err = c.tableFromDDL(ctx, name)
	}
	if err != nil {
		return nil, describeError(name, err)
	}
	table.showTypesAsRead()
	return table, nil
}

// Partition describes a partition. It returns nil, and no error, for one that is not registered.
func (c *Catalog) Partition(ctx context.Context, table Name, spec Spec) (*Partition, error) {
	partition, fromText, err := c.findPartition(ctx, table, spec)
	if partition != nil && fromText {
		if err := c.restoreSpaces(ctx, table, partition); err != nil {
			return nil, describeError(table, err)
		}
	}
	return partition, err
}

func (c *Catalog) findPartition(ctx context.Context, table Name, spec Spec) (_ *Partition, fromText bool, err error) {
	if err := spec.Validate(); err != nil {
		return nil, false, err
	}
	storage, err := c.partitionFromJSON(ctx, table, spec)
	if fromText = needsText(err); fromText {
		storage, err = c.partitionFromText(ctx, table, spec)
	}
	switch code, _ := errorCode(err); {
	case code == codeNoPartition:
		return nil, fromText, nil
	case err != nil:
		return nil, fromText, describeError(table, err)
	}
	storage.showTypesAsRead()
	return &Partition{spec, storage}, fromText, nil
}

// needsText reports whether Hive could not describe an existing object as JSON.
// Most authorizers forbid the setting, and the statement fails on views.
func needsText(err error) bool {
	code, fromHive := errorCode(err)
	return errors.Is(err, errUnknownForm) || fromHive && code != codeNoTable && code != codeNoDatabase && code != codeNoPartition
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

type rawColumn struct{ Name, Type string }

func parseColumns(described []rawColumn) (columns []Column, err error) {
	for _, c := range described {
		column := Column{Name: c.Name}
		if column.Type, err = ParseType(c.Type); err != nil {
			return nil, unsupportedf("column %s: %w", c.Name, err)
		}
		columns = append(columns, column)
	}
	return columns, nil
}
