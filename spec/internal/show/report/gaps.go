package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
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
	scenario.NeedMemory:    "a fetcher that lives from call to call: --mcp, --http, an adapter, or --exec with {state} and --clock",
	scenario.NeedResults:   "an adapter, whose replies give the outcome and the status",
	scenario.NeedClock:     `--clock for a program that the harness starts, or an adapter with the capability "clock"`,
	scenario.NeedBlocklist: `an adapter with the capability "blocklist", to take blocked_domains`,
	scenario.NeedTimeout:   `an adapter with the capability "timeout", to take timeout_ms`,
	scenario.NeedMaxChars:  `an adapter with the capability "max_chars", to cut a text`,
	scenario.NeedBatch:     `an adapter with the capability "batch", to fetch a list of URLs`,
	scenario.NeedFTP:       `an adapter with the capability "ftp", to fetch ftp and ftps URLs`,
	scenario.NeedRender:    `an adapter with the capability "render", to run a page's scripts`,
}

// Remedy names what would give a target a capability.
func Remedy(need scenario.Need) string {
	return cmp.Or(remedies[need], fmt.Sprintf("an adapter with the capability %q", need))
}

// Capabilities names all that a case may need of a target.
func Capabilities() (names []string) {
	for _, need := range slices.Sorted(maps.Keys(remedies)) {
		names = append(names, string(need))
	}
	return names
}

// An Omission is the cases that were skipped for one reason other than a [Gap] or a hang.
type Omission struct {
	Reason string
	Cases  []string
}

// Omissions gives them in the order of their first cases.
func (r *Report) Omissions() []Omission {
	var omissions []Omission
	for _, c := range r.Cases {
		if c.SkipReason == "" || c.Hung {
			continue
		}
		i := slices.IndexFunc(omissions, func(o Omission) bool { return o.Reason == c.SkipReason })
		if i < 0 {
			i, omissions = len(omissions), append(omissions, Omission{Reason: c.SkipReason})
		}
		omissions[i].Cases = append(omissions[i].Cases, c.ID)
	}
	return omissions
}

// Gaps gives the largest first. A case counts in each gap that it needs filled.
func (r *Report) Gaps() []Gap {
	var gaps []Gap
	for _, c := range r.Cases {
		for _, need := range c.Missing {
			i := slices.IndexFunc(gaps, func(g Gap) bool { return g.Need == need })
			if i < 0 {
				i, gaps = len(gaps), append(gaps, Gap{Need: need, Remedy: Remedy(need)})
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

// WhySkipped says why the case was not judged, or is empty.
func (c Case) WhySkipped() string {
	why := make([]string, len(c.Missing))
	for i, need := range c.Missing {
		why[i] = fmt.Sprintf("The target lacks %s: that takes %s.", need, Remedy(need))
	}
	return strings.TrimSpace(strings.Join(why, " ") + " " + c.SkipReason)
}
