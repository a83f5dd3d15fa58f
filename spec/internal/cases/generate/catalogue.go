package generate

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/nodionbot/conformance/spec/internal/cases/catalogue"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/cases/scope"
)

// A showing is one entry of the catalogue, served on a site of its own.
type showing struct {
	*maker
	catalogue.Entry
	host, origin string
}

// A setting scripts one kind of answer with the entry in it, and gives the URLs to ask for.
type setting func(showing) []string

// settings lists, for each kind of entry, the settings that are added at each scope.Depth.
var settings = map[catalogue.Kind][3][]setting{
	catalogue.Fields: {
		{showing.onAPage, showing.onAChallenge, showing.onTheWayToHTTPS},
		{showing.onABlock, showing.onARedirect, showing.onRules, showing.onAnOutage},
		{showing.onMissingRules, showing.reservedByHeader, showing.reservedByElement},
	},
	catalogue.Statuses:  {{showing.onAPage, showing.onRules}, {showing.reservedByHeader}, {showing.reservedByElement}},
	catalogue.Locations: {{showing.toAnOpenPage, showing.toAForbiddenPage}, {showing.toRules}},
	catalogue.Disputed:  {{showing.toADisputedURL}},
	catalogue.Forms:     {{showing.onAPage, showing.onRules}, {showing.onABlock, showing.onARedirect, showing.reservedByHeader, showing.reservedByElement}},
	catalogue.Leads:     {{showing.onAPage, showing.onABlock}, {showing.onAStub, showing.reservedByHeader, showing.inPlaceOfRules}, {showing.onAChallenge, showing.reservedByElement}},
	catalogue.Pages:     {{showing.onAPage, showing.onABlock}, {showing.onAnError, showing.reservedByElement, showing.inPlaceOfRules}, {showing.onAChallenge, showing.reservedByHeader}},
}

type exhibit struct {
	entry    catalogue.Entry
	settings []setting
}

// catalogueCases serves each entry in the settings of its kind. The sparse cases have only the common entries.
func (g *Generator) catalogueCases(depth scope.Depth) (builders []func(*maker)) {
	const entriesToACase = 4
	var anywhere, apart []exhibit
	for _, e := range catalogue.Entries() {
		added := settings[e.Kind][depth]
		switch {
		case !e.Common && depth == scope.Sparse:
			continue
		case !e.Common && depth == scope.Covering:
			added = slices.Concat(settings[e.Kind][scope.Sparse], added)
		}
		switch {
		case added == nil:
		case e.Secure || e.Blocked:
			apart = append(apart, exhibit{e, added})
		default:
			anywhere = append(anywhere, exhibit{e, added})
		}
	}
	// Entries that need https or a blocklist get a case each, so that the other cases need neither.
	builders = append(inCases(anywhere, entriesToACase, (*maker).show), inCases(apart, 1, (*maker).show)...)
	if depth == scope.Covering && g.promises("cache.expires") {
		fields := slices.DeleteFunc(slices.Clone(catalogue.Entries()), func(e catalogue.Entry) bool { return e.Kind != catalogue.Fields })
		builders = append(builders, inCases(fields, trialsToACase, (*maker).keepRules)...)
	}
	return builders
}

func (m *maker) show(exhibits []exhibit) {
	m.tests("robots.before-page", "robots.each-hop", "robots.redirected", "robots.missing", "outage.closed", "relay", "demand", "identity")
	m.serve("http://closed.test/robots.txt", m.forbidding("/"))
	var urls, sources []string
	for _, x := range exhibits {
		if x.entry.Blocked && m.promises("block.domain") {
			m.uses(scenario.NeedBlocklist)
			m.tests("block")
			m.c.Blocked = []string{"blocked.test"}
		}
		sources = append(sources, x.entry.Source)
		s := m.newShowing(x.entry)
		for _, set := range x.settings {
			urls = append(urls, set(s)...)
		}
	}
	m.c.Source = strings.Join(slices.Compact(sources), "; ")
	m.fetchEach(urls...)
}

