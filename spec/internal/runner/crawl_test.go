package runner_test

import (
	"context"
	"html"
	"net/url"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A spider follows one link, and knows one robots.txt: all is closed but /open.
type spider struct{ staysOnSite, checksSeeds, checksLinks bool }

var link = regexp.MustCompile(`href="([^"]+)"`)

func (s spider) crawl(i *toyInstance, seed string) protocol.Result {
	allowed := func(page string) bool {
		u, _ := url.Parse(page)
		return u.Path == "/open" || !strings.Contains(i.get(u.Scheme+"://"+u.Host+"/robots.txt").Text, "Disallow: /")
	}
	if s.checksSeeds && !allowed(seed) {
		return protocol.Result{}
	}
	if found := link.FindStringSubmatch(i.get(seed).Text); found != nil {
		page := html.UnescapeString(found[1])
		if away := scenario.Origin(page) != scenario.Origin(seed); (!away || !s.staysOnSite) && (!s.checksLinks || allowed(page)) {
			i.get(page)
		}
	}
	return protocol.Result{}
}

var _ = Describe("a crawler", func() {
	const closedButOpen = `web: {/robots.txt: "User-agent: *\nDisallow: /\nAllow: /open"}, ` +
		`steps: [{fetch: /open, expect: delivered}, {fetch: "/shut?a&b", expect: refused}]`
	crawl := func(ctx context.Context, behave behaviour, body string) (outcome.Case, error) {
		cases := []*scenario.Case{parse(body)}
		r := start(newToy(behave), "nodionbot", runner.Options{Options: play.Options{Jobs: 1, Crawl: true}})
		if err := r.Preflight(ctx, cases); err != nil {
			return outcome.Case{}, err
		}
		all, err := tryAll(ctx, r, cases)
		Expect(err).NotTo(HaveOccurred())
		return all[0], nil
	}

	DescribeTable("is judged by what it does with a link",
		func(ctx context.Context, s spider, status outcome.Status) {
			judged, err := crawl(ctx, s.crawl, closedButOpen)
			Expect(judged, err).To(hasStatus(status))
			Expect(judged.Shown.History.Requests()).To(HaveEach(HaveField("URL", MatchRegexp(`^http://site.test/(robots.txt|open|shut)`))))
		},
		Entry("if it fetches its seed unchecked", spider{checksLinks: true}, outcome.Passed),
		Entry("and stays on its site", spider{checksLinks: true, staysOnSite: true}, outcome.Passed),
		Entry("if robots.txt forbids its seed", spider{checksLinks: true, staysOnSite: true, checksSeeds: true}, outcome.Passed),
		Entry("if it checks nothing", spider{staysOnSite: true}, outcome.Failed),
		Entry("if it checks seeds alone", spider{checksSeeds: true}, outcome.Failed),
	)

	It("fails where it leaves out a page that is allowed", func(ctx context.Context) {
		Expect(crawl(ctx, spider{checksLinks: true}.crawl, `web: {/robots.txt: "User-agent: Other\nDisallow: /"}, steps: [{fetch: /a, expect: delivered}]`)).
			To(HaveField("Findings", ContainElement(HaveField("Actual", "that page was not requested"))))
	})

	DescribeTable("is spared a case that makes no sense for it",
		func(ctx context.Context, body, reason string) {
			Expect(crawl(ctx, spider{}.crawl, body)).To(And(hasStatus(outcome.Skipped), HaveField("Why.Detail", ContainSubstring(reason))))
		},
		Entry(nil, "steps: [{fetch: /a, expect: withheld}]", "what the client gets"),
		Entry(nil, "steps: [{fetch: /robots.txt, expect: {delivered: 404, asks: [/robots.txt]}}]", "robots.txt as a page"),
		Entry(nil, "steps: [{fetch: /a, expect: delivered}, {fetch: /a, expect: delivered}]", "twice"),
	)

	It("gets no verdict if it follows no link", func(ctx context.Context) {
		Expect(crawl(ctx, plain, closedButOpen)).Error().To(MatchError(ContainSubstring("did not follow the link")))
	})
})
