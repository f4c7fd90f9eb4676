package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func runInProcess(t *testing.T, args ...string) (code int, output string) {
	t.Helper()
	var both strings.Builder
	code = run(t.Context(), append([]string{"ch2hive"}, args...), &both, &both)
	return code, both.String()
}

func TestUsageMistakesExitWith2BeforeAnyConnection(t *testing.T) {
	t.Setenv("CH2HIVE_CONFIG", "")
	t.Setenv("CH2HIVE_HIVE", "")
	sync := func(more ...string) []string {
		return append([]string{"sync", "--source", "a.b", "--target", "a.b"}, more...)
	}
	for want, args := range map[string][]string{
		"COMMANDS":              {},
		"no such command":       {"snyc"},
		"not defined: -dat":     sync("--dat", "1"),
		"empty":                 sync("--date", ""),
		"system.biz.date":       sync("--date", "${system.biz.date}"),
		"needs an argument":     sync("--date", "--json"),
		"counts from 1":         sync("--pieces", "2", "--piece", "0"),
		"register":              sync("--register", "maybe"),
		"CH2HIVE_HIVE":          sync(),
		"hive2://":              sync("--hive", "hs2:10000"),
		"needs --from and --to": {"backfill", "--from", "yesterday"},
		"rollback needs --date": {"rollback"},
		"must be DB.TABLE":      {"restore", "--source", "a.b", "--target", "c.d", "--date", "today", "--into", "copy"},
		`--into is ""`:          {"restore", "--source", "a.b", "--target", "c.d", "--date", "today", "--into", ""},
		"either --date, or":     {"status", "--date", "today", "--to", "today"},
		"--source and --target": {"sync", "--source", "a.b"},
		"/nowhere/jobs.yaml":    {"sync", "orders", "--config", "/nowhere/jobs.yaml"},
	} {
		code, output := runInProcess(t, args...)
		require.Equal(t, 2, code, "%v: %s", args, output)
		require.Contains(t, output, want, args)
	}
}

func TestHelpShowsExamplesAndNoPassword(t *testing.T) {
	t.Setenv("CH2HIVE_CLICKHOUSE", "clickhouse://u:hunter2@host")
	for _, command := range newApp(nil, nil).Commands {
		code, output := runInProcess(t, command.Name, "--help")
		require.Zero(t, code)
		require.Contains(t, output, "\n   ch2hive "+command.Name+" ")
		require.NotContains(t, output, "hunter2")
	}
	code, output := runInProcess(t, "--version")
	require.Zero(t, code)
	require.Contains(t, output, "ch2hive version")
}
