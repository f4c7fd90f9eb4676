//go:build stack

package clickhouse

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

const patience = time.Minute

func requireFault(t *testing.T, err error, kind fault.Kind, text string) {
	t.Helper()
	require.ErrorContains(t, err, text)
	assert.Equal(t, kind, fault.KindOf(err), err)
	assert.NotContains(t, err.Error(), "\n")
}

func TestSmallQueriesComeAsText(t *testing.T) {
	onBothPorts(t, func(f fixture) {
		assert.True(f, f.Version().AtLeast(21, 9))
		assert.Equal(f, "Asia/Shanghai", f.Zone().String())
		rows, err := f.Query(f.Context(), "SELECT 18446744073709551615, 'a', NULL, toDecimal64(-0.5, 2), 0.1, toDate('2024-01-02'), toDateTime('2024-01-02 03:04:05'), true")
		require.NoError(f, err)
		assert.Equal(f, [][]string{{"18446744073709551615", "a", native.Null, "-0.50", "0.1", "2024-01-02", "2024-01-02 03:04:05", "1"}}, rows)
	})
}

func TestTheRunsNameAndSettingsReachTheServer(t *testing.T) {
	onBothPorts(t, func(f fixture) {
		f = f.via(Options{URL: f.url + "?max_threads=3&log_comment=Nightly", RunID: "run7", Settings: map[string]string{"max_threads": "5"}})
		rows, err := f.Query(f.Context(), "SELECT queryID(), getSetting('max_threads'), getSetting('log_comment')")
		require.NoError(f, err)
		assert.Regexp(f, "^ch2hive-run7-", rows[0][0])
		assert.Equal(f, []string{"5", "Nightly"}, rows[0][1:])
	})
}

func TestMistakesAreUsageErrors(t *testing.T) { onBothPorts(t, checkMistakes) }

func checkMistakes(f fixture) {
	for _, options := range []string{"", "?compress=true"} {
		f := f.via(Options{URL: f.url + options})
		_, err := f.DescribeTable(f.Context(), f.db+".absent")
		requireFault(f.T, err, fault.Usage, "absent")
		_, err = f.DescribeQuery(f.Context(), "SELECT (")
		requireFault(f.T, err, fault.Usage, "Syntax error")
	}
	_, err := Connect(f.Context(), Options{URL: f.url, Settings: map[string]string{"no_such_setting": "1"}})
	requireFault(f.T, err, fault.Usage, "no_such_setting")
	_, err = Connect(f.Context(), Options{URL: f.url, Settings: map[string]string{"max_result_rows": "9", "result_overflow_mode": "break"}})
	requireFault(f.T, err, fault.Usage, "result_overflow_mode=break with max_result_rows=9")
}

func TestAWrongPasswordIsNotShown(t *testing.T) { checkWrongPassword(t, httpURL()) }

func checkWrongPassword(t *testing.T, url string) {
	for _, options := range []string{"", "?compress=true"} {
		_, err := Connect(t.Context(), Options{URL: as(url, "reader", "hunter2") + options})
		requireFault(t, err, fault.Usage, "assword")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAReadOnlyUserReadsUnlessTheProfileCutsResults(t *testing.T) {
	onBothPorts(t, func(f fixture) {
		checkReadOnly(f)
		_, err := Connect(f.Context(), Options{URL: as(f.url, "capped", "")})
		requireFault(f.T, err, fault.Refused, "result_overflow_mode=break with max_result_rows=1000")
	})
}

func checkReadOnly(f fixture) {
	f.exec("CREATE TABLE {db}.t ENGINE = MergeTree ORDER BY n AS SELECT number AS n, toString(number) AS s FROM numbers(3000)")
	reader := f.via(Options{URL: as(f.url, "reader", "") + "?compress=true", Password: "s3cret"})
	assert.Len(f, reader.read(reader.all("t")), 3000)
}

func TestOneHostServesUntilItFails(t *testing.T) {
	onBothPorts(t, func(f fixture) {
		dead, first, second := newRelay(f.T, f.url, nil), newRelay(f.T, f.url, nil), newRelay(f.T, f.url, nil)
		dead.left.Store(0)
		f = f.via(Options{URL: edit(f.url, func(u *url.URL) {
			u.Host = dead.Addr().String() + "," + first.Addr().String() + "," + second.Addr().String()
		})})
		for range 20 {
			_, err := f.Query(f.Context(), "SELECT 1")
			require.NoError(f, err)
		}
		assert.Less(f, first.connections.Load(), int32(10), "connections are reused")
		assert.Zero(f, second.connections.Load())

		first.left.Store(0)
		assert.Equal(f, []string{"1"}, f.read(f.query("SELECT 1")))
		assert.Equal(f, second.Addr().String(), f.Address())

		second.left.Store(0)
		_, err := f.Query(f.Context(), "SELECT 1")
		requireFault(f.T, err, fault.Failed, first.Addr().String())
		assert.True(f, fault.Passing(err))
	})
}

func TestAQuietQueryThatWorksIsNoStall(t *testing.T) {
	t.Parallel()
	onBothPorts(t, func(f fixture) {
		f.Parallel()
		f = f.via(Options{URL: f.url + "?read_timeout=3s&max_block_size=1"})
		// Exec does not retry, so a time-out would show.
		f.exec("SELECT sum(sleep(0.05)) FROM numbers(90)")
	})
}

func TestCancelEndsTheQueryOnTheServer(t *testing.T) { onBothPorts(t, checkCancel) }

func checkCancel(f fixture) {
	running := func(want string) func() bool {
		return func() bool {
			row, err := f.Row(f.Context(), chconn.Request{SQL: f.sql("SELECT count() FROM system.processes WHERE query_id LIKE 'ch2hive-{db}%'")})
			return err == nil && row[0] == want
		}
	}
	slow := f.via(Options{URL: f.url + "?max_block_size=1", RunID: f.db})
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	result := make(chan error)
	go func() { result <- slow.Exec(ctx, "SELECT sum(sleep(0.1)) FROM numbers(3000)") }()
	require.Eventually(f, running("1"), patience, 20*time.Millisecond)
	cancel()
	require.ErrorIs(f, <-result, context.Canceled)
	require.Eventually(f, running("0"), patience, 20*time.Millisecond)
}
