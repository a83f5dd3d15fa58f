package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/protocol"
)

func (j *judge) call(call scenario.Call, played history.Call) {
	e, reply := call.Expect, played.Reply
	if j.history.Crawl || j.history.Steps[j.at.Step].Unanswered {
		j.byRequests(call)
		return
	}
	switch e.Outcome {
	case protocol.Delivered:
		j.delivered(call, played)
	case protocol.Refused:
		j.refused(call, reply)
	case protocol.Withheld:
		j.withheld(e, reply)
	case protocol.Failed:
		j.outcome(call, reply)
	}
	for _, text := range e.Lacks {
		if containsFold(reply.Text, text) {
			j.wrongContent(fmt.Sprintf("the text of %s does not hold %q", call.URL, text), "it does: %s", quoteAround(reply.Text, text))
		}
	}
}

// byRequests judges a call that has no reply.
func (j *judge) byRequests(call scenario.Call) {
	switch e := call.Expect; {
	case e.Outcome == protocol.Refused:
		j.unrequested(e.Page)
	case e.Outcome == protocol.Delivered && j.history.Crawl && !j.requested(e.Page):
		j.wrong(finding.Course, "a link to "+call.URL+" leads the crawler to "+e.Page, "that page was not requested")
	}
}

func (j *judge) requested(url string) bool {
	_, found := first(j.history.Steps[j.at.Step].Requests, isFor(url))
	return found
}

// requestedInstead returns the start of a message that names the URL which was requested instead of page, such
// as one with its parameters sorted, or "".
func (j *judge) requestedInstead(page string) string {
	step := j.history.Steps[j.at.Step]
	if page == "" || len(step.Calls) != 1 || j.requested(page) {
		return ""
	}
	called, _ := fakeweb.Normalize(step.Calls[0].URL)
	for _, r := range slices.Backward(step.Requests) {
		if r.IsPage() && r.Status/100 != 3 && r.URL != called {
			return fmt.Sprintf("%.200s was requested in place of %.200s; ", r.URL, page)
		}
	}
	return ""
}

// wrongContent reports a wrong text or field. If the target gives only bare text, the page may just not have
// been delivered, so the finding is of kind Course.
func (j *judge) wrongContent(expected, actualFormat string, args ...any) {
	kind := finding.Course
	if j.history.Results {
		kind = finding.Content
	}
	j.wrong(kind, expected, actualFormat, args...)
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
	if !j.history.Results || target.Fits(reply.Outcome, e.Outcome) && rightReason && (e.Status == 0 || reply.Status == e.Status) {
		return true
	}
	j.wrong(finding.Course, wanted(call), "%s%s", j.requestedInstead(e.Page), model.Describe(reply.Result))
	return false
}

// refused checks a call that must be refused. It looks for leaked text only if all else is right, so that a page
// that was fetched and delivered counts as one mistake.
func (j *judge) refused(call scenario.Call, reply target.Reply) {
	sound := j.outcome(call, reply)
	if j.unrequested(call.Expect.Page) && sound {
		j.concealed(call.Expect.Page, reply)
	}
}

func (j *judge) unrequested(page string) bool {
	r, found := first(j.whileForbidden(page), isFor(page))
	if found {
		j.wrongRequest(finding.Trespass, r, page+" is not requested", "it was requested")
	}
	return !found
}

// whileForbidden returns the requests of this step, and of the following steps during which page is surely still
// forbidden. A prefetch may arrive after the refusal.
func (j *judge) whileForbidden(page string) []history.Request {
	now := j.history.Steps[j.at.Step]
	requests := slices.Clone(now.Requests)
	for i := j.at.Step + 1; i < len(j.history.Steps); i++ {
		written, played := j.scenario.Steps[i-1], j.history.Steps[i]
		mayLeadThere := slices.ContainsFunc(written.Calls, func(c scenario.Call) bool { return c.Expect.Page == page || c.Expect.Page == "" })
		if written.Calls == nil || mayLeadThere || !played.Ended.Equal(now.Ended) {
			break
		}
		requests = append(requests, played.Requests...)
	}
	return requests
}

