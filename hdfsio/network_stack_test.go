//go:build stack

package hdfsio_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"ch2hive/hdfsio"
)

// network places one fault at a time on a file system's connections, by what is sent or by how much.
type network struct {
	mu    sync.Mutex
	match func(data []byte, sending bool) bool
	fault func(*faultyConn)
	calls []string
}

// faultyFS is a second client of the stack's HDFS, on a network of its own.
func faultyFS(t testing.TB, properties ...string) (hdfsio.FS, *network) {
	return withNetwork(connect(t, mainEnv(t, properties...), ""))
}

func withNetwork(fsys hdfsio.FS) (hdfsio.FS, *network) {
	n := &network{}
	hdfsio.SetDial(fsys, func(ctx context.Context, kind, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, kind, address)
		if err != nil {
			return nil, err
		}
		return &faultyConn{Conn: conn, network: n}, nil
	})
	return fsys, n
}

// onCall places a fault before the count-th next request for a NameNode method.
func (n *network) onCall(method string, count int, fault func(*faultyConn)) {
	n.set(fault, func(data []byte, sending bool) bool {
		if sending && methodOf(data) == method {
			count--
		}
		return count == 0
	})
}

// afterBytes places a fault once so many more bytes have passed, in either direction.
func (n *network) afterBytes(count int, fault func(*faultyConn)) {
	n.set(fault, func(data []byte, _ bool) bool {
		count -= len(data)
		return count < 0
	})
}

func (n *network) set(fault func(*faultyConn), match func([]byte, bool) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fault, n.match = fault, match
}

// takeCalls returns the NameNode methods called since the last time, but for the renewals of leases.
func (n *network) takeCalls() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	calls := n.calls
	n.calls = nil
	return calls
}

func (n *network) pass(c *faultyConn, data []byte, sending bool) {
	n.mu.Lock()
	if method := methodOf(data); sending && method != "" && method != "renewLease" {
		n.calls = append(n.calls, method)
	}
	var fault func(*faultyConn)
	if n.fault != nil && n.match(data, sending) {
		fault, n.fault = n.fault, nil
	}
	n.mu.Unlock()
	if fault != nil {
		fault(c)
	}
}

// methodOf finds a request's method, which is the field before the name of the protocol.
func methodOf(frame []byte) string {
	header, _, found := bytes.Cut(frame, []byte("\x12\x2eorg.apache.hadoop.hdfs.protocol.ClientProtocol\x18"))
	if !found {
		return ""
	}
	return string(header[bytes.LastIndexFunc(header, func(r rune) bool { return r < ' ' })+1:])
}

type faultyConn struct {
	net.Conn
	network    *network
	deaf, mute atomic.Bool
}

// hangUp ends the stream as a server that dies does, with no error but an early end.
func hangUp(c *faultyConn) { _ = c.Close() }

// loseReply lets a request through, and breaks the connection when its answer comes.
func loseReply(c *faultyConn) { c.deaf.Store(true) }

// stall keeps the connection open, and lets nothing more reach the server.
func stall(c *faultyConn) { c.mute.Store(true) }

func (c *faultyConn) Write(p []byte) (int, error) {
	if c.network.pass(c, p, true); c.mute.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (c *faultyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.network.pass(c, p[:n], false); c.deaf.Load() || errors.Is(err, net.ErrClosed) {
		return 0, io.EOF
	}
	return n, err
}
