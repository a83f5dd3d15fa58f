package scenario

import (
	_ "embed" // for the probes
	"slices"
	"sync"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

//go:embed probes.yaml
var probesText string

var probes = sync.OnceValues(func() (*node, error) { return yamltree.Parse("probes.yaml", probesText) })

// given starts a case with a probe: a few fetches that test a rule on which the case depends. A target that
// breaks that rule is then blamed for it, and not for the case's other rules. A rule that the case
// names itself needs no probe, since one of its first steps tests it.
func (d *decoder) given(c *Case, n *node) {
	if id := d.Text(n); slices.Contains(c.Rules, id) {
		c.Given = append(c.Given, id)
		return
	}
	all, err := probes()
	if err != nil {
		d.Fail(n, "%v", err)
		return
	}
	var ids []string
	for _, p := range all.Pairs {
		ids = append(ids, p.Key.Text)
	}
	id := yamltree.OneOf(&d.Reader, n, ids...)
	if d.Err != nil {
		return
	}
	probe := onLine(d.expand(all.Lookup(id), d.names), n.Line)
	c.Web = append(c.Web, d.scripts(probe.Lookup("web"))...)
	c.Steps = append(c.Steps, d.fetches(Step{Kind: Fetch, Rules: []string{id}}, probe.Lookup("fetch"), nil)...)
	c.Rules, c.Given = append(slices.Clip(c.Rules), id), append(c.Given, id)
}

// onLine sets the line of every node in a tree, so that a probe's errors point at the `given` that asked for it.
func onLine(n *node, line int) *node {
	n.Line = line
	for _, item := range n.Items {
		onLine(item, line)
	}
	for _, p := range n.Pairs {
		onLine(p.Key, line)
		onLine(p.Value, line)
	}
	return n
}
