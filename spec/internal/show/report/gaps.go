package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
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
	scenario.NeedMemory:    "a fetcher that lives from call to call: --config, --mcp, --http, an adapter, or --exec with {state} and --clock",
	scenario.NeedResults:   "`status` in a --config file, or an adapter",
	scenario.NeedClock:     `--clock for a program that the harness starts, or an adapter with the capability "clock"`,
	scenario.NeedBlocklist: "`block` in a --config file, or an adapter with the capability \"blocklist\"",
	scenario.NeedTimeout:   `an adapter with the capability "timeout", to take timeout_ms`,
	scenario.NeedMaxChars:  "{max_chars} in a --config file, or an adapter with the capability \"max_chars\"",
	scenario.NeedBatch:     "`batch` in a --config file, or an adapter with the capability \"batch\"",
	target.NeedTruncated:   "`truncated` under `fetch` in a --config file",
	target.NeedPermits:     "an adapter, whose results have permits",
	scenario.NeedFTP:       `an adapter with the capability "ftp", to fetch ftp and ftps URLs`,
	scenario.NeedRender:    `an adapter with the capability "render", to run a page's scripts`,
	scenario.NeedRestart:   "`start` in a --config file, or an adapter with the capability \"restart\"",
	scenario.NeedReplicas:  "`start` and `replicas: 2` in a --config file, or an adapter with the capability \"replicas\"",
	scenario.NeedLiveBlock: "`block` in a --config file, or an adapter with the capability \"live_block\"",
	scenario.NeedAbandon:   `--config, --http, or an adapter with the capability "abandon"`,
}

// Remedy names what would give a target a capability.
func Remedy(need scenario.Need) string {
	return cmp.Or(remedies[need], fmt.Sprintf("an adapter with the capability %q", need))
}

// An Omission is the ids of the cases, or of the rules, that were not judged for one reason.
type Omission struct {
	Reason string
	IDs    []string
}

// Omissions gives the cases that were skipped for anything but a [Gap] or a hang.
func (r *Report) Omissions() (omissions []Omission) {
	cases := slices.DeleteFunc(slices.Clone(r.Cases), func(c Case) bool { return c.SkipReason == "" || c.Hung })
	for _, g := range grouped(cases, func(c Case) (string, string) { return c.SkipReason, c.ID }) {
		omissions = append(omissions, Omission{g.key, g.names})
	}
	return omissions
}

// Unjudged gives the chosen rules that were not judged.
func (r *Report) Unjudged() (omissions []Omission) {
	rules := slices.DeleteFunc(slices.Clone(r.Rules), func(judged Rule) bool { return !slices.Contains(r.NotJudged, judged.ID) })
	for _, g := range grouped(rules, func(judged Rule) (string, string) { return judged.WhySkipped(), judged.ID }) {
		omissions = append(omissions, Omission{g.key, g.names})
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

// WhySkipped says it in sentences, or is empty.
func (s Skip) WhySkipped() string {
	why := make([]string, len(s.Missing))
	for i, need := range s.Missing {
		why[i] = fmt.Sprintf("The target lacks %s: that takes %s.", need, Remedy(need))
	}
	return strings.TrimSpace(strings.Join(why, " ") + " " + s.SkipReason)
}
