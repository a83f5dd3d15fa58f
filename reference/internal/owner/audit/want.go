package audit

import (
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func (a *auditor) checkWant() {
	if a.source.State == Unreachable {
		a.find(Error, wantUnmet, nil, "There is no robots.txt to compare with what you want.")
		return
	}
	for _, purpose := range crawler.Purposes {
		unmet := filter(a.options.Crawlers, func(c crawler.Crawler) bool {
			return c.Purpose == purpose && !a.options.Want.IsMet(c, a.source.By(c))
		})
		if len(unmet) == 0 {
			continue
		}
		effect := "shuts out"
		if a.options.Want[purpose] == robots.No {
			effect = "lets in"
		}
		a.find(Error, wantUnmet, nil, "You want %s=%s, but robots.txt %s %s.", purpose, a.options.Want[purpose], effect, tokens(unmet))
	}
	var signals []robots.Record
	for _, edit := range a.options.Want.Contradictions(a.source.Tolerant, a.options.Crawlers) {
		signals = append(signals, robots.Record{Line: edit.Line})
	}
	if len(signals) > 0 {
		a.find(Error, wantUnmet, signals, "You want %s, but a signal says the opposite.", a.options.Want)
	}
}

// checkStillClosed reports the crawlers that --want welcomes, but that the changed file still keeps from the
// audited path. A diff never opens a private path, so the owner must.
func (a *auditor) checkStillClosed(changed mend.Readings) {
	for _, purpose := range crawler.Purposes {
		closed := filter(a.options.Crawlers, func(c crawler.Crawler) bool {
			return c.Purpose == purpose && a.options.Want[purpose] == robots.Yes && !c.Check(changed.By(c), a.Path).Allowed
		})
		if len(closed) == 0 {
			continue
		}
		_, lines := a.shutOut(closed, a.Path)
		a.find(Error, wantUnmet, lines, "You want %s=yes, but %s stays closed to %s.", purpose, shorten(a.Path), tokens(closed)).Advice =
			"The file keeps this path private, allows only the paths that it lists, or has a slip that you must mend, so no diff opens it. Allow it yourself, or audit a path that is meant to be open."
	}
}
