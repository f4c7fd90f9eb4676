package clickhouse

import (
	"context"
	"fmt"
	"slices"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
)

// Pieces cuts a described selection into n that hold each row exactly once: by shard, then by ranges of the sorting key,
// or by hash where there is no key to cut. Processes that see the same rows cut alike. Rows that arrive may move
// a range's end, so a piece that is kept for later must be kept with its From.
func (c *Client) Pieces(ctx context.Context, s Selection, n int) ([]Selection, error) {
	groups, err := c.shardGroups(ctx, s, n)
	if err != nil {
		return nil, err
	}
	var pieces []Selection
	for i, group := range groups {
		conditions, err := c.cut(ctx, group, (n-i+len(groups)-1)/len(groups))
		if err != nil {
			return nil, err
		}
		for _, condition := range conditions {
			pieces = append(pieces, group.Filtered(condition))
		}
	}
	return pieces, nil
}

// shardGroups deals a Distributed table's shards out to at most n selections.
func (c *Client) shardGroups(ctx context.Context, s Selection, n int) ([]Selection, error) {
	if s.Table.cluster == nil || n == 1 || !c.Version().AtLeast(20, 3) {
		return []Selection{s}, nil
	}
	shards, err := c.shards(ctx, s.Table.cluster)
	if len(shards) < 2 {
		return []Selection{s}, err
	}
	groups := slices.Repeat([]Selection{s}, min(n, len(shards)))
	for i, sh := range shards {
		group := &groups[i%len(groups)]
		group.shards = append(group.shards, sh.number)
	}
	return groups, nil
}

// cut returns n conditions, of which each row meets exactly one.
func (c *Client) cut(ctx context.Context, s Selection, n int) ([]string, error) {
	conditions := make([]string, n)
	if n == 1 {
		return conditions, nil
	}
	bounds, err := c.keyBounds(ctx, s, n)
	if err != nil {
		return nil, err
	}
	for i := range conditions {
		switch {
		case bounds == nil:
			conditions[i] = fmt.Sprintf("%s %% %d = %d", s.hashOfValues(c.Version()), n, i)
		case i == 0:
			conditions[i] = "NOT " + bounds[0]
		case i == n-1:
			conditions[i] = bounds[i-1]
		default:
			conditions[i] = bounds[i-1] + " AND NOT " + bounds[i]
		}
	}
	return conditions, nil
}

// keyBounds returns n-1 conditions of the form "the key is at least this", in rising order, or nil if the key cannot be cut.
func (c *Client) keyBounds(ctx context.Context, s Selection, n int) ([]string, error) {
	key, err := c.cuttableKey(ctx, s)
	if len(key) == 0 {
		return nil, err
	}
	sample, err := c.sampleKeys(ctx, s, key, n)
	if len(sample) < n {
		return nil, err
	}
	bounds := make([]string, n-1)
	for i := range bounds {
		bounds[i] = atLeast(key, sample[(i+1)*len(sample)/n])
	}
	return bounds, nil
}

// cuttableKey returns the leading parts of the sorting key whose values have an order and can be written exactly.
func (c *Client) cuttableKey(ctx context.Context, s Selection) ([]Column, error) {
	s.Columns = nil
	for _, expr := range s.Table.sortingKey {
		if !s.Table.has(chsql.Scan(expr)) {
			break
		}
		s.Columns = append(s.Columns, Column{Name: expr, Expr: expr})
	}
	if len(s.Columns) == 0 {
		return nil, nil
	}
	s, err := c.Describe(ctx, s)
	end := slices.IndexFunc(s.Columns, func(column Column) bool {
		t := column.Source
		return t.Nullable || !t.IsInt() && !t.IsText() && !t.IsDate() && !t.IsDateTime() && t.Enum == nil && t.Base != "UUID"
	})
	if end >= 0 {
		return s.Columns[:end], nil
	}
	return s.Columns, err
}

// has reports whether a key's expression is one of this table's columns. A Distributed table may leave some out.
func (t *Table) has(expr chsql.Tokens) bool { return len(t.mentioned(expr)) > 0 }

// sampleKeys returns the distinct keys with the lowest hashes, in the server's order.
// Unlike the server's own sampling, that does not depend on how the rows lie in parts.
func (c *Client) sampleKeys(ctx context.Context, s Selection, key []Column, pieces int) ([][]string, error) {
	const keysPerPiece = 128
	var values, aliases, texts []string
	for i, part := range key {
		values, aliases = append(values, part.value+" AS "+alias(i)), append(aliases, alias(i))
		texts = append(texts, keyText(alias(i), part.Source))
	}
	s.Columns = key
	rows, err := c.Rows(ctx, s.Request(fmt.Sprintf("SELECT %s FROM (SELECT %s %s ORDER BY %s, %s LIMIT %d) ORDER BY %[5]s",
		joinList(texts), joinList(values), s.From(), s.hashOfValues(c.Version()), joinList(aliases), keysPerPiece*pieces)))
	return slices.CompactFunc(rows, slices.Equal), err
}

func keyText(expr string, t chtype.Type) string {
	switch {
	case t.IsDateTime():
		return "toString(" + expr + ", 'UTC')"
	case t.IsText():
		return expr
	}
	return "toString(" + expr + ")"
}

func keyLiteral(text string, t chtype.Type) string {
	switch {
	case t.IsInt():
		return text
	case t.Base == "DateTime":
		return "toDateTime(" + chsql.Literal(text) + ", 'UTC')"
	case t.Base == "DateTime64":
		return fmt.Sprintf("toDateTime64(%s, %d, 'UTC')", chsql.Literal(text), t.Scale)
	}
	return "CAST(" + chsql.Literal(text) + " AS " + t.Name + ")"
}

// atLeast compares the key part by part, since the index cannot be used for a comparison of tuples.
func atLeast(key []Column, values []string) string {
	part, value := key[0].value, keyLiteral(values[0], key[0].Source)
	if len(key) == 1 {
		return fmt.Sprintf("(%s >= %s)", part, value)
	}
	return fmt.Sprintf("(%[1]s > %[2]s OR %[1]s = %[2]s AND %[3]s)", part, value, atLeast(key[1:], values[1:]))
}
