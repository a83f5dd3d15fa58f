package scenario

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

const (
	formatVersion = 1
	maxRows       = 1000
)

type (
	node   = yamltree.Node
	pair   = yamltree.Pair
	fields = yamltree.Fields
)

// A decoder reads the cases of one file.
type decoder struct {
	yamltree.Reader
	// under is the profile whose token and numbers go into the cases, and names holds its placeholders.
	under         rule.Profile
	names         map[string]*node
	profiles      []string
	builtIn       bool
	expandedBytes int
	// bodyBytes is what the current case will hold in memory when it is played.
	bodyBytes int
	// moot is set once a time of the current case has proved meaningless.
	moot bool
}

// ParseFor reads one scenario file, with a profile's token, numbers and own rules.
// It returns the cases of other profiles too. The error is an [*Error].
func ParseFor(profile rule.Profile, file, text string) ([]*Case, error) {
	root, err := yamltree.Parse(file, text)
	if err != nil {
		return nil, err
	}
	return decode(profile, file, text, root, false)
}

// decode leaves the tree unchanged.
func decode(profile rule.Profile, file, text string, root *node, builtIn bool) ([]*Case, error) {
	d := &decoder{builtIn: builtIn, Reader: yamltree.Reader{File: file}, under: profile, names: placeholdersOf(profile)}
	lines := strings.Split(yamltree.PlainLineEnds(text), "\n")
	var cases []*Case
	for _, entry := range d.entries(root) {
		cases = append(cases, d.table(entry, excerpt(lines, entry.Line))...)
	}
	if d.Err != nil {
		return nil, d.Err
	}
	return cases, nil
}

func (d *decoder) entries(root *node) []*node {
	d.Version(root, "a scenario file", formatVersion)
	var entries []*node
	d.Fields(root, "a scenario file", fields{
		"version":  func(*node) {},
		"profiles": func(v *node) { d.profiles = yamltree.ListOf(v, d.profile) },
		"cases":    func(v *node) { entries = v.Items },
	})
	if len(entries) == 0 {
		d.Fail(root, "`cases` must be a list of at least one case")
	}
	return entries
}

// excerpt gives the list entry that starts on a line, without its indent.
func excerpt(lines []string, line int) string {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " ")) }
	first := lines[min(max(line, 1), len(lines))-1]
	margin := indent(first)
	entry := []string{first[margin:]}
	for _, next := range lines[min(line, len(lines)):] {
		if strings.TrimSpace(next) != "" && indent(next) <= margin {
			break
		}
		entry = append(entry, next[min(margin, len(next)):])
	}
	return strings.TrimSpace(strings.Join(entry, "\n")) + "\n"
}

// table reads one entry of `cases`, which makes a case for each row of its `each`.
func (d *decoder) table(n *node, source string) []*Case {
	rows := []row{{}}
	template := *n
	if each := n.Lookup("each"); each != nil {
		rows = d.eachRows(d.expand(each, d.names))
		template.Pairs = slices.DeleteFunc(slices.Clone(n.Pairs), func(p pair) bool { return p.Value == each })
	}
	var cases []*Case
	for _, r := range rows {
		names := maps.Clone(d.names)
		maps.Copy(names, r.names)
		c := d.oneCase(d.expand(&template, names))
		c.YAML, c.Table = source, c.ID
		if conditions := r.names["if"]; conditions != nil {
			c.If = append(c.If, yamltree.ListOf(conditions, d.condition)...)
		}
		if r.name != "" {
			c.ID += "-" + r.name
		}
		cases = append(cases, c)
	}
	return cases
}

type row struct {
	name  string
	names map[string]*node
}

