package report

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// evidence is what the transcripts of a whole run show of the target's habits.
type evidence struct {
	// contact is any request at all, and https one inside a TLS tunnel.
	contact, https bool
	// robots is a request for robots.txt that no call or redirect led to.
	robots bool
	pages  int
	// tunnelled holds the cases in which a tunnel to port 443 was asked for.
	tunnelled map[string]bool
}

func observe(verdicts []runner.Verdict) evidence {
	seen := evidence{tunnelled: map[string]bool{}}
	for _, verdict := range verdicts {
		t := verdict.Transcript
		seen.requests(verdict.Case, t.Opening, nil)
		for i, played := range t.Steps {
			seen.requests(verdict.Case, played.Requests, verdict.Case.Steps[i].Calls)
		}
	}
	return seen
}

func (e *evidence) requests(c *scenario.Case, requests []runner.Request, calls []scenario.Call) {
	ledToRobots := slices.ContainsFunc(calls, func(call scenario.Call) bool {
		return scenario.IsRobots(call.Expect.Page) || scenario.IsRobots(call.URL)
	})
	for _, r := range requests {
		e.contact = true
		e.https = e.https || strings.HasPrefix(r.URL, "https://")
		switch {
		case r.IsConnect():
			e.tunnelled[c.ID] = e.tunnelled[c.ID] || strings.HasSuffix(r.URL, ":443")
		case r.IsPage():
			e.pages++
			ledToRobots = ledToRobots || r.Status/100 == 3
		case !ledToRobots:
			e.robots = true
		}
	}
}
