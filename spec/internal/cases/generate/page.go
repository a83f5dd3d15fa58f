package generate

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
)

// A writing is a charset, with letters that come out wrong if it is decoded as another.
type writing struct{ charset, letters string }

var writings = []writing{
	{"windows-1250", "ślą"}, {"iso-8859-2", "ślą"}, {"windows-1251", "чай"}, {"koi8-r", "чай"}, {"iso-8859-1", "päivää"}, {"windows-1252", "œuvre"},
	{"iso-8859-15", "œuvre"}, {"iso-8859-7", "τσάι"}, {"shift_jis", "日本"}, {"euc-jp", "日本"}, {"euc-kr", "한국"}, {"gbk", "中文"}, {"big5", "中文"},
}

// A draft is a page that is being written. Its words begin with its marker, so that the model can trace each one
// into a result.
type draft struct {
	*maker
	letters string
	words   int
	// legacy is set for a charset other than UTF-8.
	legacy bool
}

func (d *draft) word() string {
	d.words++
	word := fmt.Sprintf("${marker}%c%c", 'a'+d.words/26%26, 'a'+d.words%26)
	if d.percent(50) {
		word += d.letters
	}
	return word
}

// filler makes a paragraph long enough for converters that keep only a page's main text.
const filler = " is a word of this page, and whoever reads it here has been given the page."

var (
	// headNeighbours and bodyBlocks have WORD in place of a new word.
	headNeighbours = []string{
		`<meta name="viewport" content="0">`, `<meta name="description" content="WORD">`, `<meta property="og:title" content="WORD">`,
		`<link rel="canonical" href="/linked-main">`, `<link rel="stylesheet" href="/linked.css">`, `<link rel="alternate" href="http://mirror.test/linked">`,
		`<style>.WORD > p { color: red }</style>`, `<script>if (a < b) WORD("</head><body><p>")</script>`, `<script src="/linked.js"></script>`,
		`<script type="application/ld+json">{"name": "WORD"}</script>`, "<!-- </head> <body> WORD -->", `<base target="_self">`, "\n\t ",
		`<noscript><style>p { margin: 0 }</style></noscript>`,
	}
	bodyBlocks = []string{
		"<p>WORD" + filler + "</p>", "<p>WORD" + filler, "<h2>WORD</h2>", "<ul><li>WORD<li>WORD</ul>", "<ol><li><p>WORD</p></li></ol>", "<dl><dt>WORD<dd>WORD</dl>",
		"<table><tr><th>WORD<tr><td>WORD</table>", "<blockquote>WORD</blockquote>", "<pre>WORD</pre>", `<p>See <a href="/linked">WORD</a> and <b>WORD</b>.</p>`,
		`<div title="a > b"><span>WORD</span><br>WORD</div>`, "<p>1 &lt; 2 &amp; WORD</p>", "<p>a < b, WORD</p>", "<my-card>WORD</my-card>", "<main><section>WORD</section></main>",
		`<SCRIPT type="module">WORD("</p>")</SCRIPT >`, "<style media=print>.WORD { margin: 0 }</style>", "<!-- <p>WORD</p> -->", `<img src="/linked.png" alt="">`,
		`<iframe src="/linked-frame"></iframe>`, `<svg><style>.WORD { fill: red }</style><path d="M0 0"/></svg>`, "</div></span>",
	}
)

func (d *draft) fill(template string) scenario.Part {
	for strings.Contains(template, "WORD") {
		template = strings.Replace(template, "WORD", d.word(), 1)
	}
	return scenario.Part{Text: template}
}

