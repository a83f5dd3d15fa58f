// Package vary changes written cases in ways that must not change the verdict:
// it pads them, surrounds them with harmless neighbours, and crosses them with
// failures. A varied case keeps the checks of the written one.
package vary

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A variation is one way to change a case.
type variation struct {
	// name is the suffix of a varied case's id, and says that of its title.
	name, says string
	// about names the rules or families whose cases it is tried on.
	about []string
	// most limits the number of its cases in a usual run, for a costly variation. 0 means one for each rule.
	most int
	// bothWays gives each rule two cases: one whose first call is delivered, and one whose first call is not.
	bothWays bool
	// requires is a rule that the profile must have. suspects are the rules that the change itself relies on.
	requires string
	suspects []string
	// apply changes a copy of a case, and reports whether the change suits that case.
	apply func(*scenario.Case) bool
}

var variations = slices.Concat(pageVariations, robotsVariations, callVariations, deploymentVariations)

// Cases varies the built-in cases of a profile: for each variation the first
// case of each rule that it suits or, if thorough is set, every case.
func Cases(p rule.Profile, written []*scenario.Case, thorough bool) []*scenario.Case {
	var cases []*scenario.Case
	for _, v := range variations {
		if _, has := p.Level(v.requires); v.requires != "" && !has {
			continue
		}
		done := map[string]bool{}
		for _, parent := range written {
			kind := parent.Rules[0]
			if v.bothWays && beginsWithDelivery(parent) {
				kind += " delivered"
			}
			enough := done[kind] || v.most > 0 && len(done) >= v.most
			if !parent.BuiltIn || parent.Modelled || isDeployed(parent) || !slices.ContainsFunc(v.about, parent.Tests) || enough && !thorough {
				continue
			}
			if c := v.of(parent); c != nil {
				cases, done[kind] = append(cases, c), true
			}
		}
	}
	return cases
}

func (v variation) of(parent *scenario.Case) *scenario.Case {
	c := parent.Clone()
	if !v.apply(c) || c.Finish() != nil {
		return nil
	}
	c.Class, c.Parent, c.Suspects, c.BuiltIn = scenario.Varied, parent, v.suspects, false
	c.ID, c.Title = parent.ID+"-"+v.name, parent.Title+", "+v.says
	c.Table = c.ID
	return c
}

// EndsInVariation reports whether an id ends as that of a varied case does.
func EndsInVariation(id string) bool {
	return slices.ContainsFunc(variations, func(v variation) bool { return strings.HasSuffix(id, "-"+v.name) })
}
