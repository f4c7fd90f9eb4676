// Package job describes what to copy: a job's keys, the dates that people type, and the partition that each period
// belongs in. It talks to no server. Its errors are of the kind fault.Usage.
package job

import "ch2hive/export/timeformat"

// NoDateColumn as the date column copies the whole table.
const NoDateColumn = "none"

// Register is the way in which a partition is made known to Hive.
type Register string

// The ways to register. The empty value means RegisterAdd.
const (
	RegisterAdd  Register = "add"
	RegisterMSCK Register = "msck"
)

// Job is one copy from ClickHouse to a Hive table. Every field's zero value is its default.
// docs/job-file.md describes each key.
type Job struct {
	Name string

	ClickHouse             Secret
	Hive                   Secret
	ClickHousePasswordFile string
	HivePasswordFile       string
	Settings               map[string]string
	HiveSettings           map[string]string

	// Sources are tables, as DB.TABLE. A job has either these or a Query.
	Sources []string
	// Query, Where and Ready may hold placeholders: see Expand.
	Query      string
	Where      string
	DateColumn string
	// Final is nil when the table's engine decides.
	Final   *bool
	Ready   string
	MinRows int64

	Target string
	// Partition maps partition keys to templates such as "{yyyyMMdd}": see Partitioning.
	Partition map[string]string
	// Columns maps Hive columns to ClickHouse expressions. The other columns match by name.
	Columns map[string]string
	// ColumnList, in place of Columns, has an expression for each Hive column in turn.
	ColumnList      []string
	IgnoreColumns   []string
	TimestampFormat *timeformat.Format
	// NullString is nil when NULL stays NULL.
	NullString      *string
	Merge           *Merge
	StagingDatabase string
	Register        Register

	// Timezone is a name that time.LoadLocation knows, or empty for the zone of the date column.
	Timezone string
	Lookback int
	Since    Date

	AllowEmpty  bool
	AllowShrink bool
	Alter       bool
	Verify      bool

	Pieces  int
	Threads int
	// MaxRate is in bytes a second.
	MaxRate    int64
	MetricsDir string
}

// Merge makes a period's rows update what Hive holds, where they would otherwise replace it.
type Merge struct {
	Key []string
	// Deleted, if set, is true for the rows to remove.
	Deleted string
}

// Label names the job in results and metrics: by its name in the job file, else by its target.
func (j Job) Label() string {
	if j.Name != "" {
		return j.Name
	}
	return j.Target
}

// Snapshot reports whether the job reads the same rows whichever period it is run for.
func (j Job) Snapshot() bool {
	return j.DateColumn == NoDateColumn && !HasPlaceholder(j.Query) && !HasPlaceholder(j.Where)
}
