package page

import (
	"bytes"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// maxColumns is the last column that a spanning cell covers. Real cells have no limit.
const maxColumns = 64

// rule is one column of the line under a table's first row.
const rule = "| --- "

// A grid is an open table of data. A table that only lays out a page gets none: its cells are blocks.
type grid struct {
	active   bool
	inner    int // tables open in the current cell, which are written in line
	ruled    bool
	row      int
	column   int // cells in the current row so far
	rowStart int
	lists    nesting         // in the current cell
	covered  [maxColumns]int // for each column, the first row that no cell above covers
}

// table handles the tags of tables, rows and cells.
func (c *converter) table() {
	s, g := c.in, &c.grid
	c.endPre()
	switch {
	case s.Tag == atom.Table && s.Kind == markup.StartTag && !c.out.inCell:
		c.endRow()
		c.out.block(blankLine)
		*g, c.out.headerLine = grid{active: holdsData(s)}, 0
	case s.Tag == atom.Table && (s.Kind == markup.StartTag || g.inner > 0):
		g.inner = markup.Nest(g.inner, s.Kind)
		c.out.space = true
	case s.Tag == atom.Table:
		c.endRow()
		c.out.block(blankLine)
		g.active = false
	case !g.active || g.inner > 0:
		c.out.block(newLine)
	case s.Tag != atom.Td && s.Tag != atom.Th:
		c.endRow()
		if s.Tag != atom.Tr {
			clear(g.covered[:]) // no cell reaches into the next group of rows
		}
	case s.Kind == markup.StartTag:
		c.startCell(number(s.Attr("colspan"), 1), number(s.Attr("rowspan"), 1))
	default:
		c.out.space = true
	}
}

// holdsData looks ahead into the table that s has just opened.
func holdsData(s *markup.Scanner) bool {
	cells := 0
	for tag, kind := range s.Ahead() {
		switch tag {
		case atom.Th:
			return true
		case atom.Td:
			if kind == markup.StartTag {
				cells++
			}
		case atom.H1, atom.H2, atom.H3, atom.Pre, atom.Blockquote:
			return false
		case atom.Table:
			return kind == markup.EndTag && cells > 1
		}
	}
	return cells > 1
}

func (c *converter) startCell(columns, rows int) {
	g, w := &c.grid, &c.out
	w.closeSpans()
	g.lists.depth, g.lists.excess = 0, 0
	if g.column == 0 {
		w.block(newLine)
		w.inCell, g.rowStart = true, len(w.buf)
	}
	c.skipCovered()
	if rows == 0 {
		rows = c.in.Len() // all that remain
	}
	for i := g.column; i < min(g.column+max(columns, 1), maxColumns); i++ {
		g.covered[i] = g.row + max(rows, 1)
	}
	g.column++
	w.bars++
}

// skipCovered leaves an empty cell wherever a spanning one reaches, so that the next stays under its heading.
func (c *converter) skipCovered() {
	g := &c.grid
	for g.column < maxColumns && g.covered[g.column] > g.row && c.out.budget.spend(len(rule)) {
		g.column++
		c.out.bars++
	}
}

func (c *converter) endRow() {
	g, w := &c.grid, &c.out
	if g.column == 0 {
		return
	}
	w.closeSpans()
	w.inCell = false
	if len(w.buf) > g.rowStart {
		c.skipCovered()
		w.bars++
		w.flush()
		w.buf = w.buf[:len(w.buf)-len(" ")]
		if !g.ruled {
			g.ruled, w.glued, w.headerLine = true, true, len(w.lines)
			w.line(append(bytes.Repeat([]byte(rule), g.column), '|'))
			w.glued = false
		}
	}
	w.bars, g.column = 0, 0
	g.row++
	w.block(newLine)
}
