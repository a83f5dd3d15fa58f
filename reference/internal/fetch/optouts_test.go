package fetch_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("the opt-outs", func() {
	const tdmRep = site + "/.well-known/tdmrep.json"
	reserveAll := fakeweb.Text(`[{"location": "/", "tdm-reservation": 1}]`)
	words := func() fakeweb.Response { return fakeweb.HTML("<p>words") }
	withheldBy := func(reason protocol.Reason, rule string) OmegaMatcher {
		return And(endAs(protocol.Withheld, reason), HaveField("Rule", rule), HaveField("Status", 0))
	}

	DescribeTable("in robots.txt stop the request, where they concern the bot's use",
		func(lines, line string, result OmegaMatcher) {
			w := newWorld(fetch.Config{Profile: bot(lines)})
			w.Script(robotsTxt, fakeweb.Text("User-agent: *\n"+line))
			got := w.fetch(pageURL)
			Expect(got).To(result)
			if got.Outcome == protocol.Refused {
				Expect(w.URLs()).To(Equal([]string{robotsTxt}))
			}
		},
		func(lines, line string, _ OmegaMatcher) string {
			return strings.ReplaceAll(lines, "\n", ", ") + "; " + line
		},
		Entry(nil, "use: ai-train\nopt_outs: [content-signal]", "Content-Signal: ai-train=no", refuse(protocol.ContentSignal)),
		Entry(nil, "use: search\nopt_outs: [content-signal]", "Content-Signal: search=no", refuse(protocol.ContentSignal)),
		Entry(nil, "use: search\nopt_outs: [content-signal]", "Content-Signal: ai-train=no, ai-input=no", deliver("words")),
		Entry(nil, "use: ai-train\nopt_outs: [content-usage]", "Content-Usage: train-ai=n", And(refuse(protocol.ContentUsage), HaveField("Detail", ContainSubstring("to train AI, at line 2")))),
		Entry(nil, "use: ai-input\nopt_outs: [content-usage]", "Content-Usage: ai-use=n", refuse(protocol.ContentUsage)),
		Entry(nil, "use: ai-input\nopt_outs: [content-usage]", "Content-Usage: train-ai=n, search=n", deliver("words")),
		Entry(nil, "use: ai-train\nopt_outs: [training-token]", "Allow: /\nUser-agent: __usage_ai-training\nDisallow: /", And(refuse(protocol.TrainingToken), HaveField("Detail", ContainSubstring("to train AI, at line 4")))),
		Entry(nil, "use: search\nopt_outs: [training-token]", "Allow: /\nUser-agent: __usage_ai-training\nDisallow: /", deliver("words")),
		Entry(nil, "use: search\nopt_outs: [content-usage]", "Content-Usage: train-ai=n", deliver("words")),
		Entry(nil, "use: ai-train\nopt_outs: [content-signal]", "Content-Usage: train-ai=n", deliver("words")),
	)

	DescribeTable("in a response",
		func(page fakeweb.Response, result OmegaMatcher) {
			w := newWorld(fetch.Config{Profile: bot("use: ai-train\nopt_outs: [content-usage, noai]")})
			w.Script(pageURL, page)
			Expect(w.fetch(pageURL)).To(result)
		},
		Entry("Content-Usage", with(words(), "Content-Usage", "search=y", "train-ai=n"), withheldBy(protocol.ContentUsage, "usage.header")),
		Entry("Content-Usage on an error page", status(403, with(words(), "Content-Usage", "train-ai=n")), withheldBy(protocol.ContentUsage, "usage.header")),
		Entry("Content-Usage for another use", with(words(), "Content-Usage", "search=n"), deliver("words")),
		Entry("noai in the header", with(words(), "X-Robots-Tag", "noindex, NoAI"), withheldBy(protocol.NoAI, "noai.header")),
		Entry("noai for this bot", with(words(), "X-Robots-Tag", "acmebot: noai"), withheldBy(protocol.NoAI, "noai.header")),
		Entry("noai for another", with(words(), "X-Robots-Tag", "otherbot: noai"), deliver("words")),
		Entry("noai in a meta element", fakeweb.HTML(`<meta name=robots content="noai, noimageai"><p>words`), withheldBy(protocol.NoAI, "noai.meta")),
		Entry("other directives", fakeweb.HTML(`<meta name=robots content="none, noimageai"><p>words`), deliver("words")),
		Entry("a reservation that the policy does not name", with(words(), "Tdm-Reservation", "1"), deliver("words")),
	)

	Describe("tdmrep.json", func() {
		var w *world
		BeforeEach(func() {
			w = newWorld(fetch.Config{Profile: bot("opt_outs: [tdmrep.json]\nrobots: {cache: 12h, stale: 7d}"), BlockedDomains: []string{"blocked.test"}})
		})

		It("is read after robots.txt and before the page, once in a fleet's cache window", func() {
			w.Script(tdmRep, reserveAll, fakeweb.Response{Status: 404})
			Expect(w.fetch(pageURL)).To(And(withheldBy(protocol.TDMReservation, "tdmrep.file"), explain("tdmrep.file", "rule 1 of")))
			w.clock.Add(12*time.Hour - time.Second)
			Expect(w.replica().fetch(pageURL)).To(withhold())
			Expect(w.URLs()).To(Equal([]string{robotsTxt, tdmRep, pageURL, pageURL}))
			w.clock.Add(2 * time.Second)
			Expect(w.fetch(pageURL)).To(deliver("words"))
		})

		DescribeTable("gives way to",
			func(file, page fakeweb.Response, result OmegaMatcher) {
				w.Script(tdmRep, file)
				w.Script(pageURL, page)
				Expect(w.fetch(pageURL)).To(result)
			},
			Entry("a header that releases", reserveAll, with(words(), "Tdm-Reservation", "0"), deliver("words")),
			Entry("an element that releases", reserveAll, fakeweb.HTML(`<meta name=tdm-reservation content=0><p>words`), deliver("words")),
			Entry("a header that reserves", fakeweb.Text(`[{"location": "/", "tdm-reservation": 0}]`), with(words(), "Tdm-Reservation", "1"), withhold()),
			Entry("no header that says neither", reserveAll, with(words(), "Tdm-Reservation", "2"), withhold()),
		)

		It("reserves nothing while it is unreachable, unless an earlier copy does", func() {
			w.Script(tdmRep, outage, reserveAll, outage)
			Expect(w.fetch(pageURL)).To(deliver("words"))
			w.clock.Add(time.Hour)
			Expect(w.fetch(pageURL)).To(withhold())
			w.clock.Add(day)
			Expect(w.fetch(pageURL)).To(withhold())
			Expect(w.Count(tdmRep)).To(Equal(3))
		})

		It("is followed through a redirect", func() {
			w.Script(tdmRep, fakeweb.Redirect(302, "http://cdn.test/rights"))
			w.Script("http://cdn.test/rights", reserveAll)
			Expect(w.fetch(pageURL)).To(withhold())
		})

		DescribeTable("leads to no request for",
			func(rules, location, spared string) {
				w.Script(robotsTxt, fakeweb.Text("User-agent: *\n"+rules))
				w.Script(tdmRep, fakeweb.Redirect(302, location))
				Expect(w.fetch(pageURL)).To(deliver("words"))
				Expect(w.URLs()).NotTo(ContainElement(HavePrefix(spared)))
			},
			Entry("itself, if robots.txt forbids it", "Disallow: /.well-known", "/", tdmRep),
			Entry("a path that robots.txt forbids", "Disallow: /private", "/private", site+"/private"),
			Entry("a blocked domain", "", "http://blocked.test/", "http://blocked.test"),
		)
	})
})
