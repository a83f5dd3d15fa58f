// Package generate makes random cases for any profile. A case holds only what
// the web serves and what the client asks: the model says what must come of it.
package generate

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Theme is a kind of case.
type Theme struct {
	// Name goes into the ids of its cases.
	Name  string
	title string
	// rule and needs are what a profile and a target must have for it to make sense.
	rule  string
	needs []scenario.Need
	build func(*maker)
}

// The themes. A Crowd is far larger than the others.
var (
	Files     = Theme{"file", "A random robots.txt is obeyed, and forbids no more than it says", "robots.before-page", nil, (*maker).fileCase}
	Pages     = Theme{"pages", "Random answers are relayed or kept back as the rules say", "", nil, (*maker).pagesCase}
	Chains    = Theme{"chains", "Every hop of random redirects across random sites keeps the rules", "", nil, (*maker).chainsCase}
	Histories = Theme{"history", "A long random history of changes, outages and calls keeps every window", "cache.expires", []scenario.Need{scenario.NeedClock}, (*maker).historyCase}
	Streaks   = Theme{"streak", "The rules hold however often the same thing happens", "cache.expires", []scenario.Need{scenario.NeedClock}, (*maker).streakCase}
	Crowd     = Theme{"crowd", "What is known of a site outlasts calls to a thousand others", "cache.once-a-day", []scenario.Need{scenario.NeedMemory}, (*maker).crowdCase}
)

// A Generator makes the cases of one profile and seed.
type Generator struct {
	profile rule.Profile
	rules   []rule.Rule
	seed    uint64
	// samples are example lines, headers and elements of the opt-outs that the policy honours. A fetcher may
	// treat the other opt-outs as it likes.
	samples optout.Samples
	// rulesInRobots and rulesInPages are the opt-outs' rules, by where their samples go.
	rulesInRobots, rulesInPages []string
}

// New returns a Generator.
func New(p rule.Profile, seed uint64) *Generator {
	g := &Generator{profile: p, rules: model.Rules(p), seed: seed}
	for _, o := range optout.All() {
		if !p.Policy.Honours(o.Name) {
			continue
		}
		s := o.Samples(p.Policy.Use)
		g.samples.Lines = append(g.samples.Lines, s.Lines...)
		g.samples.Headers = append(g.samples.Headers, s.Headers...)
		g.samples.Elements = append(g.samples.Elements, s.Elements...)
		if s.Lines != nil {
			g.rulesInRobots = append(g.rulesInRobots, o.RuleIDs()...)
		}
		if len(s.Headers)+len(s.Elements) > 0 {
			g.rulesInPages = append(g.rulesInPages, o.RuleIDs()...)
		}
	}
	return g
}

// Fits reports whether a theme makes sense for the profile, and for a target that offers so much.
func (g *Generator) Fits(t Theme, offers func(scenario.Need) bool) bool {
	_, has := g.profile.Level(t.rule)
	return len(g.rules) > 0 && (t.rule == "" || has) && !slices.ContainsFunc(t.needs, func(n scenario.Need) bool { return !offers(n) })
}

// Case gives the same case for the same theme, number and offers. It needs nothing that is not offered.
func (g *Generator) Case(t Theme, number int, offers func(scenario.Need) bool) *scenario.Case {
	stream := fnv.New64()
	fmt.Fprint(stream, t.Name, number)
	m := &maker{
		Generator: g, random: rand.New(rand.NewPCG(g.seed, stream.Sum64())), offers: offers, tested: map[string]bool{},
		c: &scenario.Case{
			Class: scenario.Generated, Modelled: true, Position: scenario.Position{File: "generated", Line: number},
			ID: fmt.Sprintf("generated-%s-%d", t.Name, number), Table: "generated-" + t.Name, Title: t.title,
			Profiles: []string{g.profile.Name}, Needs: slices.Clone(t.needs),
		},
	}
	if offers(scenario.NeedMemory) { // its many calls are meant for one fetcher, not for a process each
		m.c.Needs = append(m.c.Needs, scenario.NeedMemory)
	}
	m.tests("demand.delivers")
	t.build(m)
	m.control()

	for _, r := range g.rules {
		if m.tested[r.ID] {
			m.c.Rules = append(m.c.Rules, r.ID)
		}
	}
	if m.c.Rules == nil { // the profile has none of the theme's rules, and a case needs one
		m.c.Rules = []string{g.rules[0].ID}
	}
	for i := range m.c.Steps {
		m.c.Steps[i].Position, m.c.Steps[i].Rules = m.c.Position, m.c.Rules
	}
	if err := m.c.Finish(); err != nil {
		panic(err) // only a case with checks of its own can be wrong
	}
	return m.c
}

// A maker builds one case.
type maker struct {
	*Generator
	random *rand.Rand
	offers func(scenario.Need) bool
	c      *scenario.Case
	tested map[string]bool
	// paths is a small pool from which both the case's patterns and its URLs are drawn, so that they
	// often match.
	paths []string
	// serial makes names unique.
	serial int
	// hangUps is how many callers of a history may still hang up.
	hangUps int
}

// tests records that the case tests these rules or families, except those that presume a capability
// which the target lacks.
func (m *maker) tests(names ...string) {
	for _, r := range m.rules {
		if slices.Contains(names, r.ID) || slices.Contains(names, r.Family()) {
			m.tested[r.ID] = !slices.ContainsFunc(r.Presumes(), func(need string) bool { return !m.offers(scenario.Need(need)) })
		}
	}
}

func (g *Generator) promises(ruleID string) bool {
	_, has := g.profile.Level(ruleID)
	return has
}

func (m *maker) percent(chance int) bool { return m.random.IntN(100) < chance }

// between gives a number from least to most, both included.
func (m *maker) between(least, most int) int { return least + m.random.IntN(most-least+1) }

func pick[T any](m *maker, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *maker) next() int {
	m.serial++
	return m.serial
}
