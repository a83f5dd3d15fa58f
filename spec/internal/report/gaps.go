package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// A Gap is something that the target lacks, and for which cases were skipped.
type Gap struct {
	Need scenario.Need
	// Remedy names what would add those cases.
	Remedy   string
	Cases    int
	Families []string
}

var remedies = map[scenario.Need]string{
	scenario.NeedMemory:    "an adapter, which keeps one fetcher from call to call",
	scenario.NeedResults:   "an adapter, whose replies give the outcome and the status",
	scenario.NeedClock:     `an adapter with the capability "clock", to let mock time pass`,
	scenario.NeedBlocklist: `an adapter with the capability "blocklist", to take blocked_domains`,
	scenario.NeedTimeout:   `an adapter with the capability "timeout", to take timeout_ms`,
	scenario.NeedMaxChars:  `an adapter with the capability "max_chars", to cut a text`,
	scenario.NeedBatch:     `an adapter with the capability "batch", to fetch a list of URLs`,
}

// Gaps gives the largest first. A case counts in each gap that it needs filled.
func (r *Report) Gaps() []Gap {
	var gaps []Gap
	for _, c := range r.Cases {
		for _, need := range c.Missing {
			i := slices.IndexFunc(gaps, func(g Gap) bool { return g.Need == need })
			if i < 0 {
				i, gaps = len(gaps), append(gaps, Gap{Need: need, Remedy: remedies[need]})
			}
			gaps[i].add(c)
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Compare(b.Cases, a.Cases) })
	return gaps
}

func (g *Gap) add(c Case) {
	g.Cases++
	for _, id := range c.Rules {
		if family := familyOf(id); !slices.Contains(g.Families, family) {
			g.Families = append(g.Families, family)
		}
	}
}

// WhySkipped names what the case needs and the target lacks.
func (c Case) WhySkipped() string {
	why := make([]string, len(c.Missing))
	for i, need := range c.Missing {
		why[i] = fmt.Sprintf("The target lacks %s: that takes %s.", need, remedies[need])
	}
	return strings.Join(why, " ")
}
