//go:build stack

package clickhouse

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/fault"
)

func TestExpressionsSeeTheSourcesColumns(t *testing.T) { onBothPorts(t, checkExpressions) }

func checkExpressions(f fixture) {
	f.exec("CREATE TABLE {db}.`odd ``'name` (a Int32, `b.c\\\\` String COMMENT '说明', twice Int64 MATERIALIZED a * 2, next Int64 ALIAS a + 1) ENGINE = MergeTree ORDER BY a",
		"INSERT INTO {db}.`odd ``'name` VALUES (1, 'x'), (2, 'y')")
	table := f.table("odd `'name")
	assert.Equal(f, "说明", table.Columns[1].Comment)
	assert.Equal(f, "ALIAS", table.Columns[3].DefaultKind)
	assert.Equal(f, []string{"1|x|2|2", "2|y|4|3"}, f.read(f.describe(Selection{Table: table})))

	s := f.describe(Selection{Table: table, Where: []string{"a = 1 OR a = 5 -- the first;"}, Columns: []Column{
		{Name: "a", Expr: "a * 100"}, {Name: "same", Expr: "a"}, {Name: "again", Expr: "a"}, {Name: "constant", Expr: "'east'"},
	}})
	assert.Equal(f, []string{"100|1|1|east"}, f.read(s))
	assert.Empty(f, f.read(s.Filtered("a = 2")))
}

func TestTheFingerprintSeesEveryChangeButOrder(t *testing.T) {
	checkFingerprint(newFixture(t, nativeURL()))
}

func checkFingerprint(f fixture) {
	sumOf := func(values string) Summary {
		f.exec("DROP TABLE IF EXISTS {db}.rows", "CREATE TABLE {db}.rows (a Nullable(String), b Nullable(String), n Nullable(Int32)) ENGINE = Memory", "INSERT INTO {db}.rows VALUES "+values)
		return f.summary(f.all("rows"))
	}
	original := sumOf("('x', NULL, 0), ('y', 'z', 1)")
	assert.Equal(f, original, sumOf("('y', 'z', 1), ('x', NULL, 0)"))
	for _, changed := range []string{
		"('x', '', 0), ('y', 'z', 1)", "('x', NULL, NULL), ('y', 'z', 1)", "(NULL, 'x', 0), ('y', 'z', 1)",
		"('x', NULL, 1), ('y', 'z', 0)", "('x', NULL, 0), ('yz', '', 1)", "('x', NULL, 0), ('x', NULL, 0)",
	} {
		assert.NotEqual(f, original.Fingerprint, sumOf(changed).Fingerprint, changed)
	}
	hidden := f.query("SELECT nullIf(number, number) AS n, nullIf(toString(number), toString(number)) AS s FROM numbers(2)")
	assert.Equal(f, 2*f.summary(f.query("SELECT nullIf(number, number) AS n, nullIf('', '') AS s FROM numbers(1)")).Fingerprint, f.summary(hidden).Fingerprint,
		"what lies under a NULL does not count")
}

func TestAnErrorInMidResultIsReported(t *testing.T) { onBothPorts(t, checkLateError) }

func checkLateError(f fixture) {
	for _, options := range []string{"", "?compress=true"} {
		f := f.via(Options{URL: f.url + options})
		s := f.query("SELECT number FROM numbers(400000)")
		s.Columns = []Column{{Name: "s", Expr: "toString(sipHash64(number))"}, {Name: "e", Expr: "throwIf(number = 300000)"}}
		s = f.describe(s)
		rows := 0
		_, err := f.Read(f.Context(), s, 1, func(block *Block) error {
			rows += block.Rows()
			return discard(block)
		})
		const codeThrowIf = 395
		assert.True(f, chconn.HasCode(err, codeThrowIf), err)
		assert.Positive(f, rows)
		assert.Less(f, len(err.Error()), 700)
		assert.Regexp(f, `^[ -~…]+$`, err.Error())
	}
}

func TestACutOrStalledReadFails(t *testing.T) {
	t.Parallel()
	onBothPorts(t, func(f fixture) {
		f.Parallel()
		for _, stall := range []bool{false, true} {
			link := newRelay(f.T, f.url, nil)
			f := f.via(Options{URL: link.url(f.url) + "?read_timeout=3s&dial_timeout=3s"})
			s := f.query("SELECT toString(number) AS s FROM numbers(300000)")
			link.stall.Store(stall)
			link.left.Store(1 << 20)
			_, err := f.Read(f.Context(), s, 1, discard)
			requireFault(f.T, err, fault.Failed, map[bool]string{true: "timed out"}[stall])
			assert.True(f, fault.Passing(err), err)
		}
	})
}

// A proxy that speaks HTTP/1.0 to the server ends its own reply cleanly wherever the server's broke off.
func TestACleanlyCutBodyNeverPasses(t *testing.T) {
	var keep, whole atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: hostOf(httpURL())}) },
		ModifyResponse: func(r *http.Response) error {
			body, err := io.ReadAll(r.Body)
			if bytes.Contains(body, []byte("ch2hive_hash")) {
				whole.Store(int64(len(body)))
				body = body[:min(len(body), int(keep.Load()))]
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.Header.Del("Content-Length")
			return err
		},
	})
	t.Cleanup(balancer.Close)
	f := newFixture(t, balancer.URL).via(Options{URL: balancer.URL + "?max_block_size=2"})
	s := f.query("SELECT toString(number) AS s FROM numbers(4)")
	keep.Store(1 << 20)
	require.Len(t, f.read(s), 4)
	size := whole.Load()
	for _, cut := range []int64{0, size / 2, size/2 + 1, size/2 + 2, size/2 + 13, size - 16, size - 1} {
		keep.Store(cut)
		_, err := f.Read(t.Context(), s, 1, discard)
		assert.True(t, fault.Passing(err), "cut after %d of %d bytes: %v", cut, size, err)
	}
}

func TestTheSinksErrorEndsTheRead(t *testing.T) {
	onBothPorts(t, func(f fixture) {
		full := errors.New("full")
		_, err := f.Read(f.Context(), f.query("SELECT number FROM numbers(1000000)"), 1, func(*Block) error { return full })
		assert.Same(f, full, err)
	})
}

func TestHugeValuesComeInSmallBlocks(t *testing.T) {
	f := newFixture(t, nativeURL())
	s := f.query("SELECT concat(toString(number), repeat('x', 999999)) AS s FROM numbers(70)")
	sum, err := f.Read(t.Context(), s, 1, func(block *Block) error {
		assert.LessOrEqual(t, block.Size(), largeBlockBytes)
		return discard(block)
	})
	require.NoError(t, err)
	assert.EqualValues(t, 70, sum.Rows)
}

func TestMaxRateSlowsARead(t *testing.T) {
	f := newFixture(t, nativeURL()).via(Options{URL: nativeURL(), MaxRate: 1 << 20})
	s := f.query("SELECT '" + strings.Repeat("x", 100) + "' AS s FROM numbers(5000)")
	start := time.Now()
	_, err := f.Read(t.Context(), s, 1, discard)
	require.NoError(t, err)
	assert.Greater(t, time.Since(start), 300*time.Millisecond)
}
