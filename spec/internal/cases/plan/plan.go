// Package plan puts together the cases of a run: the written ones, their
// variations, the generated slice, and the model's case for each rule.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/cases/vary"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// Options say which added cases a run has. The zero value gives those of a usual run.
type Options struct {
	// Thorough varies every written case in every way that suits it, and plays the whole of each small scope.
	Thorough bool
	// Classes, if not empty, names the only ones to choose.
	Classes []string
}

// Select is [scenario.Query.Select] with the added cases.
func Select(q scenario.Query, o Options) (scenario.Suite, error) {
	p, err := q.FindProfile()
	if err != nil {
		return scenario.Suite{}, err
	}
	generated := make(chan []*scenario.Case, 1)
	go func() { generated <- generate.Slice(p, o.Thorough) }() // while the written cases load
	whole := q
	whole.Rules, whole.Cases = nil, nil
	written, err := whole.Select()
	if err != nil {
		return scenario.Suite{}, err
	}
	played := slices.Concat(written.All, vary.Cases(p, written.All, o.Thorough), <-generated)
	all := append(slices.Clip(played), modelCases(p)...)
	if err := checkIDs(all); err != nil {
		return scenario.Suite{}, err
	}
	suite, err := q.Choose(p, all)
	if err != nil {
		return suite, err
	}
	if suite.Cases, err = ofClasses(suite.Cases, o.Classes); err != nil {
		return scenario.Suite{}, err
	}
	for _, c := range suite.Cases {
		if c.Class == scenario.Generated && len(q.Rules) > 0 {
			// It bears on many rules, and must fail only for the chosen ones.
			c.Rules = slices.DeleteFunc(slices.Clone(c.Rules), func(id string) bool { return !slices.ContainsFunc(q.Rules, scenario.Covers(id)) })
		}
	}
	if suite.Warnings = written.Warnings; suite.Cases[0].Class == scenario.Model {
		suite.Witnesses = played
	}
	return suite, nil
}

func ofClasses(cases []*scenario.Case, names []string) ([]*scenario.Case, error) {
	if len(names) == 0 {
		return cases, nil
	}
	wanted := map[string]bool{}
	for _, name := range names {
		class := strings.ToLower(strings.TrimSpace(name))
		if wanted[class] = true; !slices.Contains(scenario.ClassNames(), class) {
			return nil, fmt.Errorf("no class is called %q; the classes are %s", name, strings.Join(scenario.ClassNames(), ", "))
		}
	}
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *scenario.Case) bool { return !wanted[c.Class.Name()] })
	if len(cases) == 0 {
		return nil, fmt.Errorf("no chosen case is %s", strings.Join(names, " or "))
	}
	return cases, nil
}

func checkIDs(cases []*scenario.Case) error {
	first := make(map[string]*scenario.Case, len(cases))
	for _, c := range cases {
		if earlier, taken := first[c.ID]; taken {
			return &scenario.Error{Position: earlier.Position, Cause: fmt.Sprintf("the id %s belongs to a %s case that the harness adds", c.ID, c.Class)}
		}
		first[c.ID] = c
	}
	return nil
}

func modelCases(p rule.Profile) []*scenario.Case {
	var cases []*scenario.Case
	for i, r := range model.Rules(p) {
		cases = append(cases, &scenario.Case{
			Class: scenario.Model, Position: scenario.Position{File: "model", Line: i + 1},
			ID: "model-" + strings.ReplaceAll(r.ID, ".", "-"), Table: "model",
			Title: "No request or reply of any case breaks " + r.ID,
			Rules: []string{r.ID}, Profiles: []string{p.Name},
		})
	}
	return cases
}

// MayBeAdded reports whether an id has the form of a varied or a generated case's.
// Those come and go from one version of the harness to the next.
func MayBeAdded(id string) bool {
	return strings.HasPrefix(id, "generated-") || vary.EndsInVariation(id)
}
