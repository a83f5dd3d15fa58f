package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

type nodeKind int

const (
	scalarNode nodeKind = iota
	listNode
	mappingNode
	nullNode
)

// A node is a YAML value with its aliases resolved. Scalars stay text, so that
// `no` and `010` mean what they say.
type node struct {
	kind nodeKind
	line int
	text string
	// plain is set for a scalar without quotes, which may be a number.
	plain bool
	items []*node
	pairs []pair
}

type pair struct{ key, value *node }

// An Error is a fault in a scenario file.
type Error struct {
	Position Position
	Cause    string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Cause }

// The YAML parser's time grows with the square of the depth, and of a mapping's keys.
const (
	maxDepth = 32
	maxKeys  = 1000
)

// readTree parses a file of one YAML document.
func readTree(file, text string) (*node, error) {
	tokens := lexer.Tokenize(text)
	if line := tooDeep(tokens); line > 0 {
		return nil, &Error{Position{file, line}, fmt.Sprintf("nested more than %d deep", maxDepth)}
	}
	if line := tooWide(tokens); line > 0 {
		return nil, &Error{Position{file, line}, fmt.Sprintf("a mapping has more than %d keys", maxKeys)}
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		line := syntax.GetToken().Position.Line
		return nil, &Error{Position{file, line}, "not valid YAML: " + cmp.Or(invisibleCause(text, line), syntax.GetMessage())}
	} else if err != nil {
		return nil, &Error{Position{file, 1}, "not valid YAML: " + err.Error()}
	}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	switch {
	case len(documents) == 0:
		return nil, &Error{Position{file, 1}, "the file is empty; it needs `version: 1` and `cases`"}
	case len(documents) > 1:
		return nil, &Error{Position{file, documents[1].Body.GetToken().Position.Line}, "a second YAML document; a file holds one"}
	}
	builder := treeBuilder{faults: faults{file: file}, anchors: map[string]*node{}}
	root := builder.build(documents[0].Body)
	return root, builder.err
}

// invisibleCause names a character on a faulty line that an editor shows as a space.
func invisibleCause(text string, line int) string {
	lines := strings.Split(text, "\n")
	switch faulty := strings.TrimLeft(lines[min(max(line, 1), len(lines))-1], " "); {
	case strings.HasPrefix(faulty, "\t"):
		return "the line is indented with a tab; use spaces"
	case strings.Contains(faulty, "\u00A0"):
		return "the line has a no-break space; use a plain one"
	}
	return ""
}

// tooDeep gives the line on which brackets, or dashes on one line, pass maxDepth.
func tooDeep(tokens token.Tokens) int {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			return t.Position.Line
		}
	}
	return 0
}

// tooWide gives the line on which the keys that stand below one another pass maxKeys.
func tooWide(tokens token.Tokens) int {
	type block struct{ column, keys int }
	var open []block
	line := 0
	for _, t := range tokens {
		if t.Position.Line == line || t.Type == token.CommentType {
			continue
		}
		line = t.Position.Line
		for len(open) > 0 && open[len(open)-1].column > t.Position.Column {
			open = open[:len(open)-1]
		}
		if t.Type == token.SequenceEntryType {
			continue
		}
		if len(open) == 0 || open[len(open)-1].column < t.Position.Column {
			open = append(open, block{column: t.Position.Column})
		}
		if open[len(open)-1].keys++; open[len(open)-1].keys > maxKeys {
			return line
		}
	}
	return 0
}

type treeBuilder struct {
	faults
	anchors map[string]*node
}

func (b *treeBuilder) build(source ast.Node) *node {
	n := &node{kind: nullNode}
	if source == nil {
		return n
	}
	n.line = source.GetToken().Position.Line
	switch source := source.(type) {
	case *ast.NullNode:
	case *ast.LiteralNode:
		n.kind, n.text = scalarNode, source.Value.Value
	case *ast.StringNode:
		n.kind, n.text = scalarNode, source.Value
	case *ast.AnchorNode:
		n = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if anchored, ok := b.anchors[name]; ok {
			return anchored
		}
		b.fail(n, "no anchor &%s stands above; put text that starts with * in quotes", name)
	case *ast.SequenceNode:
		n.kind = listNode
		for _, item := range source.Values {
			n.items = append(n.items, b.build(item))
		}
	case *ast.MappingNode:
		n.kind = mappingNode
		for _, entry := range source.Values {
			n.pairs = append(n.pairs, pair{b.build(entry.Key), b.build(entry.Value)})
		}
	case *ast.MappingValueNode:
		n.kind, n.pairs = mappingNode, []pair{{b.build(source.Key), b.build(source.Value)}}
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		n.kind, n.text, n.plain = scalarNode, source.GetToken().Value, true
	default:
		b.fail(n, "%q is not supported: cases use no YAML tags, merge keys or complex keys", source.GetToken().Value)
	}
	return n
}
