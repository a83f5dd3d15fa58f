package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/secret"
	"github.com/nodionbot/conformance/spec/protocol"
)

// An older report has no `outcomes` field, and holds some of its facts only in sentences. This file is the one
// place that parses those, to fill in the missing fields.

var (
	oldRequest = regexp.MustCompile(`^(\S+) (\S+)( over HTTP/2)? -> (?:\d+|(\S+))$`)
	oldReply   = regexp.MustCompile(`^(?:\S+:\S+ )?(delivered|refused|withheld|failed)(?: with status (\d+))?(?: \((\S+)\))?`)
	oldOmitted = regexp.MustCompile(`^(?:and (\d+) more requests|\d+ events are left out, (\d+) of them requests)$`)
)

func (r *Report) migrate() {
	if r.NotJudged != nil {
		return
	}
	r.NotJudged = []string{}
	for i, judged := range r.Rules {
		r.Rules[i].Known = judged.Status == outcome.Warned && judged.Cases.Known == judged.Cases.Warned
		if judged.Status == outcome.Skipped {
			r.NotJudged = append(r.NotJudged, judged.ID)
		}
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		c.migrate()
		if command, found := strings.CutSuffix(c.Rerun, " --case "+c.ID); found {
			r.Command = command
		}
	}
}

func (c *Case) migrate() {
	for _, id := range c.Broken {
		c.Outcomes = append(c.Outcomes, Outcome{id, c.Status, c.Level, c.Known})
	}
	others := outcome.Skipped // such a report counts only the first mismatch of a broken case
	if c.Status == outcome.Passed {
		others = outcome.Passed
	}
	for _, id := range c.Rules {
		if !slices.Contains(c.Broken, id) {
			c.Outcomes = append(c.Outcomes, Outcome{Rule: id, Status: others})
		}
	}
	for i := range c.Timeline {
		c.Timeline[i].migrate()
	}
}

func (e *Event) migrate() {
	if found := oldOmitted.FindStringSubmatch(e.Text); found != nil && e.Kind != Replied {
		e.Omitted, _ = strconv.Atoi(found[1] + found[2])
	} else if found := oldRequest.FindStringSubmatch(e.Text); found != nil && e.Kind == OriginAsked {
		e.Method, e.URL, e.Fault = found[1], found[2], fakeweb.Fault(found[4])
	} else if found := oldReply.FindStringSubmatch(e.Text); found != nil && e.Kind == Replied {
		e.Outcome, e.Reason = protocol.Outcome(found[1]), protocol.Reason(found[3])
		e.Status, _ = strconv.Atoi(found[2])
	}
	if e.Exchange == nil {
		return
	}
	for i, line := range e.Exchange.Sent { // such a report shows every value
		if name, _, _ := strings.Cut(line, ":"); secret.IsCredentialName(name) && !secret.IsHarmlessHeader(name) {
			e.Exchange.Sent[i] = name + ": " + secret.Hidden
		}
	}
}
