package hiveddl

import (
	"fmt"
	"strings"
)

// LosslessEscape is the escape character that SetEscape and CreateTable choose. The setting also changes how
// existing files are read, and unlike a backslash, ESC is not found in ordinary text.
const LosslessEscape = 27

// TransactionSettings are those without which Hive neither reads nor writes a transactional table.
var TransactionSettings = []string{"hive.support.concurrency=true", "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager"}

// AddPartition registers a directory as a partition. It is safe to repeat, and leaves an existing partition alone.
// The location is always given, because without one Hive records zero rows and trusts that.
func AddPartition(table Name, spec Spec, location string) string {
	return addPartition(table, "IF NOT EXISTS ", spec, location)
}

func addPartition(table Name, condition string, spec Spec, location string) string {
	return fmt.Sprintf("ALTER TABLE %s ADD %s%s LOCATION %s", table.SQL(), condition, spec.SQL(), QuoteString(location))
}

// RepairTable registers every partition directory that Hive does not know yet. It is safe to repeat.
func RepairTable(table Name) string { return "MSCK REPAIR TABLE " + table.SQL() }

// UpdateStatistics records the row count of a partition, or of the table if spec is empty, and makes Hive stop
// answering queries from statistics there. It is safe to repeat.
func UpdateStatistics(table Name, spec Spec, rows int64) string {
	return fmt.Sprintf("%s UPDATE STATISTICS SET ('numRows'='%d')", alter(table, spec), rows)
}

// AddColumns appends columns to a partition, or if spec is empty, to the table but not to its existing partitions.
func AddColumns(table Name, spec Spec, columns []Column) (string, error) {
	list, err := columnList(columns, ", ")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s ADD COLUMNS (%s)", alter(table, spec), list), nil
}

// SetEscape gives a text table an escape character, which its existing partitions inherit. It is safe to repeat.
func SetEscape(table Name) string {
	return fmt.Sprintf("%s SET SERDEPROPERTIES ('escape.delim'='%d')", alter(table, nil), LosslessEscape)
}

// DropTable removes a table if it exists. The files of an external table stay.
func DropTable(table Name) string { return "DROP TABLE IF EXISTS " + table.SQL() }

func alter(table Name, spec Spec) string { return "ALTER TABLE " + target(table, spec) }

func target(table Name, spec Spec) string { return strings.TrimSpace(table.SQL() + " " + spec.SQL()) }
