package server

import (
	"container/list"
	"net"
	"net/http"
	"sync"
	"time"
)

// idleGrace is how long a connection may be silent before it must make way for a new one.
const idleGrace = 250 * time.Millisecond

// A boundedListener keeps at most limit connections. When it is full it closes
// the one that has been idle longest, so clients that say nothing shut nobody out.
// Its track must be the http.Server's ConnState.
type boundedListener struct {
	net.Listener
	limit int

	mu sync.Mutex
	// open has each connection's element of idle, or nil while it is in a call.
	open    map[net.Conn]*list.Element
	idle    list.List // of idleConn, oldest first
	closed  bool
	changed chan struct{}
}

type idleConn struct {
	net.Conn
	since time.Time
}

func bound(listener net.Listener, limit int) *boundedListener {
	return &boundedListener{Listener: listener, limit: limit, open: map[net.Conn]*list.Element{}, changed: make(chan struct{}, 1)}
}

func (l *boundedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	for err == nil && !l.makeRoom() {
		select {
		case <-l.changed:
		case <-time.After(idleGrace / 5):
		}
	}
	return conn, err
}

func (l *boundedListener) makeRoom() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) < l.limit || l.closed {
		return true
	}
	oldest := l.idle.Front()
	if oldest == nil || time.Since(oldest.Value.(idleConn).since) < idleGrace {
		return false
	}
	conn := l.idle.Remove(oldest).(idleConn).Conn
	delete(l.open, conn)
	conn.Close()
	return true
}

func (l *boundedListener) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	element, known := l.open[conn]
	if !known && state != http.StateNew {
		return // makeRoom has closed it
	}
	if element != nil {
		l.idle.Remove(element)
	}
	switch state {
	case http.StateNew, http.StateIdle: // until a call's headers are whole
		l.open[conn] = l.idle.PushBack(idleConn{conn, time.Now()})
	case http.StateActive:
		l.open[conn] = nil
	default:
		delete(l.open, conn)
		select {
		case l.changed <- struct{}{}:
		default:
		}
	}
}

func (l *boundedListener) Close() error {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	return l.Listener.Close()
}
