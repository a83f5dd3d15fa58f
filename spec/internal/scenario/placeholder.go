package scenario

import (
	"crypto/sha256"
	"regexp"
	"strings"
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

func tokenNames(token string) map[string]*node {
	split := max(len(token)-3, len(token)/2)
	names := map[string]*node{}
	for name, value := range map[string]string{
		"token": token, "token_lower": strings.ToLower(token), "token_upper": strings.ToUpper(token),
		"token_head": token[:split], "token_tail": token[split:],
	} {
		names[name] = &node{text: value}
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
	if !d.spend(n, nodeBytes+len(n.text)) {
		return &node{kind: nullNode, line: n.line}
	}
	expanded := &node{kind: n.kind, line: n.line, text: n.text, plain: n.plain}
	for _, item := range n.items {
		expanded.items = append(expanded.items, d.expand(item, names))
	}
	for _, p := range n.pairs {
		expanded.pairs = append(expanded.pairs, pair{d.expand(p.key, names), d.expand(p.value, names)})
	}
	if !strings.Contains(n.text, "$") {
		return expanded
	}
	if value, ok := names[placeholderName(n.text)]; ok && placeholder.FindString(n.text) == n.text {
		whole := d.expand(value, nil)
		if value.line == 0 {
			whole.line = n.line
		}
		return whole
	}
	expanded.text = placeholder.ReplaceAllStringFunc(n.text, func(match string) string {
		name := placeholderName(match)
		value, ok := names[name]
		if ok && d.spend(n, len(value.text)) {
			return d.text(value)
		}
		return match
	})
	return expanded
}

func (d *decoder) spend(n *node, bytes int) bool {
	d.expandedBytes += bytes
	if d.expandedBytes > maxExpandedBytes {
		d.fail(n, "aliases and tables make this file larger than %d MiB", maxExpandedBytes>>20)
	}
	return d.err == nil
}