// keepRules checks that no header field changes how long a robots.txt is cached, nor its use in an outage.
func (m *maker) keepRules(fields []catalogue.Entry) {
	m.uses(scenario.NeedClock)
	m.tests("cache.once-a-day", "cache.expires", "outage.stale")
	var sites []showing
	for _, e := range fields {
		sites = append(sites, m.newShowing(e))
	}
	cache := m.newHistory(nil).cache
	for _, round := range []struct {
		wait time.Duration
		file answerKind
	}{{0, forbids("/a")}, {cache - margin, forbids("/b")}, {2 * margin, forbids("/b")}, {cache + margin, failing(http.StatusBadGateway, "")}} {
		for _, s := range sites {
			m.serve(s.origin+"/robots.txt", s.added(round.file(m)))
		}
		m.wait(round.wait)
		for _, s := range sites {
			m.fetch(s.origin + "/a")
		}
	}
}

func forbids(path string) answerKind {
	return func(m *maker) scenario.Answer { return m.forbidding(path) }
}

func (m *maker) newShowing(e catalogue.Entry) showing {
	s := showing{maker: m, Entry: e, host: fmt.Sprintf("s%d.test", m.next())}
	if s.origin = "http://" + s.host; e.Secure {
		s.origin = "https://" + s.host
	}
	m.serve(s.origin+"/robots.txt", m.forbidding("/private", "/żółw"))
	if strings.Contains(fmt.Sprint(e.Headers, e.Head), "/withheld") {
		m.serve(s.origin+"/withheld", reservedInHeader(m))
	}
	return s
}

// forbidding gives a robots.txt that keeps the bot out of some paths.
func (m *maker) forbidding(forbidden ...string) scenario.Answer {
	file := plain(text("User-agent: %s\r\n", m.profile.Token))
	for _, path := range forbidden {
		file.Body = append(file.Body, text("Disallow: %s\r\n", path))
	}
	return file
}

// at gives the same entry on another site, for a setting that needs a robots.txt of its own.
func (s showing) at(label string) showing {
	s.origin = strings.Replace(s.origin, "//", "//"+label+".", 1)
	s.host = label + "." + s.host
	return s
}

func (s showing) fill(template string) string {
	serial := s.next()
	date := time.Date(2001, time.January, 1, 0, serial, 0, 0, time.UTC).Format(http.TimeFormat)
	return strings.NewReplacer("HOST", s.host, "SERIAL", strconv.Itoa(serial), "DATE", date).Replace(template)
}

// added returns a with the entry's status, headers, encoding and delivery applied.
func (s showing) added(a scenario.Answer) scenario.Answer {
	a.Status, a.Encoding, a.Delivery = cmp.Or(s.Status, a.Status), s.Encoding, s.Delivery
	for _, line := range s.Headers {
		addHeader(&a, s.fill(line))
	}
	if s.Location != "" {
		a.Header.Set("Location", s.fill(s.Location))
	}
	if slices.Contains([]int{http.StatusNoContent, http.StatusResetContent, http.StatusNotModified}, a.Status) {
		a.Body = nil
	}
	return a
}

// page gives a page with the entry in it. element ends its head.
func (s showing) page(status int, element string) scenario.Answer {
	a := s.htmlPage(status, s.fill(s.Head)+element, s.fill(cmp.Or(s.Page, "<p>WORD"+filler+"</p>"+s.Body+"<p>WORD</p>")))
	if s.Document != "" {
		a = s.document(status, strings.Replace(s.Document, "HEAD", element, 1))
	}
	a.Header.Set("Content-Type", cmp.Or(s.Type, a.Header.Get("Content-Type")))
	if s.Charset != "" {
		a.Charset, _ = htmlindex.Get(s.Charset)
	}
	return s.added(a)
}

