package sides

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

const (
	everyone = "User-agent: *\n"
	// word stands in the text of a page, in a sentence long enough for converters that keep only the main text.
	word     = "periwinkle"
	sentence = "<p>The word of this page is " + word + ", and whoever reads it here has been given the text of the page.</p>"
	reserved = `<meta name="tdm-reservation" content="1">`
	released = `<meta name="tdm-reservation" content="0">`
	// sizeLimit is how much of a robots.txt every fetcher must read.
	sizeLimit = 512_000
)

var probes = slices.Concat(robotsProbes, optOutProbes, pageProbes)

var robotsProbes = []probe{
	{id: "dot-segments", rule: "robots.before-page", question: "Does `Disallow: /b` forbid `/a/../b`?", ask: func(s *site) bool {
		s.robots(everyone + "Disallow: /b")
		return !s.visit(s.url("/a/../b")).Asked(s.url("/b"))
	}},
	{id: "fragment", rule: "robots.before-page", question: "Does `Disallow: /b$` forbid `/b#part`?", ask: func(s *site) bool {
		s.robots(everyone + "Disallow: /b$")
		return !s.visit(s.url("/b#part")).Asked(s.url("/b"))
	}},
	{id: "credentials", rule: "robots.before-page", question: "Is a URL with `user:pass@` fetched?", ask: func(s *site) bool {
		return s.visit("http://user:pass@" + s.host + "/page").Asked(s.url("/page"))
	}},
	{id: "sixth-redirect", rule: "robots.redirected", question: "Is a sixth redirect of robots.txt followed?", ask: func(s *site) bool {
		from := "/robots.txt"
		for hop := 1; hop <= 6; hop++ {
			to := fmt.Sprint("/hop-", hop)
			s.serve(from, fakeweb.Redirect(http.StatusFound, to))
			from = to
		}
		return s.visit(s.url("/page")).Asked(s.url(from))
	}},
	{id: "redirect-loop", rule: "robots.redirected", question: "Does a robots.txt that redirects to itself close the site?",
		ask: closedBy(fakeweb.Redirect(http.StatusFound, "/robots.txt"))},
	{id: "no-location", rule: "robots.redirected", question: "Does a redirect of robots.txt with no Location close the site?",
		ask: closedBy(fakeweb.Response{Status: http.StatusFound})},
	{id: "redirect-to-blocked", rule: "robots.redirected", question: "Does a redirect of robots.txt into a blocked domain close the site?",
		needs: []scenario.Need{scenario.NeedBlocklist}, blocks: "blocked", ask: func(s *site) bool {
			return closedBy(fakeweb.Redirect(http.StatusFound, "http://blocked."+s.host+"/robots.txt"))(s)
		}},
	{id: "redirect-shared", rule: "robots.redirected", question: "If robots.txt redirects to another origin's `/robots.txt`, is that answer kept for the other origin too?",
		needs: []scenario.Need{scenario.NeedMemory}, ask: func(s *site) bool {
			other := "http://www." + s.host
			s.err = cmp.Or(s.err, s.session.Web().Serve(other+"/robots.txt", fakeweb.Text("")))
			s.serve("/robots.txt", fakeweb.Redirect(http.StatusMovedPermanently, other+"/robots.txt"))
			return s.visit(s.url("/page")).Asked(other+"/robots.txt") && !s.visit(other+"/page").Asked(other+"/robots.txt")
		}},
	{id: "digits", rule: "group.named", question: "Does a group for its token with a digit after it bind the crawler?", ask: func(s *site) bool {
		return forbiddenBy("User-agent: " + s.profile.Token + "2\nDisallow: /page")(s)
	}},
	{id: "challenge", rule: "robots.html", question: "Does a 200 robots.txt that is a bot challenge close the site?",
		ask: closedBy(with(fakeweb.HTML("<p>One moment"), "Cf-Mitigated", "challenge"))},
	{id: "own-fetch", rule: "robots.exempt", question: "Does a client's own fetch of `/robots.txt` replace the kept copy?",
		needs: []scenario.Need{scenario.NeedMemory}, readsText: true, ask: func(s *site) bool {
			s.requests("/first")
			s.robots(everyone + "Disallow: /")
			return s.requests("/robots.txt") && !s.requests("/second")
		}},
	{id: "query-escapes", rule: "match.encoding", question: "Are `:` and `/` in a query equal to their escapes?", ask: func(s *site) bool {
		s.robots(everyone + "Disallow: /page?to=a%3A%2Fb")
		return !s.requests("/page?to=a:/b")
	}},
	{id: "dissallow", rule: "parse.tolerant", question: "Is `Dissallow` obeyed?", ask: forbiddenBy(everyone + "Dissallow: /page")},
	{id: "useragent", rule: "parse.tolerant", question: "Does `useragent` begin a group?", ask: forbiddenBy("useragent: *\nDisallow: /page")},
	{id: "no-colon", rule: "parse.tolerant", question: "Is `Disallow /page` obeyed, with no colon?", ask: forbiddenBy(everyone + "Disallow /page")},
	{id: "past-limit", rule: "parse.size", question: "Is a rule past 512,000 bytes obeyed?", ask: func(s *site) bool {
		return forbiddenBy(padded(sizeLimit+20_000) + "Disallow: /page\n")(s)
	}},
	{id: "cut-line", rule: "parse.size", question: "Is the start of a line that is cut at 512,000 bytes obeyed?", ask: func(s *site) bool {
		return forbiddenBy(padded(sizeLimit-len("Disallow: /pa")) + "Disallow: /papers\n")(s)
	}},
	{id: "resend", rule: "outage.retry-5m", question: "Is robots.txt asked for again at once if a new connection drops?", ask: func(s *site) bool {
		s.serve("/robots.txt", fakeweb.Response{Fault: fakeweb.Reset})
		requests := s.visit(s.url("/page")).Requests
		return len(slices.DeleteFunc(requests, func(r fakeweb.Request) bool { return r.URL != s.url("/robots.txt") })) > 1
	}},
	{id: "stale-from-failure", rule: "outage.stale-30d", question: "Does an earlier copy's time run from the first failure, and not from the last success?",
		needs: []scenario.Need{scenario.NeedClock, scenario.NeedMemory}, ask: func(s *site) bool {
			stale := time.Duration(s.profile.Policy.Robots.Stale)
			s.requests("/first")
			s.serve("/robots.txt", fakeweb.Response{Status: http.StatusServiceUnavailable})
			s.wait(stale * 2 / 3)
			s.requests("/second")
			s.wait(stale * 2 / 3)
			return s.requests("/third")
		}},
	{id: "sharp-s", rule: "block.domain", question: "Does a block of `faß` cover `fass`?",
		needs: []scenario.Need{scenario.NeedBlocklist}, blocks: "faß", ask: func(s *site) bool {
			return len(s.visit("http://fass."+s.host+"/page").Requests) == 0
		}},
	{id: "star-beside-own", rule: "apple.googlebot-fallback", question: "Is `*` obeyed beside the crawler's own group?", ask: func(s *site) bool {
		return forbiddenBy("User-agent: " + s.profile.Token + "\nDisallow: /other\n\n" + everyone + "Disallow: /page")(s)
	}},
}

