package trust

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/idna"
)

// These take a side of each open point. Where the plain fetcher already differs
// from the reference, as in skipping misspelt keys, the variant takes the
// reference's side or a third one, and is tried alone.
func init() {
	differs("counts the 30 days from the first failure", "outage", func(f *fetcher) { f.staleSince = sinceFirstFailure })
	differs("keeps the 10 minutes that it set before the 30 days ended", "outage", func(f *fetcher) {
		unless(&f.due, func(e entry) bool {
			hadResult := e.failing() && e.file != nil && e.lastFailure.Sub(f.staleSince(e)) < f.staleFor(e)
			return hadResult && f.clock.since(e.lastFailure) < f.retryWarm
		})
	})
	differs("follows five redirects of robots.txt, and takes more for an outage", "robots block", func(f *fetcher) {
		f.maxRedirects, f.lostRedirect = 5, unreachable
	}).alone()
	differs("follows five redirects of robots.txt, and takes more for a 404", "robots", func(f *fetcher) { f.maxRedirects = 5 })
	differs("keeps a redirected robots.txt for the other origin too", "robots cache outage", func(f *fetcher) {
		f.shareRedirected(func(u *url.URL) bool { return u.RequestURI() == "/robots.txt" })
	})
	differs("takes a challenge for robots.txt as an outage", "robots identity outage", func(f *fetcher) {
		unless(&f.interpret, func(a *answer) bool { return a.status/100 == 2 && challenged(a) })
	}).alone()
	differs("keeps the robots.txt that a client fetched", "robots cache outage", func(f *fetcher) {
		f.afterPage(func(a *answer) *answer {
			if file := f.interpret(a); f.exempt(a.hop) && !a.redirects() && file != nil {
				f.entries.set(f.key(a.url), entry{page: a.url, file: file, readAt: f.clock.now()})
			}
			return nil
		})
	})
	differs("reads robots.txt for itself before a client's fetch of it", "robots cache outage", func(f *fetcher) {
		first(&f.checkRobots, func(h hop) hop { h.robots(); return h })
	}).alone()

	differs("obeys a signal above the first group", "signal parse group", func(f *fetcher) {
		then(&f.signalRecords, func(r *robotsFile, signals []record) []record {
			if r.source == nil || r.source.status != http.StatusOK {
				return signals
			}
			records := f.records(string(r.source.body))
			top := records[:slices.IndexFunc(append(records, record{key: "user-agent"}), func(r record) bool { return r.key == "user-agent" })]
			return append(signals, recordsOf([]group{{records: top}}, "content-signal")...)
		})
	})
	differs("obeys Content-Signal and Content-Usage headers", "signal tdm", func(f *fetcher) {
		instead(&f.tdmHeader, func(a *answer) bool {
			return f.pairs(a.header.Get("Content-Signal"))["ai-input"] == "no" || a.header.Get("Content-Usage") != ""
		}, func(*answer) string { return "1" })
	})
	differs("reads tdmrep.json", "demand identity robots cache tdm", func(f *fetcher) {
		first(&f.reserved, func(a *answer) *answer { f.try(hop{url: at(a.url, "/.well-known/tdmrep.json")}); return a })
	}).in("nodionbot")
	differs("binds a signal between user-agent lines to those above it", "signal group", func(f *fetcher) {
		first(&f.signalRecords, func(r *robotsFile) *robotsFile { return f.regroupAtSignals(r) })
	}).alone()
	differs("lets the most specific signal win even if it is silent on ai-input", "signal", func(f *fetcher) {
		then(&f.stance, func(s signal, stance string) string {
			if s.scope != "" {
				return cmp.Or(stance, "yes")
			}
			return stance
		})
	})
	differs("reads misspelt signals as they were meant", "signal", func(f *fetcher) {
		first(&f.pairs, strings.NewReplacer(";", ",", "=false", "=no", "=disallow", "=no").Replace)
		then(&f.keyName, func(_, key string) string { return strings.Replace(key, "signals", "signal", 1) })
	}).alone()
	differs("reads misspelt keys and a missing colon as they were meant", "parse group robots", func(f *fetcher) {
		then(&f.keyName, func(_, key string) string {
			return cmp.Or(map[string]string{"dissallow": "disallow", "disalow": "disallow", "useragent": "user-agent", "user agent": "user-agent"}[key], key)
		})
		f.split = func(line string) (string, string, bool) {
			if words := strings.Fields(line); len(words) == 2 && !strings.Contains(line, ":") {
				return words[0], words[1], true
			}
			return strings.Cut(line, ":")
		}
	}).alone()
	differs("reads robots.txt past 512,000 bytes", "parse.size", func(f *fetcher) { f.clip = same })
	differs("keeps the line that is cut at 512,000 bytes", "parse.size", func(f *fetcher) {
		f.clip = func(text string) string { return text[:min(len(text), robotsLimit)] }
	}).alone()
	differs("takes : and / in a query for their escapes", "match", func(f *fetcher) {
		then(&f.spell, func(_, s string) string {
			path, query, found := strings.Cut(s, "?")
			return path + strings.Repeat("?", rank(found)) + unescapeOnly(query, ":/")
		})
	}).alone()
	differs("maps ß and ς as IDNA 2003 does", "block", func(f *fetcher) { f.asciiOf = asciiBy(idna.New(idna.MapForLookup(), idna.Transitional(true))) })

	differs("drops the words of title and noscript", "relay demand identity tdm", func(f *fetcher) { f.hidden = append(f.hidden, "title", "noscript") })
	differs("keeps a reservation that a stray element pushed out of the head", "tdm", func(f *fetcher) {
		stray := regexp.MustCompile(`(?s)<(div|img)\b.*</head>`)
		f.tree = func(a *answer) *html.Node {
			return parseHTML(stray.ReplaceAllStringFunc(asHTML(a, f.decode(a)), strings.NewReplacer("<div", "<link", "<img", "<link").Replace))
		}
	}).alone()
	differs("takes the first of repeated reservations", "tdm", func(f *fetcher) {
		f.tdmMeta = func(a *answer) string { return f.strictest(firstOnly(a, f.metas(a, inHead, tdmName))) }
		f.tdmHeader = func(a *answer) string { return f.tdmValue(a.header.Get(tdmName)) }
	})
	differs("lets a redirect's reservation cover its target", "tdm", func(f *fetcher) {
		then(&f.tdmHeader, func(a *answer, value string) string {
			if a.from != nil {
				return max(value, f.tdmHeader(a.from))
			}
			return value
		})
	})
	differs("sends dot segments as they are, and drops credentials", "match robots block", func(f *fetcher) {
		resolve := f.resolve
		f.resolve = func(base *url.URL, reference string) (*url.URL, error) {
			written, err := url.Parse(reference)
			if err != nil || !written.IsAbs() {
				return resolve(base, reference)
			}
			written.User = nil
			u, err := resolve(base, written.String())
			if err == nil {
				u.Path, u.RawPath = written.Path, written.RawPath
			}
			return u, err
		}
	})
	differs("asks for Markdown", "identity relay tdm", func(f *fetcher) { f.sendHeader("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8", always) })

	differs("as Applebot, obeys * beside its own group", "apple group match parse robots", func(f *fetcher) {
		f.permitted = func(r *robotsFile, u *url.URL) bool {
			return f.allows(f.binding(r), u) && f.allows(f.groupsFor(r, "*"), u)
		}
	}).in("applebot").alone()
	differs("strips typographic quotes from directives", "apple.meta", func(f *fetcher) {
		first(&f.directives, strings.NewReplacer("“", "", "”", "", `"`, "").Replace)
	}).alone()
	differs("as Googlebot, keeps a page for its max-age", "google", func(f *fetcher) { f.keepPages(maxAge) }).in("googlebot")
	differs("as Applebot, keeps a page for an hour without asking", "apple", func(f *fetcher) {
		f.keepPages(func(*answer) time.Duration { return time.Hour })
	}).in("applebot").alone()
}

// regroupAtSignals reads a file again, with each signal ending the stacked agents.
func (f *fetcher) regroupAtSignals(r *robotsFile) *robotsFile {
	if r.groups == nil {
		return r
	}
	other := newFetcher(f.life)
	other.endsAgents = func(r record) bool { return isRule(r) || r.key == "content-signal" }
	return other.parse(r.source)
}