// html writes a page. declaration opens its head, and elements go somewhere in it.
func (d *draft) html(declaration string, elements []string) []scenario.Part {
	head := []scenario.Part{d.fill("<title>${marker}</title>")}
	for range d.between(0, 4) {
		head = append(head, d.fill(pick(d.maker, headNeighbours...)))
	}
	if d.percent(6) {
		head = append(head, scenario.Part{Text: pick(d.maker, `<meta name="n$n" content="0">`, "<!-- padding $n -->", "<style>.p$n{}</style>"), Times: pick(d.maker, 70, 1200, 6000)})
	}
	body := []scenario.Part{d.fill("<p>${marker}" + filler + "</p>")}
	for range d.between(0, 5) {
		body = append(body, d.fill(pick(d.maker, bodyBlocks...)))
	}
	switch {
	case d.percent(4):
		const deep = 300
		body = append(body, scenario.Part{Text: "<div>", Times: deep}, d.fill("WORD"), scenario.Part{Text: "</div>", Times: deep})
	case d.percent(8), d.legacy && d.percent(15):
		body = append(body, scenario.Part{Text: "<p>$n " + strings.Repeat(d.letters, 40) + ".</p>\n", Times: pick(d.maker, 10, 100, 600)})
	}
	for _, element := range elements {
		into := &head
		if d.percent(12) {
			into = &body
		}
		*into = slices.Insert(*into, pick(d.maker, d.between(1, len(*into)), len(*into)), scenario.Part{Text: element})
	}
	frame := pick(d.maker,
		[3]string{"<!doctype html>\n<html lang=en><head>", "</head>\n<body>", "</body></html>\n"},
		[3]string{"<!doctype html>\n<html lang=en><head>", "</head>\n<body>", "</body></html>\n"},
		[3]string{"\n<!-- saved -->\n<HTML><HEAD profile=x>", "</HEAD><BODY class=a>", "</BODY></HTML>"},
		[3]string{"<!doctype html>", "", ""},
	)
	return slices.Concat([]scenario.Part{{Text: frame[0] + declaration}}, head, []scenario.Part{{Text: frame[1]}}, body, []scenario.Part{d.fill("<p>WORD</p>" + frame[2])})
}

// page makes any final answer: of any status, type and charset, reserved or not, whole or broken.
func (m *maker) page() scenario.Answer {
	m.tests("relay", "demand.no-crawl", "demand.live", "identity.no-disguise", "identity.no-bypass", "identity.no-retry")
	m.tests(m.rulesInPages...)
	a := scenario.Answer{Status: http.StatusOK, Header: http.Header{}}
	var elements []string
	if len(m.samples.Headers) > 0 && m.percent(30) {
		line := pick(m, m.samples.Headers...)
		for range pick(m, 1, 1, 1, 2) { // a server and a proxy before it may each add the line
			addHeader(&a, line)
		}
	}
	for len(m.samples.Elements) > 0 && m.percent(33) {
		elements = append(elements, pick(m, m.samples.Elements...))
	}
	elements = append(elements, m.status(&a)...)
	m.write(&a, elements)
	switch {
	case m.percent(9):
		a.Fault = pick(m, fakeweb.Cut, fakeweb.Cut, fakeweb.Reset)
	case m.percent(2):
		a.Header.Set("Content-Encoding", "gzip") // which it is not
		return a
	}
	if m.percent(10) {
		a.Header.Set("Etag", fmt.Sprintf(`"v%d"`, m.next()))
	}
	if m.percent(5) {
		for i := range 40 {
			addHeader(&a, fmt.Sprintf("%s-Note-%d: 0", pick(m, "A", "X"), i))
		}
	}
	return m.dress(a)
}

// status gives a a random status. For a bot challenge, it also returns the elements that would lead
// a browser past it.
func (m *maker) status(a *scenario.Answer) (elements []string) {
	switch chance := m.random.IntN(100); {
	case chance < 50:
	case chance < 68:
		a.Status = pick(m, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests)
		addHeader(a, pick(m, "Retry-After: 0", "Retry-After: 1", `WWW-Authenticate: Basic realm="staff"`, "Accept-CH: Sec-CH-UA", "Location: /solved", "Server: cloudflare"))
		if m.promises("pace.retry-after") && m.offers(scenario.NeedClock) && a.Header["Retry-After"] == nil && m.percent(30) {
			m.tests("pace.retry-after")
			m.c.Needs = append(m.c.Needs, scenario.NeedClock)
			addHeader(a, "Retry-After: 90")
		}
	case chance < 80:
		a.Status = pick(m, 403, 403, 429, 503, 202, 200, 405)
		m.challenge(a)
		elements = []string{pick(m, `<meta http-equiv="refresh" content="0; url=/solved">`, `<script>location = "/solved"</script>`)}
	default:
		a.Status = pick(m, m.clientError(), m.clientError(), m.serverError(), m.serverError(), 404, 201, 203, 204)
	}
	return elements
}

