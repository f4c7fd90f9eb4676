// Package clickhouse is the source of a job: it describes tables, builds the queries for a period's rows,
// and reads those rows as blocks, from every shard at once where it can.
package clickhouse

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

// Options says where to connect, and how to read.
type Options struct {
	// URL is clickhouse://, http(s):// or jdbc:clickhouse://, with one host or several.
	URL string
	// Password is used if the URL has none.
	Password string
	// Settings go with every query.
	Settings map[string]string
	// RunID is part of every query's id.
	RunID string
	// MaxRate, unless 0, limits all reads together, in uncompressed bytes a second.
	MaxRate int64
	// Timezone, unless nil, replaces the zone of every column.
	Timezone *time.Location
}

// Client is safe for concurrent use.
type Client struct {
	*chconn.Conn
	timezone *time.Location
	limiter  *rate.Limiter
	// shrinks counts the times that blocks came too large.
	shrinks atomic.Int32

	mu       sync.Mutex
	replicas map[replicaAddress]*replica
}

// Connect greets the first of the URL's hosts that answers.
func Connect(ctx context.Context, o Options) (*Client, error) {
	conn, err := chconn.Connect(ctx, chconn.Config{URL: o.URL, Password: o.Password, Settings: o.Settings, RunID: o.RunID})
	if err != nil {
		return nil, err
	}
	c := &Client{Conn: conn, timezone: o.Timezone, replicas: map[replicaAddress]*replica{}}
	if o.MaxRate > 0 {
		c.limiter = rate.NewLimiter(rate.Limit(o.MaxRate), int(max(o.MaxRate/10, 1)))
	}
	return c, nil
}

// Close ends all connections. No query may be under way.
func (c *Client) Close() {
	c.Conn.Close()
	for _, r := range c.replicas {
		if r.conn != nil {
			r.conn.Close()
		}
	}
}

// ZoneOf returns the zone of a column's days and wall clocks: Options.Timezone, else its own, else the server's.
func (c *Client) ZoneOf(t chtype.Type) (*time.Location, error) {
	zone, err := c.zones().Of(t)
	return zone, fault.Usage.Wrap(err)
}

func (c *Client) zones() native.Zones { return native.Zones{Server: c.Zone(), Override: c.timezone} }

// throttle waits until n more bytes are within the rate.
func (c *Client) throttle(ctx context.Context, n int) error {
	for c.limiter != nil && n > 0 {
		step := min(n, c.limiter.Burst())
		if err := c.limiter.WaitN(ctx, step); err != nil {
			return err
		}
		n -= step
	}
	return nil
}
