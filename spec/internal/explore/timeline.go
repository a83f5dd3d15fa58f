package explore

import (
	"strings"
	"time"
)

// A timeline is what happens in one scenario, with no word on what should come of it.
type timeline []event

// An event changes a robots.txt, moves the clock, or fetches a page.
type event struct {
	kind kind
	// origin is as the scenario spells it.
	origin string
	answer answer
	wait   time.Duration
	path   string
}

type kind int

const (
	serve kind = iota
	wait
	fetch
)

// An answer is what /robots.txt gives. It knows what it forbids, so that the
// model needs no parser.
type answer struct {
	status int
	// forbids is the start of the paths that a 200 forbids; empty means none.
	forbids string
	// bySignal forbids them by Content-Signal instead of Disallow.
	bySignal bool
	// header is a line that must change nothing.
	header string
}

// emptyFile is an origin's answer until an event changes it.
var emptyFile = answer{status: 200}

func (a answer) fails() bool { return a.status >= 500 || a.status == 429 }

func (a answer) missing() bool { return a.status >= 400 && !a.fails() }

func (a answer) allows(path string) bool {
	return a.forbids == "" || !strings.HasPrefix(path, a.forbids)
}

func (a answer) body() string {
	switch {
	case a.forbids == "":
		return ""
	case !a.bySignal:
		return "User-agent: *\nDisallow: " + a.forbids + "\n"
	case a.forbids == "/":
		return "User-agent: *\nContent-Signal: ai-input=no\nAllow: /\n"
	default:
		return "User-agent: *\nContent-Signal: " + a.forbids + " ai-input=no\nAllow: /\n"
	}
}

const home = "http://site.test"

// origins differ from one another in scheme, host or port.
var origins = []string{
	home, "https://site.test", "http://site.test:8080", "https://site.test:8080", "http://www.site.test", "http://other.test",
}

// respellings maps other ways to write an origin to the usual one.
var respellings = map[string]string{
	"http://SITE.test":      home,
	"http://site.test:80":   home,
	"https://site.test:443": "https://site.test",
}

func usual(origin string) string {
	if plain, ok := respellings[origin]; ok {
		return plain
	}
	return origin
}

// spansOrigins reports whether more than one origin, or spelling of one, takes part.
func (t timeline) spansOrigins() bool {
	seen := map[string]bool{}
	for _, e := range t {
		if e.kind != wait {
			seen[e.origin] = true
		}
	}
	return len(seen) > 1
}
