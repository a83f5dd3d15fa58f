package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

var (
	uses    = []Use{AIInput, AITrain, Search}
	optOuts = []OptOut{ContentSignal, TDM, TDMRep, ContentUsage, NoAI, TrainingToken}
)

const (
	maxWindow    = Duration(365 * day)
	maxUserAgent = 512

	// What RFC 9309 names in sections 2.4 and 2.3.1.4.
	rfcCache      = Duration(day)
	rfcLongOutage = Duration(30 * day)
)

// Mistake returns an error that names the file, and the line of the first of the
// keys that the file itself has. A key is written as in "robots.cache".
func (p Policy) Mistake(cause string, keys ...string) error {
	if p.file == "" {
		return errors.New("policy: " + cause)
	}
	at := yamltree.Position{File: p.file, Line: 1}
	for _, key := range slices.Backward(keys) {
		if line, ok := p.lines[key]; ok {
			at.Line = line
		}
	}
	return &yamltree.Error{Position: at, Cause: cause}
}

// Check returns the first way in which a policy is wrong or contradicts itself.
// [Load] and [Parse] call it; call it on a policy that came as JSON.
func (p Policy) Check() error {
	for _, check := range []func() error{p.checkIdentity, p.checkWindows, p.checkOptOuts, p.checkSignatures} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (p Policy) checkIdentity() error {
	if err := CheckToken(p.Token); err != nil {
		return p.Mistake(err.Error(), "token")
	}
	if len(p.UserAgent) > maxUserAgent || strings.ContainsFunc(p.UserAgent, func(r rune) bool { return r < ' ' || r > '~' }) {
		return p.Mistake(fmt.Sprintf("user_agent must be one line of plain ASCII, of up to %d characters", maxUserAgent), "user_agent")
	}
	prose := [][2]string{{"contact", p.Contact}, {"summary", p.Summary}}
	for _, r := range p.Rules {
		prose = append(prose, [2]string{"rules." + r.ID, r.Statement + r.Source})
	}
	for _, text := range prose {
		if strings.ContainsFunc(text[1], unicode.IsControl) {
			return p.Mistake(text[0]+" has a control character", text[0])
		}
	}
	return nil
}

func (p Policy) checkWindows() error {
	r := p.Robots
	for _, w := range []struct {
		key   string
		value Duration
	}{
		{"robots.cache", r.Cache}, {"robots.stale", r.Stale}, {"robots.retry", r.Retry},
		{"robots.retry_stale", r.RetryStale}, {"robots.open_after", r.OpenAfter},
	} {
		if w.value > maxWindow {
			return p.Mistake(fmt.Sprintf("%s is %s, and may be %s at most", w.key, w.value, maxWindow), w.key)
		}
	}
	switch {
	case p.CrawlDelay != nil && p.CrawlDelay.Max > Duration(day):
		return p.Mistake("crawl_delay.max may be 1d at most; write null for no cap", "crawl_delay.max")
	case r.Stale != 0 && r.Stale < r.Cache:
		return p.Mistake(fmt.Sprintf("robots.stale (%s) is shorter than robots.cache (%s), so a copy would stop ruling before it is due to be read again",
			r.Stale, r.Cache), "robots.stale", "robots.cache")
	case r.OpenAfter != 0 && r.OpenAfter < r.Stale:
		return p.Mistake(fmt.Sprintf("robots.open_after (%s) is shorter than robots.stale (%s), so an outage would count as no robots.txt while an earlier copy still rules",
			r.OpenAfter, r.Stale), "robots.open_after", "robots.stale")
	case r.RetryStale != 0 && r.Stale == 0:
		return p.Mistake("robots.retry_stale is the gap while an earlier copy rules, but without robots.stale none does", "robots.retry_stale")
	}
	return nil
}

func (p Policy) checkOptOuts() error {
	for _, o := range p.OptOuts {
		if !slices.Contains(optOuts, o) {
			return p.Mistake(fmt.Sprintf("%.40q is not one of %v", o, optOuts), "opt_outs")
		}
	}
	if !slices.Contains(uses, p.Use) && (p.Use != "" || p.Honours(ContentSignal) || p.Honours(ContentUsage)) {
		return p.Mistake(fmt.Sprintf("which signals concern the bot depends on `use`; set it to one of %v", uses), "use", "opt_outs")
	}
	return nil
}

// Warnings says where the policy is laxer than RFC 9309 or than it looks, each with its file and line.
func (p Policy) Warnings() []string {
	var warnings []string
	warn := func(cause string, keys ...string) { warnings = append(warnings, p.Mistake(cause, keys...).Error()) }
	if p.Robots.Cache > rfcCache {
		warn(fmt.Sprintf("robots.cache is %s, but RFC 9309 (section 2.4) says that a copy should not be used for more than 24 hours",
			p.Robots.Cache), "robots.cache")
	}
	if p.Robots.OpenAfter != 0 && p.Robots.OpenAfter < rfcLongOutage {
		warn(fmt.Sprintf("robots.open_after is %s, but RFC 9309 (section 2.3.1.4) opens a site only after a long outage, such as 30 days",
			p.Robots.OpenAfter), "robots.open_after")
	}
	if p.UserAgent != "" && !strings.Contains(strings.ToLower(p.UserAgent), strings.ToLower(p.Token)) {
		warn(fmt.Sprintf("the user agent %q lacks the token %s, but RFC 9309 (section 2.2.1) says that it should hold it",
			p.UserAgent, p.Token), "user_agent", "token")
	}
	if slices.Contains(p.OptOuts, TrainingToken) && !p.Honours(TrainingToken) && !p.Inherits("opt_outs") {
		warn("training-token is left out, since it binds only a bot with `use: ai-train`", "opt_outs")
	}
	return warnings
}
