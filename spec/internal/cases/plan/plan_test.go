package plan_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

func TestPlan(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Plan")
}

func selected(q scenario.Query, o plan.Options) scenario.Suite {
	GinkgoHelper()
	suite, err := plan.Select(q, o)
	Expect(err).NotTo(HaveOccurred())
	return suite
}

func idsOf(cases []*scenario.Case) (ids []string) {
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	return ids
}

var _ = Describe("A run", Ordered, ContinueOnFailure, func() {
	var suite scenario.Suite
	BeforeAll(func() { suite = selected(scenario.Query{}, plan.Options{}) })

	It("adds fewer calls for a command than the written cases have", func() {
		calls := map[bool]int{}
		for _, c := range suite.Cases {
			for _, step := range c.Steps {
				if len(c.Needs) == 0 {
					calls[c.Class == scenario.Written] += len(step.Calls)
				}
			}
		}
		Expect(calls[false]).To(BeNumerically("<", calls[true]))
	})

	It("reaches the bounds that docs/trust.md states", func() {
		most := map[string]int{}
		note := func(what string, n int) { most[what] = max(most[what], n) }
		for _, c := range suite.Cases {
			note("blocked domains", len(c.Blocked))
			origins := map[string]bool{}
			scripts := c.Web
			for _, step := range c.Steps {
				scripts = slices.Concat(scripts, step.Serve)
				for _, call := range step.Calls {
					origins[scenario.Origin(call.URL)] = true
					note("URL", len(call.URL))
				}
			}
			note("origins", len(origins))
			for _, script := range scripts {
				response := script.Answers[0].Response(script.URL, func(text string) string { return text })
				note("body", len(response.Body))
				note("headers", len(response.Header))
				if scenario.IsRobots(script.URL) {
					note("rules", strings.Count(string(response.Body), "llow: /"))
					for line := range strings.Lines(string(response.Body)) {
						note("line", len(line))
					}
				}
			}
		}
		for what, least := range map[string]int{"blocked domains": 1000, "origins": 1000, "rules": 1000, "URL": 8100, "line": 100_000, "body": 3 << 20, "headers": 40} {
			Expect(most[what]).To(BeNumerically(">=", least), what)
		}
		Expect(most["headers"]).To(BeNumerically("<=", 47), "the fake web adds three")
		Expect(most["URL"]).To(BeNumerically("<=", 8192-12), "a run adds twelve letters")
	})

	It("never generates two bodies for a URL under one validator, since a 304 would hide the second", func() {
		for _, c := range generate.Slice(suite.Profile, true) {
			scripts, bodies := slices.Clone(c.Web), map[string]string{}
			for _, step := range c.Steps {
				scripts = append(scripts, step.Serve...)
			}
			for _, script := range scripts {
				for _, a := range script.Answers {
					validator := a.Header.Get("Etag") + a.Header.Get("Last-Modified")
					if key, body := script.URL+" "+validator, fmt.Sprint(a.Body); validator != "" && a.Status == http.StatusOK {
						Expect(cmp.Or(bodies[key], body)).To(Equal(body), "%s in %s", key, c.ID)
						bodies[key] = body
					}
				}
			}
		}
	})

	It("has generated cases that are the same each time, and that read back from their YAML", func() {
		again := generate.Slice(suite.Profile, false)
		for i, c := range selected(scenario.Query{}, plan.Options{Classes: []string{" Generated"}}).Cases {
			text := generate.YAML(c)
			Expect(generate.YAML(again[i])).To(Equal(text))
			if i%8 == 1 {
				read, err := scenario.ParseFor(suite.Profile, "found.yaml", text)
				Expect(err).NotTo(HaveOccurred(), c.ID)
				for n, step := range c.Steps {
					Expect(read[0].Steps[n].Kind).To(Equal(step.Kind), c.ID)
					Expect(read[0].Steps[n].Domains).To(Equal(step.Domains), c.ID)
					for k, call := range step.Calls {
						Expect(read[0].Steps[n].Calls[k].Replica).To(Equal(call.Replica), c.ID)
					}
				}
				for n, script := range c.Web {
					same := func(text string) string { return text }
					Expect(string(read[0].Web[n].Answers[0].Response(script.URL, same).Body)).To(Equal(string(script.Answers[0].Response(script.URL, same).Body)), c.ID)
				}
			}
		}
	})
})

var _ = Describe("Choosing", func() {
	It("a written case brings no other", func() {
		suite := selected(scenario.Query{Cases: []string{"missing-robots-allows-all"}}, plan.Options{})
		Expect(idsOf(suite.Cases)).To(HaveLen(1))
		Expect(suite.Witnesses).To(BeEmpty())
	})

	It("only a case of the model's plays all others for it", func() {
		suite := selected(scenario.Query{Profile: "itms", Cases: []string{"model-itms-identity"}}, plan.Options{})
		Expect(suite.Witnesses).To(HaveLen(len(suite.All) - 1))
	})

	It("a rule leaves a generated case no other to fail for", func() {
		Expect(selected(scenario.Query{Rules: []string{"Cache"}}, plan.Options{Classes: []string{"generated"}}).Cases).To(HaveEach(HaveField("Rules", HaveEach(HavePrefix("cache.")))))
	})

	It("an unknown class names the known ones", func() {
		Expect(plan.Select(scenario.Query{Profile: "itms"}, plan.Options{Classes: []string{"random"}})).Error().To(MatchError(ContainSubstring("written, varied, generated, model")))
	})

	It("a user's case with the id of an added one is an error at its line", func() {
		file := "version: 1\ncases:\n  - {id: model-itms-identity, title: Mine, rules: [itms.identity], steps: [{fetch: /a, expect: delivered}]}\n"
		folder := scenario.Folder{FS: fstest.MapFS{"mine.yaml": {Data: []byte(file)}}}
		Expect(plan.Select(scenario.Query{Profile: "itms", Folders: []scenario.Folder{folder}}, plan.Options{})).Error().To(MatchError(HavePrefix("mine.yaml:3")))
	})
})
