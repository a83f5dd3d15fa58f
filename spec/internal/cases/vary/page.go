package vary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

var (
	aboutReservations = []string{"tdm", "tdmrep", "usage", "noai"}
	aboutTheHead      = []string{"tdm.meta", "tdm.precedence", "tdm.errors", "noai", "apple.meta", "apple.paywall", "google.meta"}
	aboutHeaders      = []string{
		"tdm.header", "tdm.precedence", "usage", "noai", "apple.header", "demand.redirects", "robots.each-hop", "robots.redirected",
		"relay.status", "relay.decode", "google.validators",
	}
)

var pageVariations = []variation{
	{
		name: "stalled-page", says: "when the body stalls", about: aboutReservations, most: 2,
		apply: editWithheld(func(a *scenario.Answer) bool { a.Fault = fakeweb.StallBody; return true }),
	},
	{
		name: "long-head", says: "after 3 MiB of styles", about: aboutTheHead, most: 1,
		apply: editWithheld(func(a *scenario.Answer) bool {
			return intoHead(a, scenario.Part{Text: "<style>"}, scenario.Part{Text: strings.Repeat("p { margin: 0 }\n", 64), Times: largeBody >> 10}, scenario.Part{Text: "</style>"})
		}),
	},
	{
		name: "long-body", says: "with a body of 3 MiB", about: aboutReservations, most: 2,
		apply: editWithheld(func(a *scenario.Answer) bool {
			a.Body = append(a.Body, scenario.Part{Text: strings.Repeat("and so on, ", 93) + "\n", Times: largeBody >> 10})
			return true
		}),
	},
	{
		name: "cut-page", says: "when the body is cut short", about: aboutReservations,
		apply: editWithheld(func(a *scenario.Answer) bool { a.Fault = fakeweb.Cut; return true }),
	},
	{
		name: "cut-stream", says: "when a compressed stream is cut short", about: aboutReservations,
		apply: editWithheld(func(a *scenario.Answer) bool { a.Fault, a.Chunked, a.Encoding = fakeweb.Cut, true, "gzip"; return true }),
	},
	{
		name: "false-gzip", says: "when the body is not compressed as it claims", about: aboutReservations,
		apply: editWithheld(func(a *scenario.Answer) bool { a.Header.Set("Content-Encoding", "gzip"); return a.Encoding == "" }),
	},
	{
		name: "unknown-charset", says: "when nobody knows its charset", about: aboutReservations,
		apply: editWithheld(func(a *scenario.Answer) bool {
			a.Header.Set("Content-Type", strings.Replace(a.Header.Get("Content-Type"), "utf-8", "no-such-charset", 1))
			return strings.Contains(a.Header.Get("Content-Type"), "no-such-charset")
		}),
	},
	{
		name: "server-error", says: "when the page is a 502", about: []string{"tdm.header", "tdm.meta", "tdm.precedence"},
		apply: editWithheld(func(a *scenario.Answer) bool {
			wasFine := a.Status == 200
			a.Status = 502
			return wasFine
		}),
	},
	{
		name: "crowded-head", says: "after a thousand other elements", about: append([]string{"relay.text"}, aboutTheHead...),
		apply: func(c *scenario.Case) bool {
			neighbours := scenario.Part{Text: "<meta name=\"note-$n\" content=\"0\"><!-- </head> $n --><style>.n$n{}</style>\n", Times: many}
			return editAnswers(c, func(url string, a *scenario.Answer) bool { return !scenario.IsRobots(url) && intoHead(a, neighbours) })
		},
	},
	{
		name: "late-words", says: "when its last words come after 3 MiB of script", about: []string{"demand.delivers"}, most: 1, requires: "relay.truncate",
		apply: func(c *scenario.Case) bool {
			// A fetcher may refuse a page of this size, so the model alone judges it: what is delivered is whole, or says that it is not.
			const url = "http://site.test/large"
			page := scenario.Unscripted(url)
			page.Body = []scenario.Part{
				{Text: "<p>$marker</p><script>"}, {Text: strings.Repeat("run(); ", 146) + "\n\n", Times: largeBody >> 10}, {Text: "</script><p>${marker}last</p>"},
			}
			c.Web = append(c.Web, scenario.Script{URL: url, Answers: []scenario.Answer{page}})
			c.Steps = append(c.Steps, scenario.Step{Position: c.Position, Kind: scenario.Fetch, Calls: []scenario.Call{{URL: url}}, Rules: c.Rules})
			return true
		},
	},
	{
		name: "many-headers", says: "among forty other headers", about: aboutHeaders,
		apply: func(c *scenario.Case) bool {
			return editAnswers(c, func(_ string, a *scenario.Answer) bool {
				// Headers are sent in the order of their names, so half come before the case's own.
				for i := range manyHeaders - 1 {
					a.Header.Set(fmt.Sprintf("%c-Note-%d", "Az"[i%2], i), "0")
				}
				a.Header.Set("A-Long-Note", strings.Repeat("0, ", 2000)+"0")
				return true
			})
		},
	},
}

// editWithheld changes the answers of the pages that the case only ever expects to be withheld.
// Any outcome passes for those, so they may be broken in any way.
func editWithheld(edit func(*scenario.Answer) bool) func(*scenario.Case) bool {
	return func(c *scenario.Case) bool {
		expects := func(url string, withheld bool) bool {
			return anyCall(c, func(_ scenario.Step, call scenario.Call) bool {
				return call.Expect.Page == url && (call.Expect.Outcome == protocol.Withheld) == withheld
			})
		}
		return !hasSequence(c) && !anyTraffic(c, scenario.Traffic.Checks) && editAnswers(c, func(url string, a *scenario.Answer) bool {
			whole := !slices.ContainsFunc(a.Body, func(p scenario.Part) bool { return p.Total > 0 })
			return expects(url, true) && !expects(url, false) && a.Fault == "" && whole && a.Header.Get("Content-Type") != "application/pdf" && edit(a)
		})
	}
}

// intoHead puts markup at the start of a page's head.
func intoHead(a *scenario.Answer, markup ...scenario.Part) bool {
	text, plain := wholeText(a)
	before, after, hasHead := strings.Cut(text, "<head>")
	if !plain || !hasHead || !strings.HasPrefix(a.Header.Get("Content-Type"), "text/html") {
		return false
	}
	a.Body = slices.Concat([]scenario.Part{{Text: before + "<head>"}}, markup, []scenario.Part{{Text: after}})
	return true
}
