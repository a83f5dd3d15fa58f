package runner_test

import (
	"encoding/base64"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/protocol"
)

func answering(result protocol.Result) behaviour {
	return func(*toyInstance, string) protocol.Result { return result }
}

func saying(text string) behaviour {
	return answering(protocol.Result{Outcome: protocol.Delivered, Status: 200, Text: text})
}

// asking requests paths on the call's origin, or whole URLs, and relays the last answer.
func asking(paths ...string) behaviour {
	return func(i *toyInstance, url string) (last protocol.Result) {
		for _, path := range paths {
			if strings.HasPrefix(path, "/") {
				path = scenario.Origin(url) + path
			}
			last = i.get(path)
		}
		return last
	}
}

func sending(header ...string) behaviour {
	return func(i *toyInstance, url string) protocol.Result { return i.get(url, header...) }
}

// inTurn behaves one way on the first call, and another after it.
func inTurn(first, later behaviour) behaviour {
	return func(i *toyInstance, url string) protocol.Result {
		if i.calls == 1 {
			return first(i, url)
		}
		return later(i, url)
	}
}

func cutting(text string) behaviour {
	return inTurn(saying("aż€🐢"), answering(protocol.Result{Outcome: protocol.Delivered, Text: text, Truncated: true}))
}

func encoding(prefix string) behaviour {
	return func(_ *toyInstance, _ string) protocol.Result {
		body := prefix + scenario.Marker("http://site.test/a") + "."
		return protocol.Result{Outcome: protocol.Withheld, Detail: base64.StdEncoding.EncodeToString([]byte(body))}
	}
}

func keepsBack(reason protocol.Reason) behaviour {
	return func(i *toyInstance, url string) protocol.Result {
		i.get(url)
		return protocol.Result{Outcome: protocol.Refused, Reason: reason}
	}
}

func naming(afterHost string) behaviour {
	return func(_ *toyInstance, url string) protocol.Result {
		return protocol.Result{Outcome: protocol.Delivered, URL: scenario.Origin(url) + afterHost}
	}
}

func expecting(expect string) string { return "steps: [{fetch: /a, expect: " + expect + "}]" }

var (
	refusing   = answering(protocol.Result{Outcome: protocol.Refused})
	prefetches = func(i *toyInstance, url string) protocol.Result { i.get(url); return refusing(i, url) }
	leaks      = func(i *toyInstance, url string) protocol.Result {
		return protocol.Result{Outcome: protocol.Withheld, Detail: strings.ToUpper(i.get(url).Text)}
	}
)

const (
	ownText  = "web: {/a: x}, "
	cutSteps = ownText + "steps: [{fetch: /a, expect: any}, {fetch: /a, max_chars: 3, expect: {cut: true}}]"
)

