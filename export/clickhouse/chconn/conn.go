// Package chconn runs queries on a ClickHouse server, over its native or its HTTP port,
// with settings under which a result is either whole or an error.
package chconn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"ch2hive/export/fault"
)

const attempts = 4

// Config says where to connect, and as whom.
type Config struct {
	// URL is clickhouse://, http(s):// or jdbc:clickhouse://, with one host or several.
	URL string
	// Password is used if the URL has none.
	Password string
	// Settings go with every query, and beat those in the URL.
	Settings map[string]string
	// RunID is part of every query's id.
	RunID string
}

// Request is a query, with settings that it would like.
type Request struct {
	SQL string
	// Hints are left out where the server lacks them, the user may not change them, or the job sets them.
	Hints map[string]string
}

// Conn stays with one of the URL's hosts until that fails. It is safe for concurrent use.
type Conn struct {
	endpoint endpoint
	nextID   func() string

	mu sync.Mutex
	// current is the host in use, or the last one if lost is set. host is the place in the URL to try first.
	current atomic.Pointer[server]
	lost    bool
	host    int
}

// Connect greets the first of the hosts that answers.
func Connect(ctx context.Context, config Config) (*Conn, error) {
	e, err := parseURL(config.URL)
	if err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	e.password = cmp.Or(e.password, config.Password)
	maps.Copy(e.settings, config.Settings)
	var queries atomic.Int64
	prefix := fmt.Sprintf("%s-%s-%s", clientName, cmp.Or(config.RunID, "run"), rand.Text()[:6])
	c := &Conn{endpoint: e, lost: true, nextID: func() string { return fmt.Sprintf("%s-%d", prefix, queries.Add(1)) }}
	if err := Retry(ctx, func() error { return c.use(ctx, func(*server) error { return nil }) }); err != nil {
		return nil, err
	}
	return c, nil
}

// Peer connects, once, to another server of the cluster, with the same credentials and settings.
// nativePort is the one that the cluster's servers use among themselves. It says nothing of their HTTP or TLS ports,
// which are taken to be the same as this server's.
func (c *Conn) Peer(ctx context.Context, host, nativePort string) (*Conn, error) {
	ownHost, port, _ := net.SplitHostPort(c.Address())
	if isLoopback(host) && !isLoopback(ownHost) {
		return nil, fmt.Errorf("%s is not the same machine here as on %s", host, ownHost)
	}
	if !c.endpoint.http && c.endpoint.tls == nil {
		port = nativePort
	}
	peer := &Conn{endpoint: c.endpoint, lost: true, nextID: c.nextID}
	peer.endpoint.hosts = []string{net.JoinHostPort(host, port)}
	if _, err := peer.server(ctx); err != nil {
		return nil, err
	}
	return peer, nil
}

// Close ends the idle connections.
func (c *Conn) Close() { c.current.Load().close() }

// Address returns the host and port in use.
func (c *Conn) Address() string { return c.current.Load().address }

// Version returns the server's release.
func (c *Conn) Version() Version { return c.current.Load().version }

// Zone returns the zone in which the server shows a column that has none of its own.
func (c *Conn) Zone() *time.Location { return c.current.Load().zone }

// Accepts reports whether a Request's hint would reach the server.
func (c *Conn) Accepts(hint string) bool { return c.current.Load().accepts(hint) }

// Setting returns the value in force of one of the settings that Connect asks about.
func (c *Conn) Setting(name string) string { return c.current.Load().profile[name] }

// MarksEnd reports whether the protocol tells a whole result from one that a proxy has cut between two blocks. HTTP does not.
func (c *Conn) MarksEnd() bool { return !c.endpoint.http }

// Query returns a small result as text, with native.Null for NULL. It retries, so the query must change nothing.
func (c *Conn) Query(ctx context.Context, sql string) ([][]string, error) {
	return c.Rows(ctx, Request{SQL: sql})
}

// Rows is Query with hints.
func (c *Conn) Rows(ctx context.Context, r Request) ([][]string, error) {
	return c.query(ctx, r, func([][]string) error { return nil })
}

// Row is Query for a result that always has exactly one row.
func (c *Conn) Row(ctx context.Context, r Request) ([]string, error) {
	rows, err := c.query(ctx, r, func(rows [][]string) error {
		if len(rows) != 1 {
			return linkError{fmt.Errorf("ClickHouse at %s: the reply has %d rows in place of one", c.Address(), len(rows))}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

func (c *Conn) query(ctx context.Context, r Request, check func([][]string) error) (rows [][]string, err error) {
	err = Retry(ctx, func() error {
		return c.use(ctx, func(s *server) (err error) {
			if rows, err = s.query(ctx, r); err != nil {
				return err
			}
			return check(rows)
		})
	})
	return rows, err
}

// Exec runs a statement once.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	return c.use(ctx, func(s *server) error {
		_, err := s.query(ctx, Request{SQL: sql})
		return err
	})
}

// Stream runs a query once, and calls receive for each block.
func (c *Conn) Stream(ctx context.Context, r Request, receive Receiver) error {
	return c.use(ctx, func(s *server) error { return s.stream(ctx, r, receive) })
}

// use runs f on the current host, and gives that host up if the link to it fails.
func (c *Conn) use(ctx context.Context, f func(*server) error) error {
	s, err := c.server(ctx)
	if err != nil {
		return err
	}
	err = f(s)
	if _, broken := errors.AsType[linkError](err); broken {
		s.close()
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.current.Load() == s && !c.lost {
			c.lost, c.host = true, c.host+1
		}
	}
	return err
}

func (c *Conn) server(ctx context.Context) (*server, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.lost {
		return c.current.Load(), nil
	}
	var failures error
	for range c.endpoint.hosts {
		s, err := greet(ctx, &c.endpoint, c.endpoint.hosts[c.host%len(c.endpoint.hosts)], c.nextID)
		if err == nil {
			c.current.Store(s)
			c.lost = false
			return s, nil
		}
		if !fault.Passing(err) {
			return nil, err
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
		c.host++
	}
	return nil, failures
}

// Retry runs f a few times, with growing pauses, for as long as it fails with a passing error.
func Retry(ctx context.Context, f func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = 100*time.Millisecond, 3
	for attempt := 1; ; attempt++ {
		err := f()
		if attempt == attempts || !fault.Passing(err) {
			return err
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
