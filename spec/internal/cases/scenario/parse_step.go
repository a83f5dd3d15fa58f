package scenario

import (
	"math"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

const maxCalls = 256

// steps reads one entry of `steps`. A fetch table gives several.
func (d *decoder) steps(n *node, caseRules []string) []Step {
	step := Step{Position: d.Position(n), Rules: caseRules}
	var action, expect *node
	known := fields{
		"expect":    func(v *node) { expect = v },
		"max_chars": func(v *node) { step.MaxChars = d.Number(v, 1, math.MaxInt32) },
		"rules": func(v *node) {
			step.Rules = yamltree.ListOf(v, func(id *node) string { return d.under.Own(d.Word(id)) })
			if len(step.Rules) == 0 || slices.ContainsFunc(step.Rules, func(id string) bool { return !slices.Contains(caseRules, id) }) {
				d.Fail(v, "a step's rules must be among its case's: %v", caseRules)
			}
		},
	}
	for _, kind := range []Kind{Fetch, Together, Batch, Serve, Wait} {
		known[string(kind)] = func(v *node) {
			if action != nil {
				d.Fail(v, "a step does one thing, but this has both %s and %s; start the second with a dash", step.Kind, kind)
			}
			step.Kind, action = kind, v
		}
	}
	d.Fields(n, "a step", known)

	switch step.Kind {
	case Fetch:
		return d.fetches(step, action, expect)
	case Together, Batch:
		for _, row := range d.rows(action) {
			step.Calls = append(step.Calls, d.call(row.Key, row.Value, &step))
		}
	case Serve:
		step.Serve = d.scripts(action)
	case Wait:
		step.Wait, step.Short = d.duration(action), strings.HasSuffix(strings.ReplaceAll(action.Text, " ", ""), "-1s")
	default:
		d.Fail(n, "a step needs one of fetch, together, batch, serve and wait")
	}
	if step.MaxChars > 0 && step.Calls == nil {
		d.Fail(n, "max_chars means nothing in a %s step", step.Kind)
	}
	if expect != nil {
		step.Traffic = d.traffic(expect)
	}
	return []Step{step}
}

func (d *decoder) fetches(step Step, action, expect *node) []Step {
	if action.Kind == yamltree.Scalar {
		if expect == nil {
			d.Fail(action, "a fetch needs `expect`; write `expect: any` if nothing is to be checked")
			return nil
		}
		step.Calls = []Call{d.call(action, expect, &step)}
		return []Step{step}
	}
	if expect != nil {
		d.Fail(expect, "in a fetch table, each row holds its own expectation")
	}
	var steps []Step
	for _, row := range d.rows(action) {
		one := step
		one.Position = d.Position(row.Key)
		one.Calls = []Call{d.call(row.Key, row.Value, &one)}
		steps = append(steps, one)
	}
	return steps
}

// rows reads a mapping of URLs to expectations, or a list of such mappings.
func (d *decoder) rows(n *node) []pair {
	rows := slices.Concat(yamltree.ListOf(n, d.Pairs)...)
	if len(rows) == 0 || len(rows) > maxCalls {
		d.Fail(n, "expected from 1 to %d URLs, each with its expectation", maxCalls)
	}
	return rows
}
