package hs2

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os/user"

	"github.com/apache/thrift/lib/go/thrift"
)

// server is one HiveServer2 and the way into it.
type server struct {
	address string
	options options
	config  *Config
}

// servers lists the candidates for a new session, in the order in which to try them.
func (c *Config) servers(ctx context.Context) ([]server, error) {
	if c.URL.options.zooKeeper() {
		return c.discover(ctx)
	}
	var servers []server
	for _, address := range c.URL.hosts {
		servers = append(servers, server{address, c.URL.options, c})
	}
	return servers, nil
}

func (s server) host() string {
	host, _, _ := net.SplitHostPort(s.address)
	return host
}

// login returns the name and password to present. Hive rejects empty ones even where it checks nothing.
func (s server) login() (name, password string) {
	name = s.options[optUser]
	if name == "" {
		if account, err := user.Current(); err == nil {
			name = account.Username
		}
	}
	return cmp.Or(name, "anonymous"), cmp.Or(s.options[optPassword], s.config.Password, "anonymous")
}

func (s server) dial(ctx context.Context) (l *link, err error) {
	if s.options.http() {
		l, err = s.dialHTTP(ctx)
	} else {
		l, err = s.dialBinary(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("HiveServer2 %s: %w", s.address, err)
	}
	return l, nil
}

func (s server) dialBinary(ctx context.Context) (*link, error) {
	conn, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = conn.Close() }
	var stream io.ReadWriter = conn
	if s.options[optAuth] != "nosasl" {
		sasl := &saslStream{conn: conn}
		if err := s.authenticate(ctx, sasl, hangUp); err != nil {
			hangUp()
			return nil, err
		}
		stream = sasl
	}
	return newLink(s, thrift.NewStreamTransportRW(stream), hangUp), nil
}

func (s server) authenticate(ctx context.Context, sasl *saslStream, hangUp func()) error {
	login := func(context.Context) error { return sasl.loginPlain(s.login()) }
	if s.options[optPrincipal] != "" {
		ticket, err := s.serviceTicket(ctx)
		if err != nil {
			return err
		}
		login = func(context.Context) error { return sasl.loginKerberos(ticket, s.options[optQOP]) }
	}
	err := within(ctx, s.config.ConnectTimeout, hangUp, login)
	if passing(err) {
		return fmt.Errorf("login: %w (if this lasts, %s)", err, checkTransport)
	}
	return err
}

// connect opens a TCP connection, with TLS if the options ask for it.
func (s server) connect(ctx context.Context) (conn net.Conn, err error) {
	dial := new(net.Dialer).DialContext
	if s.options.tls() {
		roots, err := loadTrustStore(s.options[optTrustStore], s.options[optTrustPassword])
		if err != nil {
			return nil, err
		}
		dial = (&tls.Dialer{Config: &tls.Config{RootCAs: roots}}).DialContext
	}
	err = within(ctx, s.config.ConnectTimeout, func() {}, func(ctx context.Context) (err error) {
		conn, err = dial(ctx, "tcp", s.address)
		return explainTLS(err)
	})
	if err != nil && conn != nil {
		_ = conn.Close()
	}
	return conn, err
}
