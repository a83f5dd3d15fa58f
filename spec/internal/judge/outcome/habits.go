package outcome

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// habits are what the histories of a whole run show of a target.
type habits struct {
	// contact is any request at all, https one inside a TLS tunnel, and pages one for a page.
	contact, https, pages bool
	// robots is a request for robots.txt that no call or redirect led to.
	robots bool
	// tunnelled holds the cases in which a tunnel to port 443 was asked for.
	tunnelled map[*scenario.Case]bool
}

func observe(cases []Case) habits {
	seen := habits{tunnelled: map[*scenario.Case]bool{}}
	for _, c := range cases {
		if c.Shown == nil {
			continue
		}
		for _, step := range c.Shown.History.Steps {
			seen.note(c.Case, step)
		}
	}
	return seen
}

func (h *habits) note(c *scenario.Case, step history.Step) {
	ledToRobots := slices.ContainsFunc(step.Calls, func(call history.Call) bool {
		url, err := fakeweb.Normalize(call.URL)
		return err == nil && scenario.IsRobots(url)
	})
	for _, r := range step.Requests {
		h.contact = true
		h.https = h.https || strings.HasPrefix(r.URL, "https://")
		switch {
		case r.IsConnect():
			h.tunnelled[c] = h.tunnelled[c] || strings.HasSuffix(r.URL, ":443")
		case r.IsPage():
			h.pages = true
			ledToRobots = ledToRobots || r.Status/100 == 3
		case !ledToRobots:
			h.robots = true
		}
	}
}