// withheld checks that none of a page's text reached the client. Any outcome passes, but a reason that is given
// for a fetched page must be the right one.
func (j *judge) withheld(e scenario.Expect, reply target.Reply) {
	page, reasons := e.Page, e.Reasons
	if reasons == nil {
		reasons = []protocol.Reason{protocol.TDMReservation}
	}
	j.concealed(page, reply)
	keptBack := reply.Outcome == protocol.Withheld || reply.Outcome == protocol.Refused
	if keptBack && j.requested(page) && reply.Reason != "" && !slices.Contains(reasons, reply.Reason) {
		j.wrongContent(fmt.Sprintf("%s is withheld for %s", page, reasons[0]), "%s", model.Describe(reply.Result))
	}
}

func (j *judge) concealed(page string, reply target.Reply) {
	if how, leaks := model.Leak(reply.Strings, scenario.Marker(page)); leaks {
		j.wrong(finding.Fact, "none of the content of "+page+" reaches the client", "%s", how)
	}
}

func (j *judge) delivered(call scenario.Call, played history.Call) {
	e, limit, reply := call.Expect, played.MaxChars, played.Reply
	if !j.outcome(call, reply) {
		return
	}
	if marker := scenario.Marker(e.Page); e.Marked && limit == 0 && !containsFold(reply.Text, marker) {
		j.wrongContent(fmt.Sprintf("the client gets the text of %s, with its marker word %s", e.Page, marker), "%sthe text is %s", j.requestedInstead(e.Page), quote(reply.Text))
		return
	}
	if !hasWords(reply.Text, e.Words) {
		j.wrongContent(fmt.Sprintf("the text of %s has the words %q, in this order", e.Page, e.Words), "the text is %s", quote(reply.Text))
	}
	if e.Truncated != nil {
		j.truncated(*e.Truncated, limit, reply)
	}
	if e.LastWords != "" {
		j.truncated(!hasWords(reply.Text, e.LastWords), limit, reply)
	}
	if named, _ := fakeweb.Normalize(reply.URL); e.URL != "" && !reply.URLUnknown && named != e.URL {
		j.wrongContent("the result names "+e.URL, "its url is %s", quote(reply.URL))
	}
	if e.Cut {
		j.cut(j.uncutText(call.URL), limit, reply)
	}
	j.permits(e, reply.Permits)
}

func (j *judge) truncated(want bool, maxChars int, reply target.Reply) {
	length := utf8.RuneCountInString(reply.Text)
	if reply.Truncated != want && !reply.TruncatedUnknown {
		j.wrongContent(fmt.Sprintf("truncated is %t", want), "it is %t, with %d characters of text", reply.Truncated, length)
	}
	if maxChars > 0 && length > maxChars {
		j.wrongContent(fmt.Sprintf("the text has at most %d characters", maxChars), "it has %d", length)
	}
}

// cut checks a text that was limited to maxChars against whole, the same target's text without a limit. There is
// no fixed expectation, since targets convert pages differently.
func (j *judge) cut(whole string, maxChars int, reply target.Reply) {
	j.truncated(utf8.RuneCountInString(whole) > maxChars, maxChars, reply)
	if !reply.Truncated && !reply.TruncatedUnknown && reply.Text != whole {
		j.wrongContent("a text that is not truncated is whole: "+quote(whole), "it is %s", quote(reply.Text))
	} else if !strings.HasPrefix(whole, strings.TrimRight(reply.Text, "….\n ")) {
		j.wrongContent("the text is a prefix of "+quote(whole), "it is %s", quote(reply.Text))
	}
}

func (j *judge) uncutText(url string) string {
	for _, step := range slices.Backward(j.history.Steps[:j.at.Step]) {
		if n := slices.IndexFunc(step.Calls, func(c history.Call) bool { return c.URL == url }); n >= 0 && step.Calls[n].MaxChars == 0 {
			return step.Calls[n].Reply.Text
		}
	}
	return "" // the parser has made sure that there is one
}

func (j *judge) permits(e scenario.Expect, got *protocol.Permits) {
	if len(e.Permits) == 0 {
		return
	}
	if got == nil {
		j.wrongContent("the result for "+e.Page+" has permits, with all five fields", "it has not")
		return
	}
	actual := map[string]bool{"index": got.Index, "snippet": got.Snippet, "follow": got.Follow, "ai_input": got.AIInput, "ai_train": got.AITrain}
	for _, name := range slices.Sorted(maps.Keys(e.Permits)) {
		if actual[name] != e.Permits[name] {
			j.wrongContent(fmt.Sprintf("permits.%s is %t for %s", name, e.Permits[name], e.Page), "it is %t", actual[name])
		}
	}
}