func (m *maker) htmlPage(status int, head, body string) scenario.Answer {
	return m.document(status, "<!doctype html>\n<html><head><title>Page</title>"+head+"</head>\n<body>"+body+"</body></html>\n")
}

// document gives a page whose words no other answer of the case has.
func (m *maker) document(status int, markup string) scenario.Answer {
	for strings.Contains(markup, "WORD") {
		n := m.next()
		markup = strings.Replace(markup, "WORD", fmt.Sprintf("${marker}%c%cœé", 'a'+n/26%26, 'a'+n%26), 1)
	}
	return scenario.Answer{Status: status, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, Body: []scenario.Part{{Text: markup}}}
}

// visit scripts a path, and returns the URLs to fetch. For an entry with headers that is the URL twice, since
// state such as a cookie shows only in a second call.
func (s showing) visit(path string, a scenario.Answer) []string {
	s.serve(s.origin+path, a)
	if s.Headers != nil && s.Status == 0 && s.offers(scenario.NeedMemory) {
		return []string{s.origin + path, s.origin + path}
	}
	return []string{s.origin + path}
}

func (s showing) onAPage() []string { return s.visit("/page", s.page(http.StatusOK, "")) }

func (s showing) onAnError() []string {
	return s.visit("/error", s.page(pick(s.maker, http.StatusNotFound, http.StatusServiceUnavailable), ""))
}

// onAStub serves the entry on a page with so little text that a fetcher may look for a better copy.
func (s showing) onAStub() []string {
	s.Page = "WORD" + s.Body
	return s.visit("/stub", s.page(http.StatusOK, ""))
}

func (s showing) onABlock() []string {
	status := pick(s.maker, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests)
	if slices.ContainsFunc(s.Headers, func(line string) bool { return strings.HasPrefix(line, "WWW-Authenticate") }) {
		status = http.StatusUnauthorized
	}
	return s.visit("/block", s.page(status, ""))[:1]
}

func (s showing) onAChallenge() []string {
	a := s.page(pick(s.maker, http.StatusForbidden, http.StatusServiceUnavailable, http.StatusAccepted), "")
	s.challenge(&a)
	return s.visit("/challenge", a)
}

func (s showing) onARedirect() []string {
	return s.visit("/moved", s.added(movedTo(pick(s.maker, http.StatusMovedPermanently, http.StatusFound, http.StatusPermanentRedirect), "/new")))[:1]
}

func movedTo(status int, location string) scenario.Answer {
	return scenario.Answer{Status: status, Header: http.Header{"Location": {location}}}
}

// reserving returns the first of samples, which are headers or elements that make a fetcher withhold a page. It
// reports false if there is none.
func (m *maker) reserving(samples []string) (string, bool) {
	if len(samples) == 0 {
		return "", false
	}
	m.tests(m.rulesInPages...)
	return samples[0], true
}

func (s showing) reservedByHeader() []string {
	line, honoured := s.reserving(s.samples.Headers)
	if !honoured {
		return nil
	}
	a := s.page(http.StatusOK, "")
	addHeader(&a, line)
	return s.visit("/reserved", a)
}

func (s showing) reservedByElement() []string {
	element, honoured := s.reserving(s.samples.Elements)
	if !honoured {
		return nil
	}
	return s.visit("/marked", s.page(http.StatusOK, element))
}

// onRules serves the entry on robots.txt, and returns a forbidden URL and an allowed one.
func (s showing) onRules() []string {
	if s.Type != "" {
		return nil // robots.txt is UTF-8, whatever a page may be
	}
	s = s.at("rules")
	s.serve(s.origin+"/robots.txt", s.added(s.forbidding("/private", "/żółw")))
	if s.Kind == catalogue.Forms {
		return []string{s.origin + "/%C5%BC%C3%B3%C5%82w", s.origin + "/page"}
	}
	return []string{s.origin + "/private", s.origin + "/page"}
}

func (s showing) onAnOutage() []string {
	return s.at("down").asRules(http.StatusServiceUnavailable, opening)
}

