//go:build stack

package clickhouse

import (
	"crypto/tls"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// relay passes connections on to a server, and can break its answers after a count of bytes.
type relay struct {
	net.Listener
	// left is how many more bytes of answers pass, and stall whether the connection then hangs instead of ending.
	left        atomic.Int64
	stall       atomic.Bool
	connections atomic.Int32
}

func newRelay(t *testing.T, serverURL string, config *tls.Config) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	r := &relay{Listener: listener}
	r.left.Store(1 << 60)
	t.Cleanup(func() { _ = r.Close() })
	go func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			r.connections.Add(1)
			go r.serve(client, hostOf(serverURL))
		}
	}()
	return r
}

func (r *relay) serve(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	var requests sync.WaitGroup
	requests.Go(func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	})
	buffer := make([]byte, 4096)
	for {
		n, err := server.Read(buffer)
		if err != nil {
			return
		}
		if r.left.Add(-int64(n)) < 0 {
			if r.stall.Load() {
				requests.Wait()
			}
			return
		}
		_, _ = client.Write(buffer[:n])
	}
}

// url returns a server's URL with the relay's address in it.
func (r *relay) url(serverURL string) string {
	return edit(serverURL, func(u *url.URL) { u.Host = r.Addr().String() })
}

func hostOf(serverURL string) (host string) {
	edit(serverURL, func(u *url.URL) { host = u.Host })
	return host
}

func as(serverURL, user, password string) string {
	return edit(serverURL, func(u *url.URL) { u.User = url.UserPassword(user, password) })
}

func edit(serverURL string, change func(*url.URL)) string {
	u, err := url.Parse(serverURL)
	if err != nil {
		panic(err)
	}
	change(u)
	return u.String()
}
