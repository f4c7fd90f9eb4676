package verify

import (
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/batch"
	"ch2hive/hiveddl"
)

// collection is an array or a map somewhere in a column's type.
type collection struct {
	field int
	// sizes has the size of each collection that encloses this one, and then its own.
	sizes []string
	// entry is the text to hash for the entry at the positions index(0), index(1) and so on.
	entry string
}

func rawColumn(field int) string { return fmt.Sprintf("ch2hive_raw%d", field) }
func index(depth int) string     { return fmt.Sprintf("ch2hive_index%d", depth) }

// fieldStep is what a struct's field adds to a path.
func fieldStep(i int) string { return fmt.Sprintf("'.%d,'", i) }

func findEntries(fields []batch.Field) []collection {
	var found []collection
	var visit func(field int, value string, t batch.Type, path, sizes []string)
	visit = func(field int, value string, t batch.Type, path, sizes []string) {
		path, at := slices.Clip(path), "["+index(len(sizes))+"]"
		var item string
		switch t.Kind {
		case batch.List:
			item, path = value+at, append(path, "CAST("+index(len(sizes))+" AS string)", "','")
		case batch.Map:
			item, path = "map_values("+value+")"+at, append(path, hiveForm("map_keys("+value+")"+at, t.Elems[0].Type))
		default:
			for i, part := range t.Elems {
				visit(field, value+"."+hiveddl.QuoteName(part.Name), part.Type, append(path, fieldStep(i)), sizes)
			}
			return
		}
		itemType := t.Elems[len(t.Elems)-1].Type
		sizes = append(slices.Clip(sizes), "size("+value+")")
		found = append(found, collection{field, sizes, concat(append(slices.Clip(path), hiveForm(item, itemType))...)})
		visit(field, item, itemType, path, sizes)
	}
	for i, field := range fields {
		visit(i, rawColumn(i), field.Type, nil, nil)
	}
	return found
}

// cellsWithEntries does without lambdas, which Hive lacks. It turns a row into one row for itself (part 0) and one
// for each entry of each collection (parts 1 and up), and then groups those again by an id that it gave the row.
// That takes one lateral view for each level of nesting, however many collections there are.
func (h hiveRows) cellsWithEntries(collections []collection, show bool) string {
	var raw, columns []string
	for i, field := range h.Fields {
		raw = append(raw, hiveddl.QuoteName(field.Name)+" AS "+rawColumn(i))
		form := fmt.Sprintf("max(if(ch2hive_part = 0, %s, NULL))", hiveForm(rawColumn(i), field.Type))
		if hashes := h.entryHashes(collections, i); hashes != "" {
			form = fmt.Sprintf("concat(%s, CAST(sum(CASE ch2hive_part%s ELSE 0L END) AS string), ',')", form, hashes)
		}
		columns = append(columns, form+" AS "+cell(i))
		if show {
			columns = append(columns, fmt.Sprintf("collect_list(if(ch2hive_part = 0, %s, NULL))[0] AS %s", hiveShown(rawColumn(i), field.Type), shown(i)))
		}
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT uuid() AS ch2hive_id, %s %s) AS ch2hive_raw%s GROUP BY ch2hive_id",
		list(columns), list(raw), h.from(), lateralViews(collections))
}

// entryHashes returns a WHEN clause for each of a field's collections.
func (h hiveRows) entryHashes(collections []collection, field int) string {
	var clauses strings.Builder
	for i, c := range collections {
		if c.field == field {
			fmt.Fprintf(&clauses, " WHEN %d THEN %s", i+1, h.hash(c.entry, entryDigits))
		}
	}
	return clauses.String()
}

func lateralViews(collections []collection) string {
	views := countTo(fmt.Sprint(len(collections)+1), "ch2hive_part")
	for depth := 0; ; depth++ {
		var clauses strings.Builder
		for i, c := range collections {
			if depth < len(c.sizes) {
				fmt.Fprintf(&clauses, " WHEN %d THEN %s", i+1, c.sizes[depth])
			}
		}
		if clauses.Len() == 0 {
			return views
		}
		views += countTo("CASE ch2hive_part"+clauses.String()+" ELSE 1 END", index(depth))
	}
}

// countTo returns a lateral view that repeats a row n times, with a column that counts from 0. The size of NULL is -1.
func countTo(n, name string) string {
	return fmt.Sprintf(" LATERAL VIEW posexplode(split(if(%[1]s > 0, space(%[1]s - 1), NULL), ' ')) %[2]s_view AS %[2]s, %[2]s_blank", n, name)
}
