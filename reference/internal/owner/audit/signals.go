package audit

import (
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// checkSignals lists the Content-Signal and Content-Usage lines, and finds those that do less than they seem to.
func (a *auditor) checkSignals() {
	file := a.source.Tolerant
	group, _ := crawler.NodionBot.Group(file)
	own := group.Records()
	binds := func(r robots.Record) bool {
		_, ok := slices.BinarySearchFunc(own, r.Line.Number, func(o robots.Record, n int) int { return o.Line.Number - n })
		return ok && r.Kind == robots.ContentSignal
	}
	const (
		orphan      = "A signal above the first User-agent line binds nobody."
		emptySignal = "A Content-Signal sets none of search, ai-input and ai-train to yes or no."
		emptyUsage  = "A Content-Usage sets none of search, ai-use and train-ai to y or n. It takes lower case, and commas between the pairs."
		aiUse       = "NodionBot does not obey Content-Usage lines. To say ai-use=n to it, add Content-Signal: ai-input=no."
		otherUsage  = "NodionBot does not obey Content-Usage lines."
	)
	lines := map[string][]robots.Record{}
	inGroup := false
	for _, r := range file.Records() {
		inGroup = inGroup || r.Kind == robots.UserAgent
		s, ok := want.ParseSignal(r)
		if !ok {
			continue
		}
		isUsage, isEmpty := r.Kind == robots.ContentUsage, s == robots.Signal{Path: s.Path}
		a.Signals = append(a.Signals, Signal{cite(r.Line), isUsage, s.Path, s.Search.String(), s.AIInput.String(), s.AITrain.String(), binds(r)})
		problem := ""
		switch {
		case !inGroup:
			problem = orphan
		case isEmpty && isUsage:
			problem = emptyUsage
		case isEmpty:
			problem = emptySignal
		case isUsage && s.AIInput == robots.No:
			problem = aiUse
		case isUsage:
			problem = otherUsage
		}
		lines[problem] = append(lines[problem], r)
	}
	for _, problem := range []string{orphan, emptySignal, emptyUsage, aiUse, otherUsage} {
		if len(lines[problem]) > 0 {
			a.find(Warning, signalIgnored, lines[problem], "%s", problem)
		}
	}
}

func (a *auditor) checkHiddenSignals() {
	file := a.source.Tolerant
	group, token := crawler.NodionBot.Group(file)
	if token == "*" || want.IsClosed(group) || a.options.Want[crawler.User] != robots.Unstated {
		return
	}
	namesAIInput := func(r robots.Record) bool { return aiInput(r) != robots.Unstated }
	hidden := filter(file.Named("*").Records(), func(r robots.Record) bool { return aiInput(r) == robots.No })
	if len(hidden) > 0 && !slices.ContainsFunc(group.Records(), namesAIInput) {
		a.find(Warning, signalHidden, hidden, "NodionBot has its own group, so it does not obey the ai-input=no of *.")
	}
}

func aiInput(r robots.Record) robots.Preference {
	if r.Kind != robots.ContentSignal {
		return robots.Unstated
	}
	return robots.ParseSignal(r.Value).AIInput
}
