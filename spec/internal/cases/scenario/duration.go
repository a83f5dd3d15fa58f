package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

// never is the length of a window that does not end. No sum of real times comes near half of it.
const never = 200 * 365 * 24 * time.Hour

// windowsOf gives the names that a time may be written with.
func windowsOf(p policy.Policy) map[string]time.Duration {
	maxDelay := never
	if p.CrawlDelay != nil {
		maxDelay = cmp.Or(time.Duration(p.CrawlDelay.Max), never)
	}
	return map[string]time.Duration{
		"cache": time.Duration(rule.MaxAge(p)), "stale": time.Duration(p.Robots.Stale),
		"retry": time.Duration(p.Robots.Retry), "retry_stale": time.Duration(p.Robots.RetryStale),
		"open_after": cmp.Or(time.Duration(p.Robots.OpenAfter), never), "max_delay": maxDelay,
	}
}

// term matches one signed term of a time, such as "-1s", "+cache", "+min(30s,max_delay)" or "+cache/2".
var term = regexp.MustCompile(`^([+-])(?:min\((\w+),(\w+)\)|(\w+))(?:/([1-9]\d?))?`)

// evaluate works out a time such as "cache - 1s" or "min(30s, max_delay) / 2",
// and reports whether it depends on the policy.
func evaluate(text string, p policy.Policy) (total time.Duration, depends bool, err error) {
	windows := windowsOf(p)
	malformed := fmt.Errorf("expected a duration in whole seconds, such as 30d, 23h59m59s or cache - 1s, found %.40q", text)
	operand := func(word string) time.Duration {
		if window, named := windows[word]; named {
			depends = true
			return window
		}
		var literal policy.Duration
		if literal.UnmarshalText([]byte(word)) != nil {
			err = malformed
		}
		return time.Duration(literal)
	}
	for rest := "+" + strings.ToLower(strings.Join(strings.Fields(text), "")); rest != ""; {
		match := term.FindStringSubmatch(rest)
		if match == nil {
			return 0, false, malformed
		}
		rest = rest[len(match[0]):]
		value := min(operand(cmp.Or(match[2], match[4])), operand(cmp.Or(match[3], match[4])))
		if parts, _ := strconv.Atoi(match[5]); parts > 0 && value < never {
			value = (value / time.Duration(parts)).Truncate(time.Second)
		}
		if match[1] == "-" { // either way the sum is clamped, so that it cannot overflow
			total = max(total, value-never) - value
		} else {
			total = min(total, never-value) + value
		}
	}
	return total, depends, err
}

// duration reads a time. If the policy's values make it zero or endless, the case is marked as moot
// and left out.
func (d *decoder) duration(n *node) time.Duration {
	value, depends, err := evaluate(d.Text(n), d.under.Policy)
	switch meaningless := value <= 0 || value > never/2; {
	case err != nil:
		d.Fail(n, "%v", err)
	case meaningless && !depends:
		d.Fail(n, "%s is not a time above zero and within 100 years", n.Describe())
	case meaningless:
		d.moot = true
		return time.Second
	}
	return value
}

// FormatDuration writes whole seconds as a scenario does: 1d2h3s.
func FormatDuration(d time.Duration) string { return policy.Duration(d).String() }
