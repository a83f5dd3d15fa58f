package generate

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/cases/scope"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A share is how many cases of a theme every run has. The first bare of them need no capability. Those are few,
// since they also run against a command, which starts anew for each call.
type share struct {
	theme       Theme
	bare, total int
}

var shares = []share{
	{Crowd, 0, 1}, {HangUps, 0, 4}, {Blocks, 0, 6}, {Restarts, 0, 12}, {Replicas, 0, 20},
	{Streaks, 0, 13}, {Histories, 0, 24}, {Chains, 20, 60}, {Pages, 15, 60}, {Files, 30, 90},
}

// sliceSeed is not the default of `conformance explore`, which therefore tries other cases.
const sliceSeed = 0

// A series is a theme whose cases are enumerated, and not drawn at random.
type series struct {
	name, title, rule string
	// stateless is set if the cases do not really need memory. They ask for it only to be skipped for a command,
	// where their many calls would be slow.
	stateless bool
	// cases gives those that a depth adds.
	cases func(*Generator, scope.Depth) []func(*maker)
}

var allSeries = []series{
	{"seconds", "The rules hold for a second try and a second visit, whatever the first answer was", "", false, (*Generator).secondCases},
	{"catalogue", "What makes HTTP clients and extractors change course breaks no rule", "", false, (*Generator).catalogueCases},
	{"patterns", "Every short pattern forbids what it matches, and nothing else", "robots.before-page", true, (*Generator).patternCases},
	{"groups", "In every short file, the groups that apply are obeyed, and no others", "robots.before-page", true, (*Generator).groupCases},
}

// listed returns the cases of a series, numbered depth by depth, so that a thorough run keeps the
// ids of a usual one.
func (g *Generator) listed(s series, thorough bool) (cases []*scenario.Case) {
	depths := []scope.Depth{scope.Sparse, scope.Covering}
	if thorough {
		depths = append(depths, scope.Whole)
	}
	for _, depth := range depths {
		for _, build := range s.cases(g, depth) {
			number := len(cases) + 1
			offers := func(need scenario.Need) bool {
				return need == scenario.NeedMemory && depth != scope.Sparse && (!thorough || !s.stateless)
			}
			theme := Theme{Name: s.name, title: s.title, rule: s.rule, build: build}
			if !g.Fits(theme, offers) {
				return nil
			}
			cases = append(cases, g.Case(theme, number, offers))
		}
	}
	return cases
}

// uses makes offers report true for a capability, so that an enumerated case can test the rules that presume it.
func (m *maker) uses(capability scenario.Need) {
	offers := m.offers
	m.offers = func(need scenario.Need) bool { return need == capability || offers(need) }
}

// Slice returns the generated cases of a run. If thorough is set, it includes every enumerated input (see
// package scope).
func Slice(p rule.Profile, thorough bool) []*scenario.Case {
	g := New(p, sliceSeed)
	var cases []*scenario.Case
	for _, s := range shares {
		for number := 1; number <= s.total; number++ {
			// Every third case uses only memory and a clock, which is all that a service or an MCP
			// server may have.
			offers := func(need scenario.Need) bool {
				return number > s.bare && (number%3 != 0 || need == scenario.NeedMemory || need == scenario.NeedClock || slices.Contains(s.theme.needs, need))
			}
			if g.Fits(s.theme, offers) {
				cases = append(cases, g.Case(s.theme, number, offers))
			}
		}
	}
	for _, s := range allSeries {
		cases = append(cases, g.listed(s, thorough)...)
	}
	return append(cases, Stacks(p)...)
}
