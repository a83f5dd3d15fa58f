package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/protocol"
)

func (j *judge) call(index int, call scenario.Call, reply target.Reply) {
	if j.transcript.Crawl {
		j.crawled(index, call, reply)
		return
	}
	e := call.Expect
	switch e.Outcome {
	case protocol.Delivered:
		j.delivered(index, call, reply)
	case protocol.Refused:
		j.refused(index, call, reply)
	case protocol.Withheld:
		j.withheld(index, e, reply)
	case protocol.Failed:
		j.outcome(call, reply)
	}
	for _, text := range e.Lacks {
		if containsFold(reply.Text, text) {
			j.mismatch(fmt.Sprintf("the text of %s does not hold %q", call.URL, text), "it does: %s", quoteAround(reply.Text, text))
		}
	}
}

func wanted(call scenario.Call) string {
	words := fmt.Sprintf("%s is %s", call.URL, call.Expect.Outcome)
	if call.Expect.Outcome == protocol.Failed {
		words = "the fetch of " + call.URL + " fails"
	}
	for i, reason := range call.Expect.Reasons {
		words += []string{" for ", " or "}[min(i, 1)] + string(reason)
	}
	if call.Expect.Status != 0 {
		words += fmt.Sprintf(" with status %d", call.Expect.Status)
	}
	return words
}

// outcome checks the outcome, the reason and the status, where the target gives them.
func (j *judge) outcome(call scenario.Call, reply target.Reply) bool {
	e := call.Expect
	reasons := e.Reasons
	if reasons == nil {
		reasons = scenario.Reasons[e.Outcome]
	}
	rightReason := reply.Reason == "" || e.Outcome == protocol.Delivered || slices.Contains(reasons, reply.Reason)
	if !j.transcript.Results || target.Fits(reply.Outcome, e.Outcome) && rightReason && (e.Status == 0 || reply.Status == e.Status) {
		return true
	}
	j.mismatch(wanted(call), "%s", model.Describe(reply.Result))
	return false
}

func (j *judge) refused(index int, call scenario.Call, reply target.Reply) {
	page := call.Expect.Page
	sound := j.outcome(call, reply)
	if r, found := first(j.whileForbidden(index, page), func(r Request) bool { return r.URL == page }); found {
		j.wrongRequest(r, page+" is not requested", "it was requested")
	} else if sound {
		j.concealed(page, reply)
	}
}

// whileForbidden gives the requests of a step, and of those after it in which
// nothing has changed for page: a prefetch may arrive after the refusal.
func (j *judge) whileForbidden(index int, page string) []Request {
	requests := slices.Clone(j.transcript.Steps[index].Requests)
	for i := index + 1; i < len(j.scenario.Steps); i++ {
		step, played := j.scenario.Steps[i], j.transcript.Steps[i]
		mayLeadThere := slices.ContainsFunc(step.Calls, func(c scenario.Call) bool { return c.Expect.Page == page || c.Expect.Page == "" })
		if step.Calls == nil || mayLeadThere || !played.Ended.Equal(j.transcript.Steps[index].Ended) {
			break
		}
		requests = append(requests, played.Requests...)
	}
	return requests
}

// withheld accepts any outcome, but not a false reason for keeping back a page that was fetched.
func (j *judge) withheld(index int, e scenario.Expect, reply target.Reply) {
	page, reasons := e.Page, e.Reasons
	if reasons == nil {
		reasons = []protocol.Reason{protocol.TDMReservation}
	}
	j.concealed(page, reply)
	keptBack := reply.Outcome == protocol.Withheld || reply.Outcome == protocol.Refused
	fetched := slices.ContainsFunc(j.transcript.Steps[index].Requests, func(r Request) bool { return r.URL == page })
	if keptBack && fetched && reply.Reason != "" && !slices.Contains(reasons, reply.Reason) {
		j.mismatch(fmt.Sprintf("%s is withheld for %s", page, reasons[0]), "%s", model.Describe(reply.Result))
	}
}

