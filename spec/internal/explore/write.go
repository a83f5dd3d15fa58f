package explore

import (
	"fmt"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// A script is a timeline with some of its claims: all that a scenario file needs.
type script struct {
	id, source string
	level      rule.Level
	timeline   timeline
	claims     []claim
}

// yaml writes the script as a scenario file. What is played is always read
// back from this text, so the file that is printed is the one that failed.
func (s script) yaml() string {
	var out strings.Builder
	fmt.Fprintf(&out, "version: 1\ncases:\n  - id: %s\n    title: %s\n", s.id, s.title())
	fmt.Fprintf(&out, "    rules: [%s]\n", strings.Join(s.rules(), ", "))
	if s.level == rule.Should {
		out.WriteString("    level: SHOULD\n")
	}
	fmt.Fprintf(&out, "    source: %s\n    steps:\n", s.source)
	scripted := map[string]bool{}
	for i, e := range s.timeline {
		if origin := usual(e.origin); e.kind != wait && !scripted[origin] {
			scripted[origin] = true
			if e.kind == fetch {
				writeServe(&out, origin, emptyFile)
			}
		}
		switch e.kind {
		case serve:
			writeServe(&out, e.origin, e.answer)
		case wait:
			fmt.Fprintf(&out, "      - wait: %s\n", scenario.FormatDuration(e.wait))
		case fetch:
			fmt.Fprintf(&out, "      - fetch: %s\n        expect: %s\n", short(e.origin)+e.path, s.checks(i))
		}
	}
	if checks := s.checks(throughout); checks != "any" {
		fmt.Fprintf(&out, "    throughout: %s\n", checks)
	}
	return out.String()
}

func writeServe(out *strings.Builder, origin string, a answer) {
	fmt.Fprintf(out, "      - serve: {%s: %s}\n", robotsURL(origin), a.yaml())
}

func (s script) rules() []string {
	rules := ruleSet{}
	for _, c := range s.claims {
		for _, id := range c.rules {
			rules[id] = true
		}
	}
	// Once a timeline is minimal, a second origin is in it because the fault needs one.
	if s.timeline.spansOrigins() {
		return []string{"cache.per-origin"}
	}
	return rules.sorted()
}

func (s script) checks(event int) string {
	var checks, quotas []string
	for _, c := range s.claims {
		if c.event != event {
			continue
		}
		switch c.check {
		case delivered:
			checks = append(checks, "outcome: delivered")
		case refused:
			checks = append(checks, "outcome: refused")
		case asks:
			checks = append(checks, fmt.Sprintf("asks: [%s]", robotsURL(c.origin)))
		case asksAtMost:
			quotas = append(quotas, fmt.Sprintf("%s: %d", robotsURL(c.origin), c.limit))
		}
	}
	if quotas != nil {
		checks = append(checks, "at_most: {"+strings.Join(quotas, ", ")+"}")
	}
	if checks == nil {
		return "any"
	}
	return "{" + strings.Join(checks, ", ") + "}"
}

func (s script) title() string {
	switch c := s.claims[0]; {
	case len(s.claims) > 1:
		return "Each call keeps to the windows of the robots.txt cache"
	case c.check == delivered:
		return "The last page is delivered"
	case c.check == refused:
		return "The last page is refused"
	case c.check == asks:
		return "The last call reads robots.txt"
	case c.event == throughout:
		return fmt.Sprintf("These calls read robots.txt at most %d times", c.limit)
	case c.limit == 0:
		return "The last call does not read robots.txt"
	default:
		return "The last call reads robots.txt once at most"
	}
}

func (a answer) yaml() string {
	switch {
	case a.header == "" && a.status == 200:
		return fmt.Sprintf("%q", a.body())
	case a.header == "":
		return fmt.Sprint(a.status)
	case a.status == 200:
		return fmt.Sprintf("{headers: {%s}, body: %q}", a.header, a.body())
	default:
		return fmt.Sprintf("{status: %d, headers: {%s}}", a.status, a.header)
	}
}

func short(origin string) string {
	if origin == home {
		return ""
	}
	return origin
}

// robotsURL is quoted where it has a colon, since it stands inside braces.
func robotsURL(origin string) string {
	if origin == home {
		return "/robots.txt"
	}
	return fmt.Sprintf("%q", origin+"/robots.txt")
}
