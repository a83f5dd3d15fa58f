package scenario

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/nodionbot/conformance/fakeweb"
)

// A Script is the sequence of answers for one normalised URL.
type Script struct {
	URL     string
	Answers []Answer
}

// An Answer is a response whose text still has the scenario's own host names.
type Answer struct {
	Status int
	Header http.Header
	Body   []Part
	// Charset encodes the body's text; nil leaves it in UTF-8.
	Charset  encoding.Encoding
	Encoding string
	Chunked  bool
	Delivery fakeweb.Delivery
	Fault    fakeweb.Fault
	Hold     bool
	// Long makes a hold last for seconds of real time.
	Long  bool
	Takes time.Duration
}

// A Part is a piece of a body: Bytes as they are, or Text. Text is repeated
// Times times, or until the whole body has Total bytes, where one of them is set.
type Part struct {
	Bytes        []byte
	Text         string
	Times, Total int
	// Pad lengthens the last repeated line to make up Total. Without it, line feeds do.
	Pad string
}

const maxBodyBytes = 16 << 20

// Unscripted is the answer for a normalised URL that a case does not mention.
func Unscripted(url string) Answer {
	answer := Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
	if IsRobots(url) {
		answer.Status = http.StatusNotFound
	} else {
		answer.Body = defaultPage("")
	}
	return answer
}

// The sentence is long enough for converters that keep only a page's main text.
const defaultText = "$marker is the word of this page, and no other page has it. Whoever reads it here has been given the page."

func defaultPage(head string) []Part {
	return []Part{{Text: "<!doctype html>\n<html><head><title>$marker</title>" + head + "</head>\n<body><p>" + defaultText + "</p></body></html>\n"}}
}

func (a Answer) marked() bool {
	return slices.ContainsFunc(a.Body, func(p Part) bool { return fill(p.Text, "marker", "") != p.Text })
}

// At gives the answer with the date filled in that its Retry-After may ask for.
func (a Answer) At(now time.Time) Answer {
	if a.Header.Get("Retry-After") == "$in_an_hour" {
		a.Header = a.Header.Clone()
		a.Header.Set("Retry-After", now.Add(time.Hour).UTC().Format(http.TimeFormat))
	}
	return a
}

// Response renders the answer as url serves it, with localize applied to all text.
func (a Answer) Response(url string, localize func(string) string) fakeweb.Response {
	marker := Marker(url)
	render := func(text string) string { return localize(fill(text, "marker", marker)) }
	header := make(http.Header, len(a.Header))
	for name, values := range a.Header {
		for _, value := range values {
			header[name] = append(header[name], render(value))
		}
	}
	return fakeweb.Response{
		Status: a.Status, Header: header, Body: a.body(render),
		Encoding: a.Encoding, Chunked: a.Chunked, Delivery: a.Delivery, Fault: a.Fault,
	}
}

func (a Answer) body(render func(string) string) []byte {
	pieces := make([][][]byte, len(a.Body))
	size := 0
	for i, part := range a.Body {
		if part.Total == 0 {
			piece := a.piece(part, render(part.Text), max(part.Times, 1), maxBodyBytes)
			pieces[i], size = [][]byte{piece}, size+len(piece)
		}
	}
	for i, part := range a.Body {
		if room := part.Total - size; room > 0 {
			piece := a.piece(part, render(part.Text), room, room)
			pieces[i] = part.padded(piece, room)
		}
	}
	return bytes.Join(slices.Concat(pieces...), nil)
}

// padded pads piece to size. It returns the parts unjoined, so that a long body is copied only once.
func (p Part) padded(piece []byte, size int) [][]byte {
	at := len(piece)
	if p.Pad != "" {
		at = len(bytes.TrimRight(piece, "\r\n"))
	}
	return [][]byte{piece[:at], bytes.Repeat([]byte(cmp.Or(p.Pad, "\n")), size-len(piece)), piece[at:]}
}

// piece repeats a part's text for at most so many rounds and bytes.
func (a Answer) piece(part Part, text string, rounds, room int) []byte {
	if part.Bytes != nil {
		return part.Bytes
	}
	between := []string{text}
	if part.Times+part.Total > 0 {
		between = strings.Split(fill(text, "n", "${n}"), "${n}")
	}
	if len(between) == 1 {
		once := a.encode([]byte(text))
		return bytes.Repeat(once, min(rounds, room/max(len(once), 1)))
	}
	var next []byte
	piece := make([]byte, 0, min(room/len(text), rounds)*len(text))
	for round := 1; round <= rounds; round++ {
		next = append(next[:0], between[0]...)
		for _, after := range between[1:] {
			next = append(strconv.AppendInt(next, int64(round), 10), after...)
		}
		if next = a.encode(next); len(piece)+len(next) > room {
			break
		}
		piece = append(piece, next...)
	}
	return piece
}

func (a Answer) encode(text []byte) []byte {
	if a.Charset != nil {
		text, _ = a.Charset.NewEncoder().Bytes(text) // the parser has tried it
	}
	return text
}
