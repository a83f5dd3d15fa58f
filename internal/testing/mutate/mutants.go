package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
)

// A mutant is a source file with one small change.
type mutant struct {
	at       token.Position
	old, new string
}

func (m mutant) String() string { return fmt.Sprintf("%s: %.50q becomes %q", m.at, m.old, m.new) }

func (m mutant) source() ([]byte, error) {
	source, err := os.ReadFile(m.at.Filename)
	if err != nil {
		return nil, err
	}
	return slices.Concat(source[:m.at.Offset], []byte(m.new), source[m.at.Offset+len(m.old):]), nil
}

var swaps = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LAND: token.LOR, token.LOR: token.LAND, token.ADD: token.SUB, token.SUB: token.ADD,
	token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR,
}

// mutantsOf swaps each operator of a file, makes each condition false, and drops each negation and assignment.
func mutantsOf(path string) (all []mutant, err error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	text := func(n ast.Node) string {
		return string(source[files.Position(n.Pos()).Offset:files.Position(n.End()).Offset])
	}
	add := func(at token.Pos, old, replacement string) {
		all = append(all, mutant{files.Position(at), old, replacement})
	}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.BinaryExpr:
			if other, swapped := swaps[n.Op]; swapped {
				add(n.OpPos, n.Op.String(), other.String())
			}
		case *ast.UnaryExpr:
			if n.Op == token.NOT {
				add(n.OpPos, "!", "")
			}
		case *ast.IfStmt:
			add(n.Cond.Pos(), text(n.Cond), "false && ("+text(n.Cond)+")") // so that its variables stay in use
		case *ast.AssignStmt:
			if n.Tok != token.DEFINE {
				add(n.Pos(), text(n), "")
			}
		}
	}
	return all, nil
}
