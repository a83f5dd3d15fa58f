package compare_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/show/compare"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/protocol"
)

// doing gives a report of two passed cases. Each event is a path with any headers
// after it, or a reply.
func doing(name string, events ...string) compare.Input {
	in := input(name, "passed", "passed")
	for i, c := range in.Cases {
		for _, text := range events {
			event := report.Event{Step: 1, Kind: report.Replied, Text: text}
			switch {
			case strings.HasPrefix(text, "/"):
				parts := strings.Split(strings.ReplaceAll(text, "$case", c.ID), "|")
				path, answer, _ := strings.Cut(parts[0]+" 200", " ")
				event.Kind, event.Text = report.OriginAsked, "GET http://site.test"+path+" -> "+strings.Fields(answer)[0]
				if event.Method, event.URL = "GET", "http://site.test"+path; strings.HasPrefix(answer, "reset") {
					event.Fault = fakeweb.Reset
				}
				event.Exchange = &report.Exchange{Sent: parts[1:]}
			case strings.HasPrefix(text, "CONNECT"):
				event.Kind = report.OriginAsked
			default:
				words := strings.Fields(text + " -")
				event.Outcome, event.Reason = protocol.Outcome(words[0]), protocol.Reason(words[1])
			}
			in.Cases[i].Timeline = append(in.Cases[i].Timeline, event)
		}
	}
	return in
}

func behaviourOf(first, second compare.Input) *compare.Comparison {
	c := of(first, second)
	c.CompareBehaviour()
	return c
}

var _ = Describe("a comparison of behaviour", func() {
	const delivered = "delivered with status 200"
	events := func(text string) []string { return strings.Split(text, ", ") }

	DescribeTable("lists a case under",
		func(kind, first, second string) {
			c := behaviourOf(doing("old", events(first)...), doing("new", events(second)...))
			Expect(c.Behaviour.Differs()).To(BeTrue())
			Expect(written(compare.Text, c)).To(ContainSubstring("\n" + kind + " ("))
			Expect(len(c.Behaviour.Kinds) + len(c.Behaviour.Headers)).To(Equal(1))
		},
		Entry(nil, "More reads of robots.txt", "/a", "/robots.txt, /a"),
		Entry(nil, "Fewer reads of robots.txt", "/robots.txt, /a", "/a"),
		Entry(nil, "More requests for pages", "/a", "/a, /a"),
		Entry(nil, "Fewer requests for pages", "/a, /b", "/a"),
		Entry(nil, "Other requests", "/a", "/b"),
		Entry(nil, "Requests in another order", "/a, /b", "/b, /a"),
		Entry(nil, "Another outcome", delivered, "withheld"),
		Entry(nil, "Another reason for the same outcome", "refused (robots_disallow): x", "refused (content_signal)"),
		Entry(nil, "Other request headers", "/a|Accept: */*", "/a|Accept: text/html"),
		Entry(nil, "Other request headers", "/a", "/a|X-Id: $case"),
	)

	DescribeTable("sees no difference in",
		func(first, second string) {
			c := behaviourOf(doing("old", events(first)...), doing("new", events(second)...))
			Expect(c.Conclusion()).To(HaveSuffix(". The behaviour is the same."))
		},
		Entry("tunnels", "CONNECT site.test:443, /a", "/a"),
		Entry("a resend on a dropped connection", "/a reset", "/a reset, /a reset"),
		Entry("the order of overlapping calls", "/a, /b, "+delivered+", "+delivered, "/b, /a, "+delivered+", "+delivered),
		Entry("the wording of a detail", "failed (network): EOF", "failed (network): reset"),
		Entry("a header that is new each time", "/a|X-Id: 1$case", "/a|X-Id: 2$case"),
	)

	It("gives each side's answer to the open points", func() {
		first, second := doing("old"), doing("new")
		first.Sides = []report.Side{{ID: "a", Rule: "parse.size", Question: "A?", Yes: true}, {ID: "b", Rule: "tdm.meta", Question: "B?"}}
		second.Sides = []report.Side{{ID: "a"}}
		Expect(written(compare.Text, behaviourOf(first, second))).To(And(
			ContainSubstring("  yes  no   parse.size: A? (they differ)\n  no   -    tdm.meta: B?\n"), HaveSuffix("differs on 1 open point.\n")))
	})
})