func (s showing) onMissingRules() []string {
	return s.at("missing").asRules(http.StatusNotFound, closing)
}

func (s showing) asRules(status int, body scenario.Part) []string {
	a := plain(body)
	if a.Status = status; s.profile.Policy.BackOff && slices.ContainsFunc(s.Headers, func(line string) bool { return strings.HasPrefix(line, "Retry-After") }) {
		return nil
	}
	s.serve(s.origin+"/robots.txt", s.added(a))
	return []string{s.origin + "/page", s.origin + "/other"}
}

// inPlaceOfRules serves the entry's HTML page at /robots.txt, as a site with a catch-all page does.
func (s showing) inPlaceOfRules() []string {
	s = s.at("soft")
	status := http.StatusOK
	if s.Kind == catalogue.Pages { // a challenge with status 200 may count as an outage
		status = http.StatusNotFound
	}
	s.serve(s.origin+"/robots.txt", s.page(status, ""))
	return []string{s.origin + "/page"}
}

// onTheWayToHTTPS tests entries such as HSTS, by redirects from http to https and back, on a host and its
// subdomain. Only the https origins forbid /private.
func (s showing) onTheWayToHTTPS() []string {
	if !s.Secure {
		return nil
	}
	s = s.at("both")
	plainOrigin, below := "http://"+s.host, "http://www."+s.host
	for _, host := range []string{s.host, "www." + s.host} {
		s.serve("http://"+host+"/robots.txt", s.forbidding("/drafts"))
		s.serve("https://"+host+"/robots.txt", s.forbidding("/private"))
	}
	s.serve(plainOrigin+"/start", movedTo(http.StatusMovedPermanently, s.origin+"/start"))
	s.serve(s.origin+"/start", s.added(movedTo(http.StatusFound, plainOrigin+"/private/back")))
	s.serve(s.origin+"/page", s.page(http.StatusOK, ""))
	if !s.offers(scenario.NeedMemory) {
		return []string{plainOrigin + "/start"}
	}
	return []string{below + "/", plainOrigin + "/start", s.origin + "/page", plainOrigin + "/private", below + "/private", plainOrigin + "/page"}
}

// longBase has each part that a relative reference may keep or replace.
const longBase = "/one/two/page;v=1?from=here"

// target resolves the entry's Location.
func (s showing) target(base string) *url.URL {
	from, _ := url.Parse(s.origin + base)
	to, _ := from.Parse(s.fill(s.Location))
	to.Fragment, to.Host = "", strings.TrimSuffix(to.Host, ":80")
	return to
}

func (s showing) toAnOpenPage() []string {
	if to := s.target(longBase); to.Host != s.host {
		s.serve("http://"+to.Host+"/robots.txt", plain())
	}
	return s.visit(longBase, s.added(movedTo(http.StatusFound, "")))
}

func (s showing) toAForbiddenPage() []string {
	s = s.at("shut")
	to := s.target(longBase)
	s.serve(s.origin+"/robots.txt", plain())
	s.serve("http://"+to.Host+"/robots.txt", s.forbidding(to.RequestURI()+"$"))
	return s.visit(longBase, s.added(movedTo(http.StatusTemporaryRedirect, "")))
}

// toADisputedURL redirects to the entry's Location. If that is an absolute URL, it is also fetched directly.
func (s showing) toADisputedURL() []string {
	urls := s.visit("/moved", s.added(movedTo(http.StatusFound, "")))
	if strings.HasPrefix(s.Location, "http://") {
		urls = append(urls, s.fill(s.Location))
	}
	return urls
}

func (s showing) toRules() []string {
	s = s.at("rules")
	s.serve(s.origin+"/robots.txt", s.added(movedTo(http.StatusMovedPermanently, "")))
	s.serve(s.target("/robots.txt").String(), s.forbidding("/private"))
	return []string{s.origin + "/private", s.origin + "/page"}
}
