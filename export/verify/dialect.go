package verify

import (
	"fmt"
	"strings"
)

// The agreed form of a value depends only on its Hive type:
//
//	NULL             N
//	boolean          0 or 1
//	integer, decimal all digits, with no zeros at the end of a fraction
//	float, double    Hive's hash() of the bits, since the engines print floats differently; 0 for either zero
//	date, timestamp  yyyy-MM-dd and yyyy-MM-dd HH:mm:ss.S, with no zeros at the end of a fraction
//	string           its length in bytes, a colon and the text
//	binary           hex
//	struct           the forms of its fields
//	array, map       its size
//
// Each form ends in a comma. A cell is its value's form, followed, if it holds arrays or maps, by the sum of a hash of
// each of their entries. An entry is hashed with its path: the positions and keys that lead to it.
const (
	// trailingZeros finds the end of a fraction, and captures what is to stay of it.
	trailingZeros = `'[.]0*$|([.][0-9]*[1-9])0+$'`
	// entryDigits is the size of an entry's hash, in hex digits. Eight million entries add up within 63 bits.
	entryDigits = 10
	// rowDigits keeps a row's hash within 63 bits.
	rowDigits = 15
	// shownLength is the number of characters that a sample shows of a value.
	shownLength = 100
)

// rowHashColumn names the column that holds a row's hash.
const rowHashColumn = "ch2hive_hash"

func cell(i int) string  { return fmt.Sprintf("ch2hive_cell%d", i) }
func shown(i int) string { return fmt.Sprintf("ch2hive_shown%d", i) }

// dialect is what the two engines spell differently in the queries that both run.
type dialect interface {
	// hash reads the first hex digits of a text's MD5 as a number.
	hash(text string, digits int) string
	// sum adds up hashes, exactly or modulo 2^64.
	sum(hash string) string
}

// condition picks rows.
type condition func(dialect) string

func everyRow(dialect) string { return "1 = 1" }

func (c condition) and(other condition) condition {
	return func(d dialect) string { return c(d) + " AND " + other(d) }
}

// key is a hash by which rows are put into buckets.
type key func(dialect) string

func rowHash(dialect) string { return rowHashColumn }

// hashOf returns the key that depends on these fields alone.
func hashOf(fields ...int) key {
	cells := make([]string, len(fields))
	for i, field := range fields {
		cells[i] = cell(field)
	}
	return func(d dialect) string { return d.hash(concat(cells...), rowDigits) }
}

// selectFrom spells q over a query that gives the cells.
func (q query) selectFrom(d dialect, cells string, fields int) string {
	sql := fmt.Sprintf("SELECT %s FROM (SELECT *, %s AS %s FROM (%s) AS ch2hive_cells) AS ch2hive_rows WHERE %s",
		list(q.list(d)), hashOf(upTo(fields)...)(d), rowHashColumn, cells, q.where(d))
	if q.groupBy != nil {
		sql += " GROUP BY " + q.groupBy(d)
	}
	if q.limit > 0 {
		sql += fmt.Sprintf(" LIMIT %d", q.limit)
	}
	return sql
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func list(items []string) string { return strings.Join(items, ", ") }

func concat(texts ...string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	return "concat(" + list(texts) + ")"
}

// with puts an expression in place of each @ in a template.
func with(expr, template string) string { return strings.ReplaceAll(template, "@", expr) }
