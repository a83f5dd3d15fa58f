package fakeweb

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// A Request is one entry of the log.
type Request struct {
	// Time is what [Options.Now] gave when the request arrived.
	Time   time.Time
	Method string
	// URL is in the form of [Normalize]. For a CONNECT, which is addressed to the
	// proxy and to no origin, it is the HOST:PORT asked for.
	URL string
	// Host is the host name alone, in the same form.
	Host string
	// RawHost is the host and any port as the client wrote them. It is empty for FTP.
	RawHost string
	// RawTarget is the target as the client wrote it: a path and query or, for a proxy, a whole URL.
	RawTarget string
	// Source is the client's IP address and port.
	Source string
	// Proto is "HTTP/1.1", "HTTP/2.0" and so on. For an ftp or ftps URL it is "FTP" or
	// "FTPS", where Method is the command, or "FTP over HTTP/1.1" for a proxy's GET.
	Proto  string
	Header http.Header

	// Status is that of the answer, or 0 where a Fault leaves none.
	Status int
	Fault  Fault
	// AnsweredAt is the length of the log when the answer began, or 0 if it has
	// not. So the request at index i came after this answer if 0 < AnsweredAt <= i.
	AnsweredAt int
	// Held is how far [Options.Now] moved while a [Hold] kept the answer back.
	Held time.Duration
	// Response is the answer that was chosen, before any compression. Its header
	// and body are the script's own, so do not change them.
	Response Response
}

// Requests returns the log, in order of arrival.
func (w *Web) Requests() []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.scene.log)
}

// Logged returns the length of the log. Unlike [Web.Requests], it copies nothing.
func (w *Web) Logged() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.scene.log)
}

// An exchange is a logged request and the answer chosen for it.
type exchange struct {
	scene    *scene
	index    int
	response Response
	// handler, if set, answers instead.
	handler http.Handler
}

// admit logs a request and picks its answer in one step, so that a sequence is
// handed out in the order of the log.
func (w *Web) admit(r *http.Request, url, host string) exchange {
	entry := Request{Time: w.now(), Method: r.Method, URL: url, Host: host, RawHost: r.Host, RawTarget: r.RequestURI, Source: r.RemoteAddr, Proto: r.Proto, Header: r.Header.Clone()}
	var response Response
	w.mu.Lock()
	if r.Method != http.MethodConnect && w.scene.scripts[url] == nil {
		w.mu.Unlock() // the callback may call the Web's methods
		response = w.unscripted(url)
		w.mu.Lock()
	}
	defer w.mu.Unlock()
	if r.ProtoMajor == 2 && w.scene.http2[host] == HTTP2Refused {
		response = Response{Status: http.StatusMisdirectedRequest}
	} else if script := w.scene.scripts[url]; script != nil {
		response = script.next()
	} else if handler := w.scene.handlers[originOf(url)]; handler != nil {
		w.scene.log = append(w.scene.log, entry)
		return exchange{scene: w.scene, index: len(w.scene.log) - 1, handler: handler}
	}
	response.Status = cmp.Or(response.Status, http.StatusOK)
	if IsFTP(url) {
		response = overFTP(response)
		if r.ProtoMajor > 0 {
			entry.Proto = "FTP over " + r.Proto
		}
	}
	if notModified(r, response) {
		response.Status = http.StatusNotModified
	}

	entry.Fault, entry.Response = response.Fault, response
	if response.Fault != Reset && response.Fault != Stall {
		entry.Status = response.Status
	}
	w.scene.log = append(w.scene.log, entry)
	return exchange{scene: w.scene, index: len(w.scene.log) - 1, response: response}
}

// begin waits for the answer's hold, if it has one, and marks the request as answered. It returns false if gone
// is closed, or the Web is reset, before the hold is released.
func (w *Web) begin(x exchange, gone <-chan struct{}) bool {
	if hold := x.response.Hold; hold != nil {
		hold.arrive.Do(func() { close(hold.arrived) })
		released := x.await(hold.released, gone)
		if w.noteHeld(x); !released {
			return false
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	x.scene.log[x.index].AnsweredAt = len(x.scene.log)
	return true
}

func (w *Web) noteHeld(x exchange) {
	now := w.now()
	w.mu.Lock()
	defer w.mu.Unlock()
	x.scene.log[x.index].Held = now.Sub(x.scene.log[x.index].Time)
}

// await waits for done to be closed. It returns false if gone is closed, or the Web is reset, first.
func (x exchange) await(done, gone <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-gone:
	case <-x.scene.ended:
	}
	return false
}
