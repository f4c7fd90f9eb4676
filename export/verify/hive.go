package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"ch2hive/export/batch"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// Hive runs queries. An *hs2.Pool and an *hs2.Session both do.
type Hive interface {
	Query(ctx context.Context, sql string, settings ...string) ([]hs2.Row, error)
}

// Relation is some rows of a Hive table.
type Relation struct {
	Hive  Hive
	Table hiveddl.Name
	// Where is a condition in Hive's SQL, or empty for all rows.
	Where string
	// Query, unless empty, is a SELECT that gives the rows in place of Table and Where.
	Query string
	// Fields are the columns to compare, from format.Fields.
	Fields []batch.Field
	// Settings, as "key=value", are any that reading the table needs. They are left out where the server forbids them.
	Settings []string
}

// readerSettings keep Hive to the one path on which it reads all files rightly, and runs a query as it is written.
var readerSettings = []string{
	"hive.vectorized.execution.enabled=false", // 3.1 misreads binary and nested values
	"hive.fetch.task.conversion=none",         // a plain fetch skips a header in every split
	"hive.optimize.index.filter=false",        // Parquet's filters lose some rows
	"hive.cbo.enable=false",                   // it would hash each row once for each mention of the hash
	"hive.exec.reducers.max=16",               // Tez multiplies its estimate at each lateral view, and would start a thousand
}

func (r Relation) from() string {
	if r.Query != "" {
		return "FROM (" + r.Query + ") AS ch2hive_query"
	}
	if r.Where == "" {
		return "FROM " + r.Table.SQL()
	}
	return fmt.Sprintf("FROM %s WHERE %s", r.Table.SQL(), r.Where)
}

func (r Relation) run(ctx context.Context, sql string) ([]hs2.Row, error) {
	rows, err := r.Hive.Query(ctx, sql, slices.Concat(readerSettings, r.Settings)...)
	if len(r.Settings) > 0 && errors.Is(err, hs2.ErrSettingRefused) {
		return r.Hive.Query(ctx, sql, readerSettings...)
	}
	return rows, err
}

// Count returns the number of rows that Hive reads from the files.
func (r Relation) Count(ctx context.Context) (int64, error) {
	// No statistic answers the second expression, so none answers the first.
	rows, err := r.run(ctx, fmt.Sprintf("SELECT count(*), max(isnull(%s)) %s", hiveddl.QuoteName(r.Fields[0].Name), r.from()))
	if err != nil {
		return 0, err
	}
	if len(rows) != 1 || rows[0][0] == nil {
		return 0, fmt.Errorf("counting the rows of %v gave no number", r.Table)
	}
	return strconv.ParseInt(*rows[0][0], 10, 64)
}

// hiveRows is the Hive side of a comparison.
type hiveRows struct{ Relation }

func (hiveRows) hash(text string, digits int) string {
	return fmt.Sprintf("CAST(conv(substr(md5(%s), 1, %d), 16, 10) AS bigint)", text, digits)
}

func (hiveRows) sum(hash string) string { return "sum(CAST(" + hash + " AS decimal(19,0)))" }

func (h hiveRows) query(ctx context.Context, q query) ([][]string, error) {
	rows, err := h.run(ctx, q.selectFrom(h, h.cells(q.limit > 0), len(h.Fields)))
	texts := make([][]string, len(rows))
	for r, row := range rows {
		texts[r] = make([]string, len(row))
		for i, value := range row {
			if value != nil {
				texts[r][i] = *value
			}
			// A nested value becomes text only on its way out of Hive, so it is marked here.
			if value != nil && q.limit > 0 && i >= len(h.Fields) {
				texts[r][i] = valueMark + *value
			}
		}
	}
	return texts, err
}

// cells returns the query for the rows in the agreed form.
func (h hiveRows) cells(show bool) string {
	if entries := findEntries(h.Fields); len(entries) > 0 {
		return h.cellsWithEntries(entries, show)
	}
	var columns []string
	for i, field := range h.Fields {
		name := hiveddl.QuoteName(field.Name)
		columns = append(columns, hiveForm(name, field.Type)+" AS "+cell(i))
		if show {
			columns = append(columns, hiveShown(name, field.Type)+" AS "+shown(i))
		}
	}
	return "SELECT " + list(columns) + " " + h.from()
}

// decimalText avoids CAST, which in Hive 3.1 gives NULL for a decimal of many digits.
const decimalText = "concat(@, '')"

func hiveShown(value string, t batch.Type) string {
	switch {
	case len(t.Elems) > 0:
		return value
	case t.Kind == batch.Binary:
		value = "hex(" + value + ")"
	case t.Kind == batch.Decimal:
		value = with(value, decimalText)
	}
	return fmt.Sprintf("substr(CAST(%s AS string), 1, %d)", value, shownLength+1)
}

// hiveForm returns the agreed form of a value.
func hiveForm(value string, t batch.Type) string {
	text := with(value, hiveTemplate(t))
	if t.Kind == batch.Struct {
		fields := make([]string, len(t.Elems))
		for i, field := range t.Elems {
			fields[i] = hiveForm(value+"."+hiveddl.QuoteName(field.Name), field.Type)
		}
		text = concat(fields...)
	}
	return fmt.Sprintf("if(%s IS NULL, 'N,', concat(%s, ','))", value, text)
}

func hiveTemplate(t batch.Type) string {
	switch {
	case t.Kind == batch.Bool:
		return "if(@, '1', '0')"
	case t.Kind == batch.Decimal && t.Scale > 0: // some versions pad the fraction
		return "regexp_replace(" + decimalText + ", " + trailingZeros + ", '$1')"
	case t.Kind == batch.Decimal:
		return decimalText
	case t.Kind == batch.Float && t.Bits == 32:
		return "if(abs(@) = 0, '0', CAST(hash(@) AS string))"
	case t.Kind == batch.Float: // the hash folds 64 bits into 32, and the float's adds the upper ones again
		return "if(abs(@) = 0, '0', concat(CAST(hash(@) AS string), ' ', CAST(hash(CAST(abs(@) AS float)) AS string)))"
	case t.Kind == batch.String && t.Padded:
		return with("rtrim(CAST(@ AS string))", "concat(CAST(octet_length(@) AS string), ':', @)")
	case t.Kind == batch.String:
		return "concat(CAST(octet_length(@) AS string), ':', @)"
	case t.Kind == batch.Binary:
		return "hex(@)"
	case t.Kind == batch.List || t.Kind == batch.Map:
		return "CAST(size(@) AS string)"
	}
	return "CAST(@ AS string)"
}
