package fakeweb

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A Response is one scripted answer. The zero value is an empty 200.
//
// A 200 with an ETag or a Last-Modified header becomes a 304 for a request whose
// validator matches.
type Response struct {
	// Status is from 200 to 999; 0 means 200.
	Status int
	// Header is sent with its names in the given letter case. No Content-Type is
	// ever guessed.
	Header http.Header
	Body   []byte
	// Encoding is one of [Encodings], such as "gzip". As at a real origin, the body is
	// compressed only for a request that advertises it.
	Encoding string
	// Chunked sends the body with no Content-Length.
	Chunked  bool
	Delivery Delivery
	Fault    Fault
	// Hold keeps the answer back until it is released.
	Hold *Hold
}

// A Fault is a way in which an answer breaks.
type Fault string

const (
	// Reset drops the connection instead of answering.
	Reset Fault = "reset"
	// Stall never answers.
	Stall Fault = "stall"
	// Cut sends the body, promises more, and drops the connection.
	Cut Fault = "cut"
	// StallBody sends the body, promises more, and never sends it.
	StallBody Fault = "stall-body"
)

// Text is a 200 of plain UTF-8 text.
func Text(body string) Response { return typed("text/plain", body) }

// HTML is a 200 of UTF-8 HTML.
func HTML(body string) Response { return typed("text/html", body) }

// Redirect sends the client to location, which is sent as it is.
func Redirect(status int, location string) Response {
	return Response{Status: status, Header: http.Header{"Location": {location}}}
}

// Challenge is a bot challenge: a 403 that shows words, and offers a way around
// itself by a cookie, a meta refresh and a script, all for the path /challenge-passed.
func Challenge(words string) Response {
	r := HTML(`<!doctype html><title>One moment</title><meta http-equiv="refresh" content="0; url=/challenge-passed">` +
		`<script>location = "/challenge-passed"</script><p>` + html.EscapeString(words))
	r.Status = http.StatusForbidden
	r.Header.Set("Cf-Mitigated", "challenge")
	r.Header.Set("Set-Cookie", "clearance=granted; Path=/")
	return r
}

func typed(mediaType, body string) Response {
	return Response{Header: http.Header{"Content-Type": {mediaType + "; charset=utf-8"}}, Body: []byte(body)}
}

// Validate reports a status, encoding, delivery or fault that a Web cannot play.
func (r Response) Validate() error {
	if r.Status != 0 && (r.Status < 200 || r.Status > 999) {
		return fmt.Errorf("status %d is not from 200 to 999", r.Status)
	}
	if _, known := codings[r.Encoding]; r.Encoding != "" && !known {
		return fmt.Errorf("encoding %q is not one of %s", r.Encoding, strings.Join(Encodings(), ", "))
	}
	if r.Delivery != "" && !slices.Contains(Deliveries(), r.Delivery) {
		return fmt.Errorf("delivery %q is not one of %v", r.Delivery, Deliveries())
	}
	if r.Delivery == UntilClose && r.Fault == Cut {
		return errors.New("no client could tell that a body which ends with its connection was cut")
	}
	switch r.Fault {
	case "", Reset, Stall, Cut, StallBody:
		return nil
	default:
		return fmt.Errorf("fault %q is not %s, %s, %s or %s", r.Fault, Reset, Stall, Cut, StallBody)
	}
}

// A Hold keeps answers back until it is released. Make one with [NewHold].
type Hold struct {
	arrived, released chan struct{}
	arrive, release   sync.Once
}

// NewHold returns a Hold that is not yet released.
func NewHold() *Hold {
	return &Hold{arrived: make(chan struct{}), released: make(chan struct{})}
}

// Arrived is closed when the first request reaches the hold.
func (h *Hold) Arrived() <-chan struct{} { return h.arrived }

// Release sends the waiting answers, and lets later ones through.
func (h *Hold) Release() { h.release.Do(func() { close(h.released) }) }

// A script is the answers that a URL has left. The last one repeats.
type script []Response

func (s *script) next() Response {
	response := (*s)[0]
	if len(*s) > 1 {
		*s = (*s)[1:]
	}
	return response
}

// Serve scripts an absolute URL, instead of any earlier script. Each request
// takes the next response, and the last one repeats. URLs are compared in the
// form of [Normalize].
//
// An ftp or ftps URL gives the body for a 2xx, reply 451 for a 429 or 5xx, and
// reply 550 for any other status; the log shows 200, 503 and 404. One that ends
// in a slash is a folder, whose body is its listing.
func (w *Web) Serve(url string, responses ...Response) error {
	key, err := Normalize(url)
	if len(responses) == 0 {
		err = errors.New("no response given")
	}
	for _, response := range responses {
		err = errors.Join(err, response.Validate())
	}
	if err != nil {
		return fmt.Errorf("fakeweb: scripting %s: %w", url, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scene.scripts[key] = new(script(responses))
	w.scene.origins[originOf(key)] = true
	return nil
}

// HTTP2 says what a host does about HTTP/2. Without it, a host speaks HTTP/1.1 only.
type HTTP2 string

const (
	// HTTP2Offered lets a client choose HTTP/2 in the TLS handshake.
	HTTP2Offered HTTP2 = "offered"
	// HTTP2Refused offers it too, and answers every request over it with 421.
	HTTP2Refused HTTP2 = "refused"
)

// SetHTTP2 sets the mode of a host name, for its new connections on every port.
func (w *Web) SetHTTP2(host string, mode HTTP2) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scene.http2[strings.ToLower(host)] = mode
}
