package hs2

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive/hiveserver"
	"github.com/stretchr/testify/require"
)

// A fault replaces the answer to one call: with a status, or with a dropped connection if it returns nil.
type fault func() *hiveserver.TStatus

func drop() *hiveserver.TStatus { return nil }

func fail(state, message string) fault {
	return func() *hiveserver.TStatus {
		return &hiveserver.TStatus{StatusCode: hiveserver.TStatusCode_ERROR_STATUS, SqlState: &state, ErrorMessage: &message}
	}
}

// fakeHive is a NOSASL server whose every statement gives two batches of one row, but for the faults placed in it.
type fakeHive struct {
	hiveserver.TCLIService
	address string

	mu      sync.Mutex
	calls   []string
	faults  map[string][]fault // for the next calls of each method; nil lets one pass
	fetches int
}

func newFakeHive(t *testing.T, faults map[string][]fault) *fakeHive {
	f := &fakeHive{faults: faults}
	f.address = listen(t, func(conn net.Conn) {
		protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
		ctx := context.WithValue(context.Background(), connKey{}, conn)
		for ok := true; ok; {
			ok, _ = hiveserver.NewTCLIServiceProcessor(f).Process(ctx, protocol, protocol)
		}
	})
	return f
}

// listen serves each connection to a new loopback address, and then closes it.
func listen(t *testing.T, serve func(net.Conn)) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func newPool(t *testing.T, url string, config Config) *Pool {
	config.URL, config.RetryDelay = mustParse(t, url), time.Millisecond
	pool := NewPool(config)
	t.Cleanup(pool.Close)
	return pool
}

func (f *fakeHive) pool(t *testing.T) *Pool {
	return newPool(t, "hive2://"+f.address+"/;auth=noSasl", Config{})
}

func (f *fakeHive) count(method string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(f.calls), func(call string) bool { return call != method }))
}

type connKey struct{}

func (f *fakeHive) answer(ctx context.Context, method string) (*hiveserver.TStatus, error) {
	f.mu.Lock()
	f.calls = append(f.calls, method)
	var next fault
	if queue := f.faults[method]; len(queue) > 0 {
		next, f.faults[method] = queue[0], queue[1:]
	}
	f.mu.Unlock()
	if next == nil {
		return &hiveserver.TStatus{}, nil
	}
	if status := next(); status != nil {
		return status, nil
	}
	return nil, errors.Join(net.ErrClosed, ctx.Value(connKey{}).(net.Conn).Close())
}

var fakeID = &hiveserver.THandleIdentifier{GUID: []byte{1}, Secret: []byte{2}}

func (f *fakeHive) OpenSession(ctx context.Context, _ *hiveserver.TOpenSessionReq) (*hiveserver.TOpenSessionResp, error) {
	status, err := f.answer(ctx, "OpenSession")
	return &hiveserver.TOpenSessionResp{Status: status, SessionHandle: &hiveserver.TSessionHandle{SessionId: fakeID}}, err
}

func (f *fakeHive) ExecuteStatement(ctx context.Context, _ *hiveserver.TExecuteStatementReq) (*hiveserver.TExecuteStatementResp, error) {
	f.mu.Lock()
	f.fetches = 0
	f.mu.Unlock()
	status, err := f.answer(ctx, "ExecuteStatement")
	return &hiveserver.TExecuteStatementResp{Status: status, OperationHandle: &hiveserver.TOperationHandle{OperationId: fakeID, HasResultSet: true}}, err
}

func (f *fakeHive) GetOperationStatus(ctx context.Context, _ *hiveserver.TGetOperationStatusReq) (*hiveserver.TGetOperationStatusResp, error) {
	status, err := f.answer(ctx, "GetOperationStatus")
	return &hiveserver.TGetOperationStatusResp{Status: status, OperationState: new(hiveserver.TOperationState_FINISHED_STATE)}, err
}

func (f *fakeHive) FetchResults(ctx context.Context, _ *hiveserver.TFetchResultsReq) (*hiveserver.TFetchResultsResp, error) {
	status, err := f.answer(ctx, "FetchResults")
	f.mu.Lock()
	defer f.mu.Unlock()
	column := &hiveserver.TI32Column{}
	if f.fetches++; f.fetches <= 2 {
		column.Values = []int32{int32(f.fetches)}
	}
	return &hiveserver.TFetchResultsResp{Status: status, Results: &hiveserver.TRowSet{Columns: []*hiveserver.TColumn{{I32Val: column}}}}, err
}

func (f *fakeHive) GetInfo(ctx context.Context, _ *hiveserver.TGetInfoReq) (*hiveserver.TGetInfoResp, error) {
	status, err := f.answer(ctx, "GetInfo")
	return &hiveserver.TGetInfoResp{Status: status, InfoValue: &hiveserver.TGetInfoValue{StringValue: new("Hive")}}, err
}

func (f *fakeHive) CancelOperation(ctx context.Context, _ *hiveserver.TCancelOperationReq) (*hiveserver.TCancelOperationResp, error) {
	status, err := f.answer(ctx, "CancelOperation")
	return &hiveserver.TCancelOperationResp{Status: status}, err
}

func (f *fakeHive) CloseOperation(ctx context.Context, _ *hiveserver.TCloseOperationReq) (*hiveserver.TCloseOperationResp, error) {
	status, err := f.answer(ctx, "CloseOperation")
	return &hiveserver.TCloseOperationResp{Status: status}, err
}

func (f *fakeHive) CloseSession(ctx context.Context, _ *hiveserver.TCloseSessionReq) (*hiveserver.TCloseSessionResp, error) {
	status, err := f.answer(ctx, "CloseSession")
	return &hiveserver.TCloseSessionResp{Status: status}, err
}
