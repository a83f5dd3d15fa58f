package page

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// ruby holds back the readings that stand above words. They follow in parentheses once the
// run of letters has ended, since a reading within a word would hide that word from a search.
type ruby struct {
	open      bool
	inReading bool // rt
	inBracket bool // rp, which only browsers without ruby show
	readings  []byte
}

func (r *ruby) active() bool { return r.open || len(r.readings) > 0 }

func (c *converter) rubyTag() {
	s, r := c.in, &c.ruby
	starts := s.Kind == markup.StartTag
	if s.Tag == atom.Ruby {
		r.open = starts
	}
	r.inReading = r.open && starts && (s.Tag == atom.Rt || s.Tag == atom.Rtc)
	r.inBracket = r.open && starts && s.Tag == atom.Rp
	if last, _ := utf8.DecodeLastRune(r.readings); r.inReading && inWord(last) {
		r.readings = append(r.readings, ' ')
	}
}

// rubyText takes the text in and after a ruby element, and gives what remains to be written.
func (c *converter) rubyText(text []byte) []byte {
	r := &c.ruby
	trimmed := bytes.TrimSpace(text)
	switch first, _ := utf8.DecodeRune(trimmed); {
	case r.inBracket:
		return nil
	case r.inReading:
		r.readings = append(r.readings, trimmed...)
		return nil
	case r.open && inWord(first):
		return text
	case r.open:
		return trimmed // the layout of the source, in a script that has no spaces
	}
	end := bytes.IndexFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) })
	if end < 0 {
		return text
	}
	c.out.text(text[:end])
	c.writeReadings()
	r.readings = r.readings[:0]
	return text[end:]
}

// interruptRuby writes the readings before a tag that ends their run of letters.
func (c *converter) interruptRuby() {
	if tag := c.in.Tag; markup.StartsBlock(tag) || !c.ruby.open && (tag == atom.Br || tag == atom.Img) {
		c.writeReadings()
		c.ruby = ruby{}
	}
}

func (c *converter) writeReadings() {
	if readings := bytes.TrimSpace(c.ruby.readings); len(readings) > 0 {
		c.out.attach("(" + string(readings) + ")")
	}
}
