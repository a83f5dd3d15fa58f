package scenario

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fixtures"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

// BuiltIn holds the embedded cases, named by their path in the repository.
var BuiltIn = Folder{FS: builtInFiles{fixtures.FS}, Name: "fixtures"}

type builtInFiles struct{ fs.FS }

// A Query chooses the cases of a run. The zero value chooses all of profile nodionbot.
type Query struct {
	Profile string
	// Policy, if set, replaces Profile.
	Policy *policy.Policy
	// Token replaces the profile's product token, where the profile allows it.
	Token string
	// Rules holds rule ids and families, and Cases holds case ids and the ids of
	// tables. Where one is given, a case must match an entry of it.
	Rules, Cases []string
	// Folders add to the built-in cases.
	Folders []Folder
}

// A Suite is the answer to a Query.
type Suite struct {
	// Profile carries the token that the cases were read with.
	Profile rule.Profile
	// Cases are the chosen ones, and All are those of the whole profile.
	Cases, All []*Case
	// Rules holds the ids and families by which the cases were chosen, if they were.
	Rules []string
	// Witnesses are cases that are played only to give the model something to judge, when just the model's own
	// cases are chosen.
	Witnesses []*Case
	// Warnings name a policy that is laxer than RFC 9309, and each added case that the profile cannot play.
	Warnings []string
}

// Select loads the cases and chooses among them. To choose none is an error.
func (q Query) Select() (Suite, error) {
	profile, err := q.FindProfile()
	if err != nil {
		return Suite{}, err
	}
	all, err := LoadFor(profile, append([]Folder{BuiltIn}, q.Folders...)...)
	if err != nil {
		return Suite{}, err
	}
	warnings := append(profile.Policy.Warnings(), unplayable(all, profile)...)
	suite, err := q.Choose(profile, slices.DeleteFunc(all, func(c *Case) bool { return !c.In(profile) }))
	suite.Warnings = warnings
	return suite, err
}

// Choose picks the query's rules and cases from all the cases of a profile.
func (q Query) Choose(profile rule.Profile, all []*Case) (Suite, error) {
	chosen, err := narrow(profile, all, q.Rules, (*Case).Tests, "no case of %s tests a rule or family called %q; see `conformance list --rules`")
	if err != nil {
		return Suite{}, err
	}
	chosen, err = narrow(profile, chosen, q.Cases, (*Case).Named, "no chosen case of %s is called %q; see `conformance list`")
	if err != nil {
		return Suite{}, err
	}
	return Suite{Profile: profile, Cases: chosen, All: all, Rules: q.Rules}, nil
}

// unplayable returns a warning for each of the user's tables that names this profile, but tests a rule that the
// policy does not promise.
func unplayable(cases []*Case, profile rule.Profile) []string {
	var warnings []string
	for _, c := range cases {
		if !c.BuiltIn && !c.unrestricted && c.meantFor(profile) && !hasRules(profile, c.Rules) {
			warnings = append(warnings, fmt.Sprintf("%s: the case %s is left out, since not all of the rules %v are promised", c.Position, c.Table, c.Rules))
		}
	}
	return slices.Compact(warnings)
}

// FindProfile gives the chosen profile, with the chosen token.
func (q Query) FindProfile() (rule.Profile, error) {
	chosen := q.Policy
	if chosen == nil {
		builtIn, err := policy.BuiltIn(cmp.Or(q.Profile, policy.Default))
		if err != nil {
			return rule.Profile{}, err
		}
		chosen = &builtIn
	}
	profile, err := rule.For(*chosen)
	switch {
	case err != nil || q.Token == "" || strings.EqualFold(q.Token, profile.Token):
		return profile, err
	case q.Policy != nil:
		return profile, fmt.Errorf("the policy's token is %s; to change it, change the policy", profile.Token)
	case !profile.TakesToken():
		return profile, fmt.Errorf("the token of profile %s is always %s; another one needs profile %s, or a policy file", profile.Name, profile.Token, policy.Standard)
	}
	return profile.WithToken(q.Token)
}

// narrow keeps the cases that match one of the names, each of which must match a case.
func narrow(profile rule.Profile, cases []*Case, names []string, matches func(*Case, string) bool, noMatch string) ([]*Case, error) {
	if len(names) == 0 {
		return cases, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(cases, func(c *Case) bool { return matches(c, name) }) {
			return nil, fmt.Errorf(noMatch, profile, name)
		}
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return matches(c, name) })
	}), nil
}

// Tests reports whether the case names a rule, given by its id or its family.
func (c *Case) Tests(ruleOrFamily string) bool {
	return slices.ContainsFunc(c.Rules, func(id string) bool { return Covers(id)(ruleOrFamily) })
}

// Covers gives a test for whether a name, as a user typed it, is a rule's id or its family.
func Covers(id string) func(ruleOrFamily string) bool {
	return func(ruleOrFamily string) bool {
		name := strings.ToLower(strings.TrimSpace(ruleOrFamily))
		return id == name || strings.HasPrefix(id, name+".")
	}
}

// Named reports whether id is the case's own or its table's.
func (c *Case) Named(id string) bool {
	id = strings.ToLower(strings.TrimSpace(id))
	return id == c.ID || id == c.Table
}
