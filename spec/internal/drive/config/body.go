package config

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

const maxBodyNodes = 10_000

var (
	// typed are the placeholders whose values are lists or numbers, not strings.
	typed        = []string{"{urls}", "{domains}", "{max_chars}"}
	placeholders = slices.Concat(typed, commandPlaceholders, []string{"{url}", "{port}", "{domains_file}"})
	inBraces     = regexp.MustCompile(`\$?\{[A-Za-z][\w.-]{0,80}\}`)
)

// checkPlaceholders refuses what was meant as a placeholder, and is none here.
// Other words in braces, as in awk or GraphQL, are left alone.
func (r *reader) checkPlaceholders(n *yamltree.Node, what string, allowed []string) {
	for _, found := range inBraces.FindAllString(n.Text, -1) {
		if found[0] == '$' || slices.Contains(allowed, found) {
			continue
		}
		const slip = 2
		lower := strings.ToLower(found)
		if found == n.Text || strings.HasSuffix(lower, ".port}") || levenshtein.ComputeDistance(lower, nearest(lower, placeholders)) <= slip {
			r.Fail(n, "%s has no placeholder %s; it has %s", what, found, strings.Join(allowed, ", "))
		}
	}
}

// checkWhole rejects a typed placeholder that is only a part of a text, or that stands where
// mayBeWhole is false.
func (r *reader) checkWhole(n *yamltree.Node, text string, mayBeWhole bool) {
	for _, placeholder := range typed {
		if strings.Contains(text, placeholder) && (text != placeholder || !mayBeWhole) {
			r.Fail(n, "%s must be a whole value, in the body or the query", placeholder)
		}
	}
}

// body reads a body that is written as YAML, or as JSON in a string.
func (r *reader) body(n *yamltree.Node, what string, allowed []string) any {
	check := func(n *yamltree.Node) {
		r.checkPlaceholders(n, what, allowed)
		r.checkWhole(n, n.Text, true)
	}
	if _, err := target.ParseBody(n.Text); err == nil && n.Kind == yamltree.Scalar {
		if inner, err := yamltree.Parse(r.File, strings.Repeat("\n", n.Line-1)+n.Text); err == nil { // JSON is YAML
			n = inner
		}
	}
	return r.value(n, check)
}

func (r *reader) jsonText(n *yamltree.Node) string {
	text, _ := json.Marshal(r.value(n, func(*yamltree.Node) {})) // it has only JSON's types
	return string(text)
}

// value turns YAML into the types of JSON, and shows each string to check.
func (r *reader) value(n *yamltree.Node, check func(*yamltree.Node)) any {
	if r.nodes++; r.nodes > maxBodyNodes {
		r.Fail(n, "the bodies have more than %d values", maxBodyNodes)
		return nil
	}
	// Without quotes, YAML reads {url} as a mapping with one key and no value.
	if len(n.Pairs) == 1 && n.Pairs[0].Value.Kind == yamltree.Null && n.Pairs[0].Value.Text == "" {
		if word := "{" + n.Pairs[0].Key.Text + "}"; slices.Contains(placeholders, word) {
			n = &yamltree.Node{Kind: yamltree.Scalar, Line: n.Line, Text: word}
		}
	}
	switch n.Kind {
	case yamltree.Null:
		return nil
	case yamltree.List:
		return yamltree.ListOf(n, func(item *yamltree.Node) any { return r.value(item, check) })
	case yamltree.Mapping:
		object := map[string]any{}
		for _, pair := range n.Pairs {
			object[r.Text(pair.Key)] = r.value(pair.Value, check)
		}
		return object
	case yamltree.Scalar:
	}
	if literal := []byte(strings.ToLower(n.Text)); n.Plain && json.Valid(literal) {
		return json.RawMessage(literal)
	}
	check(n)
	return r.expand(n)
}
