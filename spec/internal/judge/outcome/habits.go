package outcome

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// habits are what a target was seen to do anywhere in a run.
type habits struct {
	// contact is set by any request at all, https by one inside a TLS tunnel, and pages by one for a page.
	contact, https, pages bool
	// robots is set by a request for robots.txt that the target made by itself, not for a call or a redirect.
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
