package trust

import (
	"net/url"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

const trainingToken = "__usage_ai-training"

// training reads the group that speaks to all who train.
type training struct {
	trainingGroups func(*robotsFile) []group
	barsTraining   func(*robotsFile, *url.URL) bool
}

// heedTraining fetches a page that is closed to training and withholds it, where the reference refuses it.
func (f *fetcher) heedTraining() {
	f.trainingGroups = func(r *robotsFile) []group { return f.groupsFor(r, trainingToken) }
	f.barsTraining = func(r *robotsFile, u *url.URL) bool { return !f.allows(f.trainingGroups(r), u) }
	f.withholdFor(protocol.TrainingToken, func(a *answer) bool {
		file := f.entries.get(f.key(a.url)).file
		return file != nil && !f.exempt(a.hop) && f.barsTraining(file, a.url)
	})
}

func trainingGroupsNamed(fits func(name string) bool) change {
	return func(f *fetcher) {
		f.trainingGroups = func(r *robotsFile) []group {
			return keep(r.groups, func(g group) bool { return slices.ContainsFunc(g.agents, fits) })
		}
	}
}

func init() {
	optOuts[policy.TrainingToken] = (*fetcher).heedTraining

	breaks("training.group", "does not know it", trainingGroupsNamed(func(string) bool { return false }))
	breaks("training.group", "minds letter case", trainingGroupsNamed(func(name string) bool { return name == trainingToken }))
	breaks("training.group", "reads its first group alone", func(f *fetcher) {
		then(&f.trainingGroups, func(_ *robotsFile, groups []group) []group { return groups[:min(1, len(groups))] })
	})
	breaks("training.group", "merges it with the group that binds the crawler", func(f *fetcher) {
		then(&f.trainingGroups, func(r *robotsFile, groups []group) []group { return slices.Concat(groups, f.binding(r)) })
	})
	breaks("training.group", "lets any Disallow in it beat a longer Allow", func(f *fetcher) {
		f.barsTraining = func(r *robotsFile, u *url.URL) bool {
			return slices.ContainsFunc(recordsOf(f.trainingGroups(r), "disallow"), func(line record) bool { return f.matches(line.value, f.subject(u)) })
		}
	})

	breaks("training.no-preference", "falls back to *", func(f *fetcher) {
		f.trainingGroups = func(r *robotsFile) []group { return f.firstNamed(r, trainingToken, "*") }
	})
	breaks("training.no-preference", "takes a longer name for it", trainingGroupsNamed(func(name string) bool {
		return strings.HasPrefix(strings.ToLower(name), trainingToken)
	}))
	breaks("training.no-preference", "takes the group's presence for a no", func(f *fetcher) {
		f.barsTraining = func(r *robotsFile, _ *url.URL) bool { return len(f.trainingGroups(r)) > 0 }
	})

	breaks("training.not-access", "takes it for its own group where it has none", func(f *fetcher) {
		f.binding = func(r *robotsFile) []group { return f.firstNamed(r, f.token, trainingToken, "*") }
	})
	breaks("training.not-access", "adds its rules to those for fetching", func(f *fetcher) {
		then(&f.binding, func(r *robotsFile, groups []group) []group { return slices.Concat(groups, f.trainingGroups(r)) })
	})

	breaks("group.named", "obeys the training token although it does not train", (*fetcher).heedTraining).in("nodionbot")
}

var _ = DescribeTable("A crawler keeps the training token if it", Label("variants"), func(ctx SpecContext, differs change) {
	p := profile("ai-training")
	expectPass(ctx, changed(differs), p, wholeRun(p, "training"))
},
	Entry("refuses the page as disallowed", func(f *fetcher) {
		refuse := f.robotsGate(protocol.RobotsDisallow, f.barsTraining)
		f.gates = append(f.gates, &refuse)
	}),
	Entry("lets its own group override the token", func(f *fetcher) {
		unless(&f.trainingGroups, func(r *robotsFile) bool { return len(f.groupsFor(r, f.token)) > 0 })
	}),
)
