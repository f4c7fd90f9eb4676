package chconn

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

// tcpTransport speaks to the native port, with a connection for each query under way.
type tcpTransport struct {
	*endpoint
	address string

	mu   sync.Mutex
	idle []*ch.Client
}

func (t *tcpTransport) exchange(ctx context.Context, q query, receive Receiver) error {
	client, err := t.acquire(ctx)
	if err != nil {
		return err
	}
	// ch-go does not watch the context while it waits for bytes. The server cancels a query whose client has gone.
	stop := context.AfterFunc(ctx, func() { _ = client.Close() })
	request := ch.Query{
		Body: q.sql, QueryID: q.id, Result: blockReceiver(receive),
		OnResult: func(context.Context, proto.Block) error { return nil },
		// ch-go fails on the packet with extremes. Even a read-only user may set a setting to the value that it has.
		Settings: []ch.Setting{{Key: "extremes", Value: "0"}},
	}
	for name, value := range q.settings {
		request.Settings = append(request.Settings, ch.Setting{Key: name, Value: value, Important: true})
	}
	q.insert.attach(&request)
	err = client.Do(context.WithoutCancel(ctx), request)
	if stop() && err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.idle = append(t.idle, client)
		return nil
	}
	_ = client.Close()
	return fromException(err)
}

func (t *tcpTransport) acquire(ctx context.Context) (*ch.Client, error) {
	t.mu.Lock()
	if last := len(t.idle) - 1; last >= 0 {
		defer t.mu.Unlock()
		client := t.idle[last]
		t.idle = t.idle[:last]
		return client, nil
	}
	t.mu.Unlock()
	return t.connect(ctx)
}

func (t *tcpTransport) connect(ctx context.Context) (*ch.Client, error) {
	var dialer ch.Dialer = &net.Dialer{Timeout: t.dialTimeout}
	if t.tls != nil {
		dialer = &tls.Dialer{NetDialer: &net.Dialer{Timeout: t.dialTimeout}, Config: t.tls}
	}
	conn, err := dialer.DialContext(ctx, "tcp", t.address)
	if err != nil {
		return nil, err
	}
	options := ch.Options{
		Database: t.database, User: t.user, Password: t.password, ClientName: clientName,
		ReadTimeout: ch.NoTimeout, HandshakeTimeout: t.stallTimeout,
	}
	if t.compresses(t.address) {
		options.Compression = ch.CompressionLZ4
	}
	watched := &watchedConn{Conn: conn, patience: t.dialTimeout}
	client, err := ch.Connect(ctx, watched, options)
	if err != nil {
		_ = conn.Close()
		return nil, greetingError(err)
	}
	if !proto.FeatureSettingsSerializedAsStrings.In(client.ServerInfo().Revision) {
		_ = conn.Close()
		return nil, fault.Usage.Errorf("the server is too old for its native port to be used. Fix: use its HTTP port, as in http://host:8123")
	}
	watched.patience = t.stallTimeout
	return client, nil
}

// greetingError explains a failed handshake. An HTTP port takes ours for half a request, and waits for the rest.
func greetingError(err error) error {
	if ch.IsException(err) {
		return fromException(err)
	}
	if err = classify(err); fault.KindOf(err) == fault.Usage {
		return err
	}
	return linkError{fmt.Errorf("no greeting (%w); if this is the HTTP port, begin the URL with http://", err)}
}

func (t *tcpTransport) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, client := range t.idle {
		_ = client.Close()
	}
	t.idle = nil
}

func fromException(err error) error {
	if e, ok := ch.AsException(err); ok {
		return newServerError(int(e.Code), e.Message)
	}
	return err
}

// blockReceiver hands ch-go's stream to our own decoder.
type blockReceiver Receiver

func (receive blockReceiver) DecodeResult(r *proto.Reader, version int, b proto.Block) error {
	return receive(r, native.Header{Columns: b.Columns, Rows: b.Rows, Flagged: proto.FeatureCustomSerialization.In(version)})
}

// watchedConn fails a read or write that waits too long. A server at work keeps sending progress,
// and time that we spend elsewhere does not count.
type watchedConn struct {
	net.Conn
	patience time.Duration
}

func (c *watchedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// ch-go would take the network's own time-out as a reason to read again.
		return n, stalled(c.patience)
	}
	return n, err
}

func (c *watchedConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func stalled(patience time.Duration) error {
	return linkError{fmt.Errorf("timed out: no sign of life for %s", patience)}
}
