package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// A Cause is the likely reason for some broken cases. Each case that is
// broken, and not known to be, belongs to one.
type Cause struct {
	// Rule is empty for a mistake in the target's set-up.
	Rule    string `json:"rule,omitempty"`
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
	// Status is Failed if that of any case is.
	Status runner.Status `json:"status"`
	// Cases starts with those that break Rule itself.
	Cases []string `json:"cases"`
}

const (
	readsRobots = "robots.before-page"

	proxyAdvice = "Either it fetches nothing, or its proxy setting is wrong. `conformance doctor` tells which."
	trustAdvice = "It opened tunnels, but sent no request through any. Check that it trusts the fake web's CA: " +
		"an instance's \"ca_pem\" or, for a command, the file in SSL_CERT_FILE."
)

// A diagnosis sorts a report's broken cases by their cause.
type diagnosis struct {
	profile rule.Profile
	seen    evidence
	// counts are by rule, and written are those of the written cases alone.
	counts, written map[string]Counts
}

// findCauses gives the causes that fail the run first, and then the larger ones.
func (r *Report) findCauses(profile rule.Profile, seen evidence) []Cause {
	d := diagnosis{profile, seen, map[string]Counts{}, map[string]Counts{}}
	written := Report{Cases: slices.DeleteFunc(slices.Clone(r.Cases), func(c Case) bool { return c.Class != scenario.Written })}
	for _, judged := range r.Rules {
		d.counts[judged.ID] = judged.Cases
		d.written[judged.ID] = written.count(func(id string) bool { return id == judged.ID })
	}
	var causes []Cause
	members := map[string][]Case{}
	for _, c := range r.Cases {
		if len(c.Broken) == 0 || c.Known {
			continue
		}
		cause := d.explain(c)
		if members[cause.Summary] == nil {
			causes = append(causes, cause)
		}
		members[cause.Summary] = append(members[cause.Summary], c)
	}
	for i := range causes {
		causes[i].gather(members[causes[i].Summary])
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(gravity(a.Status, b.Status), len(b.Cases)-len(a.Cases))
	})
	return causes
}

// gravity puts "failed" before "warned", as the alphabet does.
func gravity(a, b runner.Status) int { return cmp.Compare(a, b) }

func (d diagnosis) explain(c Case) Cause {
	switch {
	case !d.seen.contact:
		return Cause{Summary: "No request ever reached the fake web.", Detail: proxyAdvice}
	case !d.seen.https && d.seen.tunnelled[c.ID]:
		return Cause{Summary: "No https request ever got through.", Detail: trustAdvice}
	}
	root := d.root(c.Broken[0])
	if root == readsRobots && d.ignoresRobots() {
		return Cause{
			Rule: root, Summary: "It never asks for robots.txt before a page.",
			Detail: fmt.Sprintf("The origins saw %s, and no such check.", Plural(d.seen.pages, "page request")),
		}
	}
	n := d.counts[root]
	promise, _ := d.profile.Find(root)
	return Cause{
		Rule: root, Detail: promise.Statement,
		Summary: fmt.Sprintf("It breaks %s in %d of %s.", root, n.Failed+n.Warned, Plural(n.Judged(), "case")),
	}
}

func (d diagnosis) ignoresRobots() bool {
	return d.profile.Has(readsRobots) && d.seen.pages > 0 && !d.seen.robots
}

// root gives the most basic absent rule that a rule builds on, or else that rule.
func (d diagnosis) root(id string) string {
	promise, _ := rule.Find(id)
	for _, base := range promise.BuildsOn {
		if root := d.root(base); d.absent(root) {
			return root
		}
	}
	return id
}

// absent reports whether a rule seems not to be built at all. Even so it passes
// the cases in which it must not act, so a majority is enough.
func (d diagnosis) absent(id string) bool {
	n := d.written[id]
	return n.Failed+n.Warned > n.Passed || id == readsRobots && d.ignoresRobots()
}

func (cause *Cause) gather(cases []Case) {
	// The plainest examples are those of the fewest rules.
	slices.SortStableFunc(cases, func(a, b Case) int { return cmp.Or(gravity(a.Status, b.Status), len(a.Rules)-len(b.Rules)) })
	var knockOn, families []string
	cause.Status = cases[0].Status
	for _, c := range cases {
		if cause.Rule == "" || slices.Contains(c.Broken, cause.Rule) {
			cause.Cases = append(cause.Cases, c.ID)
		} else {
			knockOn, families = append(knockOn, c.ID), append(families, familyOf(c.Broken[0]))
		}
	}
	if len(knockOn) > 0 {
		slices.Sort(families)
		cause.Detail += fmt.Sprintf(" This may also explain %s of rules that build on it (%s).",
			Plural(len(knockOn), "broken case"), strings.Join(slices.Compact(families), ", "))
		cause.Cases = append(cause.Cases, knockOn...)
	}
}
