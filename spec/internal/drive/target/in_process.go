package target

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/nodionbot/conformance/internal/handoff"
)

// ServeAdapter returns the target that a handler of this process answers for. The calls are HTTP as for
// any adapter, but go through pipes: those cost less than sockets, and no other program can use them.
// [Adapter.Close] stops the server.
func ServeAdapter(name string, handler http.Handler, timeout time.Duration) *Adapter {
	listener := handoff.NewListener(context.Background(), &net.UnixAddr{Net: "pipe"})
	a := adapterAt(&url.URL{Scheme: "http", Host: name}, timeout)
	a.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.Offer(far)
		return near, nil
	}
	a.server = &http.Server{Handler: handler}
	go func() { _ = a.server.Serve(listener) }() // ends with Close
	return a
}
