package access

import (
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

// Sample returns the most general path that a pattern matches: "/a/*" for "/a/". Its "*"
// is a plain character, which only a wildcard of another pattern matches.
func Sample(pattern string) string {
	if pattern[0] == '*' {
		pattern = "/" + pattern
	}
	if path, exact := strings.CutSuffix(pattern, "$"); exact || strings.HasSuffix(path, "*") {
		return path
	}
	return pattern + "*"
}

// overlap returns a path that fits two samples, if any does: "/blog/*.pdf" for "/blog/*" and "/*.pdf".
func overlap(a, b string) string {
	if !strings.Contains(a, "*") {
		return a
	}
	if !strings.Contains(b, "*") {
		return b
	}
	startA, middleA, endA := split(a)
	startB, middleB, endB := split(b)
	return longer(startA, startB) + middleA + middleB[1:] + longer(endA, endB)
}

// split cuts a sample before its first "*" and after its last.
func split(sample string) (start, middle, end string) {
	first, last := strings.Index(sample, "*"), strings.LastIndex(sample, "*")
	return sample[:first], sample[first : last+1], sample[last+1:]
}

func longer(a, b string) string {
	if robots.Length(b) > robots.Length(a) {
		return b
	}
	return a
}
