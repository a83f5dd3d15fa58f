// Package yamltree reads the YAML files that people write, scenarios and
// policies, so that every mistake can be named with its file and line.
package yamltree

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

// A Kind is the shape of a value.
type Kind int

// The shapes of a value.
const (
	Scalar Kind = iota
	List
	Mapping
	Null
)

// A Node is a YAML value with its aliases resolved. Scalars stay text, so that
// `no` and `010` mean what they say.
type Node struct {
	Kind Kind
	Line int
	// Text is a scalar's value, or the word for null where one is written.
	Text string
	// Plain is set for a number or a flag without quotes.
	Plain bool
	Items []*Node
	Pairs []Pair
}

// A Pair is one entry of a mapping.
type Pair struct{ Key, Value *Node }

// A Position is a line of a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// An Error is a mistake in a file.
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

// Parse reads a text of one YAML document. The error is an [*Error].
func Parse(file, text string) (*Node, error) {
	text = PlainLineEnds(text)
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
		return nil, &Error{Position{file, 1}, "the file is empty; it needs at least `version: 1`"}
	case len(documents) > 1:
		return nil, &Error{Position{file, documents[1].Body.GetToken().Position.Line}, "a second YAML document; a file holds one"}
	}
	builder := treeBuilder{Reader: Reader{File: file}, anchors: map[string]*Node{}}
	root := builder.build(documents[0].Body)
	return root, builder.Err
}

// invisibleCause names a character on a line that an editor shows as a space.
func invisibleCause(text string, line int) string {
	lines := strings.Split(text, "\n")
	switch trimmed := strings.TrimLeft(lines[min(max(line, 1), len(lines))-1], " "); {
	case strings.HasPrefix(trimmed, "\t"):
		return "the line is indented with a tab; use spaces"
	case strings.Contains(trimmed, "\u00A0"):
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
	Reader
	anchors map[string]*Node
}

func (b *treeBuilder) build(source ast.Node) *Node {
	n := &Node{Kind: Null}
	if source == nil {
		return n
	}
	n.Line = source.GetToken().Position.Line
	switch source := source.(type) {
	case *ast.NullNode:
		if written := source.GetToken(); written.Type != token.ImplicitNullType {
			n.Text = written.Value
		}
	case *ast.LiteralNode:
		n.Kind, n.Text = Scalar, source.Value.Value
	case *ast.StringNode:
		n.Kind, n.Text = Scalar, source.Value
	case *ast.AnchorNode:
		n = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if anchored, ok := b.anchors[name]; ok {
			return anchored
		}
		b.Fail(n, "no anchor &%s stands above; put text that starts with * in quotes", name)
	case *ast.SequenceNode:
		n.Kind = List
		for _, item := range source.Values {
			n.Items = append(n.Items, b.build(item))
		}
	case *ast.MappingNode:
		n.Kind = Mapping
		for _, entry := range source.Values {
			n.Pairs = append(n.Pairs, Pair{b.build(entry.Key), b.build(entry.Value)})
		}
	case *ast.MappingValueNode:
		n.Kind, n.Pairs = Mapping, []Pair{{b.build(source.Key), b.build(source.Value)}}
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		n.Kind, n.Text, n.Plain = Scalar, source.GetToken().Value, true
	default:
		b.Fail(n, "%q is not supported: use no YAML tags, merge keys or complex keys", source.GetToken().Value)
	}
	return n
}
