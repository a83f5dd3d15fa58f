package report

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// A report holds many requests, so each is kept small whatever the target sends.
const (
	keptHeaders     = 30
	keptHeaderRunes = 300
)

// An Exchange is what was sent in one request, and what was served.
type Exchange struct {
	// Sent and Served hold header lines.
	Sent   []string `json:"sent,omitempty"`
	Served []string `json:"served,omitempty"`
	// Body is the start of what was served.
	Body string `json:"body,omitempty"`
}

func newExchange(r history.Request) *Exchange {
	if r.IsConnect() {
		return nil
	}
	x := &Exchange{Sent: headerLines(r.Header)}
	if name, _, _ := strings.Cut(r.RawHost, ":"); name != "" && name != r.Host {
		x.Sent = slices.Insert(x.Sent, 0, headerLines(http.Header{"Host": {r.RawHost}})...)
	}
	if r.Status != 0 {
		x.Served = headerLines(r.Response.Header)
	}
	if r.Status != 0 && r.Status != http.StatusNotModified {
		x.Body = strings.ToValidUTF8(string(r.Response.Body), "\uFFFD")
	}
	return x
}

func headerLines(header http.Header) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			lines = append(lines, fmt.Sprintf("%.*s", keptHeaderRunes, name+": "+value))
		}
	}
	return lines[:min(len(lines), keptHeaders)]
}

// IsRequest reports whether the event is one request to an origin.
func (e Event) IsRequest() bool { return e.Method != "" }

// Dropped reports whether the event is a request whose connection broke. HTTP
// clients resend such a one or not by whether the connection was new.
func (e Event) Dropped() bool { return e.Fault == fakeweb.Reset || e.Fault == fakeweb.Cut }

// AsksRobots reports whether the event is a request for a robots.txt.
func (e Event) AsksRobots() bool { return e.IsRequest() && scenario.IsRobots(e.URL) }

// WentWrong reports whether a request or a reply of a step is wrong.
func (c Case) WentWrong(step int) bool {
	return slices.ContainsFunc(c.Timeline, func(e Event) bool { return e.Step == step && e.Mismatched })
}

// A BodyLine is one line of what was served.
type BodyLine struct {
	Text string
	// Decides marks a line of robots.txt that allowed or forbade a page. In a broken case, only the pages of a
	// step that went wrong count.
	Decides bool
}

// BodyLines splits the body that an event of the case was served.
func (c Case) BodyLines(e Event) []BodyLine {
	body := strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(e.Exchange.Body), "\n")
	var lines []BodyLine
	for text := range strings.SplitSeq(body, "\n") {
		rule := strings.TrimSpace(text)
		decides := rule != "" && e.AsksRobots() && slices.ContainsFunc(c.Timeline, func(other Event) bool {
			return strings.HasSuffix(other.Decision, ": "+rule) && (len(c.Mismatches) == 0 || c.WentWrong(other.Step))
		})
		lines = append(lines, BodyLine{text, decides})
	}
	return lines
}
