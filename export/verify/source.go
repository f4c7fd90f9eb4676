package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
)

// sourceRows is one selection on the ClickHouse side of a comparison.
type sourceRows struct {
	client    *clickhouse.Client
	selection clickhouse.Selection
	options   batch.Options
	// zones names the zone in which a time column is shown, by the zone that its type declares.
	zones map[string]string
	// raw, cells and shown are the lists of the SELECTs.
	raw, cells, shown []string
}

// value is a ClickHouse expression of a plain type.
type value struct {
	sql string
	batch.Type
	// declared is the type before it was made plain.
	declared chtype.Type
}

// part returns part i of a nested value, which sql reaches.
func (v value) part(i int, sql string) value {
	return value{sql, v.Elems[i].Type, v.declared.Elems[i].Type}
}

func newSourceRows(client *clickhouse.Client, selection clickhouse.Selection, fields []batch.Field, options batch.Options) (*sourceRows, error) {
	s := &sourceRows{client: client, selection: selection, options: options, zones: map[string]string{}}
	for i, column := range selection.Columns {
		if err := s.learnZones(column.Source); err != nil {
			return nil, err
		}
		v, to := value{rawColumn(i), column.Type, column.Source}, fields[i].Type
		nullForm := "'N,'"
		if options.NullString != nil && to.Kind == batch.String {
			nullForm = chsql.Literal(fmt.Sprintf("%d:%s,", len(*options.NullString), *options.NullString))
		}
		form := s.form(v, to, nullForm)
		if sum := s.entrySum(v, to, nil); sum != "" {
			form = concat(form, "toString("+sum+")", "','")
		}
		s.raw = append(s.raw, column.Plain()+" AS "+rawColumn(i))
		s.cells = append(s.cells, form+" AS "+cell(i))
		s.shown = append(s.shown, s.show(v, to)+" AS "+shown(i))
	}
	return s, nil
}

func (s *sourceRows) learnZones(t chtype.Type) error {
	if t.IsDateTime() {
		zone, err := s.client.ZoneOf(t)
		if err != nil {
			return err
		}
		s.zones[t.Zone] = zone.String()
	}
	for _, part := range t.Elems {
		if err := s.learnZones(part.Type); err != nil {
			return err
		}
	}
	return nil
}

func (*sourceRows) hash(text string, digits int) string {
	return fmt.Sprintf("bitShiftRight(halfMD5(%s), %d)", text, 64-4*digits)
}

func (*sourceRows) sum(hash string) string { return "sum(" + hash + ")" }

func (s *sourceRows) query(ctx context.Context, q query) ([][]string, error) {
	columns := s.cells
	if q.limit > 0 {
		columns = slices.Concat(s.cells, s.shown)
	}
	cells := fmt.Sprintf("SELECT %s FROM (SELECT %s %s)", list(columns), list(s.raw), s.selection.From())
	return s.client.Rows(ctx, s.selection.Request(q.selectFrom(s, cells, len(s.cells))))
}

// show gives a marked text, or a NULL, which comes back without the mark.
func (s *sourceRows) show(v value, to batch.Type) string {
	text := s.text(v)
	switch to.Kind {
	case batch.Binary:
		text = "hex(" + text + ")"
	case batch.String:
		text = s.jobText(v)
	}
	return fmt.Sprintf("concat('%s', substring(%s, 1, %d))", valueMark, text, utf8.UTFMax*(shownLength+1))
}

// form returns the agreed form that v should have in a Hive column of the type to.
func (s *sourceRows) form(v value, to batch.Type, nullForm string) string {
	if v.declared.Base == "Nothing" {
		return nullForm
	}
	if !v.Nullable {
		return concat(s.formOfValue(v, to), "','")
	}
	isNull := "isNull(" + v.sql + ")"
	if v.declared.Enum != nil { // the number under a NULL may have no name
		v.sql = "toString(" + v.sql + ")"
	}
	v.sql = "assumeNotNull(" + v.sql + ")"
	return fmt.Sprintf("if(%s, %s, concat(%s, ','))", isNull, nullForm, s.formOfValue(v, to))
}

func (s *sourceRows) formOfValue(v value, to batch.Type) string {
	switch to.Kind {
	case batch.List, batch.Map:
		return "toString(length(" + v.sql + "))"
	case batch.Struct:
		fields := make([]string, len(to.Elems))
		for i, field := range to.Elems {
			fields[i] = s.form(v.field(i, field.Name), field.Type, "'N,'")
		}
		return concat(fields...)
	}
	return s.scalarForm(v, to)
}

// field returns the part of a tuple that fills field i of a struct: by name if it has names, else by position.
func (v value) field(i int, name string) value {
	if named := slices.IndexFunc(v.Elems, func(f batch.Field) bool { return strings.EqualFold(f.Name, name) }); named >= 0 {
		i = named
	}
	return v.part(i, fmt.Sprintf("tupleElement(%s, %d)", v.sql, i+1))
}

// entrySum adds up the hashes of all entries in v. It returns the empty string if the type has no array or map.
func (s *sourceRows) entrySum(v value, to batch.Type, path []string) string {
	path = slices.Clip(path)
	if to.Kind != batch.List && to.Kind != batch.Map {
		var sums []string
		for i, field := range to.Elems {
			if sum := s.entrySum(v.field(i, field.Name), field.Type, append(path, fieldStep(i))); sum != "" {
				sums = append(sums, sum)
			}
		}
		return strings.Join(sums, " + ")
	}
	last, place := len(to.Elems)-1, fmt.Sprintf("ch2hive_place%d", len(path))
	item := v.part(last, fmt.Sprintf("ch2hive_entry%d", len(path)))
	step, arrays := "concat(toString("+place+" - 1), ',')", with(v.sql, "arrayEnumerate(@), @")
	if to.Kind == batch.Map {
		step, arrays = s.form(v.part(0, place), to.Elems[0].Type, "'N,'"), with(v.sql, "mapKeys(@), mapValues(@)")
	}
	path = append(path, step)
	hash := s.hash(concat(append(slices.Clip(path), s.form(item, to.Elems[last].Type, "'N,'"))...), entryDigits)
	if inner := s.entrySum(item, to.Elems[last].Type, path); inner != "" {
		hash += " + " + inner
	}
	return fmt.Sprintf("arraySum(arrayMap((%s, %s) -> %s, %s))", place, item.sql, hash, arrays)
}
