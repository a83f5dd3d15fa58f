package fakeweb

import (
	"fmt"
	"net/http"
)

// Handle lets a handler answer for an http or https origin, such as
// "https://shop.test:8443", except at the URLs that [Web.Serve] scripts. The log
// has its requests and statuses, but no Response. [Web.Reset] forgets the handler.
func (w *Web) Handle(origin string, handler http.Handler) error {
	root, err := Normalize(origin)
	if err != nil || IsFTP(root) || root != originOf(root)+"/" {
		return fmt.Errorf("fakeweb: %q is not an http or https origin", origin)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scene.handlers[originOf(root)], w.scene.origins[originOf(root)] = handler, true
	return nil
}

// delegate passes a request to its handler, in the form that an origin gets from a proxy: with a
// path, not a whole URL.
func (w *Web) delegate(rw http.ResponseWriter, r *http.Request, x exchange) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "", ""
	r.RequestURI = r.URL.RequestURI()
	rw.Header().Set("Date", w.date())
	logged := &loggedWriter{ResponseWriter: rw, web: w, exchange: x}
	x.handler.ServeHTTP(logged, r)
	logged.begin(http.StatusOK)
}

// A loggedWriter notes the status in the log before the client can see it.
type loggedWriter struct {
	http.ResponseWriter
	web      *Web
	exchange exchange
	begun    bool
}

func (l *loggedWriter) begin(status int) {
	if !l.begun && status >= http.StatusOK {
		l.begun = true
		l.web.mu.Lock()
		defer l.web.mu.Unlock()
		log := l.exchange.scene.log
		log[l.exchange.index].Status, log[l.exchange.index].AnsweredAt = status, len(log)
	}
}

func (l *loggedWriter) WriteHeader(status int) {
	l.begin(status)
	l.ResponseWriter.WriteHeader(status)
}

func (l *loggedWriter) Write(p []byte) (int, error) {
	l.begin(http.StatusOK)
	return l.ResponseWriter.Write(p)
}

func (l *loggedWriter) Flush() {
	l.begin(http.StatusOK)
	_ = http.NewResponseController(l.ResponseWriter).Flush() // a client may hang up when it likes
}

func (l *loggedWriter) Unwrap() http.ResponseWriter { return l.ResponseWriter }
