// Package want edits a robots.txt until it says what its owner wants.
package want

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Policy says whether the crawlers of a purpose are welcome. Those of a
// purpose that it leaves out stay as they are.
type Policy map[crawler.Purpose]robots.Preference

var (
	purposes = map[string]crawler.Purpose{
		"search": crawler.Search, "training": crawler.Training, "user": crawler.User, "user-triggered": crawler.User,
	}
	answers = map[string]robots.Preference{"yes": robots.Yes, "no": robots.No}
)

// ParsePolicy reads pairs such as "search=yes,training=no,user=yes".
func ParsePolicy(text string) (Policy, error) {
	policy := Policy{}
	for pair := range strings.SplitSeq(strings.ToLower(text), ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, _ := strings.Cut(pair, "=")
		purpose, answer := purposes[strings.TrimSpace(key)], answers[strings.TrimSpace(value)]
		if purpose == "" || answer == robots.Unstated {
			return nil, fmt.Errorf("%q is not search, training or user, followed by =yes or =no", pair)
		}
		if earlier, ok := policy[purpose]; ok && earlier != answer {
			return nil, fmt.Errorf("%s is both yes and no", purpose)
		}
		policy[purpose] = answer
	}
	if len(policy) == 0 {
		return nil, errors.New("give pairs such as search=yes,training=no,user=yes")
	}
	return policy, nil
}

// String writes p as [ParsePolicy] reads it.
func (p Policy) String() string {
	var pairs []string
	for _, name := range []string{"search", "training", "user"} {
		if answer := p[purposes[name]]; answer != robots.Unstated {
			pairs = append(pairs, name+"="+answer.String())
		}
	}
	return strings.Join(pairs, ",")
}

// IsMet reports whether file treats c as p says.
func (p Policy) IsMet(c crawler.Crawler, file *robots.File) bool {
	group, _ := c.Group(file)
	switch p[c.Purpose] {
	case robots.Yes:
		return isWelcome(group, file.Named("*")) && !signalShutsOut(c, group)
	case robots.No:
		return IsClosed(group)
	}
	return true
}

// isWelcome reports whether a group lets its crawler into the site. If "*" is an allow-list, the rest of the
// site is private, so one open path is enough.
func isWelcome(group, star *robots.Group) bool {
	if IsAllowList(star) {
		return !IsClosed(group)
	}
	return group.Check("/").Allowed && !IsAllowList(group)
}

func signalShutsOut(c crawler.Crawler, group *robots.Group) bool {
	return c.ObeysSignals && (!group.AIInput("/").Allowed || !group.AIInput(unlisted).Allowed)
}
