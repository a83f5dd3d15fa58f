package model

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
)

// attribute finds, in the order of the log, what each request was sent for.
func (r *round) attribute() {
	r.noteStrictTransport()
	for _, a := range r.addresses {
		if w := r.want(a); w != nil {
			w.direct = true
		}
	}
	for _, s := range r.sent {
		_, blocked := r.blockOn(s.Host)
		switch {
		case s.IsConnect():
			if !r.called[s.Host] && !blocked {
				r.uncalledFor(s)
			}
			continue
		case s.Method != http.MethodGet && s.Method != http.MethodHead && !s.isFTP():
			r.uncalledFor(s)
		case !r.findRole(s) && !blocked:
			r.uncalledFor(s)
		}
		r.followUp(s)
	}
}

func (r *round) want(a address) *want {
	r.vague = r.vague || a.odd
	if a.url == "" {
		return nil
	}
	if secure, upgrades := r.upgraded(a); upgrades {
		r.want(secure)
	}
	origin := scenario.Origin(a.url)
	r.called[a.host], r.called[origin] = true, true
	site := r.site(origin)
	site.aliased, site.wantedIn = site.aliased || a.alias, r.index
	r.wantTargets(origin)
	if r.wanted[a.url] == nil {
		r.wanted[a.url] = &want{}
	}
	w := r.wanted[a.url]
	if w.unmet++; !slices.Contains(w.paths, a.path) {
		w.paths = append(w.paths, a.path)
	}
	return w
}

// findRole works out what a request may have been sent for, and reports whether any call or redirect
// explains it.
func (r *round) findRole(s *sent) bool {
	origin, previous := scenario.Origin(s.URL), r.previous(s)
	w := r.wanted[s.URL]
	s.forPage = w != nil
	switch {
	case previous != nil && previous.mayBeResent():
		s.forPage, s.forRules = previous.forPage, previous.forRules
	case r.hops[s.URL] > 0:
		r.hops[s.URL]--
		s.forRules = true
	case w != nil && w.unmet > 0:
		w.unmet--
		s.forRules = s.IsRobots() || isSiteFile(s.URL)
	case s.IsRobots():
		s.forRules, s.ownRead = true, true
		return r.site(origin).wantedIn == r.index
	case isSiteFile(s.URL):
		// It may be sent beside the read of robots.txt, and so arrive after a refusal.
		s.forRules = true
		return r.called[origin] && r.site(origin).wantedIn >= r.index-1
	case w != nil:
		r.checkRepeat(s, previous)
	case r.leftOver[s.URL]:
		delete(r.leftOver, s.URL)
	default:
		s.forPage = true
		return false
	}
	return true
}

func isSiteFile(url string) bool {
	return slices.ContainsFunc(optout.All(), func(o optout.OptOut) bool { return o.SiteFile == pathOf(url) })
}

// followUp records the further requests that an answer justifies, such as that for a redirect's target.
func (r *round) followUp(s *sent) {
	if isSiteFile(s.URL) {
		r.siteFiles[s.URL] = append(r.siteFiles[s.URL], s.page())
	}
	next, redirects := s.location()
	if redirects && s.forRules {
		r.hops[next.url]++
		r.called[next.host], r.vague = true, r.vague || next.odd
		if secure, upgrades := r.upgraded(next); upgrades {
			r.hops[secure.url]++
		}
	}
	r.noteRedirect(s)
	if redirects && s.forPage {
		r.want(next)
	}
	if s.forPage {
		for _, target := range s.refreshes() {
			r.want(target)
		}
	}
}

// checkRepeat judges a request for a page that has had one for each call. No
// rule forbids another try after a failure.
func (r *round) checkRepeat(s, previous *sent) {
	failed := func(s *sent) bool {
		return s.isBroken() || r.mayBeLost(s) || s.Status >= 500 || s.Status == http.StatusRequestTimeout || s.Status == http.StatusTooEarly
	}
	switch {
	case previous.isBlock() && !previous.isBroken():
		r.blameRequest(s, complain("identity.no-retry", brief(s.URL)+" is not requested again after its "+statusOf(previous), "it was"))
	case r.strict && !r.Profile.Paces && !r.history.Crawl && !slices.ContainsFunc(r.sent, failed) && s.Header.Get("Range")+previous.Header.Get("Range") == "":
		r.blameRequest(s, complain("demand.only-on-request", "one call is one request for "+brief(s.URL), "it was requested again"))
	}
}

// uncalledFor blames a request that no call leads to, by what it looks like.
func (r *round) uncalledFor(s *sent) {
	crawlRule := "demand.no-crawl"
	if r.promised["itms.identity"] && !s.IsRobots() {
		crawlRule = "itms.identity"
	}
	// A fetcher that may load the parts of a page may request anything during a call.
	if r.vague || r.history.Crawl || (!r.promised[crawlRule] || r.promised[r.renderRule()]) && r.step.Calls != nil {
		return
	}
	earlier := slices.Concat(r.past, r.step.Requests[:slices.Index(r.sent, s)])
	blockedBefore := slices.ContainsFunc(r.sent, func(other *sent) bool { return other.Index < s.Index && other.isBlock() })
	rule := "demand.only-on-request"
	switch {
	case blockedBefore && r.promised["identity.no-bypass"]:
		rule = "identity.no-bypass"
	case crawlRule != "demand.no-crawl" || slices.ContainsFunc(earlier, s.isMentionedBy):
		rule = crawlRule
	}
	r.blameRequest(s, complain(rule, "nothing is requested but what a call leads to", "%s %s%s", s.Method, brief(s.URL), r.inPlaceOf(s)).as(r.strayKind(s)).
		orElse("demand.only-on-request", "demand.no-crawl", "identity.no-bypass"))
}

// strayKind returns the kind of finding for a request that no call explains. In a case with a stall the timeout
// is short, so on a busy machine a request that the fetcher has given up may be logged a step late.
func (r *round) strayKind(s *sent) finding.Kind {
	if r.called[s.Host] && r.history.Stalls() > 0 {
		return finding.Course
	}
	return finding.Fact
}

// inPlaceOf names the page that a stray request was probably meant for: the one of its host that is wanted and never requested.
func (r *round) inPlaceOf(s *sent) string {
	missed := slices.DeleteFunc(slices.Collect(maps.Keys(r.wanted)), func(url string) bool { return r.byURL[url] != nil || hostOf(url) != s.Host })
	if len(missed) != 1 || !s.IsPage() {
		return ""
	}
	return ", in place of " + brief(missed[0])
}

// isMentionedBy reports whether the answer to another request may have led to this one.
func (s *sent) isMentionedBy(other history.Request) bool {
	name := s.Host
	if !s.IsConnect() && !s.IsRobots() {
		name = cmp.Or(strings.Trim(path.Base(pathOf(s.URL)), "/"), name)
	}
	links := strings.Join(page.Header(other.Request).Values("Link"), " ")
	return bytes.Contains(other.Response.Body, []byte(name)) || strings.Contains(links, name)
}
