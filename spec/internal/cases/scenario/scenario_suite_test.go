package scenario_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

func TestScenario(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "scenario")
}

// file wraps the lines of one case, which start at line 6.
func file(lines ...string) string {
	return "version: 1\ncases:\n  - id: a\n    title: A\n    rules: [match.longest]\n    " + strings.Join(lines, "\n    ") + "\n"
}

const oneFetch = "steps: [{fetch: /, expect: delivered}]"

func parseAll(lines ...string) []*scenario.Case {
	GinkgoHelper()
	cases, err := scenario.ParseFor(rule.Default(), "a.yaml", file(lines...))
	Expect(err).NotTo(HaveOccurred())
	return cases
}

func parse(lines ...string) *scenario.Case {
	GinkgoHelper()
	cases := parseAll(lines...)
	Expect(cases).To(HaveLen(1))
	return cases[0]
}
