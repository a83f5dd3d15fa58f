package generate

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A style is how one file is written. An untidy one differs from line to line.
type style struct {
	untidy bool
	endOf  func() string
}

// robotsFile writes random groups for the bot and for others.
func (m *maker) robotsFile() []scenario.Part {
	m.tests("robots.before-page", "group", "match", "parse.tolerant", "apple.googlebot-fallback", "google.special")
	m.tests(m.rulesInRobots...)
	end := pick(m, "\n", "\n", "\n", "\r\n", "\r\n", "\r", "")
	s := style{untidy: m.percent(40), endOf: func() string { return end }}
	if end == "" {
		s.endOf = func() string { return pick(m, "\n", "\r\n", "\r") }
	}
	var parts []scenario.Part
	write := func(line string) { parts = append(parts, scenario.Part{Text: line + s.endOf()}) }
	if m.percent(8) {
		parts = append(parts, scenario.Part{Bytes: []byte("\uFEFF")})
	}
	if m.percent(8) {
		write("Disallow: " + m.pattern())
	}
	groups := m.between(1, 5)
	for i, padded := 0, m.between(0, 12*groups); i < groups; i++ {
		if i == padded {
			parts = append(parts, m.padding()...)
		}
		for _, line := range m.group(s, i == groups-1) {
			if s.untidy && m.percent(25) {
				parts = append(parts, m.noise(), scenario.Part{Text: s.endOf()})
			}
			write(line)
		}
		if m.percent(60) {
			write("")
		}
	}
	if last := &parts[len(parts)-1]; m.percent(30) {
		last.Text = strings.TrimRight(last.Text, "\r\n")
	}
	return parts
}

// padding pushes what follows deep into the file, but not past the part that must be read.
func (m *maker) padding() []scenario.Part {
	m.tests("parse.size")
	const usual = 2400
	return pick(m,
		[]scenario.Part{{Text: "# A comment that only makes the file longer: żółw.\n", Total: pick(m, 70_000, 270_000, 512_000)}},
		[]scenario.Part{{Text: "User-agent: Wanderer\n"}, {Text: "Disallow: /p/$n\n", Times: usual}},
		[]scenario.Part{{Text: "User-agent: *\nUser-agent: " + m.profile.Token + "\n"}, {Text: "Disallow: /p/$n/*.x$\nAllow: /p/$n\n", Times: usual / 2}},
		[]scenario.Part{{Text: "User-agent: *\nUser-agent: " + m.profile.Token + "\nDisallow: /p/$n\n", Times: usual}},
		[]scenario.Part{{Text: "Sitemap: http://site.test/"}, {Text: "s", Times: 100_000}, {Text: "\n"}},
	)
}

func (m *maker) group(s style, last bool) []string {
	var lines []string
	for range pick(m, 1, 1, 1, 1, 2, 2, 3, 9) {
		lines = append(lines, m.record(s, "User-agent", m.agent()))
	}
	if last && m.percent(5) {
		return lines
	}
	for range m.between(0, 5) {
		if len(m.samples.Lines) > 0 && m.percent(30) {
			lines = append(lines, strings.Replace(pick(m, m.samples.Lines...), "PATH", m.pattern(), 1))
		} else {
			lines = append(lines, m.rule(s))
		}
	}
	// A group with no rule would run on into the next.
	if lines = append(lines, m.rule(s)); len(m.samples.Lines) > 0 && m.percent(10) {
		lines = append(lines, strings.Replace(pick(m, m.samples.Lines...), "PATH", m.pattern(), 1))
	}
	return lines
}

func (m *maker) rule(s style) string {
	switch {
	case m.percent(6):
		return m.record(s, pick(m, "Disallow", "Disallow", "Allow"), "")
	case m.percent(10):
		return m.record(s, pick(m, "Disallow", "Disallow", "Allow"), pick(m, "/", "/", "/*", "/$", "/*?"))
	case m.percent(55):
		return m.record(s, "Disallow", m.pattern())
	default:
		return m.record(s, "Allow", m.pattern())
	}
}

