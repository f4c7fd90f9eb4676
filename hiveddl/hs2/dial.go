package hs2

import (
	"cmp"
	"context"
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
func (c *Config) servers(context.Context) ([]server, error) {
	var servers []server
	for _, address := range c.URL.hosts {
		servers = append(servers, server{address, c.URL.options, c})
	}
	return servers, nil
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

func (s server) dial(ctx context.Context) (*link, error) {
	var conn net.Conn
	err := within(ctx, s.config.ConnectTimeout, func() {}, func(ctx context.Context) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", s.address)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("HiveServer2 %s: %w", s.address, err)
	}
	hangUp := func() { _ = conn.Close() }
	var stream io.ReadWriter = conn
	err = within(ctx, s.config.ConnectTimeout, hangUp, func(context.Context) error {
		if s.options[optAuth] == "nosasl" {
			return nil
		}
		sasl := &saslStream{conn: conn}
		stream = sasl
		return sasl.loginPlain(s.login())
	})
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("HiveServer2 %s: %w", s.address, err)
	}
	return newLink(s.address, thrift.NewStreamTransportRW(stream), hangUp, s.config.CallTimeout), nil
}
