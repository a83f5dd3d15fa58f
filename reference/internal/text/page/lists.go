package page

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// level handles the tags of lists and quotes.
func (c *converter) level() {
	s, w := c.in, &c.out
	open := &w.nesting
	if w.inCell {
		open = &c.grid.lists
	}
	if s.Kind == markup.EndTag {
		c.endPre()
		open.pop(s.Tag)
	}
	w.block(blankLine)
	if s.Kind == markup.EndTag || w.pre.active {
		return
	}
	l := level{tag: s.Tag}
	if s.Tag == atom.Ol {
		start := 1
		if l.step, l.style = 1, numberStyle(s, '1'); s.Attr("reversed") != nil {
			l.step, start = -1, c.countItems()
		}
		if start == 0 && s.Attr("start") == nil {
			l.step = 0 // the items could not be counted, so they get bullets and not wrong numbers
		}
		l.number = number(s.Attr("start"), start) - l.step
	}
	open.push(l)
}

// countItems looks ahead into the list that has just opened. It gives 0 when the budget has run out.
func (c *converter) countItems() int {
	items, depth := 0, 1
	for tag, kind := range c.in.Ahead() {
		if !c.out.budget.spend(len("<li>")) {
			return 0
		}
		switch {
		case tag == atom.Li && kind == markup.StartTag && depth == 1:
			items++
		case tag == atom.Ol, tag == atom.Ul:
			if depth = markup.Nest(depth, kind); depth == 0 {
				return items
			}
		}
	}
	return items
}

func (c *converter) item() {
	s, w := c.in, &c.out
	switch {
	case w.inCell && s.Kind == markup.StartTag:
		label := []byte("•") // a hyphen would read as a minus
		if lists := &c.grid.lists; lists.inList() && lists.list().step != 0 {
			lists.list().advance(s)
			label = lists.list().marker(nil)
		}
		c.label(label)
	case w.inCell || w.pre.active || !w.nesting.inList():
		c.led(newLine, "- ")
	default:
		w.block(newLine)
		l := w.nesting.list()
		if l.fresh = s.Kind == markup.StartTag; l.fresh && l.step != 0 {
			l.advance(s)
		}
	}
}

// advance moves on to the item that s has opened.
func (l *level) advance(s *markup.Scanner) {
	l.number = number(s.Attr("value"), l.number+l.step)
	l.itemStyle = numberStyle(s, l.style)
}

// numberStyle gives the first label of a list or an item: 1, a, A, i or I.
func numberStyle(s *markup.Scanner, otherwise byte) byte {
	if _, style, found := bytes.Cut(s.Attr("style"), []byte("list-style")); found {
		style, _, _ = bytes.Cut(style, []byte(";"))
		for _, css := range cssNumberStyles {
			if bytes.Contains(style, []byte(css.name)) {
				return css.style
			}
		}
	}
	if style := bytes.TrimSpace(s.Attr("type")); len(style) == 1 && bytes.ContainsAny(style, "1aAiI") {
		return style[0]
	}
	return otherwise
}

var cssNumberStyles = []struct {
	name  string
	style byte
}{
	{"decimal", '1'}, {"lower-alpha", 'a'}, {"lower-latin", 'a'}, {"upper-alpha", 'A'}, {"upper-latin", 'A'},
	{"lower-roman", 'i'}, {"upper-roman", 'I'},
}

// appendLabel writes n in a style, or as browsers do in digits where the style has no such number.
func appendLabel(buf []byte, n int, style byte) []byte {
	switch {
	case n > 0 && (style == 'a' || style == 'A'):
		if n > 26 {
			buf = appendLabel(buf, (n-1)/26, style)
		}
		return append(buf, style+byte((n-1)%26))
	case n > 0 && n < 4000 && style == 'I':
		return append(buf, roman(n)...)
	case n > 0 && n < 4000 && style == 'i':
		return append(buf, strings.ToLower(roman(n))...)
	}
	return strconv.AppendInt(buf, int64(n), 10)
}

func roman(n int) string {
	hundreds := [...]string{"", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"}
	tens := [...]string{"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"}
	ones := [...]string{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"}
	return "MMM"[:n/1000] + hundreds[n/100%10] + tens[n/10%10] + ones[n%10]
}
