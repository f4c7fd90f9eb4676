//go:build stack

package verify_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/format"
	"ch2hive/export/verify"
	"ch2hive/hiveddl"
	"ch2hive/scripts/localstack"
)

// servers has a Hive database of one test's own. Hive itself writes its tables, so no encoder takes part.
type servers struct {
	*localstack.Stack
	client *clickhouse.Client
	db     string
}

func connect(t *testing.T, options clickhouse.Options) servers {
	stack, err := localstack.Connect()
	require.NoError(t, err)
	t.Cleanup(stack.Close)
	options.URL = stack.ClickHouseURL
	client, err := clickhouse.Connect(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	s := servers{stack, client, "verify_" + strings.ToLower(rand.Text()[:10])}
	require.NoError(t, s.Hive.Exec(t.Context(), "CREATE DATABASE "+s.db))
	t.Cleanup(func() { require.NoError(t, s.Hive.Exec(context.Background(), "DROP DATABASE "+s.db+" CASCADE")) })
	return s
}

func (s servers) createTable(t *testing.T, query string) verify.Relation {
	name := hiveddl.Name{Database: s.db, Table: "t"}
	require.NoError(t, s.Hive.Exec(t.Context(), fmt.Sprintf("CREATE TABLE %s STORED AS ORC AS %s", name.SQL(), query),
		"hive.vectorized.execution.enabled=false", "hive.cbo.enable=false", "hive.stats.autogather=false"))
	table, err := hiveddl.NewCatalog(s.Hive).Table(t.Context(), name)
	require.NoError(t, err)
	fields, err := format.Fields(table.Columns)
	require.NoError(t, err)
	return verify.Relation{Hive: s.Hive, Table: name, Fields: fields}
}

func (s servers) compare(t *testing.T, target verify.Relation, options batch.Options, queries ...string) verify.Report {
	comparison := verify.Comparison{ClickHouse: s.client, Target: target, Options: options}
	for _, query := range queries {
		table, err := s.client.DescribeQuery(t.Context(), query)
		require.NoError(t, err)
		selection, err := s.client.Describe(t.Context(), clickhouse.Selection{Table: table})
		require.NoError(t, err)
		comparison.Sources = append(comparison.Sources, selection)
	}
	report, err := comparison.Run(t.Context())
	require.NoError(t, err)
	return report
}
