package page

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

// control handles the start tags of elements that show a state or a value in place of content.
func (c *converter) control() {
	switch s := c.in; s.tag {
	case atom.Input:
		if kind := fold(s.attr("type")); kind == "checkbox" || kind == "radio" {
			c.tick(s.attr("checked") != nil)
		} else {
			c.label(shownText(s))
		}
	case atom.Option, atom.Optgroup:
		if s.attr("selected") != nil {
			c.tick(true)
		}
		c.label(s.attr("label"))
	case atom.Progress, atom.Meter:
		if value, limit := s.attr("value"), s.attr("max"); len(value) > 0 {
			if len(limit) == 0 {
				limit = []byte("1")
			}
			c.label(slices.Concat([]byte("["), value, []byte(" of "), limit, []byte("]")))
		}
	}
}

// role handles an element that ARIA makes a checkbox or a picture, such as a row of stars.
func (c *converter) role() {
	switch s := c.in; string(s.attr("role")) {
	case "checkbox", "radio", "switch":
		if checked := s.attr("aria-checked"); checked != nil {
			c.tick(string(checked) == "true")
		}
	case "img":
		c.image(s.attr("aria-label"), nil)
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
func shownText(s *scanner) []byte {
	if s.tag == atom.Img {
		return s.attr("alt")
	}
	switch fold(s.attr("type")) {
	case "hidden", "checkbox", "radio", "file", "color":
		return nil
	case "image":
		return s.attr("alt")
	case "password":
	default:
		if value := s.attr("value"); len(value) > 0 {
			return value
		}
	}
	return s.attr("placeholder")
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
