package scenario

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

const (
	formatVersion = 1
	maxRows       = 1000
)

// A decoder reads the cases of one file.
type decoder struct {
	faults
	tokenNames    map[string]*node
	profiles      []string
	expandedBytes int
	// bodyBytes is what the current case will hold in memory when it is played.
	bodyBytes int
}

// Parse reads one scenario file, with token as the value of $token. The error
// is an [*Error].
func Parse(file, text, token string) ([]*Case, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) // as YAML says, and its parser does not always do
	root, err := readTree(file, text)
	if err != nil {
		return nil, err
	}
	d := &decoder{faults: faults{file: file}, tokenNames: tokenNames(token)}
	entries := d.entries(root)
	lines := strings.Split(text, "\n")
	var cases []*Case
	for _, entry := range entries {
		cases = append(cases, d.table(entry, excerpt(lines, entry.line))...)
	}
	if d.err != nil {
		return nil, d.err
	}
	return cases, nil
}

func (d *decoder) entries(root *node) []*node {
	version := root.lookup("version")
	if version == nil {
		d.fail(root, "a scenario file starts with `version: %d`, and lists its cases under `cases`", formatVersion)
	} else if v := d.number(version, 1, 1<<20); v > formatVersion {
		d.fail(version, "format version %d is newer than this program's %d; upgrade conformance", v, formatVersion)
	}
	var entries []*node
	d.fields(root, "a scenario file", fields{
		"version":  func(*node) {},
		"profiles": func(v *node) { d.profiles = listOf(v, d.profile) },
		"cases":    func(v *node) { entries = v.items },
	})
	if len(entries) == 0 {
		d.fail(root, "`cases` must be a list of at least one case")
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
	if each := n.lookup("each"); each != nil {
		rows = d.eachRows(d.expand(each, d.tokenNames))
		template.pairs = slices.DeleteFunc(slices.Clone(n.pairs), func(p pair) bool { return p.value == each })
	}
	var cases []*Case
	for _, r := range rows {
		names := maps.Clone(d.tokenNames)
		maps.Copy(names, r.names)
		c := d.oneCase(d.expand(&template, names))
		c.YAML, c.Table = source, c.ID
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
	for _, p := range d.pairs(n) {
		if p.value.kind == listNode && len(n.pairs) == 1 {
			for _, item := range p.value.items {
				rows = append(rows, row{d.id(item), map[string]*node{d.text(p.key): item}})
			}
			continue
		}
		r := row{d.id(p.key), map[string]*node{}}
		for _, value := range d.pairs(p.value) {
			r.names[d.text(value.key)] = value.value
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 || len(rows) > maxRows {
		d.fail(n, "`each` needs from 1 to %d rows", maxRows)
		return nil
	}
	return rows
}

var idForm = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

func (d *decoder) id(n *node) string {
	id := d.word(n)
	if !idForm.MatchString(id) {
		d.fail(n, "%s cannot go into an id, which is letters and digits joined by hyphens", n.describe())
	}
	return id
}

func (d *decoder) oneCase(n *node) *Case {
	c := &Case{Position: d.position(n), Profiles: d.profiles}
	d.bodyBytes = 0
	var steps []*node
	d.fields(n, "a case", fields{
		"id":         func(v *node) { c.ID = d.id(v) },
		"title":      func(v *node) { c.Title = strings.TrimSpace(d.text(v)) },
		"source":     func(v *node) { c.Source = strings.TrimSpace(d.text(v)) },
		"rules":      func(v *node) { c.Rules = listOf(v, d.rule) },
		"level":      func(v *node) { c.Soft = oneOf(&d.faults, v, "must", "should") == "should" },
		"profiles":   func(v *node) { c.Profiles = listOf(v, d.profile) },
		"except":     func(v *node) { c.Except = listOf(v, d.profile) },
		"needs":      func(v *node) { c.Needs = listOf(v, d.need) },
		"each":       func(v *node) { d.fail(v, "a case has one `each`") },
		"blocked":    func(v *node) { c.Blocked = listOf(v, d.text) },
		"web":        func(v *node) { c.Web = append(c.Web, d.scripts(v)...) },
		"robots":     func(v *node) { c.Web = append(c.Web, d.script("http://site.test/robots.txt", v)) },
		"steps":      func(v *node) { steps = v.items },
		"throughout": func(v *node) { c.Throughout = d.traffic(v) },
		"http2": func(v *node) {
			c.HTTP2 = map[string]fakeweb.HTTP2{}
			for _, p := range d.pairs(v) {
				c.HTTP2[d.place(p.key).Host] = oneOf(&d.faults, p.value, fakeweb.HTTP2Offered, fakeweb.HTTP2Refused)
			}
		},
	})
	switch {
	case c.ID == "":
		d.fail(n, "the case needs an `id`")
	case c.Title == "":
		d.fail(n, "the case needs a `title`")
	case len(c.Rules) == 0:
		d.fail(n, "the case needs `rules`")
	case len(steps) == 0:
		d.fail(n, "the case needs a list of `steps`")
	}
	for _, step := range steps {
		c.Steps = append(c.Steps, d.steps(step, c.Rules)...)
	}
	if d.err == nil {
		d.err = c.complete()
	}
	return c
}

func (d *decoder) rule(n *node) string {
	r, ok := rule.Find(d.word(n))
	if !ok {
		d.fail(n, "no rule is called %s; `conformance list --rules` shows them", n.describe())
	} else if r.Level == rule.Ungraded {
		d.fail(n, "no case can grade the rule %s", r.ID)
	}
	return r.ID
}

func (d *decoder) profile(n *node) string { return oneOf(&d.faults, n, profileNames()...) }

func (d *decoder) need(n *node) Need { return oneOf(&d.faults, n, NeedMemory, NeedResults) }
