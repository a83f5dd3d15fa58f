package rule

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/spec/policy"
)

// A Profile is the set of rules that follow from one policy.
type Profile struct {
	// Name is that of the built-in profile which the policy is, or extends.
	Name string
	// Token is the product token that robots.txt names the crawler by.
	Token string
	// Base names the profile whose cases this one inherits, if it has all of a case's rules.
	Base string
	// Paces allows a target to delay a call, or to answer "too_soon", for one cause or another.
	Paces bool
	// Summary says in a sentence or two whom the profile is for.
	Summary string
	// Policy holds the numbers and choices.
	Policy policy.Policy

	rules []Rule
	byID  map[string]*Rule
}

// For returns the profile of a policy. The error names the line of the policy
// that asks for something which the catalogue cannot give.
func For(p policy.Policy) (Profile, error) {
	if err := checkPromises(p); err != nil {
		return Profile{}, err
	}
	profile := Profile{
		Name: p.Extends, Token: p.Token, Summary: p.Summary, Policy: p,
		Paces: p.Paces || p.CrawlDelay != nil || p.BackOff,
	}
	if followsRFC(p) && p.Extends != policy.Standard {
		profile.Base = policy.Standard
	}
	gaps := gapsOf(p)
	for _, r := range promised(p) {
		profile.rules = append(profile.rules, restated(r, p).filled(gaps))
	}
	for _, own := range p.Rules {
		r := Rule{ID: own.ID, Level: Level(strings.ToUpper(own.Level)), Statement: own.Statement, Source: own.Source}
		if _, taken := FindFamily(r.Family()); taken {
			return Profile{}, p.Mistake(fmt.Sprintf("the family %q is built in; give the rule one of your own, as in acme.no-cookies", r.Family()), "rules."+r.ID)
		}
		profile.rules = append(profile.rules, r)
	}
	profile.byID = index(profile.rules)
	return profile, nil
}

// String names the profile, or the file of its policy, for a message.
func (p Profile) String() string {
	if file := p.Policy.File(); file != "" {
		return "policy " + file
	}
	return "profile " + p.Name
}

// Rules returns the profile's rules in reading order, each with the level and
// the wording that it has in this profile.
func (p Profile) Rules() []Rule { return slices.Clone(p.rules) }

// Find returns the rule with this id, as the profile states it.
func (p Profile) Find(ruleID string) (Rule, bool) {
	if r := p.byID[ruleID]; r != nil {
		return *r, true
	}
	return Rule{}, false
}

// Has reports whether the profile has a rule.
func (p Profile) Has(ruleID string) bool { return p.byID[ruleID] != nil }

// Level returns a rule's level in the profile, and whether the profile has the rule.
func (p Profile) Level(ruleID string) (Level, bool) {
	r, ok := p.Find(ruleID)
	return r.Level, ok
}

// Own returns the id of the vendor's rule that replaces a general rule in this profile, or else ruleID itself.
func (p Profile) Own(ruleID string) string {
	for i := range p.rules {
		if p.rules[i].StandsFor == ruleID {
			return p.rules[i].ID
		}
	}
	return ruleID
}

// LeftOut returns the ids of the rules that a policy file does not promise,
// although the default profile, or the one that it extends, does.
func (p Profile) LeftOut() []string {
	if p.Policy.File() == "" {
		return nil
	}
	base, _ := FindProfile(p.Name)
	var ids []string
	for _, r := range All() {
		if r.Graded() && !p.Has(r.ID) && (base.Has(r.ID) || Default().Has(r.ID)) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// WithToken returns the profile under another product token.
func (p Profile) WithToken(token string) (Profile, error) {
	if err := policy.CheckToken(token); err != nil {
		return p, err
	}
	p.Policy.Token = token
	return For(p.Policy)
}

// TakesToken reports whether the profile is for any crawler: it has no identity
// of its own, and borrows the default profile's token until it is given one.
func (p Profile) TakesToken() bool {
	base, _ := FindProfile(p.Name)
	return p.Policy.File() == "" && base.Token == Default().Token && base.Policy.UserAgent == ""
}

// Profiles returns every built-in profile, the default first.
func Profiles() []Profile { return slices.Clone(builtIn()) }

// Default returns the profile that applies where none is chosen.
func Default() Profile { return builtIn()[0] }

// FindProfile returns the built-in profile with this name.
func FindProfile(name string) (Profile, bool) {
	return find(builtIn(), func(p Profile) bool { return p.Name == name })
}

var builtIn = sync.OnceValue(func() []Profile {
	var profiles []Profile
	for _, name := range policy.Names() {
		profiles = append(profiles, embedded(policy.BuiltIn(name)))
	}
	return profiles
})

// embedded panics, since a mistake in a policy that is part of the program is a bug.
func embedded(p policy.Policy, err error) Profile {
	if err != nil {
		panic(err)
	}
	profile, err := For(p)
	if err != nil {
		panic(err)
	}
	return profile
}
