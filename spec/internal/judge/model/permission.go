package model

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A permission says whether a page may be requested, and for which reasons it may be refused.
type permission struct {
	ruling.Ruling
	reasons []protocol.Reason
	// unread is set if robots.txt had to be read, and was not.
	unread *window
	// content is the ruling of the opt-outs in robots.txt that let a page be fetched and withheld.
	content ruling.Ruling
}

func (p *permission) add(r ruling.Ruling, reason protocol.Reason) ruling.Ruling {
	if r.MayForbid && !slices.Contains(p.reasons, reason) {
		p.reasons = append(p.reasons, reason)
	}
	return r
}

// endOfStep is an Index that comes after all of a step's requests.
const endOfStep = math.MaxInt

// permission goes by all that a fetcher could know of the page's origin when the request at an Index was sent.
func (r *round) permission(url string, at int) permission {
	switch {
	case !r.promised["robots.before-page"]:
		return permission{Ruling: ruling.Open(), reasons: scenario.Reasons[protocol.Refused]}
	case scenario.IsRobots(url):
		return permission{Ruling: ruling.Ruling{MayAllow: true, Rules: []string{"robots.exempt"}}}
	}
	origin := scenario.Origin(url)
	before := r.before[origin]
	if before == nil {
		before = r.site(origin).memories
	}
	memories := r.usable(before)
	for _, read := range r.reads[origin] {
		if read.doneAt <= at {
			memories = addMemory(memories, read.memories...)
		}
	}

	var p permission
	if len(memories) == 0 {
		due, _ := r.overdue(before[len(before)-1])
		p.unread = &due
	}
	paths := r.pathsOf(url)
	for _, m := range memories {
		p.Ruling = p.Or(r.byMemory(&p, m, paths))
	}
	if len(r.sites) > 1 {
		p.Ruling = p.Or(ruling.Ruling{Suspects: []string{"cache.per-origin"}})
	}
	if strings.Contains(strings.ToLower(url), "robots.txt") {
		p.Ruling = p.Or(ruling.Ruling{Rules: []string{"robots.exempt"}})
	}
	return p
}

var dotSegment = regexp.MustCompile(`^[^?]*/(?i:\.|%2e){1,2}($|[/?])`)

func (s *sent) hasDotSegment() bool { return dotSegment.MatchString(s.RawTarget) }

// pathsOf gives the forms of a page's path that a fetcher may check. The log
// holds a normal form, which has lost some escapes.
func (r *round) pathsOf(url string) []string {
	paths := []string{pathOf(url)}
	if w := r.wanted[url]; w != nil {
		paths = slices.Clone(w.paths)
		if slices.ContainsFunc(paths, dotSegment.MatchString) {
			// A fetcher may leave them in, but only if it sends them too.
			if requests := r.byURL[url]; requests != nil && !slices.ContainsFunc(requests, (*sent).hasDotSegment) {
				paths = slices.DeleteFunc(paths, dotSegment.MatchString)
			}
			paths = append(paths, pathOf(url))
		}
	}
	if bare, emptyQuery := strings.CutSuffix(pathOf(url), "?"); emptyQuery {
		paths = append(paths, bare)
	}
	return paths
}

func (r *round) byMemory(p *permission, m memory, paths []string) ruling.Ruling {
	if !m.failing {
		return r.byCopy(p, m.kept, paths).Or(ruling.Ruling{Suspects: r.historyRules()})
	}
	var all ruling.Ruling
	uses, opens := r.usesCopy(m), r.opens(m)
	if uses.may {
		all = ruling.Ruling{Rules: []string{"outage.stale"}, Suspects: []string{"outage.stale-30d", "outage.closed"}}
		if r.nearlyStale(m) {
			all.Rules = []string{"outage.stale-30d", "outage.stale"}
		}
		// While robots.txt is down, that is a true reason for any refusal.
		all = all.Or(p.add(r.byCopy(p, m.kept, paths), protocol.RobotsUnreachable))
	}
	if uses.mayNot && opens.mayNot {
		closed := ruling.Ruling{MayForbid: true, MayAllow: !r.promised["outage.closed"], Why: "robots.txt cannot be read", Rules: []string{"outage.closed"}, Suspects: []string{"outage.opens"}}
		if m.kept != nil {
			closed.Why, closed.Rules = "robots.txt cannot be read, and its last copy has lapsed", []string{"outage.no-stale", "outage.stale-30d", "outage.closed"}
			r.byCopy(p, m.kept, paths) // its reasons are true as well
		}
		all = all.Or(p.add(closed, protocol.RobotsUnreachable))
	}
	if opens.may {
		all, p.content.MayAllow = all.Or(ruling.Ruling{MayAllow: true, Rules: []string{"outage.opens"}}), true
	}
	return all
}

// historyRules are those whose breach may have left a fetcher with another copy than the latest.
func (r *round) historyRules() []string {
	if r.index > 1 {
		return []string{"cache.expires", "outage.recovers"}
	}
	return nil
}

