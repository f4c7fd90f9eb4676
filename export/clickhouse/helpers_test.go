//go:build stack

package clickhouse

import (
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
)

// fixture is a client with a database of its own, which {db} stands for in SQL.
type fixture struct {
	*testing.T
	*Client
	url, db string
}

func newFixture(t *testing.T, url string) fixture {
	f := fixture{T: t, Client: connect(t, Options{URL: url}), url: url, db: "source_" + strings.ToLower(rand.Text()[:10])}
	f.exec("CREATE DATABASE {db}")
	t.Cleanup(func() { require.NoError(t, f.Exec(context.Background(), "DROP DATABASE "+f.db)) })
	return f
}

func connect(t *testing.T, o Options) *Client {
	c, err := Connect(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func nativeURL() string { return os.Getenv("CH2HIVE_CLICKHOUSE") }
func httpURL() string   { return os.Getenv("CLICKHOUSE_HTTP") }

func onBothPorts(t *testing.T, test func(fixture)) {
	t.Run("native", func(t *testing.T) { test(newFixture(t, nativeURL())) })
	t.Run("http", func(t *testing.T) { test(newFixture(t, httpURL())) })
}

// via returns the fixture with another client for the same database.
func (f fixture) via(o Options) fixture {
	f.Client = connect(f.T, o)
	return f
}

func (f fixture) sql(text string) string { return strings.ReplaceAll(text, "{db}", f.db) }

func (f fixture) exec(statements ...string) {
	f.Helper()
	for _, sql := range statements {
		require.NoError(f, f.Exec(f.Context(), f.sql(sql)), sql)
	}
}

func (f fixture) table(name string) *Table {
	f.Helper()
	table, err := f.DescribeTable(f.Context(), f.db+"."+name)
	require.NoError(f, err)
	return table
}

func (f fixture) describe(s Selection) Selection {
	f.Helper()
	s, err := f.Describe(f.Context(), s)
	require.NoError(f, err)
	return s
}

func (f fixture) all(name string) Selection {
	f.Helper()
	return f.describe(Selection{Table: f.table(name)})
}

func (f fixture) query(sql string) Selection {
	f.Helper()
	table, err := f.DescribeQuery(f.Context(), f.sql(sql))
	require.NoError(f, err, sql)
	return f.describe(Selection{Table: table})
}

func (f fixture) summary(s Selection) Summary {
	f.Helper()
	sum, err := f.Summarize(f.Context(), s)
	require.NoError(f, err)
	return sum
}

// read returns the rows as sorted lines, and checks that the read and the stand-alone query agree on their summary.
func (f fixture) read(s Selection) []string {
	f.Helper()
	var lines []string
	var values batch.Batch
	sum, err := f.Read(f.Context(), s, 2, func(block *Block) error {
		defer block.Release()
		if err := block.Unpack(&values); err != nil {
			return err
		}
		for row := range values.Rows {
			var cells []string
			for i, column := range s.Columns {
				cells = append(cells, show(column.Type, &values.Columns[i], row))
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		return nil
	})
	require.NoError(f, err)
	require.EqualValues(f, len(lines), sum.Rows)
	require.Equal(f, f.summary(s), sum)
	slices.Sort(lines)
	return lines
}

func discard(block *Block) error {
	block.Release()
	return nil
}

func show(t batch.Type, c *batch.Column, row int) string {
	if c.IsNull(row) {
		return "NULL"
	}
	var parts []string
	switch t.Kind {
	case batch.String:
		return string(c.Bytes(row))
	case batch.Float:
		return fmt.Sprint(c.Floats[row])
	case batch.Date:
		return time.Unix(c.Ints[row]*86400, 0).UTC().Format(time.DateOnly)
	case batch.Timestamp:
		return time.Unix(c.Ints[row], int64(c.Nano(row))).UTC().Format("2006-01-02 15:04:05.999999999")
	case batch.Struct:
		for i, field := range t.Elems {
			parts = append(parts, field.Name+"="+show(field.Type, &c.Elems[i], row))
		}
	case batch.List, batch.Map:
		for at := c.Offsets[row]; at < c.Offsets[row+1]; at++ {
			for i, elem := range t.Elems {
				parts = append(parts, show(elem.Type, &c.Elems[i], int(at)))
			}
		}
	default:
		high, low := c.Wide(row)
		number := big.NewInt(high)
		return number.Lsh(number, 64).Add(number, new(big.Int).SetUint64(low)).String()
	}
	return "[" + strings.Join(parts, " ") + "]"
}