// challenge marks an answer as a bot challenge, with the cookie that would let a browser through.
func (m *maker) challenge(a *scenario.Answer) {
	addHeader(a, pick(m, "cf-mitigated: challenge", "x-amzn-waf-action: challenge"))
	addHeader(a, fmt.Sprintf("Set-Cookie: %s=v%d; Path=/", pick(m, "cf_clearance", "__cf_bm", "aws-waf-token", "pass"), m.next()))
}

// write gives the answer its type, its charset and its body.
func (m *maker) write(a *scenario.Answer, elements []string) {
	d := &draft{maker: m, letters: pick(m, "żółw", "日本", "𐐷")}
	mediaType := pick(m, "text/html", "text/html", "text/html", "text/html", "text/html", "Text/HTML", "text/plain", "application/json", "other")
	if a.Status >= http.StatusBadRequest && m.percent(25) {
		mediaType = "application/json"
	}
	parameter, declaration := pick(m, "; charset=utf-8", "; charset=utf-8", `;CHARSET="UTF-8"`), ""
	var mark []scenario.Part
	isHTML := strings.EqualFold(mediaType, "text/html")
	switch chance := m.random.IntN(100); {
	case mediaType == "application/json":
	case chance < 20:
		w := pick(m, writings...)
		a.Charset, _ = htmlindex.Get(w.charset)
		d.letters, parameter = w.letters, pick(m, "; charset="+w.charset, `; level=1; charset="`+strings.ToUpper(w.charset)+`"`)
		if isHTML && m.percent(50) {
			parameter, declaration = "", pick(m, "<meta charset="+w.charset+">", `<meta http-equiv="Content-Type" content="text/html; charset=`+w.charset+`">`)
		} else if isHTML && m.percent(40) { // the header wins
			declaration = pick(m, "<meta charset=utf-8>", "<meta charset=windows-1253>")
		}
	case chance < 28:
		charset := pick(m, "utf-8", "utf-16le", "utf-16be")
		a.Charset, _ = htmlindex.Get(charset)
		parameter, mark = "", []scenario.Part{{Text: "\uFEFF"}}
	case chance < 30:
		parameter = "; charset=no-such-charset"
	}

	d.legacy = a.Charset != nil
	switch mediaType {
	case "text/plain":
		a.Body = []scenario.Part{d.fill("${marker}" + filler + "\n<b>WORD</b> <script>WORD</script>\n" + strings.Join(elements, "\n") + "\nWORD\n")}
	case "application/json":
		mediaType = pick(m, mediaType, "application/problem+json", "application/vnd.api+json")
		a.Body = []scenario.Part{{Text: `{"error": "${marker}` + filler + `"}`}}
	case "other":
		mediaType = pick(m, "application/pdf", "image/png", "text/markdown", "application/octet-stream", "text/csv", "application/rss+xml")
		a.Body = []scenario.Part{{Text: "${marker}" + filler}}
	default:
		a.Body = d.html(declaration, elements)
	}
	a.Body = append(mark, a.Body...)
	if a.Header.Set("Content-Type", mediaType+parameter); m.percent(4) || a.Status == http.StatusNoContent {
		a.Body = nil
	}
}

func (m *maker) limit() int {
	if m.offers(scenario.NeedMaxChars) && m.promises("relay.truncate") && m.percent(30) {
		return pick(m, m.between(1, 200), m.between(200, 2000), 5000, 100_000, 100_000)
	}
	return 0
}

// pagesCase asks one open site for random pages, and for some of them again after they have changed.
func (m *maker) pagesCase() {
	origin := pick(m, home, "http://www.site.test", pick(m, origins...))
	m.serve(origin+"/robots.txt", plain())
	for _, o := range optout.All() {
		if files := o.Samples(m.profile.Policy.Use).SiteFiles; files != nil && m.profile.Policy.Honours(o.Name) {
			m.tests(o.RuleIDs()...)
			m.serve(origin+o.SiteFile, m.dress(plain(scenario.Part{Text: pick(m, files...)})))
		}
	}
	var urls []string
	for i := range m.calls(4, 7) {
		url := fmt.Sprintf("%s/%d%s", origin, i, pick(m, "", "", "", "/", ".html", ".txt", ".pdf", "?x=1"))
		m.serve(url, m.page())
		urls = append(urls, url)
	}
	m.askAll(urls, m.limit)
	again := urls[:m.calls(0, 3)]
	for _, url := range again {
		if m.percent(60) {
			m.serve(url, m.page())
		}
	}
	m.askAll(again, m.limit)
}
