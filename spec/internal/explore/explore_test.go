package explore

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// Package trust tests Search against wrong and correct fetchers.
func TestExplore(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Explore")
}

var (
	call   = event{kind: fetch, origin: home, path: "/a"}
	outage = event{kind: serve, origin: home, answer: answer{status: 503}}
	gone   = event{kind: serve, origin: home, answer: answer{status: 404}}
)

func after(d time.Duration) event { return event{kind: wait, wait: d} }

func checksAt(t timeline, level rule.Level, event int) string {
	return script{claims: t.claims(level)}.checks(event)
}

const (
	quiet = "at_most: {/robots.txt: 0}"
	once  = "at_most: {/robots.txt: 1}"
	reads = "asks: [/robots.txt]"
)

var _ = DescribeTable("the model, on a timeline's last call", func(t timeline, must, should string) {
	Expect(checksAt(t, rule.Must, len(t)-1)).To(Equal("{" + must + "}"))
	Expect(checksAt(t, rule.Should, len(t)-1)).To(Equal("{" + should + "}"))
},
	Entry("leaves an edge itself open", timeline{call, after(day), call},
		"outcome: delivered, "+once, "outcome: delivered, "+once),
	Entry("asks for a retry only as a SHOULD", timeline{outage, call, after(retryCold + margin), call},
		"outcome: refused, "+once, reads+", outcome: refused, "+once),
	Entry("counts a 4xx as an earlier result only as a SHOULD", timeline{gone, call, outage, after(day + margin), call, after(7 * time.Minute), call},
		once, "outcome: delivered, "+quiet),
	Entry("asks for the full 30 days only as a SHOULD", timeline{call, outage, after(staleMax - margin), call},
		reads+", "+once, reads+", outcome: delivered, "+once),
	Entry("lets the 30 days run from the success or the failure", timeline{call, outage, after(staleMax + margin), call},
		reads+", "+once, reads+", "+once),
	Entry("refuses where both readings agree", timeline{call, outage, after(2 * day), call, after(staleMax + margin), call},
		"outcome: refused, "+once, reads+", outcome: refused, "+once),
)

var _ = It("limits the sum of retries that are each optional", func() {
	t := timeline{outage, call, after(retryCold + margin), call, call}
	Expect(checksAt(t, rule.Must, throughout)).To(Equal("{at_most: {/robots.txt: 2}}"))
})

var _ = It("generates timelines that depend on the seed alone, and load as scenarios of their level", func() {
	nodionbot, _ := rule.FindProfile("nodionbot")
	for number := range 50 {
		t := generate(1, number)
		Expect(t).To(Equal(generate(1, number)))
		Expect(t).NotTo(Equal(generate(2, number)))
		for _, level := range []rule.Level{rule.Must, rule.Should} {
			text := script{id: "a", source: "a test", level: level, timeline: t, claims: t.claims(level)}.yaml()
			cases, err := scenario.Parse("a.yaml", text, nodionbot.Token)
			Expect(err).NotTo(HaveOccurred(), text)
			Expect(cases[0].Level(nodionbot)).To(Equal(level))
		}
	}
})

var _ = It("shrinks a timeline to the events that its failure needs, in their plainest form", func() {
	other := "https://site.test"
	t := timeline{
		call, after(time.Hour),
		{kind: serve, origin: other, answer: answer{status: 429, header: "Retry-After: 1"}},
		gone, call, after(time.Minute), {kind: fetch, origin: other, path: "/b"},
	}
	Expect(shrink(t, func(candidate timeline) (bool, error) {
		fails := slices.ContainsFunc(candidate, func(e event) bool { return e.answer.fails() })
		if fails {
			t = candidate
		}
		return fails, nil
	})).To(Succeed())
	Expect(t).To(Equal(timeline{outage, call}))
})