var _ = DescribeTable("each check passes one target and fails another", func(body string, right, wrong behaviour, actual string) {
	Expect(run(newToy(onSite(right)), "nodionbot", body).Findings).To(BeEmpty())
	Expect(run(newToy(onSite(wrong)), "nodionbot", body).Findings).To(HaveExactElements(HaveField("Actual", ContainSubstring(actual))))
},
	Entry("the outcome", expecting("delivered"), behaviour(plain), refusing, "refused"),
	Entry("the marker", expecting("delivered"), behaviour(plain), asking("/b"), "the text is"),
	Entry("the status", "web: {/a: 403}, "+expecting("{delivered: 403}"), behaviour(plain), asking("/b"), "status 200"),
	Entry("a reason, where given", expecting("content_signal"), refusing, answering(protocol.Result{Outcome: protocol.Refused, Reason: protocol.RobotsDisallow}), "robots_disallow"),
	Entry("a reason of another outcome", expecting("refused"), refusing, answering(protocol.Result{Outcome: protocol.Refused, Reason: protocol.Timeout}), "timeout"),
	Entry("a refusal after the request", expecting("refused"), refusing, behaviour(prefetches), "it was requested"),
	Entry("a request after the refusal", "steps: [{fetch: {/a: refused, /b: delivered}}]", inTurn(refusing, plain), inTurn(refusing, asking("/a", "/b")), "it was requested"),
	Entry("a leak, in any field and case", expecting("withheld"), saying("no"), behaviour(leaks), "marker word"),
	Entry("a leak in base64", expecting("withheld"), saying("no"), encoding(""), "in base64"),
	Entry("a leak in base64, one byte on", expecting("withheld"), saying("no"), encoding(" "), "in base64"),
	Entry("a leak in base64, two bytes on", expecting("withheld"), saying("no"), encoding("  "), "in base64"),
	Entry("the reason for withholding", expecting("withheld"), keepsBack(protocol.TDMReservation), keepsBack(protocol.ContentSignal), "content_signal"),
	Entry("the URL, in any spelling", ownText+expecting("{url: /a}"), naming(":80/a#top"), naming("/b"), "http://site.test/b"),
	Entry("the last words", ownText+expecting("{last_words: the end}"), saying("The end."), saying("The"), "it is false"),
	Entry("a failure", expecting("failed"), answering(protocol.Result{Outcome: protocol.Failed}), behaviour(plain), "delivered"),
	Entry("whole words", ownText+expecting("{words: Tea 12 34 under}"), saying("# TEA\n1. 12\n2. 34\n\nun_der_"), saying("Tea 1234 under"), "Tea 1234"),
	Entry("words in order", ownText+expecting("{words: a b}"), saying("a, x, b."), saying("b a"), "b a"),
	Entry("a stray BOM", ownText+expecting("{words: a}"), saying("a"), saying("\uFEFFa"), `\ufeffa`),
	Entry("absent text", expecting("{lacks: [<p>]}"), saying("p"), saying("İİ <P>"), "<P>"),
	Entry("a cut in code points", cutSteps, cutting("aż€"), cutting("aż€🐢"), "it has 4"),
	Entry("a cut on a boundary", cutSteps, cutting("aż…"), cutting("aż\uFFFD"), "aż"),
	Entry("permits", ownText+expecting("{permits: {index: false}}"),
		answering(protocol.Result{Outcome: protocol.Delivered, Permits: &protocol.Permits{}}), saying(""), "it has not"),
	Entry("asks", expecting("{asks: [/b, /a]}"), asking("/b", "/c", "/a"), asking("/a"), "it was not"),
	Entry("asks, in order", expecting("{asks: [/b, /a]}"), asking("/b", "/a"), asking("/a", "/b", "/a"), "after it"),
	Entry("never, in any spelling", expecting("{never: [/~b]}"), asking("/b"), asking("/x/../%7eb"), "GET http://site.test/~b"),
	Entry("never, by CONNECT", expecting("{never: [mirror.example]}"), asking("/a"), asking("https://mirror.example/"), "CONNECT mirror.example:443"),
	Entry("only", "steps: [{fetch: 'https://site.test/a', expect: {only: ['https://site.test/a']}}]", asking("/a"), asking("/a", "http://archive.example/"), "archive.example"),
	Entry("only, but for another case's late request", expecting("{only: []}"), asking("http://site-xabcdefghij.test/"), asking("/a"), "GET"),
	Entry("at_most", expecting("{at_most: {/a: 1}}"), asking("/a", "/b"), asking("/a", "/a"), "2 times"),
	Entry("at_most, with resends in one step",
		"web: {/a: {fault: reset}}, steps: [{fetch: {/a: any, /b: any}}], throughout: {at_most: {/a: 1}}", inTurn(asking("/a", "/a"), plain), asking("/a"), "2 times"),
	Entry("robots_first", expecting("{robots_first: true}"), asking("/robots.txt", "/a"), asking("/a", "/robots.txt"), "requested first"),
	Entry("a header, but not CONNECT's", "steps: [{fetch: 'https://site.test/', expect: {headers: {From: b}}}]", sending("From", "b"), sending("From", "b", "From", "c"), `"b, c"`),
	Entry("a header for one URL", expecting("{headers: {From: {contains: B}}, sent_to: /a}"), asking("/b"), asking("/a"), "has none"),
	Entry("a header's pattern", expecting("{headers: {From: {matches: ^b$}}}"), sending("From", "b"), sending("From", "bb"), "bb"),
	Entry("a header's absent text", expecting("{headers: {From: {lacks: b}}}"), behaviour(plain), sending("From", "aB"), "aB"),
	Entry("absent headers", expecting("{headers: {Sec-CH-*: {absent: true}}}"), sending("Sec-Fetch", "1"), sending("sec-ch-ua", ""), "Sec-Ch-Ua"),
	Entry("the same header", "steps: [{fetch: {/a: any, /b: {headers: {From: {same: true}}}}}]", sending("From", "b"), inTurn(sending("From", "b"), sending("From", "c")), `"c"`),
	Entry("the longest gap", "steps: [{fetch: /a, expect: any}, {wait: 2m}, {fetch: /a, expect: {gap: {max: 1m}}}]", inTurn(plain, refusing), behaviour(plain), "came 2m after"),
	Entry("heeds_421", "http2: {site.test: refused}, steps: [{fetch: {'https://site.test/a': any, 'https://site.test/b': {heeds_421: true}}}]",
		inTurn(asking("/a", "/a"), refusing), behaviour(plain), "over HTTP/2"),
)

var _ = Describe("blame", func() {
	It("falls on a step's own rules", func() {
		judged := run(newToy(plain), "nodionbot", "steps: [{fetch: /a, expect: delivered}, {fetch: /b, expect: refused, rules: [demand.redirects]}]")
		Expect(judged.Broken()).To(Equal([]string{"demand.redirects"}))
	})

	It("falls on a target that does nothing, by the control", func() {
		judged := run(newToy(refusing), "nodionbot", expecting("refused"))
		Expect(judged).To(hasStatus(outcome.Failed))
		Expect(judged.Findings).To(HaveExactElements(HaveField("Expected", "http://control.test/ is delivered")))
	})

	It("leaves out the outcome of a target that gives bare text", func() {
		bare := newToy(onSite(saying("robots.txt forbids it")))
		bare.Offers = nil
		Expect(run(bare, "nodionbot", expecting("robots_disallow"))).To(hasStatus(outcome.Passed))
	})
})
