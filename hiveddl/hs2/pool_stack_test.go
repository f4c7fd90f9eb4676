//go:build stack

package hs2

import (
	"context"
	"errors"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// realPool has one session, so that anything left in it would show.
func realPool(t *testing.T, settings map[string]string) *Pool {
	return newPool(t, os.Getenv("CH2HIVE_HIVE"), Config{Sessions: 1, Settings: settings})
}

func TestRealValuesOfEveryType(t *testing.T) {
	rows, err := realPool(t, nil).Query(t.Context(), `SELECT true, -1Y, 2S, 3, 9223372036854775807L, cast(0.1 AS float), cast('NaN' AS double),
		1.5BD, '中\t', '', cast(NULL AS int), NULL, unhex('00FF'), DATE '2024-10-16', array(1)`)
	require.NoError(t, err)
	assert.Equal(t, []Row{{
		new("true"), new("-1"), new("2"), new("3"), new("9223372036854775807"), new("0.1"), new("NaN"),
		new("1.5"), new("中\t"), new(""), nil, nil, new("\x00\xff"), new("2024-10-16"), new("[1]"),
	}}, rows)
}

// requireManyRows streams several batches, each larger than a SASL buffer.
func requireManyRows(t *testing.T, pool *Pool) {
	var n int
	err := pool.Stream(t.Context(), "SELECT if(i % 3 = 0, NULL, i), space(50) FROM (SELECT posexplode(split(space(4999), ' ')) AS (i, s)) t",
		func(row Row) error {
			want := new(strconv.Itoa(n))
			if n%3 == 0 {
				want = nil
			}
			require.Equal(t, want, row[0])
			n++
			return nil
		})
	require.NoError(t, err)
	require.Equal(t, 5000, n)
}

func TestRealStreaming(t *testing.T) {
	pool := realPool(t, nil)
	enough := errors.New("enough")
	assert.ErrorIs(t, pool.Stream(t.Context(), "SELECT 1", func(Row) error { return enough }), enough)
	requireManyRows(t, pool)
}

func TestRealSettingsDoNotLeak(t *testing.T) {
	const key = "hive.ddl.output.format"
	pool := realPool(t, map[string]string{"hive.exec.reducers.max": "7"})
	require.NoError(t, pool.WithSession(t.Context(), func(s *Session) error {
		require.NoError(t, s.Exec(t.Context(), "SET "+key+"=json"))
		rows, err := s.Query(t.Context(), "SET "+key)
		assert.Equal(t, []Row{{new(key + "=json")}}, rows)
		return err
	}))
	rows, err := pool.Query(t.Context(), "SHOW DATABASES LIKE 'default'", key+"=json")
	require.NoError(t, err)
	assert.Equal(t, []Row{{new(`{"databases":["default"]}`)}}, rows)

	for sql, want := range map[string]string{"SHOW DATABASES LIKE 'default'": "default", "SELECT '${hiveconf:hive.exec.reducers.max}'": "7"} {
		rows, err = pool.Query(t.Context(), sql)
		require.NoError(t, err)
		assert.Equal(t, []Row{{&want}}, rows)
	}
}

func TestRealErrors(t *testing.T) {
	pool := realPool(t, nil)
	failure, ok := errors.AsType[*ServerError](pool.Exec(t.Context(), "SELECT * FROM no_such_table", "hive.exec.reducers.max=1"))
	require.True(t, ok)
	assert.Equal(t, []any{10001, "42S02", false}, []any{failure.Code, failure.SQLState, failure.Passing()})

	err := pool.Exec(t.Context(), "CREATE DATABASE default")
	assert.ErrorContains(t, err, "Database default already exists")
	assert.NotErrorIs(t, err, ErrSetup)

	assert.ErrorIs(t, pool.Exec(t.Context(), "SELECT 1", "hive.conf.restricted.list="), ErrSettingRefused)
	assert.ErrorIs(t, realPool(t, map[string]string{"hive.conf.restricted.list": "a"}).Exec(t.Context(), "SELECT 1"), ErrSetup)
	assert.ErrorIs(t, newPool(t, os.Getenv("CH2HIVE_HIVE")+"/no_such_database", Config{}).Exec(t.Context(), "SELECT 1"), ErrSetup)
}

func TestRealSessionsEndAndAreReplaced(t *testing.T) {
	pool := realPool(t, nil)
	require.NoError(t, pool.Exec(t.Context(), "SELECT 1"))
	// A second connection closes the idle session, as the server's own expiry would.
	idle := <-pool.idle
	twin, link := *idle, *idle.link
	link.broken, link.hangUp = true, func() {}
	twin.link = &link
	twin.close()
	require.ErrorContains(t, idle.Exec(t.Context(), "SELECT 1"), "lost the session")

	idle.link.broken, idle.lastUsed = false, time.Now()
	pool.idle <- idle
	require.NoError(t, pool.ExecIdempotent(t.Context(), "SELECT 1"))

	ctx, cancel := context.WithCancel(t.Context())
	assert.ErrorIs(t, pool.Stream(ctx, "SELECT 1", func(Row) error { cancel(); return nil }), context.Canceled)
	assert.NoError(t, pool.Exec(t.Context(), "SELECT 1"))
}
