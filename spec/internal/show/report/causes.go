package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// A Cause is the likely reason for some broken cases. Each case that is
// broken, and not known to be, belongs to one.
type Cause struct {
	// Rule is empty for a mistake in the target's set-up.
	Rule    string `json:"rule,omitempty"`
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
	// Status is Failed if that of any case is.
	Status outcome.Status `json:"status"`
	// Cases starts with those that break Rule itself.
	Cases []string `json:"cases"`
}

func (r *Report) describeCause(found outcome.Cause) Cause {
	cause := Cause{Rule: found.Rule, Status: found.Cases[0].Outcome().Status(r.Strict)}
	switch found.Kind {
	case outcome.NoContact:
		cause.Summary = "No request ever reached the fake web."
		cause.Detail = "Either it fetches nothing, or its proxy setting is wrong. `conformance doctor` tells which."
	case outcome.NoTLS:
		cause.Summary = "No https request ever got through."
		cause.Detail = "It opened tunnels, but sent no request through any. Check that it trusts the fake web's CA: " +
			"an instance's \"ca_pem\" or, for a command, the file in SSL_CERT_FILE."
	case outcome.NoRobots:
		cause.Summary = "It never asks for robots.txt before a page."
		cause.Detail = "The origins saw requests for pages, and no such check."
	case outcome.BrokenRule:
		broken, _ := r.Rule(found.Rule)
		cause.Summary = fmt.Sprintf("It breaks %s in %d of %s.", broken.ID, broken.Cases.Failed+broken.Cases.Warned, Plural(broken.Cases.Judged(), "case"))
		cause.Detail = broken.Statement
	}
	var knockOn []string
	for _, c := range found.Cases {
		cause.Cases = append(cause.Cases, c.ID)
		if broken := c.Broken(); cause.Rule != "" && !slices.Contains(broken, cause.Rule) {
			knockOn = append(knockOn, familyOf(broken[0]))
		}
	}
	if knockOn != nil {
		cause.Detail += fmt.Sprintf(" This may also explain %s of other rules (%s).",
			Plural(len(knockOn), "broken case"), strings.Join(slices.Compact(slices.Sorted(slices.Values(knockOn))), ", "))
	}
	return cause
}
