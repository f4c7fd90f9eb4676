package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

// Load says what fills a table's columns. The server gives the others their defaults.
type Load struct {
	// Inputs are described columns, which blocks bring in the types in which Read gives them.
	// One with an Expr zips the arrays of a Nested column, and quotes no other names.
	Inputs []Column
	// Constants gives, by name, the columns that have one value, as text.
	Constants map[string]string
}

// unreadableCodes are the server's errors for text that is no value of its type.
var unreadableCodes = []int{
	6,   // CANNOT_PARSE_TEXT
	27,  // CANNOT_PARSE_INPUT_ASSERTION_FAILED
	38,  // CANNOT_PARSE_DATE
	41,  // CANNOT_PARSE_DATETIME
	69,  // ARGUMENT_OUT_OF_BOUND
	72,  // CANNOT_PARSE_NUMBER
	117, // INCORRECT_DATA
	376, // CANNOT_PARSE_UUID
	395, // FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
	407, // DECIMAL_OVERFLOW
	469, // VIOLATED_CONSTRAINT
	675, // CANNOT_PARSE_IPV4
	676, // CANNOT_PARSE_IPV6
}

// Stored names the table's columns that an input fills.
func (c Column) Stored() (names []string) {
	if c.Expr == "" {
		return []string{c.Name}
	}
	for _, token := range chsql.Scan(c.Expr) {
		if token.Kind == chsql.QuotedName {
			names = append(names, token.Text)
		}
	}
	return names
}

// Filled names the table's columns that the inputs fill.
func (l Load) Filled() (names []string) {
	for _, input := range l.Inputs {
		names = append(names, input.Stored()...)
	}
	return names
}

// NewEncoder returns an encoder of the load's blocks, which reads wall clocks in the zones in which Read shows them.
func (c *Client) NewEncoder(l Load) (*native.Encoder, error) {
	types := make([]chtype.Type, len(l.Inputs))
	for i, input := range l.Inputs {
		types[i] = input.wire
	}
	return native.NewEncoder(types, c.zones())
}

// Insert stages the blocks that next gives until it returns nil. Several may run at once.
func (s *Staging) Insert(ctx context.Context, l Load, next func() *native.Encoded) error {
	insert := l.statement(s.Table())
	insert.Next, insert.Settings = next, map[string]string{"insert_allow_materialized_columns": "1", "insert_deduplicate": "0"}
	if s.table.cluster != nil {
		// Rows are on their shards when the statement ends, and every statement picks the same replica.
		insert.Settings["insert_distributed_sync"], insert.Settings["load_balancing"] = "1", "in_order"
	}
	err := s.client.Insert(ctx, insert)
	if chconn.HasCode(err, unreadableCodes...) {
		return fault.Refused.Errorf("%w. Fix: restore --into a table whose column can hold the value", err)
	}
	return err
}

// statement has the server cast each input to its column's type, so that blocks need only plain ones.
func (l Load) statement(table *Table) *chconn.Insert {
	insert, where := new(chconn.Insert), ""
	var names, values, structure []string
	for i, input := range l.Inputs {
		heading := native.Heading{Name: alias(i), Type: native.SentType(input.wire)}
		insert.Headings, structure = append(insert.Headings, heading), append(structure, heading.Name+" "+heading.Type)
		for part, name := range input.Stored() {
			value := heading.Name
			if input.Expr != "" {
				value = fmt.Sprintf("arrayMap(ch2hive_entry -> tupleElement(ch2hive_entry, %d), %s)", part+1, value)
			}
			names, values = append(names, chsql.Ident(name)), append(values, value)
		}
		where += input.castCheck(heading.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Constants)) {
		column, _ := table.Column(name)
		names, values = append(names, chsql.Ident(name)), append(values, cast(chsql.Literal(l.Constants[name]), column.Type.Name))
	}
	insert.SQL = fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM input(%s) WHERE 1%s FORMAT Native",
		table.Name.SQL(), joinList(names), joinList(values), chsql.Literal(joinList(structure)), where)
	return insert
}

// castCheck fails the statement on a value that would not read back as it was sent, since the server's casts
// wrap around, round, and make NULL of what they cannot read. Types that hold any value spell it as they please.
func (c Column) castCheck(sent string) string {
	holdsAnything := func(t chtype.Type) bool {
		return slices.Contains([]string{"JSON", "Object", "Variant", "Dynamic", "Geometry"}, t.Base)
	}
	back, err := c.Source.Plain(cast(sent, c.Source.Name))
	if err != nil || c.Source.IsPlain() || c.Source.Contains(holdsAnything) {
		return ""
	}
	return fmt.Sprintf(" AND NOT throwIf(lower(toString(tuple(%s))) != lower(toString(tuple(%s))), %s)",
		back, sent, chsql.Literal("column "+c.Name+" has a value that "+c.Source.Name+" would change"))
}

func cast(value, typeName string) string {
	return "CAST(" + value + ", " + chsql.Literal(typeName) + ")"
}
