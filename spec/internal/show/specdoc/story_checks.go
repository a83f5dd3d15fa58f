package specdoc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/protocol"
)

type clauses []string

func (c *clauses) add(applies bool, clause string) {
	if applies {
		*c = append(*c, clause)
	}
}

var causes = map[protocol.Reason]string{
	protocol.RobotsDisallow:    "robots.txt forbids it",
	protocol.RobotsUnreachable: "robots.txt cannot be read",
	protocol.ContentSignal:     "a signal forbids it",
	protocol.DomainBlocked:     "its domain is blocked",
}

var uses = map[string]string{
	"index": "listed in search", "snippet": "quoted in search (`snippet`)", "follow": "used to find other pages",
	"ai_input": "handed to a model as it answers (`ai_input`)", "ai_train": "used for training",
}

// tellResult tells the checks on one result, or nothing if it has none.
func tellResult(call scenario.Call) string {
	e := call.Expect
	page := "the page"
	if asked, _ := fakeweb.Normalize(call.URL); e.Page != "" && e.Page != asked {
		page = address(e.Page)
	}
	var because string
	if len(e.Reasons) > 0 {
		because = ", because " + series(each(e.Reasons, func(r protocol.Reason) string {
			return cmp.Or(causes[r], "of "+code(string(r)))
		}), "or")
	}
	var told clauses
	told.add(e.Outcome == protocol.Delivered && e.Status == 0, page+" is delivered")
	told.add(e.Outcome == protocol.Delivered && e.Status != 0, fmt.Sprintf("%s is delivered with status %d", page, e.Status))
	told.add(e.Outcome == protocol.Refused, page+" is refused and never requested"+because)
	told.add(e.Outcome == protocol.Withheld, "none of "+page+" reaches the client")
	told.add(e.Outcome == protocol.Failed, "the fetch fails"+because)
	told.add(e.Words != "", "the text has the words "+code(e.Words))
	told.add(e.Lacks != nil, "the text does not hold "+series(each(e.Lacks, code), "or"))
	told.add(e.Truncated != nil && *e.Truncated, "it is cut to the limit and flagged as truncated")
	told.add(e.Truncated != nil && !*e.Truncated, "it is not flagged as truncated")
	told.add(e.Cut, "the text is the start of the whole, and is flagged only if some was lost")
	told.add(e.LastWords != "", "it is flagged as truncated exactly if the text lacks "+code(e.LastWords))
	told.add(e.URL != "", "the result names its URL")
	permitted := map[bool][]string{}
	for _, name := range slices.Sorted(maps.Keys(e.Permits)) {
		permitted[e.Permits[name]] = append(permitted[e.Permits[name]], uses[name])
	}
	told.add(permitted[false] != nil, "it may not be "+series(permitted[false], "or"))
	told.add(permitted[true] != nil, "it may be "+series(permitted[true], "and"))
	return strings.Join(told, "; ")
}

func tellTraffic(t scenario.Traffic) []string {
	scopes := func(list []scenario.Scope, conjunction string) string {
		return series(each(list, func(p scenario.Scope) string { return address(p.String()) }), conjunction)
	}
	request := "request"
	if t.SentTo != "" {
		request += " for " + address(t.SentTo)
	}
	var told clauses
	told.add(len(t.Asks) > 0, "the fetcher requests "+strings.Join(each(t.Asks, address), ", then "))
	told.add(len(t.Never) > 0, "no request goes to "+scopes(t.Never, "or"))
	told.add(t.Confined && len(t.Only) == 0, "no request is sent")
	told.add(t.Confined && len(t.Only) > 0, "nothing is requested but "+scopes(t.Only, "and"))
	for _, quota := range t.AtMost {
		told = append(told, "at most "+report.Plural(quota.Limit, "request")+" may go to "+address(quota.URL))
	}
	told.add(t.RobotsFirst, "no page is requested before its robots.txt has answered")
	for _, test := range t.Headers {
		told = append(told, tellHeaderTest(request, test))
	}
	told.add(t.MinGap > 0, "each page "+request+" comes at least "+tellDuration(t.MinGap)+" after the one before")
	told.add(t.MaxGap > 0, "each page "+request+" comes at most "+tellDuration(t.MaxGap)+" after the one before")
	told.add(t.Heeds421, "after a 421 no later call uses HTTP/2")
	told.add(len(t.Reaches) > 0, "there is no verdict unless the fetcher gets as far as "+series(each(t.Reaches, address), "and"))
	return told
}

func tellHeaderTest(request string, test scenario.HeaderTest) string {
	every, no, name := "every "+request+" has ", "no "+request+" has ", code(test.Name)
	switch test.Kind {
	case scenario.Contains:
		return every + code(test.Value) + " in its " + name
	case scenario.Lacks:
		return no + code(test.Value) + " in its " + name
	case scenario.Matches:
		return every + "a " + name + " that matches " + code(test.Pattern.String())
	case scenario.Absent:
		return no + "the header " + name
	case scenario.Same:
		return every + "the same " + name + " as the first"
	default:
		return every + code(test.Name+": "+test.Value)
	}
}
