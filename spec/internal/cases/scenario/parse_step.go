package scenario

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

const maxCalls = 256

// steps reads one entry of `steps`. A fetch table gives several.
func (d *decoder) steps(n *node, caseRules []string) []Step {
	step := Step{Position: d.Position(n), Rules: caseRules}
	if n.Kind == yamltree.Scalar && d.Word(n) == string(Restart) {
		step.Kind = Restart
		return []Step{step}
	}
	var action, expect, meanwhile, replica *node
	known := fields{
		"meanwhile": func(v *node) { meanwhile = v },
		"replica":   func(v *node) { replica = v },
		"expect":    func(v *node) { expect = v },
		"max_chars": func(v *node) { step.MaxChars = d.Number(v, 1, math.MaxInt32) },
		"rules": func(v *node) {
			step.Rules = yamltree.ListOf(v, func(id *node) string { return d.under.Own(d.Word(id)) })
			if len(step.Rules) == 0 || slices.ContainsFunc(step.Rules, func(id string) bool { return !slices.Contains(caseRules, id) }) {
				d.Fail(v, "a step's rules must be among its case's: %v", caseRules)
			}
		},
	}
	for _, kind := range []Kind{Fetch, Together, Batch, Serve, Wait, Restart, Block, Abandon} {
		known[string(kind)] = func(v *node) {
			if action != nil {
				d.Fail(v, "a step does one thing, but this has both %s and %s; start the second with a dash", step.Kind, kind)
			}
			step.Kind, action = kind, v
		}
	}
	d.Fields(n, "a step", known)
	if meanwhile != nil && step.Kind != Abandon {
		d.Fail(meanwhile, "meanwhile belongs to an abandon step")
	}

	switch step.Kind {
	case Fetch:
		return d.sentTo(replica, d.fetches(step, action, expect))
	case Together, Batch:
		d.addCalls(&step, action)
	case Abandon:
		if step.Calls = []Call{{Position: d.Position(action), URL: d.absolute(action)}}; meanwhile != nil {
			d.addCalls(&step, meanwhile)
		}
	case Restart:
		yamltree.OneOf(&d.Reader, action, "true")
	case Block:
		if step.Domains = yamltree.ListOf(action, d.Text); len(step.Domains) == 0 {
			d.Fail(action, "a block needs a domain")
		}
	case Serve:
		step.Serve = d.scripts(action)
	case Wait:
		step.Wait, step.Short = d.duration(action), strings.HasSuffix(strings.ReplaceAll(action.Text, " ", ""), "-1s")
	default:
		d.Fail(n, "a step needs one of fetch, together, batch, serve, wait, restart, block and abandon")
	}
	if step.MaxChars > 0 && step.Calls == nil {
		d.Fail(n, "max_chars means nothing in a %s step", step.Kind)
	}
	if expect != nil {
		step.Traffic = d.traffic(expect)
	}
	return d.sentTo(replica, []Step{step})
}

func (d *decoder) addCalls(step *Step, table *node) {
	for _, row := range d.rows(table) {
		step.Calls = append(step.Calls, d.call(row.Key, row.Value, step))
	}
}

// sentTo gives a step's replica, if it names one, to those of its calls that name none.
func (d *decoder) sentTo(replica *node, steps []Step) []Step {
	if replica == nil {
		return steps
	}
	for _, step := range steps {
		if step.Calls == nil {
			d.Fail(replica, "replica means nothing in a %s step", step.Kind)
		}
		for i, call := range step.Calls {
			step.Calls[i].Replica = cmp.Or(call.Replica, d.replica(replica, step.Kind))
		}
	}
	return steps
}

func (d *decoder) replica(n *node, in Kind) int {
	if d.Word(n) != "every" {
		return d.Number(n, 1, maxCalls)
	}
	if in != Fetch {
		d.Fail(n, "only a fetch can go to every replica; in a %s step, give a number", in)
	}
	return EveryReplica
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
