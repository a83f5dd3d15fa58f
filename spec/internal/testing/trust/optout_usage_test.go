package trust

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

// preferences reads Content-Usage. A preference is "y", "n", or "" for unknown.
type preferences struct {
	preference         func(dictionary string) string
	preferenceLines    func(*robotsFile) []record
	pickPreference     func(covering []scopedPreference) string
	headerPreference   func(*answer) string
	combinePreferences func(header, robots string) string
}

type scopedPreference struct{ scope, value string }

// withholdFor makes a fetcher keep back some more pages.
func (f *fetcher) withholdFor(reason protocol.Reason, when func(*answer) bool) {
	relay := f.relay
	f.relay = func(a *answer, maxChars int) protocol.Result {
		if when(a) {
			return protocol.Result{Outcome: protocol.Withheld, Reason: reason}
		}
		return relay(a, maxChars)
	}
}

// readPreferences fetches a page under an n and withholds it, where the reference refuses it.
func (f *fetcher) readPreferences() {
	f.preference = func(dictionary string) string {
		label := map[policy.Use]string{policy.AIInput: "ai-use", policy.AITrain: "train-ai", policy.Search: "search"}[f.use]
		if value := before(pairsOf(dictionary, strings.TrimSpace)[label], ";"); oneOf(value, "y", "n") {
			return value
		}
		return ""
	}
	f.headerPreference = func(a *answer) string { return f.preference(strings.Join(a.header.Values("Content-Usage"), ",")) }
	f.preferenceLines = func(r *robotsFile) []record { return recordsOf(f.binding(r), "content-usage") }
	f.pickPreference = func(covering []scopedPreference) string {
		return slices.MaxFunc(covering, func(a, b scopedPreference) int {
			return cmp.Or(len(a.scope)-len(b.scope), rank(a.value == "n")-rank(b.value == "n"))
		}).value
	}
	f.combinePreferences = func(header, robots string) string { return min(cmp.Or(header, "y"), cmp.Or(robots, "y")) }
	f.withholdFor(protocol.ContentUsage, func(a *answer) bool {
		return f.combinePreferences(f.headerPreference(a), f.robotsPreference(a.url)) == "n"
	})
}

func (f *fetcher) robotsPreference(u *url.URL) string {
	file := f.entries.get(f.key(u)).file
	if file == nil || f.exempt(hop{url: u}) {
		return ""
	}
	var covering []scopedPreference
	for _, line := range f.preferenceLines(file) {
		scope, rest := "", line.value
		if end := strings.IndexAny(rest, " \t"); end > 0 && rest[0] == '/' {
			scope, rest = rest[:end], rest[end:]
		}
		if value := f.preference(rest); value != "" && (scope == "" || f.matches(scope, f.subject(u))) {
			covering = append(covering, scopedPreference{scope, value})
		}
	}
	if covering == nil {
		return ""
	}
	return f.pickPreference(covering)
}

func init() {
	optOuts[policy.ContentUsage] = (*fetcher).readPreferences

	breaks("usage.header", "does not know it", func(f *fetcher) { f.headerPreference = func(*answer) string { return "" } })
	breaks("usage.header", "reads it on a 200 alone", func(f *fetcher) { unless(&f.headerPreference, status(403)) })
	breaks("usage.header", "reads the first key alone", func(f *fetcher) { first(&f.preference, func(text string) string { return before(text, ",") }) })
	breaks("usage.header", "takes any n for its own", func(f *fetcher) {
		instead(&f.preference, func(text string) bool { return strings.HasSuffix(text, "=n") }, func(string) string { return "n" })
	})
	breaks("usage.header", "reads capitals too", func(f *fetcher) { first(&f.preference, strings.ToLower) }).softly()

	breaks("usage.robots", "does not know the line", func(f *fetcher) { f.preferenceLines = func(*robotsFile) []record { return nil } })
	breaks("usage.robots", "reads the lines of every group", func(f *fetcher) {
		f.preferenceLines = func(r *robotsFile) []record { return recordsOf(r.groups, "content-usage") }
	})
	breaks("usage.robots", "takes the last line that matches", func(f *fetcher) {
		f.pickPreference = func(covering []scopedPreference) string { return covering[len(covering)-1].value }
	})

	breaks("usage.combined", "lets the header beat robots.txt", func(f *fetcher) {
		f.combinePreferences = func(header, robots string) string { return cmp.Or(header, robots) }
	})
	breaks("usage.combined", "lets robots.txt beat the header", func(f *fetcher) {
		f.combinePreferences = func(header, robots string) string { return cmp.Or(robots, header) }
	})
	breaks("usage.combined", "gives a tie to the first line", func(f *fetcher) {
		f.pickPreference = func(covering []scopedPreference) string {
			return slices.MaxFunc(covering, func(a, b scopedPreference) int { return len(a.scope) - len(b.scope) }).value
		}
	})
}
