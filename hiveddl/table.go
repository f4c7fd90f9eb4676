// Package hiveddl knows Hive's types, tables and statements. It reaches a server only through a Querier.
package hiveddl

import (
	"errors"
	"fmt"
)

var (
	// ErrNoTable matches the error for a table, or its database, that does not exist.
	ErrNoTable = errors.New("no such Hive table")
	// ErrUnsupported matches the errors for tables and partitions that cannot be filled exactly as they stand.
	ErrUnsupported = errors.New("unsupported Hive table")
)

type unsupportedError struct{ error }

func (unsupportedError) Is(target error) bool { return target == ErrUnsupported }

func unsupportedf(format string, args ...any) error {
	return unsupportedError{fmt.Errorf(format, args...)}
}

// Column is a column or a partition key.
type Column struct {
	Name    string
	Type    Type
	Comment string // for statements that create the column; descriptions leave it empty
}

// Storage is what tables and partitions have in common: where the files are, and how they are read.
type Storage struct {
	Location    string   // as Hadoop prints a path, so a % in it is no escape
	Columns     []Column // without the partition keys
	InputFormat string
	SerDe       string
	SerDeParams map[string]string
	Params      map[string]string // TBLPROPERTIES, or the partition's own
	Buckets     int               // 0 if it is not bucketed
	Skewed      bool

	statisticsHidden bool // the description leaves them out of Params
}

// TrustsStatistics reports whether Hive may answer count(*) or max() without reading the files.
// If so, UpdateStatistics must run before they change.
func (s *Storage) TrustsStatistics() bool {
	return s.statisticsHidden || s.Params["COLUMN_STATS_ACCURATE"] != ""
}

// showTypesAsRead makes every column of OpenCSVSerde a string. It reads them so, whatever Hive 4 says was declared.
func (s *Storage) showTypesAsRead() {
	if s.SerDe == csvSerDe {
		for i := range s.Columns {
			s.Columns[i].Type = Type{Kind: String}
		}
	}
}

// Table describes a table or a view.
type Table struct {
	Name          Name
	PartitionKeys []Column
	External      bool
	View          bool // a materialized one too
	Storage
}

// Partition describes a registered partition, which may be stored differently from its table.
type Partition struct {
	Spec Spec
	Storage
}
