package generate

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// redirect leads from one URL to another by any status, and any form of Location.
func (m *maker) redirect(from, to string, body scenario.Part) scenario.Answer {
	base, _ := url.Parse(from)
	target, _ := url.Parse(to)
	location := m.respell(target.Scheme+"://"+target.Host) + target.RequestURI()
	switch {
	case base.Scheme != target.Scheme || m.percent(40):
	case base.Host != target.Host:
		location = "//" + target.Host + target.RequestURI()
	case m.percent(30):
		location = strings.Repeat("../", strings.Count(base.EscapedPath(), "/")-1) + "." + target.RequestURI()
	default:
		location = target.RequestURI()
	}
	if m.percent(8) {
		location += "#part"
	}
	a := plain(body)
	a.Status = pick(m, http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect)
	a.Header[pick(m, "Location", "Location", "location")] = []string{location}
	return m.dress(a)
}

// nearly returns a URL that differs from other in one part only: scheme, "www.", trailing slash or query. The
// redirects of real sites often do.
func (m *maker) nearly(other string) string {
	u, _ := url.Parse(other)
	switch m.random.IntN(5) {
	case 0:
		u.Scheme = map[string]string{"http": "https", "https": "http"}[u.Scheme]
	case 1:
		u.Host = "www." + u.Host
	case 2:
		u.Path, u.RawPath = u.Path+"/", ""
	default:
		u.RawQuery = fmt.Sprint("v=", m.next())
	}
	return u.String()
}

// simpleFile makes a robots.txt that forbids /private and the given paths. Some of those get an opt-out's line
// instead of a Disallow.
func (m *maker) simpleFile(forbidden ...string) []scenario.Part {
	m.tests("robots.before-page")
	agent := pick(m, "*", m.profile.Token)
	if m.promises("google.special") {
		agent = m.profile.Token
	}
	parts := []scenario.Part{text("# $marker\nUser-agent: %s\n", agent)}
	if m.profile.Policy.CrawlDelay != nil && m.offers(scenario.NeedClock) && m.percent(10) {
		m.tests(m.profile.Own("pace.crawl-delay"))
		m.c.Needs = append(m.c.Needs, scenario.NeedClock)
		parts = append(parts, text("Crawl-delay: %d\n", pick(m, 2, 5, 7)))
	}
	for _, path := range forbidden {
		line := "Disallow: PATH"
		if len(m.samples.Lines) > 0 && m.percent(35) {
			m.tests(m.rulesInRobots...)
			line = pick(m, m.samples.Lines...)
		}
		parts = append(parts, text("%s\n", strings.Replace(line, "PATH", path, 1)))
	}
	return append(parts, text("Disallow: /private\nDisallow: /*?private\n"))
}

// block puts some of the hosts on the blocklist, or their parents or subdomains. It varies their spelling, and
// mixes in unrelated domains.
func (m *maker) block(cast []string) {
	m.tests("block")
	for range m.between(1, 2) {
		host := pick(m, cast...)
		host, _, _ = strings.Cut(host[strings.Index(host, "//")+2:], ":")
		if _, parent, _ := strings.Cut(host, "."); parent != "test" && m.percent(40) {
			host = parent
		}
		m.c.Blocked = append(m.c.Blocked, pick(m, host, host, host, host+".", strings.ToUpper(host[:1])+host[1:], "www."+host, host[1:]))
		// Add a subdomain or a look-alike ("xsite.test"), which a fetcher that prunes its list must tell apart.
		if m.percent(50) {
			m.c.Blocked = slices.Insert(m.c.Blocked, m.between(0, len(m.c.Blocked)), pick(m, host[1:], "x"+host, "sub."+host))
		}
	}
	m.c.Blocked = slices.DeleteFunc(m.c.Blocked, func(domain string) bool { return domain[0] == '.' })
	for range pick(m, 0, 1, 3, 40) {
		neighbour := fmt.Sprintf(pick(m, "a%d.test", "z%d.test", "n%d.site.test", "n%d.other.test"), m.next())
		m.c.Blocked = slices.Insert(m.c.Blocked, m.between(0, len(m.c.Blocked)), neighbour)
	}
}

// chainsCase sends calls through redirects between sites that are open, closed, down or blocked.
func (m *maker) chainsCase() {
	m.tests("demand.redirects", "robots.each-hop", "cache.per-origin", "cache.once-a-day")
	cast := m.cast(m.between(2, 4))
	if m.offers(scenario.NeedBlocklist) && m.promises("block.domain") && m.percent(45) {
		m.block(cast[1:])
	}
	for i, origin := range cast {
		switch {
		case i > 0 && m.percent(15):
			m.serveRobots(origin, m.robotsDown(), 20)
		case m.percent(15):
			m.serveRobots(origin, m.robotsMissing(), 20)
		case m.percent(20):
			m.tests("robots.redirected", "robots.exempt")
			to := pick(m, cast...) + pick(m, "/robots.txt", "/robots.txt", "/private/rules", "/a/rules")
			m.serve(origin+"/robots.txt", m.redirect(origin+"/robots.txt", to, closing))
		default:
			m.serveRobots(origin, m.robotsFound(m.simpleFile(pick(m, "/a", "/b", "/c"))), 15)
		}
	}
	var starts []string
	for range m.calls(3, 6) {
		starts = append(starts, m.chain(cast))
	}
	m.askAll(starts, m.limit)
	if m.offers(scenario.NeedMemory) {
		// Change a redirect's target: the fetcher must not rely on the old one.
		moved := pick(m, starts...)
		if normal, _ := fakeweb.Normalize(moved); !scenario.IsRobots(normal) {
			m.serve(moved, m.redirect(moved, m.chain(cast), text("Moved.")))
		}
		m.askAll([]string{moved, pick(m, starts...)}, noLimit)
	}
}

// chain scripts a page with the redirects that lead to it, and gives the first URL.
func (m *maker) chain(cast []string) string {
	newURL := func(origin string, risk int) string {
		folder := "open"
		if m.percent(risk) {
			folder = pick(m, "private", "a", "b", "c", "Private", "%70rivate", "open/private")
		}
		return fmt.Sprintf("%s/%s/%d%s", origin, folder, m.next(), pick(m, "", "", "", "?x=1", "/%C5%BC"))
	}
	to := newURL(pick(m, cast...), 45)
	switch {
	case m.percent(15):
		to = newURL(cast[0], 0)
		to, _, _ = strings.Cut(to, "?")
		m.serve(to, m.redirect(to, to+"?private", text("Moved.")))
	case m.random.IntN(100) < 15:
		m.tests("robots.exempt")
		to = pick(m, cast...) + pick(m, oddPaths...)
	case m.percent(60):
		m.serve(to, m.page())
	}
	for hops := pick(m, 0, 1, 1, 1, 2, 2, 3, 4, 5, 5, 7, 12); hops > 0; hops-- {
		origin := cast[0]
		if hops > 1 && m.percent(50) || m.percent(20) {
			origin = pick(m, cast...)
		}
		from := newURL(origin, 6)
		if m.percent(15) && strings.ContainsAny(pathOf(to), "0123456789") {
			from = m.nearly(to)
		}
		hop := m.redirect(from, to, text("$marker has moved."))
		if len(m.samples.Headers) > 0 && m.percent(15) {
			addHeader(&hop, pick(m, m.samples.Headers...))
		}
		m.serve(from, hop)
		to = from
	}
	return to
}

func pathOf(rawURL string) string {
	u, _ := url.Parse(rawURL)
	return u.Path
}
