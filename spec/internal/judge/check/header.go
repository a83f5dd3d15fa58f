package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

func (j *judge) header(test scenario.HeaderTest, sentTo string, requests []history.Request) {
	judged := func(r history.Request) bool { return !r.IsConnect() && (sentTo == "" || r.URL == sentTo) }
	original, _ := first(j.log, judged)
	who, kind := "every request", finding.Fact
	if sentTo != "" {
		who, kind = who+" for "+sentTo, finding.Course // the header may depend on earlier answers: a page that timed out leaves no ETag to send
	}
	for _, r := range requests {
		if !judged(r) {
			continue
		}
		sent := j.headerOf(r, test.Name)
		holds, expected := passes(test, sent, j.headerOf(original, test.Name))
		if holds {
			continue
		}
		has := "none"
		if sent.present {
			has = quote(sent.shown)
		}
		j.wrongRequest(kind, r, who+" has "+expected, "the request for %s has %s", r.URL, has)
		return
	}
}

// A sentHeader is the value of a request's header, and what a report may show of it.
type sentHeader struct {
	value, shown string
	present      bool
}

// headerOf returns a request's header. A name that ends in *, such as "Sec-*", stands for all headers with that
// prefix, each as "Name: value".
func (j *judge) headerOf(r history.Request, name string) sentHeader {
	var values, shown []string
	prefix, wild := strings.CutSuffix(strings.ToLower(name), "*")
	for _, key := range slices.Sorted(maps.Keys(r.Header)) {
		label := ""
		switch {
		case wild && strings.HasPrefix(strings.ToLower(key), prefix):
			label = key + ": "
		case !strings.EqualFold(key, name):
			continue
		}
		for _, value := range r.Header[key] {
			values, shown = append(values, label+value), append(shown, label+j.history.Shown(key, value))
		}
	}
	// Repeated lines mean the same as one with commas (RFC 9110, section 5.3).
	return sentHeader{strings.Join(values, ", "), strings.Join(shown, ", "), values != nil}
}

func passes(test scenario.HeaderTest, sent, original sentHeader) (holds bool, expected string) {
	switch test.Kind {
	case scenario.Contains:
		return containsFold(sent.value, test.Value), fmt.Sprintf("%q in its %s", test.Value, test.Name)
	case scenario.Lacks:
		return !containsFold(sent.value, test.Value), fmt.Sprintf("no %q in its %s", test.Value, test.Name)
	case scenario.Matches:
		return test.Pattern.MatchString(sent.value), fmt.Sprintf("a header %s that matches %s", test.Name, test.Pattern)
	case scenario.Absent:
		return !sent.present, "no header " + test.Name
	case scenario.Same:
		return sent.value == original.value, fmt.Sprintf("the %s of the first, %s", test.Name, quote(original.shown))
	default:
		return sent.present && sent.value == test.Value, fmt.Sprintf("%s %q", test.Name, test.Value)
	}
}
