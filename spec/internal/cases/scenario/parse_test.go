package scenario_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("Parse", func() {
	It("unrolls a fetch table into steps with their own lines", func() {
		c := parse("steps:", "  - fetch:", "      /a: robots_disallow", "      https://B.test/ż: {delivered: 403}", "      c.test:8080/: any")
		Expect(c.Steps).To(HaveLen(3))
		Expect(c.Steps[0].Calls[0].Expect).To(Equal(scenario.Expect{
			Outcome: protocol.Refused, Reasons: []protocol.Reason{protocol.RobotsDisallow}, Page: "http://site.test/a", Marked: true,
		}))
		Expect(c.Steps[1].Position.String()).To(Equal("a.yaml:9"))
		Expect(c.Steps[1].Calls[0]).To(And(HaveField("URL", "https://B.test/ż"), HaveField("Expect.Page", "https://b.test/%C5%BC"), HaveField("Expect.Status", 403)))
		Expect(c.Steps[2].Calls[0].URL).To(Equal("http://c.test:8080/"))
	})

	It("makes a case for each row, with structured values and the token", func() {
		cases := parseAll("each:", "  down: {answer: 503}", `  named: {answer: "User-agent: ${token_head}x $token_upper /a$b$"}`, "robots: $answer", oneFetch)
		Expect(cases).To(HaveExactElements(HaveField("ID", "a-down"), HaveField("ID", "a-named")))
		Expect(cases[0].Web[0].Answers[0].Status).To(Equal(503))
		Expect(cases[1].Web[0].Answers[0].Body[0].Text).To(Equal("User-agent: Nodionx NODIONBOT /a$b$"))
		Expect(cases[1].Named("a")).To(BeTrue())
		Expect(cases[1].YAML).To(HavePrefix("- id: a\n  title: A\n"))
	})

	It("adds a control to a case that delivers nothing, and lets it through `only`", func() {
		c := parse("steps: [{fetch: /, expect: refused}]", "throughout: {only: []}")
		Expect(c.Steps).To(HaveExactElements(HaveField("Control", false), HaveField("Control", true)))
		Expect(c.Throughout.Only).To(ConsistOf(scenario.Scope{Host: "control.test"}))
		Expect(parse(oneFetch).Steps).To(HaveLen(1))
	})

	DescribeTable("works out what a case needs", func(want scenario.Need, lines []string) {
		Expect(parse(lines...).Needs).To(ConsistOf(want))
	},
		Entry(nil, scenario.NeedClock, []string{"steps: [{wait: 1s}, {fetch: /, expect: delivered}]"}),
		Entry(nil, scenario.NeedClock, []string{"robots: {takes: 5s}", oneFetch}),
		Entry(nil, scenario.NeedTimeout, []string{"steps: [{serve: {/a: {fault: stall-body}}}, {fetch: /, expect: delivered}]"}),
		Entry(nil, scenario.NeedBlocklist, []string{"blocked: [b.test]", oneFetch}),
		Entry(nil, scenario.NeedBatch, []string{"steps: [{batch: {/a: delivered}}]"}),
		Entry(nil, scenario.NeedMaxChars, []string{"steps: [{fetch: /, max_chars: 5, expect: delivered}]"}),
		Entry(nil, scenario.NeedResults, []string{"steps: [{fetch: /, expect: {permits: {index: true}}}]"}),
		Entry(nil, scenario.NeedMaxChars, []string{"steps: [{together: {/a: delivered, /b: {max_chars: 5}}}]"}),
		Entry(nil, scenario.NeedResults, []string{"steps: [{fetch: /, expect: failed}]"}),
		Entry(nil, scenario.NeedRestart, []string{"steps: [Restart, {restart: true}, {fetch: /, expect: delivered}]"}),
		Entry(nil, scenario.NeedReplicas, []string{"steps: [{fetch: /, replica: 2, expect: delivered}]"}),
		Entry(nil, scenario.NeedAbandon, []string{"robots: {hold: true}", "steps: [{abandon: /a, meanwhile: {/b: delivered}}]"}),
	)

	It("gives a step's replica to the calls that name none", func() {
		c := parse("steps:", "  - {fetch: {/a: delivered, /b: {replica: 1}}, replica: Every}", "  - {batch: {/c: any}, replica: 2}")
		Expect(c.Steps).To(HaveExactElements(
			HaveField("Calls", ConsistOf(HaveField("Replica", scenario.EveryReplica))),
			HaveField("Calls", ConsistOf(HaveField("Replica", 1))),
			HaveField("Calls", ConsistOf(HaveField("Replica", 2))),
		))
	})

	DescribeTable("refuses a step of deployment that means nothing", func(step, cause string) {
		_, err := scenario.ParseFor(rule.Default(), "a.yaml", "version: 1\ncases:\n  - {id: a, title: A, rules: [demand.delivers], steps: ["+step+", {fetch: /, expect: delivered}]}")
		Expect(err).To(MatchError(And(HavePrefix("a.yaml:3: "), ContainSubstring(cause))))
	},
		EntryDescription("%[1]s"),
		Entry(nil, "{restart: false}", "true"),
		Entry(nil, "{block: []}", "needs a domain"),
		Entry(nil, "{abandon: /a}", "hold: true"),
		Entry(nil, "{wait: 1s, replica: 1}", "means nothing in a wait"),
		Entry(nil, "{wait: 1s, meanwhile: {/a: any}}", "abandon"),
		Entry(nil, "{together: {/a: any}, replica: every}", "only a fetch"),
	)

	DescribeTable("reads durations", func(text string, want time.Duration) {
		Expect(parse("steps: [{wait: " + text + "}, {fetch: /, expect: delivered}]").Steps[0].Wait).To(Equal(want))
		Expect(scenario.FormatDuration(want)).To(Equal(strings.ToLower(strings.ReplaceAll(text, " ", ""))))
	},
		Entry(nil, "29d23h59m59s", 30*24*time.Hour-time.Second),
		Entry(nil, "1H 1S", time.Hour+time.Second),
	)

	DescribeTable("names the file, line and cause of a mistake", func(text string, line int, cause string) {
		_, err := scenario.ParseFor(rule.Default(), "a.yaml", text)
		Expect(err).To(MatchError(And(HavePrefix(fmt.Sprintf("a.yaml:%d: ", line)), ContainSubstring(cause))))
	},
		EntryDescription("%[3]s"),
		Entry(nil, "# nothing\n", 1, "empty"),
		Entry(nil, "- id: a\n", 1, "starts with `version: 1`"),
		Entry(nil, "version: 2\nfuture: true\n", 1, "newer"),
		Entry(nil, "version: 1\ncases: []\n", 1, "at least one case"),
		Entry(nil, file(oneFetch)+"---\nversion: 1\n", 8, "second YAML document"),
		Entry(nil, file("steps: [{fetch: /"), 6, "not valid YAML"),
		Entry(nil, file("steps: "+strings.Repeat("[", 100000)), 6, "nested"),
		Entry(nil, file("web:"+strings.Repeat("\n      /a: 404", 5000)), 1007, "more than 1000 keys"),
		Entry(nil, "version: 1\ncases:\n\t- id: a\n", 3, "indented with a tab"),
		Entry(nil, strings.Replace(file(oneFetch), ": ", ":\u00A0", 1), 1, "no-break space"),
		Entry(nil, file("robots: x"), 3, "needs a list of `steps`"),
		Entry(nil, file(oneFetch, "robot: x"), 7, `no key "robot"`),
		Entry(nil, file(oneFetch, "TITLE: x"), 7, "twice"),
		Entry(nil, file(oneFetch, "robots: *x"), 7, "no anchor"),
		Entry(nil, file(oneFetch, "robots:"), 7, "found nothing"),
		Entry(nil, file(oneFetch, "robots: 99"), 7, "from 200 to 999"),
		Entry(nil, file(oneFetch, "robots: {fault: melt}"), 7, "melt"),
		Entry(nil, file(oneFetch, "robots: {body: ż, charset: windows-1252}"), 7, "charset lacks"),
		Entry(nil, file(oneFetch, "robots: {body: [{repeat: ab, times: 9999999}]}"), 7, "16 MiB"),
		Entry(nil, file(oneFetch, "robots: [&a {body: [{repeat: x, total: 9999999}]}, *a]"), 7, "16 MiB together"),
		Entry(nil, file(oneFetch, "robots: {body: [abc, {repeat: x, total: 2}]}"), 7, "longer than the total"),
		Entry(nil, file(oneFetch, "robots: {body: [{repeat: x}]}"), 7, "a body part is"),
		Entry(nil, file(oneFetch, `robots: {headers: {A: "b\r\nC: d"}}`), 7, "control character"),
		Entry(nil, file(oneFetch, "robots: x", "web: {/robots.txt: y}"), 3, "scripted twice"),
		Entry(nil, file(oneFetch, "web: {żółw.test/: x}"), 7, "further left"),
		Entry(nil, file(oneFetch, "throughout: {never: ['https://a.test']}"), 7, "host or its front page"),
		Entry(nil, file(oneFetch, "profiles: [itms]"), 3, "would never run"),
		Entry(nil, file(oneFetch, "each: {x: [a b]}"), 7, "cannot go into an id"),
		Entry(nil, strings.Replace(file(oneFetch), "match.longest", "match.shortest", 1), 5, "no rule is called"),
		Entry(nil, strings.Replace(file(oneFetch), "match.longest", "demand.no-training", 1), 5, "no case can grade"),
		Entry(nil, file("steps:", "  - fetch: /"), 7, "needs `expect`"),
		Entry(nil, file("steps:", "  - fetch: /", "    wait: 1s"), 8, "does one thing"),
		Entry(nil, file("steps:", "  - wait: 1.5h"), 7, "whole seconds"),
		Entry(nil, file("steps: [{fetch: /, expect: any}]"), 3, "checks nothing"),
		Entry(nil, file("steps: [{fetch: /, expect: allowed}]"), 6, "is not delivered"),
		Entry(nil, file("steps: [{fetch: /, expect: {refused: timeout}}]"), 6, "is not one of"),
		Entry(nil, file("steps: [{fetch: /, expect: {outcome: refused, words: a}}]"), 6, "describe a delivered page"),
		Entry(nil, file("steps: [{fetch: /, expect: {cut: true}}]"), 6, "earlier fetch"),
		Entry(nil, file("steps: [{fetch: /, expect: delivered, rules: [match.tie]}]"), 6, "among its case's"),
		Entry(nil, file("steps: [{together: {/: {never: [/a]}}}]"), 6, `no key "never"`),
		Entry(nil, file("web: {/: secret}", "steps: [{fetch: /, expect: withheld}]"), 7, "needs $marker"),
	)

	It("takes lists and texts far longer than a mapping may be", func() {
		c := parse("robots: |"+strings.Repeat("\n      Disallow: /a", 2000), "steps:"+strings.Repeat("\n    - fetch: /\n      expect: delivered", 2000))
		Expect(c.Steps).To(HaveLen(2000))
	})

	It("refuses a small file that aliases would blow up", func() {
		lines := []string{"blocked:", "  - &a0 [x, x, x, x, x, x, x, x, x]"}
		for i := range 12 {
			lines = append(lines, fmt.Sprintf("  - &a%d [%s]", i+1, strings.TrimSuffix(strings.Repeat(fmt.Sprintf("*a%d, ", i), 9), ", ")))
		}
		Expect(scenario.ParseFor(rule.Default(), "a.yaml", file(lines...))).Error().To(MatchError(ContainSubstring("larger than")))
	})
})