func (m *maker) agent() string {
	token := m.profile.Token
	switch chance := m.random.IntN(100); {
	case chance < 30:
		return "*"
	case chance < 60:
		return pick(m, token, token, token, strings.ToLower(token), strings.ToUpper(token), token+"/1.0")
	default:
		return pick(m, "Wanderer", "Rambler", "Googlebot", token+"-News", token+"_beta", token+"s", "My"+token, token[:len(token)/2], token[len(token)/2:], "żółw")
	}
}

func (m *maker) record(s style, key, value string) string {
	if !s.untidy {
		return strings.TrimSpace(key + ": " + value)
	}
	space := func() string { return pick(m, "", "", " ", "\t", " \t  ") }
	key = pick(m, key, key, strings.ToLower(key), strings.ToUpper(key))
	return space() + key + space() + ":" + space() + value + space() + pick(m, "", "", "", "# note", " # Disallow: /", "#:")
}

// noise is a line that changes nothing, wherever it stands.
func (m *maker) noise() scenario.Part {
	if m.percent(8) {
		return scenario.Part{Bytes: []byte("# caf\xe9 \xff")}
	}
	return scenario.Part{Text: pick(m,
		"", " \t", "# Disallow: /", "#User-agent: *", "# żółw", "Sitemap: http://site.test/sitemap.xml", "Crawl-delay: 0", "Host: site.test",
		"Noindex: /", "Clean-param: ref /a", "this line is no record", ":", "<br>", "X-Disallow: /", "Żółw: 🐢",
	)}
}

func plain(body ...scenario.Part) scenario.Answer {
	return scenario.Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, Body: body}
}

func text(format string, args ...any) scenario.Part {
	return scenario.Part{Text: fmt.Sprintf(format, args...)}
}

// idleHeaders are headers that must have no effect on how robots.txt is cached or read.
var idleHeaders = []string{
	"Cache-Control: max-age=60", "Cache-Control: max-age=604800", "Cache-Control: no-store", "Cache-Control: no-cache, must-revalidate",
	"Cache-Control: public, max-age=31536000, stale-if-error=1", "Expires: Thu, 01 Jan 1970 00:00:00 GMT", "Expires: Fri, 01 Jan 2100 00:00:00 GMT",
	"Age: 80000", "Pragma: no-cache", "Vary: *", "Date: Mon, 01 Jan 2024 00:00:00 GMT", "Set-Cookie: seen=1", "Retry-After: 1", "Server: cloudflare",
}

func addHeader(a *scenario.Answer, line string) {
	name, value, _ := strings.Cut(line, ": ")
	a.Header[name] = append(a.Header[name], value)
}

// mostHeaders leaves room for a Location and the fake web's own, within the 50 that any client takes.
const mostHeaders = 46

// dress adds random headers, compression and chunking to an answer, none of which changes its meaning.
func (m *maker) dress(a scenario.Answer) scenario.Answer {
	for _, i := range m.random.Perm(len(idleHeaders))[:pick(m, 0, 0, 0, 1, 1, 3, len(idleHeaders))] {
		if name, _, _ := strings.Cut(idleHeaders[i], ":"); a.Header[name] == nil && len(a.Header) < mostHeaders {
			addHeader(&a, idleHeaders[i])
		}
	}
	if m.percent(12) && a.Fault == "" && a.Status != http.StatusNoContent {
		a.Encoding = pick(m, "gzip", "gzip", "gzip", "deflate", "br")
	}
	a.Chunked = m.percent(20)
	return a
}

// robotsFound serves a file under any 2xx status and type.
func (m *maker) robotsFound(body []scenario.Part) scenario.Answer {
	a := plain(body...)
	if m.percent(20) {
		m.tests("robots.html")
		a.Status = pick(m, 200, 200, 200, 201, 202, 203, 207, 226, 299)
		a.Header.Set("Content-Type", pick(m, "text/plain", "text/html", "text/html; charset=utf-8", "application/octet-stream", "application/json", "image/png"))
	}
	if m.percent(15) {
		a.Header.Set("Etag", fmt.Sprintf(`"v%d"`, m.next()))
	}
	return m.dress(a)
}

// closing is a robots.txt that forbids everything, and opening one that allows everything. They also serve as
// the bodies of errors, which a fetcher must not parse.
var (
	closing = text("User-agent: *\nDisallow: /\n")
	opening = text("User-agent: *\nAllow: /\n")
)

