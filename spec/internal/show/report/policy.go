package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

// IsOf reports whether the run went by a profile's promises. Words that promise nothing may differ.
func (r *Report) IsOf(profile rule.Profile) bool {
	ran, _ := policy.BuiltIn(r.Profile) // an unknown name gives a policy that equals none
	ran, wanted := *cmp.Or(r.Policy, &ran), profile.Policy
	ran.Token, ran.Summary, ran.Contact = r.Token, wanted.Summary, wanted.Contact
	// The report may predate this opt-out, which the same policy file has since inherited. It still matches, and
	// just has no verdict on those rules.
	if wanted.Inherits("opt_outs") && !slices.Contains(ran.OptOuts, policy.TrainingToken) {
		wanted.OptOuts = slices.DeleteFunc(slices.Clone(wanted.OptOuts), func(o policy.OptOut) bool { return o == policy.TrainingToken })
	}
	a, _ := json.Marshal(ran) // no field of a policy can fail to be written
	b, _ := json.Marshal(wanted)
	return bytes.Equal(a, b)
}

// Promises names what the run went by.
func (r *Report) Promises() string {
	if r.Policy != nil {
		return "the policy of " + r.Token
	}
	return "profile " + r.Profile
}

// LeftOutWords lists the rules that the policy does not promise. A family that is left out whole is named once.
func (r *Report) LeftOutWords() string {
	var names []string
	promised := r.judgedBy.Rules()
	for _, id := range r.LeftOut {
		if family := familyOf(id); !slices.ContainsFunc(promised, func(kept rule.Rule) bool { return kept.Family() == family }) {
			id = family + ".*"
		}
		names = append(names, id)
	}
	return strings.Join(slices.Compact(names), ", ")
}
