package outcome

import (
	"cmp"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// A Cause is the likely reason for some broken cases. Each case with a failure that is not known belongs to one.
type Cause struct {
	Kind CauseKind
	// Rule is empty for a mistake in the target's set-up.
	Rule string
	// Cases starts with the plainest of those that break Rule itself.
	Cases []Case
}

// A CauseKind says what is known of a cause.
type CauseKind int

const (
	// BrokenRule is a bug against one rule.
	BrokenRule CauseKind = iota
	// NoRobots is a target that never asks for robots.txt before a page.
	NoRobots
	// NoContact is a target of which no request reached the fake web.
	NoContact
	// NoTLS is a target that opened tunnels, and sent no request through any.
	NoTLS
)

const readsRobots = "robots.before-page"

// causes gives those that fail the run first, and then the likeliest.
func (r Run) causes() (causes []Cause) {
	failures := slices.DeleteFunc(slices.Clone(r.Cases), func(c Case) bool { return c.Outcome().State != Broken || c.Outcome().Known })
	if len(failures) == 0 {
		return nil
	}
	seen, tallies := observe(r.Cases), r.tallies(failures)
	for _, c := range failures {
		cause := r.explain(c, seen, tallies)
		at := slices.IndexFunc(causes, func(other Cause) bool { return other.Kind == cause.Kind && other.Rule == cause.Rule })
		if at < 0 {
			at, causes = len(causes), append(causes, cause)
		}
		causes[at].Cases = append(causes[at].Cases, c)
	}
	for _, cause := range causes {
		breaks := func(c Case) bool { return slices.Contains(c.Broken(), cause.Rule) }
		slices.SortStableFunc(cause.Cases, func(a, b Case) int {
			return cmp.Or(first(r.fails(a), r.fails(b)), first(breaks(a), breaks(b)), first(isWritten(a), isWritten(b)), len(a.Rules)-len(b.Rules))
		})
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		x, y := a.Cases[0], b.Cases[0]
		return cmp.Or(first(r.fails(x), r.fails(y)), first(a.Kind != BrokenRule, b.Kind != BrokenRule), likelierFirst(tallies[a.Rule], tallies[b.Rule]))
	})
	return causes
}

func isWritten(c Case) bool { return c.Class == scenario.Written }

func (r Run) fails(c Case) bool { return c.Outcome().Status(r.Strict) == Failed }

// first orders what is true before what is false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (r Run) explain(c Case, seen habits, tallies map[string]tally) Cause {
	switch {
	case !seen.contact:
		return Cause{Kind: NoContact}
	case !seen.https && seen.tunnelled[c.Case]:
		return Cause{Kind: NoTLS}
	case seen.pages && !seen.robots && slices.Contains(r.candidates(c), readsRobots):
		return Cause{Kind: NoRobots, Rule: readsRobots}
	}
	return Cause{Rule: r.likeliest(c, tallies)}
}
