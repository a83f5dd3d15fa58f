package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// WhyNoVerdict says what keeps a run from passing, and what to do about it.
func WhyNoVerdict(run outcome.Run) string {
	o := run.Obstacles
	if o.Err != nil {
		return o.Err.Error()
	}
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	for _, group := range grouped(o.Cases, func(c outcome.Case) (string, string) { return string(c.Why.Reason), c.ID }) {
		cases := Plural(len(group.names), "case") + ": " + some(group.names, namesPerCause)
		switch why := group.first.Why; why.Reason {
		case outcome.Hung:
			add("the target hangs in %s\nIf it is only slow, raise --call-timeout or lower --jobs. To accept a hang, list its case in --known-failing, or --skip it", cases)
		case outcome.InDoubt:
			add("the timing stayed in doubt in %s\nLower --jobs, let the adapter answer too_soon, or --skip them", cases)
		default:
			add("the run could not play %s\n%s", cases, why.Detail)
		}
	}
	if o.Required != nil {
		add("the target lacks %s, which --require demands%s", joined(o.Required), remediesFor(o.Required))
	}
	if o.Recorded != nil {
		add("the target lacks %s, which it had when the known-failing file was written, so less was judged%s\n"+
			"To accept that, edit the file's line \"#: capabilities\"", joined(o.Recorded), remediesFor(o.Recorded))
	}
	if o.NothingJudged {
		add("every case was skipped")
	}
	if o.Rules != nil {
		add("%s could not be judged", Plural(len(o.Rules), "required rule"))
		for _, group := range grouped(o.Rules, func(r outcome.Outcome) (string, string) { return WhyNot(r.Why), r.Rule }) {
			add("  %s\n    %s", strings.Join(group.names, ", "), WhyNot(group.first.Why))
		}
		add("To leave a rule out, give --skip RULE. To judge only what can be judged, give --require none")
	}
	return strings.Join(parts, "\n")
}

// WhyNot says why a case or a rule was not judged.
func WhyNot(why outcome.Why) string { return newSkip(why).WhySkipped() }

func joined(needs []scenario.Need) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(needs), "[]"), " ", ", ")
}

func remediesFor(needs []scenario.Need) (lines string) {
	for _, need := range needs {
		lines += fmt.Sprintf("\n  %s takes %s", need, Remedy(need))
	}
	return lines
}

// A group is the names of the items that share a key, with the first such item.
type group[T any] struct {
	key   string
	first T
	names []string
}

// grouped gives the groups in the order of their first items.
func grouped[T any](items []T, describe func(T) (key, name string)) (groups []group[T]) {
	for _, item := range items {
		key, name := describe(item)
		at := slices.IndexFunc(groups, func(g group[T]) bool { return g.key == key })
		if at < 0 {
			at, groups = len(groups), append(groups, group[T]{key: key, first: item})
		}
		groups[at].names = append(groups[at].names, name)
	}
	return groups
}