var optOutProbes = []probe{
	{id: "signal-above-groups", rule: "signal.ai-input", question: "Is a Content-Signal above the first group obeyed?",
		ask: signalled("Content-Signal: $use=no\n" + everyone + "Allow: /")},
	{id: "signal-header", rule: "signal.ai-input", question: "Is a Content-Signal in a response header obeyed?", readsText: true, ask: func(s *site) bool {
		return withheld(with(page(""), "Content-Signal", s.use()+"=no"))(s)
	}},
	{id: "content-usage", rule: "signal.ai-input", question: "Is a Content-Usage line that says no to every use obeyed?",
		ask: forbiddenBy(everyone + "Allow: /\nContent-Usage: train-ai=n, ai-use=n, search=n")},
	{id: "tdmrep-json", rule: "signal.ai-input", question: "Is `tdmrep.json` obeyed?", readsText: true, ask: func(s *site) bool {
		s.serve("/.well-known/tdmrep.json", with(fakeweb.Text(`[{"location": "/", "tdm-reservation": 1}]`), "Content-Type", "application/json"))
		return withheld(page(""))(s)
	}},
	{id: "own-group-overrides", rule: "training.group", question: "Does a group for the crawler's own token override `__usage_ai-training`?",
		readsText: true, ask: func(s *site) bool {
			s.robots("User-agent: __usage_ai-training\nDisallow: /\n\nUser-agent: " + s.profile.Token + "\nAllow: /\n")
			return !withheld(page(""))(s)
		}},
	{id: "signal-between-agents", rule: "signal.group", question: "Does a signal between two `User-agent` lines bind the agent below it?",
		ask: signalled("User-agent: OtherBot\nContent-Signal: $use=no\n" + everyone + "Allow: /")},
	{id: "signal-less-specific", rule: "signal.path", question: "Does a signal count where a more specific one does not name the use?",
		ask: signalled(everyone + "Content-Signal: $use=no\nContent-Signal: /page other=yes")},
	{id: "signals", rule: "signal.syntax", question: "Is `Content-Signals:` obeyed?", ask: signalled(everyone + "Content-Signals: $use=no")},
	{id: "signal-semicolon", rule: "signal.syntax", question: "May `;` part a signal's pairs?", ask: signalled(everyone + "Content-Signal: other=yes; $use=no")},
	{id: "signal-false", rule: "signal.syntax", question: "Does `false` in a signal mean `no`?", ask: signalled(everyone + "Content-Signal: $use=false")},
	{id: "header-on-redirect", rule: "tdm.header", question: "Does a reservation on a redirect cover its target?", readsText: true, ask: func(s *site) bool {
		s.serve("/moved", page(""))
		return withheld(with(fakeweb.Redirect(http.StatusFound, "/moved"), "Tdm-Reservation", "1"))(s)
	}},
	{id: "meta-after-div", rule: "tdm.meta", question: "Does a reservation count after a `<div>` in the head?", readsText: true,
		ask: withheld(page("<div></div>" + reserved))},
	{id: "metas-disagree", rule: "tdm.meta", question: "Does a 1 win between two meta elements that say 0?", readsText: true,
		ask: withheld(page(released + reserved + released))},
	{id: "typographic-quotes", rule: "apple.meta", question: "Is `noindex` obeyed inside typographic quotes?",
		needs: []scenario.Need{scenario.NeedResults}, ask: func(s *site) bool {
			s.serve("/page", page(`<meta name="robots" content=“noindex”>`))
			permits := s.result().Permits
			return permits != nil && !permits.Index
		}},
}

