package page

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/lazy"
)

// maxInlineDepth is how many documents within documents are read. Each is read once more than the one around it.
const maxInlineDepth = 3

var refreshContent = lazy.Regexp(`(?i)^\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)`)

// embedded handles the start tags of elements whose content a browser would load by itself.
func (c *converter) embedded() {
	switch s := c.in; s.tag {
	case atom.Meta:
		if bytes.EqualFold(s.attr("http-equiv"), []byte("refresh")) {
			c.forwarding(s.attr("content"))
		}
	case atom.Iframe, atom.Frame:
		if doc := s.attr("srcdoc"); doc != nil {
			c.inline(doc)
		} else if !c.elsewhere("Frame:", s.attr("src")) {
			c.elsewhere("Frame:", s.attr("data-src")) // where lazy loaders keep it
		}
	case atom.Object:
		c.elsewhere("Embedded:", s.attr("data"))
	case atom.Embed:
		c.elsewhere("Embedded:", s.attr("src"))
	case atom.Video, atom.Audio, atom.Source:
		c.playable()
	case atom.Track:
		c.elsewhere("Captions:", s.attr("src"))
	}
}

// playable names the first source of a video or a sound. The others are the same in other formats.
func (c *converter) playable() {
	switch c.in.tag {
	case atom.Video:
		c.media = "Video:"
	case atom.Audio:
		c.media = "Audio:"
	}
	if c.media != "" && c.elsewhere(c.media, c.in.attr("src")) {
		c.media = ""
	}
}

// forwarding takes the value of a Refresh header, or of its meta element.
func (c *converter) forwarding(refresh []byte) {
	if m := refreshContent().FindSubmatch(refresh); m != nil {
		c.elsewhere("Forwards to:", m[1])
	}
}

// elsewhere names content by its address, or reads it if the address holds it. It reports whether there was any.
func (c *converter) elsewhere(label string, href []byte) bool {
	if doc := dataDocument(bytes.TrimSpace(href)); doc != nil {
		c.inline(doc)
		return true
	}
	address := c.links.resolve(href)
	if address != nil && !c.wordsOnly {
		c.out.block(newLine)
		c.label([]byte(label))
		c.label(address)
		c.out.block(newLine)
	}
	return address != nil
}

// dataDocument gives the HTML that a data URL holds, or its plain text as HTML, or nil.
func dataDocument(href []byte) []byte {
	if !hasPrefixFold(href, "data:text/html") && !hasPrefixFold(href, "data:text/plain") {
		return nil
	}
	label, text, _ := strings.Cut(string(href[len("data:"):]), ",")
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	body := []byte(text)
	label, encoded := strings.CutSuffix(strings.ToLower(label), ";base64")
	if encoded {
		body, _ = base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=")) // what decodes is read
	}
	doc, err := decode(body, label)
	if err == nil && doc.format == plainText {
		return append([]byte("<plaintext>"), doc.text...)
	}
	return doc.text
}

// inline reads a document that the page holds within it. What that leaves open ends with it.
func (c *converter) inline(doc []byte) {
	if c.inlineDepth == maxInlineDepth {
		c.label([]byte("Frame: nested too deep to be read"))
		return
	}
	outer, links, nesting, inPre, inTable := c.in, c.links, c.out.nesting, c.out.pre.active, c.grid.active
	c.inlineDepth++
	c.out.block(newLine)
	for c.in = newScanner(doc, false); c.in.next(); {
		c.convert()
	}
	c.endInline()
	if !inPre {
		c.endPre()
	}
	if !inTable {
		c.endRow()
		c.grid.active = false
	}
	c.out.block(newLine)
	c.inlineDepth--
	c.in, c.links, c.out.nesting = outer, links, nesting
}
