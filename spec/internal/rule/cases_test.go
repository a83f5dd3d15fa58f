package rule_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

var everyProfile = slices.Concat(rule.Profiles(), rule.Samples())

var loaded = map[string][]*scenario.Case{}

// casesOf gives the built-in cases of a profile.
func casesOf(p rule.Profile) []*scenario.Case {
	GinkgoHelper()
	if loaded[p.String()] == nil {
		suite, err := scenario.Query{Policy: &p.Policy}.Select()
		Expect(err).NotTo(HaveOccurred())
		loaded[p.String()] = suite.All
	}
	return loaded[p.String()]
}

func only(cases []*scenario.Case, fits func(*scenario.Case) bool) []*scenario.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c *scenario.Case) bool { return !fits(c) })
}

var _ = Describe("the built-in cases", func() {
	for _, p := range everyProfile {
		It("test each rule of "+p.String()+" alone, at its level and at its soft edge", func() {
			for _, r := range p.Rules() {
				var levels []rule.Level
				for _, c := range only(casesOf(p), func(c *scenario.Case) bool { return slices.Equal(c.Rules, []string{r.ID}) }) {
					levels = append(levels, c.Level(p))
				}
				switch {
				case !r.Graded():
					Expect(levels).To(BeEmpty(), r.ID)
				case r.Soft != "":
					Expect(levels).To(ContainElements(rule.Must, rule.Should), r.ID)
				default:
					Expect(levels).To(HaveEach(r.Level), r.ID)
				}
			}
		})
	}

	It("all need what their rule declares", func() {
		for _, p := range everyProfile {
			for _, r := range p.Rules() {
				for _, c := range only(casesOf(p), func(c *scenario.Case) bool { return slices.Contains(c.Rules, r.ID) }) {
					for _, need := range r.Needs {
						Expect(c.Needs).To(ContainElement(scenario.Need(need)), "%s in %s", c.ID, p)
					}
				}
			}
		}
	})

	It("number at least 250 for NodionBot", func() {
		Expect(len(casesOf(profile("nodionbot")))).To(BeNumerically(">=", 250))
	})

	It("name the reasons for each refusal", func() {
		cases, err := scenario.LoadFor(rule.Default(), scenario.BuiltIn)
		Expect(err).NotTo(HaveOccurred())
		for _, c := range cases {
			for _, step := range c.Steps {
				for _, call := range step.Calls {
					Expect(call.Expect.Outcome == protocol.Refused && call.Expect.Reasons == nil).To(BeFalse(), "%s", call.Position)
				}
			}
		}
	})

	It("make no MUST count on a missing robots.txt, where that is only SHOULD", func() {
		for _, p := range everyProfile {
			if level, _ := p.Level("robots.missing"); level != rule.Should {
				continue
			}
			for _, c := range only(casesOf(p), func(c *scenario.Case) bool { return c.Level(p) == rule.Must }) {
				for _, step := range c.Steps {
					for _, call := range step.Calls {
						if call.Expect.Outcome == protocol.Delivered {
							Expect(c.Web).To(ContainElement(HaveField("URL", scenario.Origin(call.Expect.Page)+"/robots.txt")), "%s", call.Position)
						}
					}
				}
			}
		}
	})
})
