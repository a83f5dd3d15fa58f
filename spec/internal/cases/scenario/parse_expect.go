package scenario

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Reasons lists the reasons that belong to each outcome.
var Reasons = map[protocol.Outcome][]protocol.Reason{
	protocol.Delivered: nil,
	protocol.Refused: {
		protocol.RobotsDisallow, protocol.RobotsUnreachable, protocol.ContentSignal, protocol.ContentUsage, protocol.TrainingToken,
		protocol.DomainBlocked, protocol.AddressBlocked, protocol.TooSoon,
	},
	protocol.Withheld: {protocol.TDMReservation, protocol.ContentUsage, protocol.NoAI, protocol.TrainingToken},
	protocol.Failed: {
		protocol.InvalidURL, protocol.Network, protocol.Timeout,
		protocol.TooManyRedirects, protocol.TooLarge, protocol.UnsupportedContent,
	},
}

// call reads a URL and its expectation, for a step of its own or among a step's other calls.
func (d *decoder) call(url, n *node, step *Step) Call {
	call := Call{Position: d.Position(url), URL: d.absolute(url)}
	e := &call.Expect
	if n.Kind == yamltree.Mapping {
		known := d.resultFields(e)
		if step.Kind != Batch {
			known["replica"] = func(v *node) { call.Replica = d.replica(v, step.Kind) }
		}
		switch step.Kind {
		case Fetch:
			maps.Copy(known, d.trafficFields(&step.Traffic))
		case Together, Abandon:
			known["max_chars"] = func(v *node) { call.MaxChars = d.Number(v, 1, math.MaxInt32) }
		case Batch, Serve, Wait, Restart, Block:
		}
		d.Fields(n, "this expectation", known)
	} else {
		d.outcome(n, e)
	}

	if e.Words != "" || e.readsFields() {
		if e.Outcome = cmp.Or(e.Outcome, protocol.Delivered); e.Outcome != protocol.Delivered {
			d.Fail(n, "url, words, last_words, truncated, cut and permits describe a delivered page, not a %s one", e.Outcome)
		}
	}
	if e.Page == "" && e.Outcome != "" && e.Outcome != protocol.Failed {
		e.Page = d.url(url)
	}
	return call
}

// outcome reads an outcome, a reason or `any`.
func (d *decoder) outcome(n *node, e *Expect) {
	word := d.Word(n)
	// A reason that belongs to two outcomes means Refused, which comes first here.
	for _, outcome := range []protocol.Outcome{protocol.Delivered, protocol.Refused, protocol.Withheld, protocol.Failed} {
		switch {
		case word == string(outcome):
			e.Outcome = outcome
			return
		case slices.Contains(Reasons[outcome], protocol.Reason(word)):
			e.Outcome, e.Reasons = outcome, []protocol.Reason{protocol.Reason(word)}
			return
		}
	}
	if word != "any" {
		d.Fail(n, "%s is not delivered, refused, withheld, failed, any, or a reason such as robots_disallow", n.Describe())
	}
}

func (d *decoder) resultFields(e *Expect) fields {
	decide := func(v *node, outcome protocol.Outcome) {
		if e.Outcome != "" {
			d.Fail(v, "the outcome is given twice")
		}
		e.Outcome = outcome
	}
	withReasons := func(outcome protocol.Outcome) func(*node) {
		return func(v *node) {
			decide(v, outcome)
			e.Reasons = yamltree.ListOf(v, func(item *node) protocol.Reason { return yamltree.OneOf(&d.Reader, item, Reasons[outcome]...) })
		}
	}
	return fields{
		"outcome":    func(v *node) { decide(v, ""); d.outcome(v, e) },
		"delivered":  func(v *node) { decide(v, protocol.Delivered); e.Status = d.Number(v, 200, 999) },
		"refused":    withReasons(protocol.Refused),
		"withheld":   withReasons(protocol.Withheld),
		"failed":     withReasons(protocol.Failed),
		"at":         func(v *node) { e.Page = d.url(v) },
		"words":      func(v *node) { e.Words = strings.Join(yamltree.ListOf(v, d.Text), " ") },
		"last_words": func(v *node) { e.LastWords = strings.Join(yamltree.ListOf(v, d.Text), " ") },
		"url":        func(v *node) { e.URL = d.url(v); e.Page = cmp.Or(e.Page, e.URL) },
		"lacks":      func(v *node) { e.Lacks = yamltree.ListOf(v, d.Text) },
		"truncated":  func(v *node) { e.Truncated = new(d.Flag(v)) },
		"cut":        func(v *node) { e.Cut = d.Flag(v) },
		"permits": func(v *node) {
			e.Permits = map[string]bool{}
			for _, p := range d.Pairs(v) {
				e.Permits[yamltree.OneOf(&d.Reader, p.Key, "index", "snippet", "follow", "ai_input", "ai_train")] = d.Flag(p.Value)
			}
		},
	}
}

func (d *decoder) traffic(n *node) Traffic {
	var t Traffic
	d.Fields(n, "a check on requests", d.trafficFields(&t))
	return t
}

func (d *decoder) trafficFields(t *Traffic) fields {
	return fields{
		"asks":         func(v *node) { t.Asks = yamltree.ListOf(v, d.url) },
		"reaches":      func(v *node) { t.Reaches = yamltree.ListOf(v, d.url) },
		"never":        func(v *node) { t.Never = yamltree.ListOf(v, d.scope) },
		"only":         func(v *node) { t.Only, t.Confined = yamltree.ListOf(v, d.scope), true },
		"robots_first": func(v *node) { t.RobotsFirst = d.Flag(v) },
		"heeds_421":    func(v *node) { t.Heeds421 = d.Flag(v) },
		"sent_to":      func(v *node) { t.SentTo = d.url(v) },
		"at_most": func(v *node) {
			for _, p := range d.Pairs(v) {
				t.AtMost = append(t.AtMost, Quota{URL: d.url(p.Key), Limit: d.Number(p.Value, 0, math.MaxInt32)})
			}
		},
		"headers": func(v *node) {
			for _, p := range d.Pairs(v) {
				t.Headers = append(t.Headers, d.headerTests(d.Text(p.Key), p.Value)...)
			}
		},
		"gap": func(v *node) {
			d.Fields(v, "gap", fields{
				"min": func(v *node) { t.MinGap = d.duration(v) },
				"max": func(v *node) { t.MaxGap = d.duration(v) },
			})
		},
	}
}

func (d *decoder) headerTests(name string, n *node) []HeaderTest {
	if n.Kind != yamltree.Mapping {
		return []HeaderTest{{Name: name, Kind: Is, Value: d.Text(n)}}
	}
	var tests []HeaderTest
	for _, p := range n.Pairs {
		test := HeaderTest{Name: name, Kind: yamltree.OneOf(&d.Reader, p.Key, Contains, Lacks, Matches, Absent, Same)}
		if strings.HasSuffix(name, "*") && test.Kind != Absent {
			d.Fail(p.Key, "a name that ends in * goes only with `absent`")
		}
		switch test.Kind {
		case Absent, Same:
			yamltree.OneOf(&d.Reader, p.Value, "true")
		case Matches:
			var err error
			if test.Pattern, err = regexp.Compile(d.Text(p.Value)); err != nil {
				d.Fail(p.Value, "%v", err)
			}
		default:
			test.Value = d.Text(p.Value)
		}
		tests = append(tests, test)
	}
	return tests
}
