package hs2

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/beltran/gohive/hiveserver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var fakeRows = []Row{{new("1")}, {new("2")}}

func TestQuerySurvivesALostConnectionAtAnyCall(t *testing.T) {
	for _, method := range []string{"OpenSession", "ExecuteStatement", "GetOperationStatus", "FetchResults", "CloseOperation"} {
		faults := []fault{drop}
		if method == "FetchResults" {
			faults = []fault{nil, drop} // after a row
		}
		rows, err := newFakeHive(t, map[string][]fault{method: faults}).pool(t).Query(t.Context(), "q")
		require.NoError(t, err, method)
		assert.Equal(t, fakeRows, rows, method)
	}
}

func TestOnlyIdempotentStatementsAreRepeated(t *testing.T) {
	hive := newFakeHive(t, map[string][]fault{"OpenSession": {drop}, "GetOperationStatus": {drop, drop}})
	assert.True(t, passing(hive.pool(t).Exec(t.Context(), "q")))
	assert.Equal(t, []int{1, 1}, []int{hive.count("ExecuteStatement"), hive.count("CancelOperation")})

	assert.NoError(t, hive.pool(t).ExecIdempotent(t.Context(), "q"))
	assert.Equal(t, 3, hive.count("ExecuteStatement"))
}

func TestStreamNeverRepeatsARow(t *testing.T) {
	var rows []Row
	err := newFakeHive(t, map[string][]fault{"FetchResults": {drop, nil, drop}}).pool(t).Stream(t.Context(), "q", func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	assert.True(t, passing(err))
	assert.Equal(t, fakeRows[:1], rows)
}

func TestAFailedFetchIsNotAShortResult(t *testing.T) {
	hive := newFakeHive(t, map[string][]fault{"FetchResults": {nil, fail("", "not a gzip file")}})
	pool := hive.pool(t)
	rows, err := pool.Query(t.Context(), "q")
	assert.EqualError(t, err, "Hive: not a gzip file")
	assert.Nil(t, rows)

	require.NoError(t, pool.Exec(t.Context(), "q"))
	assert.Equal(t, 1, hive.count("OpenSession"), "a failed statement does not cost the session")
}

func TestAnExpiredSessionIsReplaced(t *testing.T) {
	expired := []fault{fail("", "Invalid SessionHandle")}
	rows, err := newFakeHive(t, map[string][]fault{"ExecuteStatement": expired, "GetInfo": expired}).pool(t).Query(t.Context(), "q", "a=b")
	require.NoError(t, err)
	assert.Equal(t, fakeRows, rows)
}

func TestCancellingCancelsTheStatement(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	hive := newFakeHive(t, map[string][]fault{"GetOperationStatus": {func() *hiveserver.TStatus {
		cancel()
		<-t.Context().Done()
		return nil
	}}})
	err := hive.pool(t).Exec(ctx, "q")
	assert.ErrorIs(t, err, context.Canceled)
	assert.False(t, passing(err))
	assert.Equal(t, []int{1, 1}, []int{hive.count("CancelOperation"), hive.count("CloseSession")})
}

func TestASilentServerMeetsADeadline(t *testing.T) {
	address := listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	const short = 20 * time.Millisecond
	for options, config := range map[string]Config{
		"": {ConnectTimeout: short}, "ssl=true": {ConnectTimeout: short}, "auth=noSasl": {CallTimeout: short},
		"transportMode=http": {CallTimeout: short}, "serviceDiscoveryMode=zooKeeper": {ConnectTimeout: short},
	} {
		config.URL = mustParse(t, "hive2://"+address+"/;"+options)
		_, err := NewPool(config).config.connect(t.Context())
		assert.ErrorContains(t, err, address, options)
		assert.True(t, passing(err), "%s: %v", options, err)
	}
}

func TestHostsAreTriedInOrderUntilOneSaysNo(t *testing.T) {
	down := listen(t, func(net.Conn) {})
	refusing := newFakeHive(t, map[string][]fault{"OpenSession": {nil, fail("", "no such user")}})
	spare := newFakeHive(t, nil)
	url := "hive2://" + down + "," + refusing.address + "," + spare.address + "/;auth=noSasl"
	require.NoError(t, newPool(t, url, Config{}).Exec(t.Context(), "q"))

	err := newPool(t, url, Config{}).Exec(t.Context(), "q")
	assert.ErrorIs(t, err, ErrSetup)
	assert.ErrorContains(t, err, "refused a session: Hive: no such user")
	assert.Equal(t, []int{2, 0}, []int{refusing.count("OpenSession"), spare.count("OpenSession")})
}

func TestStatementsOverlapUpToTheLimit(t *testing.T) {
	var met sync.WaitGroup
	met.Add(2)
	meet := func() *hiveserver.TStatus {
		met.Done()
		met.Wait()
		return &hiveserver.TStatus{}
	}
	hive := newFakeHive(t, map[string][]fault{"ExecuteStatement": {meet, meet}})
	pool := newPool(t, "hive2://"+hive.address+"/;auth=noSasl", Config{Sessions: 2})
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { assert.NoError(t, pool.Exec(t.Context(), "q")) })
	}
	callers.Wait()
	pool.Close()
	assert.Equal(t, []int{2, 2}, []int{hive.count("OpenSession"), hive.count("CloseSession")})
}

func TestOddAnswersToTheLoginAreExplained(t *testing.T) {
	for answer, want := range map[string]string{
		"HTTP/1.1 400 Bad Request":  "does not speak SASL",
		"\x02\x7f\xff\xff\xff":      "the limit is",
		"\x03\x00\x00\x00\x04no\n!": "login refused (no !)",
	} {
		address := listen(t, func(conn net.Conn) {
			_, _ = io.WriteString(conn, answer)
			_, _ = io.Copy(io.Discard, conn)
		})
		err := newPool(t, "hive2://"+address, Config{}).Exec(t.Context(), "q")
		assert.ErrorIs(t, err, ErrSetup)
		assert.ErrorContains(t, err, want)
	}
}

func TestRaggedResultsAreRefused(t *testing.T) {
	one := &hiveserver.TColumn{StringVal: &hiveserver.TStringColumn{Values: []string{"a"}}}
	for _, second := range []*hiveserver.TColumn{{}, {I64Val: &hiveserver.TI64Column{Values: []int64{1, 2}}}} {
		_, err := decodeRows(&hiveserver.TRowSet{Columns: []*hiveserver.TColumn{one, second}})
		assert.ErrorIs(t, err, errRowSet)
	}
}

func TestServerErrorsAreOneLineWithTheirCause(t *testing.T) {
	err := newServerError(1, "08S01", "org.apache.hive.service.cli.HiveSQLException: Error while processing statement: FAILED: Task\nfailed"+
		"\n\tat a.B.c(B.java:1)\nCaused by: java.net.ConnectException: refused\n\tat d.E.f(E.java:2)", nil)
	assert.EqualError(t, err, "Hive: Task failed: refused")
	assert.True(t, err.Passing())

	err = newServerError(1, "08S01", "MetaException(message:java.security.AccessControlException: Permission denied)", nil)
	assert.ErrorIs(t, err, ErrSetup)
	assert.False(t, err.Passing())
}
