package fakeweb

import (
	"maps"
	"net/http"
	"slices"
	"unicode/utf8"
)

// A Delivery is a valid way to send an answer that does not change its meaning.
type Delivery string

const (
	// InPieces sends the body in many small chunks, which end inside words,
	// characters and line ends, and then a trailer field.
	InPieces Delivery = "pieces"
	// UntilClose sends neither a length nor chunks: the body ends with the connection.
	UntilClose Delivery = "until-close"
	// EarlyHints sends a 103 first, which names a style sheet to preload.
	EarlyHints Delivery = "early-hints"
	// Bare304 leaves out of a 304 every field that RFC 9110, section 15.4.5, does not ask for.
	Bare304 Delivery = "bare-304"
)

// Deliveries lists them all.
func Deliveries() []Delivery { return []Delivery{InPieces, UntilClose, EarlyHints, Bare304} }

var fieldsOf304 = []string{"Content-Location", "Date", "Etag", "Vary", "Cache-Control", "Expires"}

// sendHead sends the status with the header that rw holds.
func (d Delivery) sendHead(rw http.ResponseWriter, status int) {
	header := rw.Header()
	switch d {
	case InPieces:
		header.Del("Content-Length")
	case UntilClose:
		header.Del("Content-Length")
		header.Set("Transfer-Encoding", "identity") // net/http then sends no such field, and closes
	case EarlyHints:
		final := header.Clone()
		clear(header)
		header.Set("Link", "</linked.css>; rel=preload; as=style")
		rw.WriteHeader(http.StatusEarlyHints)
		clear(header)
		maps.Copy(header, final)
		// A client that takes the 103 for the answer must not read the real one for its next request.
		header.Set("Connection", "close")
	case Bare304:
		for name := range header {
			if status == http.StatusNotModified && !slices.Contains(fieldsOf304, http.CanonicalHeaderKey(name)) {
				delete(header, name)
			}
		}
	}
	rw.WriteHeader(status)
}

// sendBody writes the body, whole or in pieces. It ignores errors, since a client may hang up at any time.
func (d Delivery) sendBody(rw http.ResponseWriter, body []byte) {
	if d != InPieces {
		_, _ = rw.Write(body)
		return
	}
	const longestPiece, mostPieces = 11, 200
	for range mostPieces {
		end := min(1, len(body))
		for end < min(longestPiece, len(body)) && utf8.RuneStart(body[end]) && body[end-1] != '\r' {
			end++
		}
		_, _ = rw.Write(body[:end])
		_ = http.NewResponseController(rw).Flush()
		if body = body[end:]; len(body) == 0 {
			break
		}
	}
	_, _ = rw.Write(body)
	rw.Header().Set(http.TrailerPrefix+"Server-Timing", "total;dur=1")
}
