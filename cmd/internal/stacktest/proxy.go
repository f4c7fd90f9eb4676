package stacktest

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy stands between a client and a server, and places faults by the count of bytes that have passed.
type Proxy struct {
	// URL is the server's, with the proxy's host and port in it.
	URL string

	server           string
	closed           context.Context
	requests, answer tripwire
}

// Fault decides what becomes of the connection on which a count was reached. That direction waits meanwhile.
// It runs on the proxy's goroutine, and its context ends with the connection or the test.
type Fault func(ctx context.Context) (keep bool)

// Cut closes the connection.
func Cut(context.Context) bool { return false }

// Stall keeps the connection open and passes nothing more.
func Stall(ctx context.Context) bool {
	<-ctx.Done()
	return false
}

// Call runs hook, and then lets the bytes go on.
func Call(hook func()) Fault {
	return func(context.Context) bool {
		hook()
		return true
	}
}

// NewProxy listens on loopback until the test ends, and forwards to the host and port of a URL.
func NewProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	address, err := url.Parse(serverURL)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })

	p := &Proxy{server: address.Host, closed: t.Context()}
	address.Host = listener.Addr().String()
	p.URL = address.String()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p
}

// AfterAnswer places one fault after n more bytes from the server, counted over all connections.
// The channel is closed when the fault begins.
func (p *Proxy) AfterAnswer(n int, fault Fault) <-chan struct{} { return p.answer.set(n, fault) }

// AfterRequest is AfterAnswer for bytes from the client.
func (p *Proxy) AfterRequest(n int, fault Fault) <-chan struct{} { return p.requests.set(n, fault) }

// OnRequest lets choose give a fault, or nil, for each read from a client, before any of its bytes pass.
// It is called from every connection's goroutine, until another takes its place.
func (p *Proxy) OnRequest(choose func(request []byte) Fault) { p.requests.choose.Store(&choose) }

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, end := context.WithCancel(p.closed)
	go func() { defer end(); p.requests.forward(ctx, server, client) }()
	go func() { defer end(); p.answer.forward(ctx, client, server) }()
	<-ctx.Done()
}

// tripwire counts the bytes of one direction down to its fault.
type tripwire struct {
	mu      sync.Mutex
	left    int
	fault   Fault
	tripped chan struct{}
	choose  atomic.Pointer[func([]byte) Fault]
}

func (w *tripwire) set(n int, fault Fault) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left, w.fault, w.tripped = n, fault, make(chan struct{})
	return w.tripped
}

// take counts n bytes. It returns how many of them come before the fault, and the fault if they reach it.
func (w *tripwire) take(n int) (int, Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fault == nil || n < w.left {
		w.left -= n
		return n, nil
	}
	fault := w.fault
	w.fault = nil
	close(w.tripped)
	return w.left, fault
}

func (w *tripwire) forward(ctx context.Context, to io.Writer, from io.Reader) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if choose := w.choose.Load(); choose != nil {
			if fault := (*choose)(buffer[:n]); fault != nil && !fault(ctx) {
				return
			}
		}
		before, fault := w.take(n)
		if _, err := to.Write(buffer[:before]); err != nil || fault != nil && !fault(ctx) {
			return
		}
		if _, err := to.Write(buffer[before:n]); err != nil {
			return
		}
	}
}
