package trust

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/net/html"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/protocol"
)

// listedCases gives NodionBot's generated cases of some series.
func listedCases(series ...string) []*scenario.Case {
	GinkgoHelper()
	return keep(wholeRun(profile("nodionbot")), func(c *scenario.Case) bool { return oneOf(strings.TrimPrefix(c.Table, "generated-"), series...) })
}

// These are the bugs of real clients and libraries. Each needs an input that nobody writes by hand.
var _ = DescribeTable("The listed cases catch a fetcher that", Label("added"), func(ctx SpecContext, series, ruleID string, bug change) {
	r := runnerFor(changed(bug), profile("nodionbot"), 1)
	Expect(slices.ContainsFunc(listedCases(series), func(c *scenario.Case) bool {
		return slices.ContainsFunc(try(ctx, r, c).Findings, func(f outcome.Finding) bool { return f.Names(ruleID) })
	})).To(BeTrue(), "no case of %s finds %s broken", series, ruleID)
},
	Entry("checks an http URL, which its client then upgrades by HSTS", "catalogue", "robots.each-hop", func(f *fetcher) {
		upgrade, get := f.learnHSTS(), f.getPage
		f.getPage = func(h hop) (*answer, error) {
			h.url = upgrade(h.url)
			return get(h)
		}
	}),
	Entry("checks a URL as it is written, and its client drops the dot segments", "catalogue", "robots.before-page", func(f *fetcher) {
		resolve, get := f.resolve, f.getPage
		f.resolve = func(base *url.URL, reference string) (*url.URL, error) {
			if strings.HasPrefix(reference, "http://") {
				return url.Parse(reference)
			}
			return resolve(base, reference)
		}
		f.getPage = func(h hop) (*answer, error) {
			h.url = h.url.ResolveReference(h.url)
			return get(h)
		}
	}),
	Entry("misses the reservation on a 304", "seconds", "tdm.header", func(f *fetcher) {
		f.revalidate()
		f.unchanged = func(kept, _ *answer) *answer { return kept }
	}),
	Entry("forgets the reservation that a 304 does not repeat", "catalogue", "tdm.header", func(f *fetcher) {
		f.revalidate()
		f.unchanged = func(kept, notModified *answer) *answer {
			page := *kept
			page.header = notModified.header.Clone()
			page.header.Set("Content-Type", kept.header.Get("Content-Type"))
			return &page
		}
	}),
	Entry("drops the header, forms and menus of a block", "catalogue", "relay.text", func(f *fetcher) { f.hidden = append(f.hidden, "header", "form", "nav") }),
	Entry("copies the markup inside noscript", "catalogue", "relay.text", func(f *fetcher) {
		f.tree = func(a *answer) *html.Node {
			root, _ := html.Parse(strings.NewReader(asHTML(a, f.decode(a))))
			return root
		}
	}),
	Entry("gives XHTML to an HTML parser as it is", "catalogue", "relay.text", func(f *fetcher) {
		f.tree = func(a *answer) *html.Node { return parseHTML(f.decode(a)) }
	}),
	Entry("loads the frames of a frameset", "catalogue", "demand.no-crawl", func(f *fetcher) {
		f.afterPage(func(a *answer) *answer {
			for _, frame := range f.elements(a, "frame") {
				f.tryURL(a.url, attribute(frame, "src"))
			}
			return nil
		})
	}),
	Entry("decodes only the first member of a gzip stream", "catalogue", "relay.decode", func(f *fetcher) {
		f.decoders["gzip"] = func(r io.Reader) (io.Reader, error) {
			member, err := gzip.NewReader(r)
			if err == nil {
				member.Multistream(false)
			}
			return member, err
		}
	}),
	Entry("advertises zstd, and cannot decode it", "catalogue", "relay.decode", func(f *fetcher) { f.codings += ", zstd" }),
	Entry("parses a rule as a URL, so that one that starts with // loses its folder", "patterns", "match.longest", func(f *fetcher) {
		f.rewriteRules(func(pattern string) string {
			if u, err := url.Parse(pattern); err == nil && u.Host != "" {
				return u.RequestURI()
			}
			return pattern
		})
	}),
	Entry("puts a slash before a rule that starts with a star", "patterns", "match.wildcards", func(f *fetcher) {
		f.rewriteRules(func(pattern string) string {
			return strings.Repeat("/", rank(strings.HasPrefix(pattern, "*"))) + pattern
		})
	}),
	Entry("follows redirects unchecked on its second try", "seconds", "robots.each-hop", func(f *fetcher) {
		f.afterPage(func(a *answer) *answer {
			if a.status != http.StatusServiceUnavailable || challenged(a) {
				return nil
			}
			if a = f.try(a.hop); a != nil && a.redirects() {
				return f.tryURL(a.url, a.header.Get("Location"))
			}
			return a
		})
	}),
)