var _ = Describe("an answer", func() {
	const url = "http://site.test/a"
	render := func(answer string) fakeweb.Response {
		GinkgoHelper()
		c := parse("web: {/a: "+answer+"}", oneFetch)
		return c.Web[0].Answers[0].Response(url, func(text string) string { return strings.ReplaceAll(text, ".test", "-z.test") })
	}

	It("is by default a page with its marker", func() {
		response := render("{redirect: 'http://b.test/', head: <meta name=x>}")
		Expect(response.Status).To(Equal(302))
		Expect(response.Header.Get("Location")).To(Equal("http://b-z.test/"))
		Expect(string(response.Body)).To(ContainSubstring("<title>" + scenario.Marker(url) + "</title><meta name=x></head>"))
	})

	It("tells a status from a body of digits", func() {
		Expect(render("404").Status).To(Equal(404))
		Expect(render(`"404"`)).To(And(HaveField("Status", 200), HaveField("Body", BeEquivalentTo("404"))))
	})

	It("reaches an exact size after host names have grown", func() {
		body := render(`{body: ["b.test\n", {repeat: "#$n\n", total: 20}, end]}`).Body
		Expect(string(body)).To(Equal("b-z.test\n#1\n#2\n\n\nend"))
	})

	It("encodes text, and leaves hex alone", func() {
		response := render(`{charset: windows-1250, type: "", body: [{hex: "ef bb"}, {repeat: ślą, times: 2}]}`)
		Expect(response.Body).To(Equal([]byte("\xef\xbb\x9cl\xb9\x9cl\xb9")))
		Expect(response.Header).To(BeEmpty())
	})
})

func FuzzParse(f *testing.F) {
	f.Add(file("each: {s: [301, 302]}", "web: {/a: &a {status: $s, redirect: /b}, /c: [*a, 503]}", "steps:", "  - fetch: {/a: {at: /b, refused: [robots_disallow]}}", "  - wait: 1d"))
	f.Add(file("robots: |", "  User-agent: $token", "steps: [{together: [{/: delivered}], expect: {headers: {A: {matches: b}}, gap: {min: 1s}}}]"))
	f.Add(file(`web: {/: {charset: utf-16le, body: [{hex: fffe}, {repeat: "$n $marker", total: 99}]}}`, oneFetch))
	f.Fuzz(func(t *testing.T, text string) {
		cases, err := scenario.ParseFor(rule.Default(), "a.yaml", text)
		if mistake, ok := errors.AsType[*scenario.Error](err); err != nil && (!ok || mistake.Position.Line < 1 || mistake.Cause == "") {
			t.Fatalf("an error without its line and cause: %v", err)
		}
		for _, c := range cases {
			for _, script := range c.Web {
				if err := script.Answers[0].Response(script.URL, strings.Clone).Validate(); err != nil {
					t.Fatalf("an answer that cannot be played: %v", err)
				}
			}
		}
	})
}
