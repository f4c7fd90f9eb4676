// Package wire carries one HDFS library client's connections. The library has no contexts or idle deadlines,
// leaves optional fields out of its requests and drops parts of the replies. Its dial functions are the one
// place where a caller can supply all that.
package wire

import (
	"context"
	"net"
	"sync"
	"time"
)

// dialTimeout is short, so that an unreachable NameNode does not hold up the next one for long.
const dialTimeout = 10 * time.Second

// DialFunc opens a connection, as net.Dialer's DialContext does.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Link is the set of connections of one library client.
type Link struct {
	dial  DialFunc
	idle  time.Duration
	alive context.Context
	cut   context.CancelFunc

	mu        sync.Mutex
	nameNode  string // the address last dialled
	connected bool
	netErr    error
	extra     map[string][]byte // fields to add, by method
	lastBlock []byte
	reply     []byte
}

// NewLink returns a link on which a read or a write fails after waiting for idle.
func NewLink(dial DialFunc, idle time.Duration) *Link {
	alive, cut := context.WithCancel(context.Background())
	return &Link{dial: dial, idle: idle, alive: alive, cut: cut, extra: map[string][]byte{}}
}

// Cut closes every connection, which releases blocked calls, and refuses new ones.
func (l *Link) Cut() { l.cut() }

// NameNode returns the address last dialled, and whether that connection is still open.
func (l *Link) NameNode() (address string, connected bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.nameNode, l.connected && l.alive.Err() == nil
}

// NetError returns the network error, if any, that the NameNode last dialled has given.
// The library reports it only as text.
func (l *Link) NetError() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.netErr
}

// DialNameNode is the library's NamenodeDialFunc.
func (l *Link) DialNameNode(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := l.DialDataNode(ctx, network, address)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.nameNode, l.connected, l.netErr, l.reply = address, err == nil, err, nil
	if err != nil {
		return nil, err
	}
	return &nameNodeConn{Conn: conn, link: l}, nil
}

// DialDataNode is the library's DatanodeDialFunc.
func (l *Link) DialDataNode(_ context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(l.alive, min(dialTimeout, l.idle))
	defer cancel()
	conn, err := l.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	release := context.AfterFunc(l.alive, func() { _ = conn.Close() })
	return &idleConn{Conn: conn, idle: l.idle, release: release}, nil
}

// idleConn gives each read and write a deadline of its own.
type idleConn struct {
	net.Conn
	idle    time.Duration
	release func() bool
}

func (c *idleConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.idle)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c *idleConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.idle)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *idleConn) Close() error {
	c.release()
	return c.Conn.Close()
}
