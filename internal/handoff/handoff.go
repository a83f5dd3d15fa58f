// Package handoff gives a server connections that no socket accepted.
package handoff

import (
	"context"
	"net"
)

// A Listener accepts the connections that it is offered.
type Listener struct {
	addr  net.Addr
	conns chan net.Conn
	life  context.Context
	end   context.CancelFunc
}

// NewListener returns a Listener that lasts until it is closed, or ctx ends.
func NewListener(ctx context.Context, addr net.Addr) *Listener {
	life, end := context.WithCancel(ctx)
	return &Listener{addr: addr, conns: make(chan net.Conn), life: life, end: end}
}

// Offer waits until conn is accepted. If the listener ends first, it closes conn.
func (l *Listener) Offer(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.life.Done():
		_ = conn.Close()
	}
}

// Accept implements [net.Listener].
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.life.Done():
		return nil, net.ErrClosed
	}
}

// Close implements [net.Listener].
func (l *Listener) Close() error {
	l.end()
	return nil
}

// Addr implements [net.Listener].
func (l *Listener) Addr() net.Addr { return l.addr }
