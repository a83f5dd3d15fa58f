package want

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

const bom = "\uFEFF"

var errTooBig = fmt.Errorf("crawlers read only %d bytes of robots.txt, and the new file would be longer: shorten the file first", robots.MaxBytes)

// Rewrite returns text with the edits that p needs. It keeps comments, line ends
// and what the file says to any other crawler.
//
// A group is edited where it stands if all its crawlers need the same edit.
// Otherwise those that need one leave it, for a new group at the end.
func (p Policy) Rewrite(text string, crawlers crawler.List) (string, error) {
	if len(text) > robots.MaxBytes {
		return "", errTooBig
	}
	file := robots.Parse([]byte(text))
	signals, changes := p.Contradictions(file, crawlers), p.plan(file, crawlers)
	if len(signals)+len(changes) == 0 {
		return text, nil
	}
	if strings.Contains(text, "\x00") {
		return "", errors.New("robots.txt is UTF-16 or binary: save it as UTF-8 first")
	}
	if len(signals) > 0 { // first, since new groups copy these lines
		text = mend.Apply(text, signals)
		file = robots.Parse([]byte(text))
		changes = p.plan(file, crawlers)
	}

	d := newDraft(text)
	for block := range robots.Blocks(file.Records()) {
		if !d.editInPlace(block, changes) {
			d.detach(block, changes)
		}
	}
	if text = d.withGroups(changes, crawlers); len(text) > robots.MaxBytes {
		return "", errTooBig
	}
	return text, nil
}

// A draft is a file being edited. lines[i] is what stands in place of line i+1: nothing, or any number of lines.
type draft struct {
	bom, eol string
	lines    []string
}

func newDraft(text string) *draft {
	d := &draft{eol: "\n"}
	if rest, ok := strings.CutPrefix(text, bom); ok {
		d.bom, text = bom, rest
	}
	d.lines = slices.Collect(robots.Lines(text))
	if len(d.lines) > 0 {
		d.eol = cmp.Or(robots.LineEnd(d.lines[0]), d.eol)
	}
	return d
}

// remove leaves a line's comment behind.
func (d *draft) remove(r robots.Record) {
	line := &d.lines[r.Line.Number-1]
	if i := strings.IndexByte(*line, '#'); i >= 0 {
		*line = (*line)[i:]
	} else {
		*line = ""
	}
}

func (d *draft) extend(text string, lines ...string) string {
	if len(lines) == 0 {
		return text
	}
	if text != "" && robots.LineEnd(text) == "" {
		text += d.eol
	}
	return text + strings.Join(lines, d.eol) + d.eol
}

// editInPlace edits a block where it stands, and removes its agents from changes. It reports false, and does
// nothing, unless they all need the same change and appear in no other block.
func (d *draft) editInPlace(block []robots.Record, changes map[string]change) bool {
	var tokens []string
	var last robots.Record // the new lines go below it
	var lines []robots.Record
	for _, r := range block {
		if r.Kind == robots.UserAgent {
			tokens, last = append(tokens, strings.ToLower(r.Token())), r
		} else if len(tokens) > 0 && bindsAgents(r) {
			lines, last = append(lines, r), r
		}
	}
	if len(tokens) == 0 || len(tokens) > len(changes) {
		return false
	}
	first := changes[tokens[0]]
	for _, token := range tokens {
		c, ok := changes[token]
		if !ok || !liesWithin(c.own, block) || !slices.Equal(c.keep, first.keep) || !slices.Equal(c.add, first.add) {
			return false
		}
	}
	kept := first.keep
	for _, r := range lines {
		if len(kept) > 0 && kept[0] == r {
			kept = kept[1:]
		} else {
			d.remove(r)
		}
	}
	d.lines[last.Line.Number-1] = d.extend(d.lines[last.Line.Number-1], first.add...)
	for _, token := range tokens {
		delete(changes, token)
	}
	return true
}

func liesWithin(records, block []robots.Record) bool {
	return records[0].Line.Number >= block[0].Line.Number && records[len(records)-1].Line.Number <= block[len(block)-1].Line.Number
}

// detach removes from a block the User-agent lines of the agents that change. It also removes the rules left
// with no agent above them, which would otherwise join the previous block.
func (d *draft) detach(block []robots.Record, changes map[string]change) {
	removed, remains := false, false
	for _, r := range block {
		_, changed := changes[strings.ToLower(r.Token())]
		switch {
		case changed, removed && !remains && bindsAgents(r):
			d.remove(r)
			removed = true
		case r.Kind == robots.UserAgent:
			remains = true
		}
	}
}

// withGroups returns the file with a new group for each distinct change.
func (d *draft) withGroups(changes map[string]change, crawlers crawler.List) string {
	text := strings.Join(d.lines, "")
	if len(changes) > 0 && endsWithoutRule(text) {
		text = d.extend(text, "Disallow:")
	}
	var bodies, agents [][]string
	for _, c := range crawlers {
		ch, ok := changes[crawler.Key(c.Token)]
		if !ok {
			continue
		}
		body := ch.body()
		i := slices.IndexFunc(bodies, func(other []string) bool { return slices.Equal(other, body) })
		if i < 0 {
			i, bodies, agents = len(bodies), append(bodies, body), append(agents, nil)
		}
		agents[i] = append(agents[i], "User-agent: "+c.Token)
	}
	for i := range bodies {
		if text != "" && !strings.HasSuffix(text, d.eol+d.eol) {
			text = d.extend(text, "")
		}
		text = d.extend(text, slices.Concat(agents[i], bodies[i])...)
	}
	return d.bom + text
}

// endsWithoutRule reports whether text's last group has no rule, so that a group added after it
// would merge with it.
func endsWithoutRule(text string) bool {
	for _, r := range slices.Backward(robots.Parse([]byte(text)).Records()) {
		if r.IsRule() || r.Kind == robots.UserAgent {
			return !r.IsRule()
		}
	}
	return false
}
