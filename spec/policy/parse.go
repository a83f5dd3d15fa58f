package policy

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

const formatVersion = 1

// Load reads a policy file. A mistake is reported with its file, line and cause.
func Load(path string) (Policy, error) {
	file, err := os.Open(path)
	if err != nil {
		return Policy{}, err
	}
	defer file.Close()
	return read(path, file, BuiltIn)
}

// Parse is [Load] for a file that is already in memory. Mistakes are reported under name,
// and a file of keys is looked for beside it.
func Parse(name string, data []byte) (Policy, error) {
	return read(name, bytes.NewReader(data), BuiltIn)
}

type node = yamltree.Node

// A decoder lays one file over its base.
type decoder struct {
	yamltree.Reader
	Policy
}

func read(name string, r io.Reader, base func(name string) (Policy, error)) (Policy, error) {
	text, err := yamltree.ReadText(name, r)
	if err != nil {
		return Policy{}, err
	}
	root, err := yamltree.Parse(name, text)
	if err != nil {
		return Policy{}, err
	}
	d := &decoder{Reader: yamltree.Reader{File: name}}
	d.inherit(root, base)
	inherited := d.Policy
	d.mapping(root, "a policy", "", d.keys())
	if d.Err != nil {
		return Policy{}, d.Err
	}
	p := d.Policy
	if _, own := p.lines["robots.retry_stale"]; p.Robots.Stale == 0 && !own {
		p.Robots.RetryStale = 0
	}
	if _, own := p.lines["summary"]; p.Token != inherited.Token && !own {
		p.Summary = "" // it speaks of another bot
	}
	if err := p.Check(); err != nil {
		return Policy{}, err
	}
	return p, nil
}

// inherit reads the two keys on which the others depend.
func (d *decoder) inherit(root *node, base func(name string) (Policy, error)) {
	d.Reader.Version(root, "a policy file", formatVersion)
	name, at := Standard, root
	if extends := root.Lookup("extends"); extends != nil {
		name, at = d.Word(extends), extends
	}
	var err error
	if d.Policy, err = base(name); err != nil {
		d.Fail(at, "%v", err)
	}
	d.Policy.Version, d.Extends = formatVersion, name
	d.file, d.lines = d.Reader.File, map[string]int{}
	if d.off == nil {
		d.off, d.OptOuts = map[string]bool{}, []OptOut{}
	}
}

func (d *decoder) keys() yamltree.Fields {
	return yamltree.Fields{
		"version":     func(*node) {},
		"extends":     func(*node) {},
		"token":       func(n *node) { d.Token = strings.TrimSpace(d.Text(n)) },
		"user_agent":  set(&d.UserAgent, func(n *node) string { return strings.TrimSpace(d.Text(n)) }),
		"contact":     set(&d.Contact, d.prose),
		"summary":     set(&d.Summary, d.prose),
		"use":         set(&d.Use, func(n *node) Use { return yamltree.OneOf(&d.Reader, n, uses...) }),
		"robots":      d.robots,
		"crawl_delay": set(&d.CrawlDelay, d.crawlDelay),
		"back_off":    set(&d.BackOff, d.Flag),
		"paces":       set(&d.Paces, d.Flag),
		"revalidate":  set(&d.Revalidate, d.Flag),
		"render":      set(&d.Render, d.Flag),
		"opt_outs":    d.optOuts,
		"signatures":  set(&d.Signatures, d.signatures),
		"promises":    set(&d.Promises, func(n *node) []string { return yamltree.ListOf(n, d.Word) }),
		"rules":       set(&d.Rules, func(n *node) []Rule { return yamltree.ListOf(n, d.rule) }),
	}
}

// set gives the reader of a key that null sets to its zero value.
func set[T any](field *T, read func(*node) T) func(*node) {
	return func(n *node) {
		var value T
		if n.Kind != yamltree.Null {
			value = read(n)
		}
		*field = value
	}
}

// mapping reads known keys, and notes where each stands and whether it is null.
func (d *decoder) mapping(n *node, what, prefix string, known yamltree.Fields) {
	for _, p := range n.Pairs {
		key := prefix + d.Word(p.Key)
		d.lines[key], d.off[key] = p.Key.Line, p.Value.Kind == yamltree.Null
		// A key with no value is more often a wrong indent than a wish to turn something off.
		if p.Value.Kind == yamltree.Null && p.Value.Text == "" && known[d.Word(p.Key)] != nil {
			d.Fail(p.Key, "%s has no value; give it one, indent what belongs under it, or write null to turn it off", key)
		}
	}
	d.Fields(n, what, known)
}

func (d *decoder) robots(n *node) {
	windows := yamltree.Fields{
		"cache":       set(&d.Robots.Cache, d.duration),
		"stale":       set(&d.Robots.Stale, d.duration),
		"retry":       set(&d.Robots.Retry, d.duration),
		"retry_stale": set(&d.Robots.RetryStale, d.duration),
		"open_after":  set(&d.Robots.OpenAfter, d.duration),
	}
	if n.Kind != yamltree.Null {
		d.mapping(n, "robots", "robots.", windows)
		return
	}
	d.Robots = Robots{}
	for key := range windows {
		d.off["robots."+key] = true
	}
}

func (d *decoder) crawlDelay(n *node) *CrawlDelay {
	if n.Kind != yamltree.Mapping {
		d.Fail(n, "crawl_delay is {max: 30s}, or {} for no cap, or null to ignore Crawl-delay; found %s", n.Describe())
	}
	merged := *cmp.Or(d.CrawlDelay, &CrawlDelay{})
	d.mapping(n, "crawl_delay", "crawl_delay.", yamltree.Fields{"max": set(&merged.Max, d.duration)})
	return &merged
}

func (d *decoder) duration(n *node) (value Duration) {
	if err := value.UnmarshalText([]byte(d.Text(n))); err != nil {
		d.Fail(n, "%v; null turns it off", err)
	}
	return value
}

// prose reads text that may be folded over several lines.
func (d *decoder) prose(n *node) string { return strings.Join(strings.Fields(d.Text(n)), " ") }

// optOuts keeps them in one order, so that equal policies are written alike.
func (d *decoder) optOuts(n *node) {
	var listed []OptOut
	set(&listed, func(n *node) []OptOut {
		return yamltree.ListOf(n, func(item *node) OptOut { return yamltree.OneOf(&d.Reader, item, optOuts...) })
	})(n)
	d.OptOuts = slices.DeleteFunc(slices.Clone(optOuts), func(o OptOut) bool { return !slices.Contains(listed, o) })
}

var ruleID = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*\.[a-z0-9]+(-[a-z0-9]+)*$`)

func (d *decoder) rule(n *node) Rule {
	r := Rule{Level: "must"}
	d.Fields(n, "a rule", yamltree.Fields{
		"id":        func(v *node) { r.ID = d.Word(v) },
		"level":     func(v *node) { r.Level = yamltree.OneOf(&d.Reader, v, "must", "should") },
		"statement": func(v *node) { r.Statement = d.prose(v) },
		"source":    func(v *node) { r.Source = d.prose(v) },
	})
	earlier, taken := d.lines["rules."+r.ID]
	switch {
	case !ruleID.MatchString(r.ID):
		d.Fail(n, "a rule needs an `id` that is a family, a dot and a name, such as acme.no-cookies")
	case r.Statement == "":
		d.Fail(n, "the rule %s needs a `statement`", r.ID)
	case taken:
		d.Fail(n, "the id %s is already used on line %d", r.ID, earlier)
	}
	d.lines["rules."+r.ID] = n.Line
	return r
}