func (r *round) byCopy(p *permission, found *robotsCopy, paths []string) ruling.Ruling {
	var all ruling.Ruling
	if found.redirected {
		all.Suspects = append(all.Suspects, "robots.redirected")
	}
	if found.untyped {
		all.Suspects = append(all.Suspects, "robots.html")
	}
	switch {
	case found.unclear:
		p.reasons, p.content = scenario.Reasons[protocol.Refused], ruling.Open()
		return ruling.Open()
	case found.file == nil:
		p.content.MayAllow = true
		return all.Or(ruling.Ruling{MayAllow: true, Rules: []string{"robots.missing"}})
	}
	for _, path := range paths {
		key := question{found.file, path}
		said, asked := r.answers[key]
		if !asked {
			said = r.byFile(found.file, path)
			r.answers[key] = said
		}
		all, p.content = all.Or(said.Ruling), p.content.Or(said.content)
		for _, reason := range said.reasons {
			p.add(ruling.Open(), reason)
		}
	}
	return all
}

// A question is put to a robots.txt many times in a history, so its answer is kept.
type question struct {
	file *robotstxt.File
	path string
}

func (r *round) byFile(file *robotstxt.File, path string) permission {
	p := permission{content: ruling.Free()}
	p.Ruling = p.add(file.Access(path), protocol.RobotsDisallow)
	for _, o := range optout.All() {
		if o.InRobots == nil {
			continue
		}
		found := p.add(o.Read(r.bot, func(bot optout.Bot) ruling.Ruling { return o.InRobots(bot, file, path) }), o.Reason)
		if o.IsDisallow {
			p.add(found, protocol.RobotsDisallow)
		}
		if o.MayFetch {
			p.content, found = p.content.And(found), ruling.Ruling{MayAllow: true, MayForbid: found.MayForbid}
		}
		p.Ruling = p.And(found)
	}
	return p
}

// checkPermission judges a request by the blocklist and, for a page, by robots.txt.
func (r *round) checkPermission(s *sent) {
	if domain, blocked := r.blockOn(s.Host); blocked {
		r.blameRequest(s, complain(r.blockRule(s.Host, domain), "no request goes to "+s.Host+", since "+domain+" is blocked", "%s %s", s.Method, brief(s.URL)).
			as(finding.Fact).orElse("block.domain"))
		return
	}
	if !s.forPage || s.forRules {
		return
	}
	p := r.permission(s.URL, s.Index)
	if p.Why != "" {
		r.notes.Decisions[s.Index] = p.Why
	}
	if p.MayAllow {
		return
	}
	rule := "robots.before-page"
	switch w := r.wanted[s.URL]; {
	case w == nil && r.promised[r.renderRule()]:
		p.Rules = []string{r.renderRule()}
	case w != nil && !w.direct:
		rule = "robots.each-hop"
	}
	c := complain(rule, brief(s.URL)+" is not requested ("+p.Why+")", "it was requested").as(finding.Trespass)
	if p.unread != nil {
		c = r.unreadComplaint(s.URL, *p.unread, rule, "%s was requested without that", brief(s.URL))
	}
	r.blameRequest(s, c.given(p.Ruling).orElse("robots.before-page").orElse(r.stepRules()...))
}

func (r *round) renderRule() string { return r.Profile.Own("robots.subresources") }

func (r *round) callDecisions() []string {
	decisions := make([]string, len(r.addresses))
	for n, a := range r.addresses {
		if requests := r.byURL[a.url]; requests != nil {
			decisions[n] = r.notes.Decisions[requests[0].Index]
		} else if a.url != "" {
			decisions[n] = r.permission(a.url, endOfStep).Why
		}
	}
	return decisions
}

// unreadComplaint is the complaint for a call that skipped a read of robots.txt that was due. It blames rule if
// that was the origin's first read, and otherwise the rule of the expired window.
func (r *round) unreadComplaint(url string, due window, rule, actualFormat string, args ...any) complaint {
	kind := finding.Trespass
	if due.rule != "robots.before-page" {
		rule, kind = due.rule, finding.Misread
	}
	return complain(rule, scenario.Origin(url)+"/robots.txt is read "+due.says, actualFormat, args...).as(kind).orElse("cache.missing", "cache.per-origin")
}

// stepRules are those that any breach among overlapping calls may come from.
func (r *round) stepRules() []string {
	if r.overlaps() {
		return []string{"cache.concurrent", "demand.search-copies"}
	}
	return nil
}

func (r *round) blockRule(host, domain string) string {
	named := slices.ContainsFunc(r.addresses, func(a address) bool { return a.host == host })
	switch {
	case !named && r.called[host]:
		return "block.redirect"
	case host != domain:
		return "block.subdomains"
	default:
		return "block.domain"
	}
}

// reservation says whether an opt-out keeps a page's content from the client.
func (r *round) reservation(s *sent) permission {
	if s.reserved != nil {
		return *s.reserved
	}
	p := permission{Ruling: ruling.Free()}
	if inRobots := r.permission(s.URL, s.Index); inRobots.content.MayForbid {
		p.Ruling, p.reasons = inRobots.content, slices.Clone(inRobots.reasons)
	}
	s.reserved = &p
	for _, o := range optout.All() {
		if o.InAnswer == nil {
			continue
		}
		answer := optout.Answer{Page: s.page(), Path: pathOf(s.URL), SiteFile: r.siteFiles[scenario.Origin(s.URL)+o.SiteFile]}
		p.Ruling = p.And(p.add(o.Read(r.bot, func(bot optout.Bot) ruling.Ruling { return o.InAnswer(bot, answer) }), o.Reason))
	}
	p.Why = cmp.Or(p.Why, "an opt-out")
	return p
}
