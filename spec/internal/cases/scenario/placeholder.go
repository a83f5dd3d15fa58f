package scenario

import (
	"crypto/sha256"
	"regexp"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

var placeholder = regexp.MustCompile(`\$(?:\{(\w+)\}|(\w+))`)

func placeholderName(match string) string { return strings.Trim(match, "${}") }

// fill replaces one placeholder throughout a text.
func fill(text, name, value string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if placeholderName(match) == name {
			return value
		}
		return match
	})
}

// Marker is the word by which the page at a normalised URL is recognised in a
// reply. It has only letters, which no conversion to text escapes or splits.
func Marker(url string) string {
	sum := sha256.Sum256([]byte(url))
	word := []byte("zq")
	for _, b := range sum[:10] {
		word = append(word, 'a'+b%26)
	}
	return string(word)
}

func placeholdersOf(profile rule.Profile) map[string]*node {
	token := profile.Token
	split := max(len(token)-3, len(token)/2)
	names := map[string]*node{}
	for name, value := range map[string]string{
		"token": token, "token_lower": strings.ToLower(token), "token_upper": strings.ToUpper(token),
		"token_head": token[:split], "token_tail": token[split:],
	} {
		names[name] = &node{Text: value}
	}
	for name, value := range rule.Terms(profile.Policy) {
		names["policy_"+name] = &node{Text: value}
	}
	return names
}

// Aliases and tables multiply, so a small file could otherwise fill the memory.
const (
	maxExpandedBytes = 64 << 20
	nodeBytes        = 128
)

// expand copies a tree with the given placeholders filled.
func (d *decoder) expand(n *node, names map[string]*node) *node {
	if !d.spend(n, nodeBytes+len(n.Text)) {
		return &node{Kind: yamltree.Null, Line: n.Line}
	}
	expanded := &node{Kind: n.Kind, Line: n.Line, Text: n.Text, Plain: n.Plain}
	for _, item := range n.Items {
		expanded.Items = append(expanded.Items, d.expand(item, names))
	}
	for _, p := range n.Pairs {
		expanded.Pairs = append(expanded.Pairs, pair{Key: d.expand(p.Key, names), Value: d.expand(p.Value, names)})
	}
	if !strings.Contains(n.Text, "$") {
		return expanded
	}
	if value, ok := names[placeholderName(n.Text)]; ok && placeholder.FindString(n.Text) == n.Text {
		whole := d.expand(value, nil)
		if value.Line == 0 {
			whole.Line = n.Line
		}
		return whole
	}
	expanded.Text = placeholder.ReplaceAllStringFunc(n.Text, func(match string) string {
		name := placeholderName(match)
		value, ok := names[name]
		if ok && d.spend(n, len(value.Text)) {
			return d.Text(value)
		}
		return match
	})
	return expanded
}

func (d *decoder) spend(n *node, bytes int) bool {
	d.expandedBytes += bytes
	if d.expandedBytes > maxExpandedBytes {
		d.Fail(n, "aliases and tables make this file larger than %d MiB", maxExpandedBytes>>20)
	}
	return d.Err == nil
}
