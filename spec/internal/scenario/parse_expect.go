package scenario

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/protocol"
)

// Reasons lists the reasons that belong to each outcome.
var Reasons = map[protocol.Outcome][]protocol.Reason{
	protocol.Delivered: nil,
	protocol.Refused: {
		protocol.RobotsDisallow, protocol.RobotsUnreachable, protocol.ContentSignal,
		protocol.DomainBlocked, protocol.AddressBlocked, protocol.TooSoon,
	},
	protocol.Withheld: {protocol.TDMReservation},
	protocol.Failed: {
		protocol.InvalidURL, protocol.Network, protocol.Timeout,
		protocol.TooManyRedirects, protocol.TooLarge, protocol.UnsupportedContent,
	},
}

// call reads a URL and its expectation. Request checks go into traffic, and are
// a fault where that is nil.
func (d *decoder) call(url, n *node, traffic *Traffic) Call {
	call := Call{Position: d.position(url), URL: d.absolute(url)}
	e := &call.Expect
	if n.kind == mappingNode {
		known := d.resultFields(e)
		if traffic != nil {
			maps.Copy(known, d.trafficFields(traffic))
		}
		d.fields(n, "this expectation", known)
	} else {
		d.outcome(n, e)
	}

	if e.Words != "" || e.readsFields() {
		if e.Outcome = cmp.Or(e.Outcome, protocol.Delivered); e.Outcome != protocol.Delivered {
			d.fail(n, "url, words, last_words, truncated, cut and permits describe a delivered page, not a %s one", e.Outcome)
		}
	}
	if e.Page == "" && e.Outcome != "" && e.Outcome != protocol.Failed {
		e.Page = d.url(url)
	}
	return call
}

// outcome reads an outcome, a reason or `any`.
func (d *decoder) outcome(n *node, e *Expect) {
	word := d.word(n)
	for outcome, reasons := range Reasons {
		switch {
		case word == string(outcome):
			e.Outcome = outcome
			return
		case slices.Contains(reasons, protocol.Reason(word)):
			e.Outcome, e.Reasons = outcome, []protocol.Reason{protocol.Reason(word)}
			return
		}
	}
	if word != "any" {
		d.fail(n, "%s is not delivered, refused, withheld, failed, any, or a reason such as robots_disallow", n.describe())
	}
}

func (d *decoder) resultFields(e *Expect) fields {
	decide := func(v *node, outcome protocol.Outcome) {
		if e.Outcome != "" {
			d.fail(v, "the outcome is given twice")
		}
		e.Outcome = outcome
	}
	withReasons := func(outcome protocol.Outcome) func(*node) {
		return func(v *node) {
			decide(v, outcome)
			e.Reasons = listOf(v, func(item *node) protocol.Reason { return oneOf(&d.faults, item, Reasons[outcome]...) })
		}
	}
	return fields{
		"outcome":    func(v *node) { decide(v, ""); d.outcome(v, e) },
		"delivered":  func(v *node) { decide(v, protocol.Delivered); e.Status = d.number(v, 200, 999) },
		"refused":    withReasons(protocol.Refused),
		"failed":     withReasons(protocol.Failed),
		"at":         func(v *node) { e.Page = d.url(v) },
		"words":      func(v *node) { e.Words = strings.Join(listOf(v, d.text), " ") },
		"last_words": func(v *node) { e.LastWords = strings.Join(listOf(v, d.text), " ") },
		"url":        func(v *node) { e.URL = d.url(v); e.Page = cmp.Or(e.Page, e.URL) },
		"lacks":      func(v *node) { e.Lacks = listOf(v, d.text) },
		"truncated":  func(v *node) { e.Truncated = new(d.flag(v)) },
		"cut":        func(v *node) { e.Cut = d.flag(v) },
		"permits": func(v *node) {
			e.Permits = map[string]bool{}
			for _, p := range d.pairs(v) {
				e.Permits[oneOf(&d.faults, p.key, "index", "snippet", "follow", "ai_input", "ai_train")] = d.flag(p.value)
			}
		},
	}
}

func (d *decoder) traffic(n *node) Traffic {
	var t Traffic
	d.fields(n, "a check on requests", d.trafficFields(&t))
	return t
}

func (d *decoder) trafficFields(t *Traffic) fields {
	return fields{
		"asks":         func(v *node) { t.Asks = listOf(v, d.url) },
		"never":        func(v *node) { t.Never = listOf(v, d.place) },
		"only":         func(v *node) { t.Only, t.Confined = listOf(v, d.place), true },
		"robots_first": func(v *node) { t.RobotsFirst = d.flag(v) },
		"heeds_421":    func(v *node) { t.Heeds421 = d.flag(v) },
		"sent_to":      func(v *node) { t.SentTo = d.url(v) },
		"at_most": func(v *node) {
			for _, p := range d.pairs(v) {
				t.AtMost = append(t.AtMost, Quota{URL: d.url(p.key), Limit: d.number(p.value, 0, math.MaxInt32)})
			}
		},
		"headers": func(v *node) {
			for _, p := range d.pairs(v) {
				t.Headers = append(t.Headers, d.headerTests(d.text(p.key), p.value)...)
			}
		},
		"gap": func(v *node) {
			d.fields(v, "gap", fields{
				"min": func(v *node) { t.MinGap = d.duration(v) },
				"max": func(v *node) { t.MaxGap = d.duration(v) },
			})
		},
	}
}

func (d *decoder) headerTests(name string, n *node) []HeaderTest {
	if n.kind != mappingNode {
		return []HeaderTest{{Name: name, Kind: Is, Value: d.text(n)}}
	}
	var tests []HeaderTest
	for _, p := range n.pairs {
		test := HeaderTest{Name: name, Kind: oneOf(&d.faults, p.key, Contains, Lacks, Matches, Absent, Same)}
		if strings.HasSuffix(name, "*") && test.Kind != Absent {
			d.fail(p.key, "a name that ends in * goes only with `absent`")
		}
		switch test.Kind {
		case Absent, Same:
			oneOf(&d.faults, p.value, "true")
		case Matches:
			var err error
			if test.Pattern, err = regexp.Compile(d.text(p.value)); err != nil {
				d.fail(p.value, "%v", err)
			}
		default:
			test.Value = d.text(p.value)
		}
		tests = append(tests, test)
	}
	return tests
}
