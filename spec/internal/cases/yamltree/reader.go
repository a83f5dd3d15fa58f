package yamltree

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Reader keeps the first mistake in a file. Its methods give zero values after
// one, so that a parser needs no error check at each line.
type Reader struct {
	File string
	Err  error
}

// Fail records a mistake at a node, unless there is one already.
func (r *Reader) Fail(n *Node, format string, args ...any) {
	if r.Err == nil {
		r.Err = &Error{r.Position(n), fmt.Sprintf(format, args...)}
	}
}

// Position says where a node stands.
func (r *Reader) Position(n *Node) Position { return Position{r.File, max(n.Line, 1)} }

// Text reads a scalar.
func (r *Reader) Text(n *Node) string {
	if n.Kind != Scalar {
		r.Fail(n, "expected text, found %s", n.Describe())
	}
	return n.Text
}

// Describe names a value in an error.
func (n *Node) Describe() string {
	return [...]string{Scalar: fmt.Sprintf("%.40q", n.Text), List: "a list", Mapping: "a mapping", Null: "nothing"}[n.Kind]
}

// Word reads a keyword or a name, in which letter case and outer spaces mean nothing.
func (r *Reader) Word(n *Node) string { return strings.ToLower(strings.TrimSpace(r.Text(n))) }

// OneOf reads a word that must be among the choices.
func OneOf[T ~string](r *Reader, n *Node, choices ...T) T {
	word := T(r.Word(n))
	if !slices.Contains(choices, word) {
		r.Fail(n, "%s is not one of %v", n.Describe(), choices)
	}
	return word
}

// Number reads a whole number within bounds.
func (r *Reader) Number(n *Node, least, most int) int {
	value, err := strconv.Atoi(r.Word(n))
	if err != nil || value < least || value > most {
		r.Fail(n, "expected a whole number from %d to %d, found %s", least, most, n.Describe())
		return least
	}
	return value
}

// Flag reads true or false.
func (r *Reader) Flag(n *Node) bool { return OneOf(r, n, "true", "false") == "true" }

// ListOf reads a list, or a lone value as a list of one.
func ListOf[T any](n *Node, read func(*Node) T) []T {
	if n.Kind != List {
		return []T{read(n)}
	}
	values := make([]T, len(n.Items))
	for i, item := range n.Items {
		values[i] = read(item)
	}
	return values
}

// Pairs reads a mapping with any keys.
func (r *Reader) Pairs(n *Node) []Pair {
	if n.Kind != Mapping {
		r.Fail(n, "expected a mapping, found %s", n.Describe())
	}
	return n.Pairs
}

// Fields maps the keys that a mapping may have to what reads their values.
type Fields map[string]func(*Node)

// Fields reads a mapping that may have only the known keys, each once. It is called what in an error.
func (r *Reader) Fields(n *Node, what string, known Fields) {
	seen := map[string]bool{}
	for _, p := range r.Pairs(n) {
		key := r.Word(p.Key)
		read, ok := known[key]
		switch {
		case !ok:
			r.Fail(p.Key, "%s has no key %s; its keys are %s", what, p.Key.Describe(), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case seen[key]:
			r.Fail(p.Key, "%s has the key %q twice", what, key)
		default:
			seen[key] = true
			read(p.Value)
		}
	}
}

// Lookup gives the value of a key in a mapping, or nil.
func (n *Node) Lookup(key string) *Node {
	for _, p := range n.Pairs {
		if strings.EqualFold(strings.TrimSpace(p.Key.Text), key) {
			return p.Value
		}
	}
	return nil
}

// Version checks the key `version` of a file, which is called what in an error.
func (r *Reader) Version(root *Node, what string, newest int) {
	if version := root.Lookup("version"); version == nil {
		r.Fail(root, "%s starts with `version: %d`", what, newest)
	} else if v := r.Number(version, 1, 1<<20); v > newest {
		r.Fail(version, "format version %d is newer than this program's %d; upgrade it", v, newest)
	}
}
