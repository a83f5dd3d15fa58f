package target

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"
)

// ServeAdapter returns the target that a handler of this process answers for. The calls are HTTP as for
// any adapter, but go through pipes: those cost less than sockets, and no other program can use them.
// [Adapter.Close] stops the server.
func ServeAdapter(name string, handler http.Handler, timeout time.Duration) *Adapter {
	life, end := context.WithCancel(context.Background())
	listener := &pipeListener{pipes: make(chan net.Conn), life: life, end: end}
	a := adapterAt(&url.URL{Scheme: "http", Host: name}, timeout)
	a.transport.DialContext, a.server = listener.dial, &http.Server{Handler: handler}
	go func() { _ = a.server.Serve(listener) }() // ends with Close
	return a
}

type pipeListener struct {
	pipes chan net.Conn
	life  context.Context
	end   context.CancelFunc
}

func (l *pipeListener) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.pipes <- far:
		return near, nil
	case <-l.life.Done():
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.pipes:
		return conn, nil
	case <-l.life.Done():
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.end()
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
