package wire

import "net"

// nameNodeConn completes requests and keeps replies. The library writes each request in one piece,
// and reads its reply before it sends the next.
type nameNodeConn struct {
	net.Conn
	link *Link
	// background is set while the call is the library's own renewal of leases, whose reply is of no interest.
	background bool
}

func (c *nameNodeConn) Write(frame []byte) (int, error) {
	method, amended := c.link.amend(frame)
	c.background = method == "renewLease"
	_, err := c.Conn.Write(amended)

	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	if !c.background {
		c.link.reply = nil
	}
	if err != nil {
		c.link.netErr = err
		return 0, err
	}
	return len(frame), nil
}

func (c *nameNodeConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)

	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	if !c.background {
		c.link.reply = append(c.link.reply, p[:n]...)
	}
	if err != nil {
		c.link.netErr = err
	}
	return n, err
}

func (c *nameNodeConn) Close() error {
	c.link.mu.Lock()
	c.link.connected = false
	c.link.mu.Unlock()
	return c.Conn.Close()
}