func (m *maker) robotsMissing() scenario.Answer {
	m.tests("robots.missing", "cache.missing")
	a := plain(closing)
	if a.Status = http.StatusNotFound; m.percent(60) {
		a.Status = m.clientError()
	}
	if a.Status == http.StatusForbidden && m.percent(50) {
		m.challenge(&a)
	}
	return m.dress(a)
}

// clientError returns a 4xx status other than 429, and than 407 and 421, which HTTP clients handle themselves.
func (m *maker) clientError() int {
	for {
		status := pick(m, 400, 401, 403, 410, 451, m.between(400, 431), m.between(400, 499))
		if status != http.StatusTooManyRequests && status != http.StatusProxyAuthRequired && status != http.StatusMisdirectedRequest {
			return status
		}
	}
}

func (m *maker) serverError() int {
	return pick(m, 500, 502, 503, 503, 504, m.between(500, 530), m.between(500, 599))
}

func (m *maker) robotsDown() scenario.Answer {
	m.tests("outage.closed")
	a := plain(opening)
	switch chance := m.random.IntN(100); {
	case chance < 12:
		a.Fault = fakeweb.Reset
	case chance < 24:
		a.Fault = fakeweb.Cut
	case chance < 40:
		a.Status = http.StatusTooManyRequests
	default:
		a.Status = m.serverError()
	}
	// A bot that backs off may heed a long Retry-After on robots.txt too.
	if m.percent(15) && !m.profile.Policy.BackOff {
		a.Header.Set("Retry-After", pick(m, "0", "7200", "Fri, 01 Jan 2100 00:00:00 GMT"))
		return a
	}
	return m.dress(a)
}

// serveRobots makes an answer an origin's robots.txt, at times behind redirects over other origins.
func (m *maker) serveRobots(origin string, a scenario.Answer, redirectChance int) {
	from := origin + "/robots.txt"
	if m.percent(redirectChance) {
		m.tests("robots.redirected")
		for range pick(m, 1, 1, 2, 3, 4, 5, 5) {
			to := fmt.Sprintf("%s/files/%d/%s", pick(m, origin, origin, "http://cdn.test", "http://other.test"), m.next(), pick(m, "robots.txt", "rules"))
			if m.percent(30) {
				to, _, _ = strings.Cut(from, "?")
				to += fmt.Sprint("?v=", m.next())
			}
			m.serve(from, m.redirect(from, to, closing))
			from = to
		}
	}
	m.serve(from, a)
}

// fileCase tries the paths of one file's patterns.
func (m *maker) fileCase() {
	m.drawPaths()
	origin := pick(m, home, home, home, pick(m, origins...))
	var urls []string
	if m.percent(30) {
		// Write one rule for each of a few paths, so that each URL is decided by a rule of its own.
		m.tests("robots.before-page", "match")
		file := []scenario.Part{text("User-agent: %s\n", m.profile.Token)}
		for _, path := range m.paths[len(m.paths)-3:] {
			line := "Disallow: PATH"
			if scoped := slices.DeleteFunc(slices.Clone(m.samples.Lines), func(l string) bool { return !strings.Contains(l, "PATH") }); len(scoped) > 0 && m.percent(40) {
				m.tests(m.rulesInRobots...)
				line = pick(m, scoped...)
			}
			file = append(file, text("%s\n", strings.Replace(line, "PATH", m.escapeForeign(literal(path), 40), 1)))
			urls = append(urls, origin+m.escapeForeign(pick(m, path, path, needlessEscapes(path), needlessEscapes(path), escapedTwice(path)), 60))
		}
		m.serveRobots(origin, m.robotsFound(file), 10)
	} else {
		m.serveRobots(origin, m.robotsFound(m.robotsFile()), 10)
	}
	for len(urls) < m.calls(5, 9) {
		switch {
		case m.percent(6):
			m.tests("robots.exempt")
			urls = append(urls, origin+pick(m, oddPaths...))
		case m.percent(3):
			urls = append(urls, m.longURL(origin, m.path()))
		default:
			urls = append(urls, m.respell(origin)+m.path())
		}
	}
	m.askAll(urls, noLimit)
}

// calls returns few for a target that starts a process for each call, and otherwise many.
func (m *maker) calls(few, many int) int {
	if m.offers(scenario.NeedMemory) {
		return many
	}
	return few
}
