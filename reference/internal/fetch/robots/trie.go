package robots

import (
	"slices"
	"strings"
)

// A trie holds the patterns that have no wildcard, as a radix tree.
type trie struct {
	// edge is the bytes that lead here from the parent.
	edge          string
	prefix, exact rank
	// labels[i] is the first byte of children[i].edge.
	labels   string
	children []trie
}

func newTrie(patterns []*pattern) trie {
	if len(patterns) == 0 {
		return trie{}
	}
	slices.SortFunc(patterns, func(a, b *pattern) int { return strings.Compare(a.prefix, b.prefix) })
	return buildTrie(patterns, 0)
}

// buildTrie makes the node for sorted patterns that agree in their first bytes.
func buildTrie(patterns []*pattern, agreed int) trie {
	first, last := patterns[0].prefix, patterns[len(patterns)-1].prefix
	depth := agreed
	for depth < len(first) && first[depth] == last[depth] {
		depth++
	}
	node := trie{edge: first[agreed:depth]}
	for ; len(patterns) > 0 && len(patterns[0].prefix) == depth; patterns = patterns[1:] {
		if p := patterns[0]; p.exact {
			node.exact = max(node.exact, p.rank)
		} else {
			node.prefix = max(node.prefix, p.rank)
		}
	}
	var labels []byte
	for len(patterns) > 0 {
		label, n := patterns[0].prefix[depth], 1
		for n < len(patterns) && patterns[n].prefix[depth] == label {
			n++
		}
		labels = append(labels, label)
		node.children = append(node.children, buildTrie(patterns[:n], depth))
		patterns = patterns[n:]
	}
	node.labels = string(labels)
	return node
}

func (t *trie) match(path string) rank {
	best := noMatch
	for strings.HasPrefix(path, t.edge) {
		best = max(best, t.prefix)
		if path = path[len(t.edge):]; path == "" {
			return max(best, t.exact)
		}
		i := strings.IndexByte(t.labels, path[0])
		if i < 0 {
			break
		}
		t = &t.children[i]
	}
	return best
}
