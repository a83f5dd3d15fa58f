package page

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// control handles the start tags of elements that show a state or a value in place of content.
func (c *converter) control() {
	switch s := c.in; s.Tag {
	case atom.Input:
		if kind := s.Keyword("type"); kind == "checkbox" || kind == "radio" {
			c.tick(s.Attr("checked") != nil)
		} else {
			c.label(shownText(s))
		}
	case atom.Option, atom.Optgroup:
		if s.Attr("selected") != nil {
			c.tick(true)
		}
		c.label(s.Attr("label"))
	case atom.Progress, atom.Meter:
		if value, limit := s.Attr("value"), s.Attr("max"); len(value) > 0 {
			if len(limit) == 0 {
				limit = []byte("1")
			}
			c.label(slices.Concat([]byte("["), value, []byte(" of "), limit, []byte("]")))
		}
	}
}

// role handles an element that ARIA makes a checkbox or a picture, such as a row of stars.
func (c *converter) role() {
	switch s := c.in; string(s.Attr("role")) {
	case "checkbox", "radio", "switch":
		if checked := s.Attr("aria-checked"); checked != nil {
			c.tick(string(checked) == "true")
		}
	case "img":
		c.image(s.Attr("aria-label"), nil)
	}
}

func (c *converter) tick(ticked bool) {
	if ticked {
		c.label([]byte("[x]"))
	} else {
		c.label([]byte("[ ]"))
	}
}

// shownText is what a reader sees of an image or an input.
func shownText(s *markup.Scanner) []byte {
	if s.Tag == atom.Img {
		return s.Attr("alt")
	}
	switch s.Keyword("type") {
	case "hidden", "checkbox", "radio", "file", "color":
		return nil
	case "image":
		return s.Attr("alt")
	case "password":
	default:
		if value := s.Attr("value"); len(value) > 0 {
			return value
		}
	}
	return s.Attr("placeholder")
}

// image writes nothing for an image without a description.
func (c *converter) image(description, src []byte) {
	w := &c.out
	if description = bytes.TrimSpace(description); len(description) == 0 || c.wordsOnly {
		return
	}
	w.text([]byte("!["))
	w.text(description)
	w.text([]byte("]"))
	if address := c.target(src); address != nil {
		w.buf = append(append(append(w.buf, '('), address...), ')')
	}
}
