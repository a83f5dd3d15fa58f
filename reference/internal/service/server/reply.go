package server

import (
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/fetch"
)

// pieceBytes is how much text is encoded at a time. JSON can be six times as long
// as its text, and encoding/json would hold all of it while a slow client reads.
const pieceBytes = 4 << 10

// A replyWriter writes results as JSON. It stops at the first error, which means that the client has gone.
type replyWriter struct {
	w   io.Writer
	err error
}

func (r *replyWriter) batch(results []fetch.Result) {
	r.raw(`{"results":[`)
	for i, result := range results {
		if i > 0 {
			r.raw(",")
		}
		r.result(result)
	}
	r.raw("]}\n")
}

func (r *replyWriter) single(result fetch.Result) {
	r.result(result)
	r.raw("\n")
}

func (r *replyWriter) result(result fetch.Result) {
	r.raw("{")
	r.inside(struct {
		fetch.Result
		Text string `json:"text,omitempty"` // hides the result's
	}{Result: result})
	r.raw(`,"text":"`)
	for text := result.Text; text != "" && r.err == nil; {
		n := min(len(text), pieceBytes)
		for n < len(text) && !utf8.RuneStart(text[n]) {
			n++
		}
		r.inside(text[:n])
		text = text[n:]
	}
	r.raw(`"}`)
}

// inside writes an object without its braces, or a string without its quotes.
func (r *replyWriter) inside(v any) {
	var encoded []byte
	if r.err == nil {
		encoded, r.err = json.Marshal(v)
	}
	if r.err == nil {
		_, r.err = r.w.Write(encoded[1 : len(encoded)-1])
	}
}

func (r *replyWriter) raw(s string) {
	if r.err == nil {
		_, r.err = io.WriteString(r.w, s)
	}
}