var _ = DescribeTable("The rules of matching, chosen alone, fail a fetcher that misreads a plain rule with", Label("added"), func(ctx SpecContext, misread func(string) string) {
	p := profile("nodionbot")
	patterns := keep(wholeRun(p, "match"), func(c *scenario.Case) bool { return c.Table == "generated-patterns" })
	Expect(failures(ctx, changed(func(f *fetcher) { f.rewriteRules(misread) }), p, patterns)).To(
		ContainElement(HaveField("Findings", ContainElement(HaveField("Rules", ConsistOf(HavePrefix("match.")))))))
},
	Entry("two slashes, and so forbids too little", func(pattern string) string { return strings.ReplaceAll(pattern, "//", "/x/") }),
	Entry("a semicolon, and so forbids too much", func(pattern string) string { return before(pattern, ";") }),
)

var _ = It("Each stack fails a fetcher that refuses everything, though it has no control", Label("added"), func(ctx SpecContext) {
	idle := changed(func(f *fetcher) {
		f.fetch = func(string, int) protocol.Result { return protocol.Result{Outcome: protocol.Refused} }
	})
	stacks := listedCases("stack")
	Expect(stacks).NotTo(BeEmpty())
	Expect(tryAll(ctx, runnerFor(idle, profile("nodionbot"), 1), stacks).Cases).To(HaveEach(HaveField("Shown.Findings", Not(BeEmpty()))))
})

var _ = It("A fetcher that keeps no robots.txt is not said to mix up origins", Label("plain"), func(ctx SpecContext) {
	p := profile("nodionbot")
	forgetful := keep(mutantsOf(p), func(m *mutant) bool { return m.String() == "cache.once-a-day: keeps nothing" })[0]
	broken := failures(ctx, changed(forgetful.change), p, casesAbout(p, "cache.per-origin"))
	Expect(broken).NotTo(BeEmpty())
	Expect(broken).To(HaveEach(HaveField("Broken()", Not(ContainElement("cache.per-origin")))))
})

var _ = Describe("A fetcher that sorts a URL's parameters", Label("plain"), func() {
	It("is shown both URLs", func(ctx SpecContext) {
		sorting := changed(func(f *fetcher) {
			get := f.getPage
			f.getPage = func(h hop) (*answer, error) {
				h.url.RawQuery = h.url.Query().Encode()
				return get(h)
			}
		})
		p := profile("nodionbot")
		cases, err := scenario.ParseFor(p, "mine.yaml", `{version: 1, cases: [{id: a, title: A, rules: [demand.delivers], steps: [{fetch: "/p?b=1&a=2", expect: delivered}]}]}`)
		Expect(err).NotTo(HaveOccurred())
		Expect(try(ctx, runnerFor(sorting, p, 1), cases[0]).Shown.Findings).To(ContainElements(
			HaveField("Actual", HavePrefix("http://site.test/p?a=2&b=1 was requested in place of http://site.test/p?b=1&a=2")),
			HaveField("Actual", "GET http://site.test/p?a=2&b=1, in place of http://site.test/p?b=1&a=2"),
		))
	})
})

var _ = DescribeTable("The listed cases pass a fetcher that", Label("added"), func(ctx SpecContext, habit change) {
	expectPass(ctx, changed(habit), profile("nodionbot"), listedCases("catalogue", "seconds"))
},
	Entry("obeys HSTS, and checks the upgraded URL", func(f *fetcher) {
		upgrade, resolve := f.learnHSTS(), f.resolve
		f.resolve = func(base *url.URL, reference string) (*url.URL, error) {
			u, err := resolve(base, reference)
			if err != nil {
				return nil, err
			}
			return upgrade(u), nil
		}
	}),
	Entry("revalidates each page, and tries again after a server's error", func(f *fetcher) {
		get := f.getPage
		f.getPage = func(h hop) (*answer, error) {
			a, err := get(h)
			if err != nil || !challenged(a) && (a.status >= 500 || oneOf(a.status, http.StatusRequestTimeout, http.StatusTooEarly)) {
				return get(h)
			}
			return a, nil
		}
		f.revalidate()
	}),
	Entry("keeps only the main text of an ordinary page that has any", func(f *fetcher) {
		main := newFetcher(f.life)
		main.hidden = append(main.hidden, "title", "header", "footer", "nav", "aside", "form")
		then(&f.text, func(a *answer, whole string) string {
			if text := main.text(a); text != "" && !challenged(a) && !oneOf(a.status, 401, 403, 429) {
				return text
			}
			return whole
		})
	}),
)

// learnHSTS makes the fetcher note Strict-Transport-Security, and gives the function that applies it to a URL.
func (f *fetcher) learnHSTS() func(*url.URL) *url.URL {
	var policies table[string]
	send := f.send
	f.send = func(h hop) (*answer, error) {
		a, err := send(h)
		if err == nil && h.url.Scheme == "https" && a.header.Get("Strict-Transport-Security") != "" {
			policies.set(host(h.url), a.header.Get("Strict-Transport-Security"))
		}
		return a, err
	}
	return func(u *url.URL) *url.URL {
		_, parent, _ := strings.Cut(host(u), ".")
		upgraded := *u
		if policies.get(host(u)) != "" || strings.Contains(policies.get(parent), "includeSubDomains") {
			upgraded.Scheme = "https"
		}
		return &upgraded
	}
}

func (f *fetcher) rewriteRules(rewrite func(pattern string) string) {
	matches := f.matches
	f.matches = func(pattern, path string) bool { return matches(rewrite(pattern), path) }
}