func (d *decoder) eachRows(n *node) []row {
	var rows []row
	for _, p := range d.Pairs(n) {
		if p.Value.Kind == yamltree.List && len(n.Pairs) == 1 {
			for _, item := range p.Value.Items {
				rows = append(rows, row{d.id(item), map[string]*node{d.Text(p.Key): item}})
			}
			continue
		}
		r := row{d.id(p.Key), map[string]*node{}}
		for _, value := range d.Pairs(p.Value) {
			r.names[d.Text(value.Key)] = value.Value
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 || len(rows) > maxRows {
		d.Fail(n, "`each` needs from 1 to %d rows", maxRows)
		return nil
	}
	return rows
}

var idForm = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

func (d *decoder) id(n *node) string {
	id := d.Word(n)
	if !idForm.MatchString(id) {
		d.Fail(n, "%s cannot go into an id, which is letters and digits joined by hyphens", n.Describe())
	}
	return id
}

func (d *decoder) oneCase(n *node) *Case {
	c := &Case{Position: d.Position(n), Profiles: d.profiles, BuiltIn: d.builtIn}
	d.bodyBytes, d.moot = 0, false
	var steps, given []*node
	d.Fields(n, "a case", fields{
		"id":         func(v *node) { c.ID = d.id(v) },
		"title":      func(v *node) { c.Title = strings.TrimSpace(d.Text(v)) },
		"source":     func(v *node) { c.Source = strings.TrimSpace(d.Text(v)) },
		"rules":      func(v *node) { c.Rules = yamltree.ListOf(v, d.rule) },
		"level":      func(v *node) { c.Soft = yamltree.OneOf(&d.Reader, v, "must", "should") == "should" },
		"judge":      func(v *node) { c.Modelled = yamltree.OneOf(&d.Reader, v, "checks", "model") == "model" },
		"profiles":   func(v *node) { c.Profiles = yamltree.ListOf(v, d.profile) },
		"except":     func(v *node) { c.Except = yamltree.ListOf(v, d.profile) },
		"if":         func(v *node) { c.If = yamltree.ListOf(v, d.condition) },
		"should_if":  func(v *node) { c.SoftIf = yamltree.ListOf(v, d.condition) },
		"given":      func(v *node) { given = yamltree.ListOf(v, func(id *node) *node { return id }) },
		"needs":      func(v *node) { c.Needs = yamltree.ListOf(v, d.need) },
		"each":       func(v *node) { d.Fail(v, "a case has one `each`") },
		"blocked":    func(v *node) { c.Blocked = yamltree.ListOf(v, d.Text) },
		"web":        func(v *node) { c.Web = append(c.Web, d.scripts(v)...) },
		"robots":     func(v *node) { c.Web = append(c.Web, d.script("http://site.test/robots.txt", v)) },
		"steps":      func(v *node) { steps = v.Items },
		"throughout": func(v *node) { c.Throughout = d.traffic(v) },
		"http2": func(v *node) {
			c.HTTP2 = map[string]fakeweb.HTTP2{}
			for _, p := range d.Pairs(v) {
				c.HTTP2[d.scope(p.Key).Host] = yamltree.OneOf(&d.Reader, p.Value, fakeweb.HTTP2Offered, fakeweb.HTTP2Refused)
			}
		},
	})
	switch {
	case c.ID == "":
		d.Fail(n, "the case needs an `id`")
	case c.Title == "":
		d.Fail(n, "the case needs a `title`")
	case len(c.Rules) == 0:
		d.Fail(n, "the case needs `rules`")
	case len(steps) == 0:
		d.Fail(n, "the case needs a list of `steps`")
	}
	own := c.Rules
	for _, id := range given {
		d.given(c, id)
	}
	for _, step := range steps {
		c.Steps = append(c.Steps, d.steps(step, own)...)
	}
	c.moot = d.moot
	if d.Err == nil {
		d.Err = c.complete(d.under)
	}
	return c
}

func (d *decoder) rule(n *node) string {
	r, ok := d.under.Find(d.under.Own(d.Word(n)))
	if !ok {
		r, ok = rule.Find(d.Word(n))
	}
	if !ok {
		d.Fail(n, "no rule is called %s; `conformance list --rules` shows them", n.Describe())
	} else if r.Level == rule.Ungraded {
		d.Fail(n, "no case can grade the rule %s", r.ID)
	}
	return r.ID
}

func (d *decoder) profile(n *node) string {
	return yamltree.OneOf(&d.Reader, n, append(policy.Names(), AnyProfile)...)
}

func (d *decoder) need(n *node) Need {
	return yamltree.OneOf(&d.Reader, n, NeedMemory, NeedResults, NeedRender)
}
