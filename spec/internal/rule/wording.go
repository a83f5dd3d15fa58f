package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/judge/model/signature"
	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/policy"
)

// MaxAge is how long a copy of robots.txt may be used: the policy's cache, or
// else the 24 hours of RFC 9309.
func MaxAge(p policy.Policy) policy.Duration {
	return cmp.Or(p.Robots.Cache, policy.Duration(24*time.Hour))
}

// SettlesLongOutages reports whether a policy says what a long outage means. RFC 9309 leaves that open.
func SettlesLongOutages(p policy.Policy) bool {
	return p.Robots.OpenAfter != 0 || p.TurnsOff("robots.open_after")
}

// Words writes a time as a person would: "12 hours", "1 minute and 30 seconds".
func Words(d policy.Duration) string {
	rest := time.Duration(d)
	var parts []string
	for _, unit := range []struct {
		name        string
		size, least time.Duration
	}{
		{"day", 24 * time.Hour, 48 * time.Hour}, // people say "24 hours" and "36 hours"
		{"hour", time.Hour, time.Hour},
		{"minute", time.Minute, time.Minute},
		{"second", time.Second, time.Second},
	} {
		if rest < unit.least {
			continue
		}
		part := fmt.Sprintf("%d %s", rest/unit.size, unit.name)
		if rest/unit.size > 1 {
			part += "s"
		}
		parts, rest = append(parts, part), rest%unit.size
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return cmp.Or(strings.Join(parts, ""), "no time")
}

// Terms gives a policy's values as rules, cases and pages put them into words, by name.
func Terms(p policy.Policy) map[string]string {
	use := cmp.Or(p.Use, policy.AIInput)
	others := slices.DeleteFunc([]policy.Use{policy.Search, policy.AITrain, policy.AIInput}, func(u policy.Use) bool { return u == use })
	terms := map[string]string{
		"token": p.Token, "user_agent": p.UserAgent,
		"cache": Words(MaxAge(p)), "stale": Words(p.Robots.Stale), "open_after": Words(p.Robots.OpenAfter),
		"retry": Words(p.Robots.Retry), "retry_stale": Words(p.Robots.RetryStale), "max_delay": "any time",
		"signal": string(use), "signal_upper": strings.ToUpper(string(use)),
		"other_signal": string(others[0]), "third_signal": string(others[1]),
		"usage": optout.UsageLabel(use), "other_usage": optout.UsageLabel(others[0]),
	}
	if p.CrawlDelay != nil && p.CrawlDelay.Max != 0 {
		terms["max_delay"], terms["max_delay_seconds"] = Words(p.CrawlDelay.Max), fmt.Sprint(int(time.Duration(p.CrawlDelay.Max).Seconds()))
	}
	return terms
}

// gapsOf returns the replacer that fills the placeholders in the catalogue's prose.
func gapsOf(p policy.Policy) *strings.Replacer {
	terms := Terms(p)
	terms["publisher"], terms["up_to_the_cap"] = "NodionBot", ""
	if p.File() != "" {
		terms["publisher"] = p.Token
	}
	if p.CrawlDelay != nil && p.CrawlDelay.Max != 0 {
		terms["up_to_the_cap"] = ", up to " + terms["max_delay"]
	}
	if p.Signatures != nil {
		terms["key_directory"] = signature.Directory(p.Signatures.Agent)
	}
	var retries []string
	for _, gap := range []policy.Duration{p.Robots.Retry, p.Robots.RetryStale} {
		if gap != 0 {
			retries = append(retries, Words(gap))
		}
	}
	terms["retries"] = "the " + strings.Join(slices.Compact(retries), " or ")
	var pairs []string
	for name, value := range terms {
		pairs = append(pairs, "{"+name+"}", value)
	}
	return strings.NewReplacer(pairs...)
}

// Fill replaces the placeholders of a text, such as {token}, with a policy's values.
func Fill(text string, p policy.Policy) string { return gapsOf(p).Replace(text) }

func (r Rule) filled(gaps *strings.Replacer) Rule {
	r.Statement, r.Soft, r.Source = gaps.Replace(r.Statement), gaps.Replace(r.Soft), gaps.Replace(r.Source)
	return r
}
