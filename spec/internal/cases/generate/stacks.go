package generate

import (
	_ "embed"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

//go:embed stacks.yaml
var stacksFile string

// Stacks gives the cases of stacks.yaml that a profile has the rules for. They count as
// generated: only the model judges them, and their blame yields to that of written cases.
func Stacks(p rule.Profile) []*scenario.Case {
	cases, err := scenario.ParseFor(p, "generated", stacksFile)
	if err != nil {
		panic(err) // the file is part of the program
	}
	for _, c := range cases {
		c.Class, c.Table = scenario.Generated, "generated-stack"
		// A control would double the calls, and the model objects to a fetcher that does nothing.
		c.Steps = slices.DeleteFunc(c.Steps, func(s scenario.Step) bool { return s.Control })
	}
	return slices.DeleteFunc(cases, func(c *scenario.Case) bool { return !c.In(p) })
}
