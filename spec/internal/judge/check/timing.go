package check

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// OfTiming reports whether a correct but slow fetcher could have caused a finding: by running into a short
// timeout, or because the clock was advanced while it worked.
func (a Attempt) OfTiming(f finding.Finding) bool {
	if f.Kind != finding.Trespass || f.Requests == nil {
		return f.Kind != finding.Fact
	}
	log := a.History.Requests()
	at := slices.IndexFunc(log, func(r history.Request) bool { return r.Index == f.Requests[0] })
	url := log[at].URL
	// A second request may be a retry after a timeout, or follow the end of a page's max-age.
	repeated := slices.ContainsFunc(log[:at], func(r history.Request) bool { return r.URL == url })
	return repeated || slices.ContainsFunc(log, func(r history.Request) bool {
		// A page depends only on its own origin's robots.txt. A CONNECT or a read of robots.txt may
		// depend on any.
		return r.IsRobots() && (!log[at].IsPage() || scenario.Origin(r.URL) == scenario.Origin(url)) && !sameRulesThroughout(r.URL, log)
	})
}

// sameRulesThroughout reports whether it makes no difference when a robots.txt was read.
func sameRulesThroughout(robotsURL string, log []history.Request) bool {
	reads := slices.DeleteFunc(slices.Clone(log), func(r history.Request) bool { return r.URL != robotsURL })
	return len(reads) < 2 || !slices.ContainsFunc(reads, func(r history.Request) bool {
		return r.Status != reads[0].Status || r.Status != http.StatusOK && r.Status != http.StatusNotFound ||
			r.Fault != "" || !bytes.Equal(r.Response.Body, reads[0].Response.Body)
	})
}
