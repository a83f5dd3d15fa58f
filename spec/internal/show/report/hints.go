package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// productName finds the name with which a User-Agent begins, or that follows "compatible;".
var productName = regexp.MustCompile(`^(?:Mozilla/.*compatible; *)?([A-Za-z][\w-]+)`)

// hints suggest the flags that a run with broken cases seems to have missed.
func hints(run Run) []string {
	all := slices.Clone(run.Hints)
	agent := foreignAgent(run.Cases, run.Suite.Profile.Token)
	if name := productName.FindStringSubmatch(agent); name != nil && name[1] != "Mozilla" {
		all = append(all, fmt.Sprintf("It calls itself %.80q, and was judged as %s. For another crawler, give --profile rfc9309 --token %.64s, or its own --policy FILE.",
			agent, run.Suite.Profile.Token, name[1]))
	}
	return all
}

// foreignAgent gives a User-Agent of the target, unless any holds the token.
func foreignAgent(cases []outcome.Case, token string) (agent string) {
	for _, c := range cases {
		if c.Shown == nil {
			continue
		}
		for _, r := range c.Shown.History.Requests() {
			if r.IsConnect() {
				continue
			}
			if agent = r.Header.Get("User-Agent"); strings.Contains(strings.ToLower(agent), strings.ToLower(token)) {
				return ""
			}
		}
	}
	return agent
}