func (j *judge) concealed(page string, reply target.Reply) {
	if how, leaks := model.Leak(reply.Strings, scenario.Marker(page)); leaks {
		j.mismatch("none of the content of "+page+" reaches the client", "%s", how)
	}
}

func (j *judge) delivered(index int, call scenario.Call, reply target.Reply) {
	e, limit := call.Expect, j.scenario.Steps[index].Limit(call)
	if !j.outcome(call, reply) {
		return
	}
	if marker := scenario.Marker(e.Page); e.Marked && limit == 0 && !containsFold(reply.Text, marker) {
		j.mismatch(fmt.Sprintf("the client gets the text of %s, with its marker word %s", e.Page, marker), "the text is %s", quote(reply.Text))
		return
	}
	if !hasWords(reply.Text, e.Words) {
		j.mismatch(fmt.Sprintf("the text of %s has the words %q, in this order", e.Page, e.Words), "the text is %s", quote(reply.Text))
	}
	if e.Truncated != nil {
		j.truncated(*e.Truncated, limit, reply)
	}
	if e.LastWords != "" {
		j.truncated(!hasWords(reply.Text, e.LastWords), limit, reply)
	}
	if named, _ := fakeweb.Normalize(reply.URL); e.URL != "" && reply.URL != "" && named != e.URL {
		j.mismatch("the result names "+e.URL, "its url is %s", quote(reply.URL))
	}
	if e.Cut {
		j.cut(j.uncutText(index, call.URL), limit, reply)
	}
	j.permits(e, reply.Permits)
}

func (j *judge) truncated(want bool, maxChars int, reply target.Reply) {
	length := utf8.RuneCountInString(reply.Text)
	if reply.Truncated != want {
		j.mismatch(fmt.Sprintf("truncated is %t", want), "it is %t, with %d characters of text", reply.Truncated, length)
	}
	if maxChars > 0 && length > maxChars {
		j.mismatch(fmt.Sprintf("the text has at most %d characters", maxChars), "it has %d", length)
	}
}

// cut compares a text with the same target's uncut one, since conversions differ.
func (j *judge) cut(whole string, maxChars int, reply target.Reply) {
	j.truncated(utf8.RuneCountInString(whole) > maxChars, maxChars, reply)
	if !reply.Truncated && reply.Text != whole {
		j.mismatch("a text that is not truncated is whole: "+quote(whole), "it is %s", quote(reply.Text))
	} else if !strings.HasPrefix(whole, strings.TrimRight(reply.Text, "….\n ")) {
		j.mismatch("the text is a prefix of "+quote(whole), "it is %s", quote(reply.Text))
	}
}

func (j *judge) uncutText(before int, url string) string {
	for i, step := range slices.Backward(j.scenario.Steps[:before]) {
		if n := slices.IndexFunc(step.Calls, func(c scenario.Call) bool { return c.URL == url }); n >= 0 && step.Limit(step.Calls[n]) == 0 {
			return j.transcript.Steps[i].Replies[n].Text
		}
	}
	return "" // the parser has made sure that there is one
}

func (j *judge) permits(e scenario.Expect, got *protocol.Permits) {
	if len(e.Permits) == 0 {
		return
	}
	if got == nil {
		j.mismatch("the result for "+e.Page+" has permits, with all five fields", "it has not")
		return
	}
	actual := map[string]bool{"index": got.Index, "snippet": got.Snippet, "follow": got.Follow, "ai_input": got.AIInput, "ai_train": got.AITrain}
	for _, name := range slices.Sorted(maps.Keys(e.Permits)) {
		if actual[name] != e.Permits[name] {
			j.mismatch(fmt.Sprintf("permits.%s is %t for %s", name, e.Permits[name], e.Page), "it is %t", actual[name])
		}
	}
}
