package vary

import (
	"iter"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

// scriptLists yields the case's opening web, and that of each step.
func scriptLists(c *scenario.Case) iter.Seq[*[]scenario.Script] {
	return func(yield func(*[]scenario.Script) bool) {
		for i, more := 0, yield(&c.Web); more && i < len(c.Steps); i++ {
			more = yield(&c.Steps[i].Serve)
		}
	}
}

// editAnswers offers every scripted answer to edit, and reports whether it changed any.
func editAnswers(c *scenario.Case, edit func(url string, a *scenario.Answer) bool) (changed bool) {
	for scripts := range scriptLists(c) {
		for _, script := range *scripts {
			for i := range script.Answers {
				changed = edit(script.URL, &script.Answers[i]) || changed
			}
		}
	}
	return changed
}

func anyAnswer(c *scenario.Case, fits func(scenario.Answer) bool) bool {
	return editAnswers(c, func(_ string, a *scenario.Answer) bool { return fits(*a) })
}

func anyCall(c *scenario.Case, fits func(scenario.Step, scenario.Call) bool) bool {
	return slices.ContainsFunc(c.Steps, func(s scenario.Step) bool {
		return slices.ContainsFunc(s.Calls, func(call scenario.Call) bool { return fits(s, call) })
	})
}

func anyTraffic(c *scenario.Case, fits func(scenario.Traffic) bool) bool {
	return fits(c.Throughout) || slices.ContainsFunc(c.Steps, func(s scenario.Step) bool { return fits(s.Traffic) })
}

func redirects(a scenario.Answer) bool { return a.Status/100 == 3 }

// isTimed reports whether an answer takes real time, or moves the clock.
func isTimed(a scenario.Answer) bool {
	return a.Hold || a.Takes > 0 || strings.HasPrefix(string(a.Fault), "stall")
}

func hasSequence(c *scenario.Case) bool {
	for scripts := range scriptLists(c) {
		if slices.ContainsFunc(*scripts, func(s scenario.Script) bool { return len(s.Answers) > 1 }) {
			return true
		}
	}
	return false
}

func asksForRobots(c *scenario.Case) bool {
	return anyCall(c, func(_ scenario.Step, call scenario.Call) bool { return strings.Contains(call.URL, "/robots.txt") })
}

// isEnclosed reports whether a case checks which hosts are requested, or the gaps between requests. Extra calls
// would upset those checks.
func isEnclosed(c *scenario.Case) bool {
	return anyTraffic(c, func(t scenario.Traffic) bool { return t.Confined || t.MinGap+t.MaxGap > 0 })
}

// wholeText gives a body that is nothing but text in UTF-8.
func wholeText(a *scenario.Answer) (string, bool) {
	var text strings.Builder
	for _, part := range a.Body {
		if part.Bytes != nil || part.Times+part.Total > 0 {
			return "", false
		}
		text.WriteString(part.Text)
	}
	return text.String(), a.Charset == nil
}

// openSite lets the case's calls through to another origin.
func openSite(c *scenario.Case, origin string) {
	c.Web = append(c.Web, scenario.Script{URL: origin + "/robots.txt", Answers: []scenario.Answer{textAnswer("")}})
}

func textAnswer(body string) scenario.Answer {
	return scenario.Answer{Status: 200, Header: map[string][]string{"Content-Type": {"text/plain"}}, Body: []scenario.Part{{Text: body}}}
}

func redirectTo(url string) scenario.Answer {
	return scenario.Answer{Status: 302, Header: map[string][]string{"Location": {url}}}
}

// The sizes to which cases are padded. Each is just above a round number that a fetcher is likely to
// use as a limit.
const (
	many       = 1100
	mostRules  = 36_000
	mostBlocks = 11_000
	longLine   = 100_000
	largeBody  = 3 << 20
	repeats    = 24
	// manyHeaders leaves room for an answer's own, within the 50 that any client takes.
	manyHeaders = 40
)

func beginsWithDelivery(c *scenario.Case) bool {
	first := slices.IndexFunc(c.Steps, func(s scenario.Step) bool { return s.Calls != nil })
	return c.Steps[first].Calls[0].Expect.Outcome == protocol.Delivered // every case has a call, if only its control
}
