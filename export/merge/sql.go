package merge

import (
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/plan"
	"ch2hive/hiveddl"
)

// In every statement, ch2hive_t is the target and ch2hive_s the staged rows. A shorter alias could be a column's name.

// each puts every name in place of the @ in a template, and joins the results.
func each(names []string, template, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = strings.ReplaceAll(template, "@", name)
	}
	return strings.Join(parts, separator)
}

func (m Merge) key() (names []string) {
	for _, name := range m.Day.Key {
		names = append(names, hiveddl.QuoteName(name))
	}
	return names
}

func (m Merge) sameKey() string { return each(m.key(), "ch2hive_t.@ = ch2hive_s.@", " AND ") }

// untouched holds for a joined row that the day says nothing of, as no staged key is NULL.
func (m Merge) untouched() string { return "ch2hive_s." + m.key()[0] + " IS NULL" }

func (m Merge) deleted() string {
	if m.Day.Deletes() {
		return "ch2hive_s." + plan.DeletedColumn
	}
	return "FALSE"
}

func (m Merge) held() string {
	return fmt.Sprintf("(SELECT %s FROM %s WHERE %s) ch2hive_t", each(m.ColumnNames(), "@", ", "), m.Day.Table.Name.SQL(), m.Day.Spec.Where())
}

// censusSQL gives the fields of a census, in order.
func (m Merge) censusSQL() string {
	key := each(m.key(), "@", ", ")
	both := fmt.Sprintf("SELECT %[1]s, 1 AS ch2hive_staged, 0 AS ch2hive_held, if(%[2]s, 0, 1) AS ch2hive_live FROM %[3]s ch2hive_s UNION ALL "+
		"SELECT %[1]s, 0 AS ch2hive_staged, 1 AS ch2hive_held, 0 AS ch2hive_live FROM %[4]s", key, m.deleted(), m.Staged.SQL(), m.held())
	byKey := fmt.Sprintf("SELECT concat_ws(', ', %s) AS shown, (%s) AS has_null, sum(ch2hive_staged) AS staged, sum(ch2hive_held) AS held, sum(ch2hive_live) AS live FROM (%s) ch2hive_u GROUP BY %s",
		each(m.key(), "CAST(@ AS string)", ", "), each(m.key(), "@ IS NULL", " OR "), both, key)
	return "SELECT sum(staged), sum(held), sum(if(staged > 0, live, held)), sum(if(has_null, staged, 0)), " +
		"min(if(staged > 1, shown, NULL)), min(if(staged > 0 AND held > 1, shown, NULL)) FROM (" + byKey + ") k"
}

// joinSQL gives the merged rows to the writer, which would put each half of a union into a subdirectory.
func (m Merge) joinSQL() string {
	var values []string
	for _, name := range m.ColumnNames() {
		values = append(values, fmt.Sprintf("if(%s, ch2hive_t.%s, ch2hive_s.%[2]s)", m.untouched(), name))
	}
	return fmt.Sprintf("SELECT %s FROM %s FULL OUTER JOIN %s ch2hive_s ON %s WHERE %s OR NOT %s",
		strings.Join(values, ", "), m.held(), m.Staged.SQL(), m.sameKey(), m.untouched(), m.deleted())
}

// unionSQL reaches the same rows another way, for the check.
func (m Merge) unionSQL() string {
	return fmt.Sprintf("SELECT %s FROM %s LEFT OUTER JOIN %s ch2hive_s ON %s WHERE %s UNION ALL SELECT %s FROM %[3]s ch2hive_s WHERE NOT %[7]s",
		each(m.ColumnNames(), "ch2hive_t.@", ", "), m.held(), m.Staged.SQL(), m.sameKey(), m.untouched(), each(m.ColumnNames(), "ch2hive_s.@", ", "), m.deleted())
}

func (m Merge) mergeSQL() string {
	on, values := m.sameKey(), each(m.ColumnNames(), "ch2hive_s.@", ", ")
	for _, level := range m.Day.Spec {
		on += " AND ch2hive_t." + hiveddl.Spec{level}.Where()
		values += ", " + hiveddl.QuoteString(level.Value)
	}
	sql := fmt.Sprintf("MERGE INTO %s AS ch2hive_t USING %s AS ch2hive_s ON %s", m.Day.Table.Name.SQL(), m.Staged.SQL(), on)
	if m.Day.Deletes() {
		sql += " WHEN MATCHED AND " + m.deleted() + " THEN DELETE"
	}
	key := m.key()
	if others := slices.DeleteFunc(m.ColumnNames(), func(name string) bool { return slices.Contains(key, name) }); len(others) > 0 {
		sql += " WHEN MATCHED THEN UPDATE SET " + each(others, "@ = ch2hive_s.@", ", ")
	}
	return fmt.Sprintf("%s WHEN NOT MATCHED AND NOT %s THEN INSERT VALUES (%s)", sql, m.deleted(), values)
}
