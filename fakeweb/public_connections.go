package fakeweb

import (
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// connections limits the number of open connections. At the limit, a new one evicts the least recently used, so
// that nobody can lock others out by keeping connections open.
type connections struct {
	limit int

	mu   sync.Mutex
	open map[net.Conn]*usage
	// events is a counter that orders the connections by their last use.
	events int
}

type usage struct{ last, requests int }

func newConnections(limit int) *connections {
	return &connections{limit: limit, open: map[net.Conn]*usage{}}
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateNew:
		c.events++
		if c.open[conn] = (&usage{last: c.events}); len(c.open) > c.limit {
			c.closeLongestUnused(conn)
		}
	case http.StateClosed, http.StateHijacked:
		delete(c.open, conn)
	case http.StateActive, http.StateIdle:
	}
}

func (c *connections) closeLongestUnused(newest net.Conn) {
	oldest := newest
	for conn, u := range c.open {
		if u.requests == 0 && u.last < c.open[oldest].last {
			oldest = conn
		}
	}
	delete(c.open, oldest)
	_ = oldest.Close()
}

// use keeps a connection open until done is called.
func (c *connections) use(conn net.Conn) (done func()) {
	count := func(change int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if u := c.open[conn]; u != nil {
			c.events++
			u.last, u.requests = c.events, u.requests+change
		}
	}
	count(1)
	return func() { count(-1) }
}
