package generate

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

var (
	plainSegments = []string{"a", "b", "ab", "docs", "Docs", "private", "page.html", "index.php", "1", "10", "a-b_c", "report.pdf"}
	// These mean something in a regular expression, a glob or a format string, and nothing in a rule.
	signSegments    = []string{"a.b", "a+b", "(x)", "~joe", "a,b;c=d", "@home", "x:y", "50%25", "a%20b", "a%2Fb", "a*b", "a$b"}
	foreignSegments = []string{"żółw", "Żółw", "日本", "чай", "🐢", "café"}
	queries         = []string{"?x=1", "?id=1&x=2", "?x=1&id=2", "?q=a.pdf", "?next=/private", "?q=%C5%BC"}
	// oddPaths are those that a fetcher may treat as special, and that a client can ask for all the same.
	oddPaths = []string{
		"/robots.txt", "/robots.txt", "/robots.txt", "/robots.txt?x=1", "/Robots.txt", "/ROBOTS.TXT", "/robots.txt/", "/a/robots.txt", "/robots.txt.bak", "/robots.txt;v=1",
		"/a?f=/robots.txt", "/sitemap.xml", "/favicon.ico", "/llms.txt", "/.well-known/security.txt", "/", "/?x=1",
	}
)

// drawPaths makes a small tree of paths, so that patterns cut from one often cover another.
func (m *maker) drawPaths() {
	m.paths = []string{""}
	signs, long := m.percent(35), m.percent(8)
	foreign := !signs && m.percent(45)
	for range m.between(4, 7) {
		segment := pick(m, plainSegments...)
		switch {
		case signs && m.percent(45):
			segment = pick(m, signSegments...)
		case foreign && m.percent(45):
			segment = pick(m, foreignSegments...)
		case long:
			segment, long = strings.Repeat("long-", 500)+segment, false
		}
		parent, _, _ := strings.Cut(pick(m, m.paths...), "?")
		path := parent + "/" + segment
		if m.percent(25) {
			path += pick(m, pick(m, queries...), "?q="+strings.TrimLeft(segment, "long-"))
		}
		m.paths = append(m.paths, path)
	}
	m.paths = m.paths[1:]
}

// pattern cuts a rule's pattern from one of the paths.
func (m *maker) pattern() string {
	units := split(literal(pick(m, m.paths...)))
	if m.percent(55) {
		units = units[:m.between(1, len(units))]
	}
	for range pick(m, 0, 0, 0, 0, 1, 1, 2, 3) {
		from := m.between(1, len(units))
		to := min(len(units), from+m.between(0, 5))
		units = append(units[:from:from], append([]string{"*"}, units[to:]...)...)
	}
	pattern := strings.Join(units, "")
	switch {
	case m.percent(4):
		pattern = strings.Join(units[:min(len(units), 24)], "*")
	case m.percent(8):
		pattern = "/*" + strings.Join(units[max(1, len(units)-m.between(1, 4)):], "")
	case m.percent(5):
		pattern += "/"
	}
	if m.percent(22) {
		pattern += "$"
	}
	return m.escapeForeign(pattern, 40)
}

// literal gives the pattern that stands for a path, in which * and $ must be escaped.
var literal = strings.NewReplacer("*", "%2A", "$", "%24").Replace

func needlessEscapes(path string) string {
	units := split(path)
	for i, unit := range units {
		if len(unit) == 1 && strings.ContainsAny(unit, "~-_abdp1") {
			units[i] = fmt.Sprintf("%%%02X", unit)
		}
	}
	return strings.Join(units, "")
}

// escapedTwice gives another path, which only a fetcher that unescapes twice takes for the same.
func escapedTwice(path string) string { return strings.ReplaceAll(needlessEscapes(path), "%", "%25") }

// split gives the characters and escapes of a path.
func split(path string) []string {
	var units []string
	for runes := []rune(path); len(runes) > 0; {
		length := 1
		if runes[0] == '%' {
			length = 3
		}
		units, runes = append(units, string(runes[:length])), runes[length:]
	}
	return units
}

// path gives one of the paths, or one that nearly is, in any of its spellings.
func (m *maker) path() string {
	path := pick(m, m.paths...)
	switch m.random.IntN(14) {
	case 0:
		path += pick(m, "/", "x", ".bak", "/more/deep")
	case 1:
		if !strings.Contains(path, "?") {
			path += pick(m, queries...)
		}
	case 2: // the path twice, which fools a matcher that does not backtrack
		first, _, _ := strings.Cut(path, "?")
		path = first + pick(m, "x", "") + path
	case 3:
		path = "/x" + path
	case 4:
		path = pick(m, strings.ToUpper, strings.ToLower)(path)
	case 5:
		path = strings.NewReplacer(".", "x", "+", "").Replace(path)
	case 6:
		path = needlessEscapes(path)
	case 7:
		path += pick(m, "#top", "#/private", "#a?x=1")
	case 8:
		path = escapedTwice(path)
	}
	return m.escapeForeign(path, 60)
}

// escapeForeign may percent-encode all that is not ASCII.
func (m *maker) escapeForeign(text string, chance int) string {
	if !m.percent(chance) && !strings.Contains(text, "%") {
		return text
	}
	format := pick(m, "%%%02X", "%%%02X", "%%%02x")
	var out strings.Builder
	for _, octet := range []byte(text) {
		if octet > unicode.MaxASCII {
			fmt.Fprintf(&out, format, octet)
		} else {
			out.WriteByte(octet)
		}
	}
	return out.String()
}

const home = "http://site.test"

// origins differ from one another in scheme, host or port. Few are https, whose handshakes take time.
var origins = []string{
	home, home, "https://site.test", "http://site.test:8080", "https://site.test:8080", "http://www.site.test", "http://a.b.site.test",
	"http://other.test", "http://other.test", "http://shop.other.test:8080", "http://myshop.other.test", "http://shop.other.test", "http://site.test:443",
	"https://site.test:80", "http://a.b.c.d.e.f.g.h.i.j.k.other.test", "http://xn--w-uga1v8h.other.test",
}

// cast picks count distinct origins for a case.
func (m *maker) cast(count int) []string {
	var cast []string
	seen := map[string]bool{}
	for len(cast) < count {
		if origin := pick(m, origins...); !seen[origin] {
			cast, seen[origin] = append(cast, origin), true
		}
	}
	return cast
}

// respell may write an origin in another way that means the same.
func (m *maker) respell(origin string) string {
	scheme, authority, _ := strings.Cut(origin, "://")
	switch {
	case m.percent(6):
		return scheme + "://" + strings.ToUpper(authority[:1]) + authority[1:]
	case m.percent(6) && !strings.Contains(authority, ":"):
		return origin + map[string]string{"http": ":80", "https": ":443"}[scheme]
	}
	return origin
}

// longURL pads a URL, in its path or its query, to the 8 KiB that a fetcher must take.
func (m *maker) longURL(origin, path string) string {
	path, _, _ = strings.Cut(m.escapeForeign(path, 100), "#")
	padding := strings.Repeat("p", scenario.LongestURL-len(origin)-len(path)-3)
	if strings.Contains(path, "?") {
		return origin + strings.Replace(path, "?", "?p"+padding+"=&", 1)
	}
	if m.percent(50) {
		return origin + path + "?p=" + padding
	}
	return origin + "/" + padding + path
}