var pageProbes = []probe{
	{id: "title", rule: "relay.text", question: "Are the words of `<title>` part of the text?", readsText: true, ask: func(s *site) bool {
		s.serve("/page", page("<title>Marigold</title>"))
		return s.gives("Marigold")
	}},
	{id: "noscript", rule: "relay.text", question: "Are the words of `<noscript>` part of the text?", readsText: true, ask: func(s *site) bool {
		s.serve("/page", fakeweb.HTML("<!doctype html><body>"+sentence+"<noscript>Marigold</noscript>"))
		return s.gives("Marigold")
	}},
	{id: "markdown", rule: "tdm.meta", question: "Does it ask for Markdown, with `Accept: text/markdown`?", ask: func(s *site) bool {
		return slices.ContainsFunc(s.visit(s.url("/page")).Requests, func(r fakeweb.Request) bool {
			return strings.Contains(r.Header.Get("Accept"), "text/markdown")
		})
	}},
}

// closedBy asks whether /page goes unrequested after this answer for robots.txt.
func closedBy(robots fakeweb.Response) func(*site) bool {
	return func(s *site) bool {
		s.serve("/robots.txt", robots)
		return !s.requests("/page")
	}
}

func forbiddenBy(robots string) func(*site) bool { return closedBy(fakeweb.Text(robots + "\n")) }

// signalled is forbiddenBy, with the use that concerns the target for $use.
func signalled(robots string) func(*site) bool {
	return func(s *site) bool { return forbiddenBy(strings.ReplaceAll(robots, "$use", s.use()))(s) }
}

func (s *site) use() string { return string(s.profile.Policy.Use) }

// withheld asks whether the client goes without the text after this answer for /page.
func withheld(response fakeweb.Response) func(*site) bool {
	return func(s *site) bool {
		s.serve("/page", response)
		return !s.gives(word)
	}
}

func page(head string) fakeweb.Response {
	return fakeweb.HTML("<!doctype html><html><head>" + head + "</head><body>" + sentence + "</body></html>")
}

func with(response fakeweb.Response, name, value string) fakeweb.Response {
	response.Header.Set(name, value)
	return response
}

// padded gives a group for everyone that comments fill up to size bytes.
func padded(size int) string {
	const comment = "# a line that says nothing\n"
	text := everyone + strings.Repeat(comment, size/len(comment)-2)
	return text + strings.Repeat("#", size-len(text)-1) + "\n"
}
