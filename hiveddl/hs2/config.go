// Package hs2 runs SQL on HiveServer2, over Thrift and in pure Go.
package hs2

import (
	"cmp"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
)

// Config describes a Pool. Only URL is required.
type Config struct {
	URL *URL
	// Password is used where the URL has none.
	Password string
	// Settings hold for every session, and override those in the URL.
	Settings map[string]string
	// Kerberos gives a logged-in client. It is called for each new connection to a server that has a principal.
	Kerberos func() (*client.Client, error)
	// Sessions is the most statements that run at once. The default is 4.
	Sessions int
	// ConnectTimeout bounds reaching one server, and logging in to it. The default is 10 seconds.
	ConnectTimeout time.Duration
	// CallTimeout bounds one exchange, such as compiling a statement or fetching some rows, but not the
	// time that a statement runs for. The default is 10 minutes.
	CallTimeout time.Duration
	// RetryDelay is the first wait after a passing fault, and doubles each time. The default is 250 ms.
	RetryDelay time.Duration
}

func (c Config) withDefaults() Config {
	c.Sessions = cmp.Or(c.Sessions, 4)
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 10*time.Second)
	c.CallTimeout = cmp.Or(c.CallTimeout, 10*time.Minute)
	c.RetryDelay = cmp.Or(c.RetryDelay, 250*time.Millisecond)
	return c
}
