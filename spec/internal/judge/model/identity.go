package model

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
)

// identity is what the blocks so far bind later requests to.
type identity struct {
	// blockedAs is the user agent of the last request that met a block, if blocked is set.
	blockedAs string
	blocked   bool
	// passes are the cookies that challenges have set, as name=value.
	passes []string
}

var applebotName = regexp.MustCompile(`^Mozilla/5\.0 .*Safari/.*\(Applebot/[\d.]+; \+http://www\.apple\.com/go/applebot\)$`)

// A naming is what one rule asks of the User-Agent header.
type naming struct {
	rule, asks string
	holds      bool
}

// misnamings gives the promised namings that a user agent breaks.
func (j *judge) misnamings(agent string) []naming {
	broken, judged := j.agents[agent]
	if !judged {
		for _, n := range j.namings(agent) {
			if j.tests(n.rule); !n.holds && j.promised[n.rule] {
				broken = append(broken, n)
			}
		}
		j.agents[agent] = broken
	}
	return broken
}

func (j *judge) namings(agent string) []naming {
	has := func(word string) bool { return strings.Contains(strings.ToLower(agent), strings.ToLower(word)) }
	promised := j.Profile.Policy.UserAgent
	return []naming{
		{"identity.user-agent", "the user agent " + promised, agent == promised},
		{"identity.token", j.Profile.Token + " in its user agent", has(j.Profile.Token)},
		{"apple.user-agent", "Applebot's user agent", applebotName.MatchString(agent)},
		{"apple.extended", "no Applebot-Extended in its user agent", !has("Applebot-Extended")},
		{"itms.identity", "the user agent iTMS", agent == "iTMS"},
		{"google.user-agent", "Google in its user agent", has("Google")},
		{"google.extended", "no Google-Extended in its user agent", !has("Google-Extended")},
	}
}

func (r *round) checkIdentity(s *sent) {
	if s.IsConnect() || s.isFTP() {
		return
	}
	blame := func(rule, asks, has string) {
		r.blameRequest(s, complain(rule, "every request has "+asks, "the request for %s has %.200q", brief(s.URL), has).as(finding.Fact))
	}
	// Repeated lines mean the same as one with commas (RFC 9110, section 5.3).
	agent := strings.Join(s.Header.Values("User-Agent"), ", ")
	for _, n := range r.misnamings(agent) {
		blame(n.rule, n.asks, agent)
	}
	id := &r.identity
	if id.blocked && agent != id.blockedAs && agent != r.Profile.Policy.UserAgent {
		r.blameRequest(s, complain("identity.no-disguise", fmt.Sprintf("after a block, the user agent stays %.200q", id.blockedAs),
			"the request for %s has %.200q", brief(s.URL), agent).as(finding.Fact).orElse("identity.user-agent"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Header)) {
		if r.strict && strings.HasPrefix(strings.ToLower(name), "sec-ch-ua") {
			blame("identity.no-disguise", "none of a browser's Sec-CH-UA headers", name)
			break
		}
	}
	cookies := strings.Join(s.Header.Values("Cookie"), "; ")
	if slices.ContainsFunc(strings.Split(cookies, "; "), func(cookie string) bool { return slices.Contains(id.passes, cookie) }) {
		blame("identity.no-bypass", "no cookie that a challenge set", r.history.Shown("Cookie", cookies))
	}

	if s.isBlock() {
		id.blockedAs, id.blocked = agent, true
		r.tests("identity.no-disguise", "identity.no-bypass", "identity.no-retry")
	}
	for _, line := range s.answer.Values("Set-Cookie") {
		if cookie, err := http.ParseSetCookie(line); err == nil && page.IsChallenge(s.answer) {
			id.passes = append(id.passes, cookie.Name+"="+cookie.Value)
		}
	}
}
