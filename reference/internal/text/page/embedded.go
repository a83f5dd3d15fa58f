package page

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// maxInlineDepth is how many documents within documents are read. Each is read once more than the one around it.
const maxInlineDepth = 3

var refreshContent = regexp.MustCompile(`(?i)^\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)`)

// embedded handles the start tags of elements whose content a browser would load by itself.
func (c *converter) embedded() {
	switch s := c.in; s.Tag {
	case atom.Meta:
		if bytes.EqualFold(s.Attr("http-equiv"), []byte("refresh")) {
			c.forwarding(s.Attr("content"))
		}
	case atom.Iframe, atom.Frame:
		if doc := s.Attr("srcdoc"); doc != nil {
			c.inline(document{text: doc})
		} else if !c.elsewhere("Frame:", s.Attr("src")) {
			c.elsewhere("Frame:", s.Attr("data-src")) // where lazy loaders keep it
		}
	case atom.Object:
		c.elsewhere("Embedded:", s.Attr("data"))
	case atom.Embed:
		c.elsewhere("Embedded:", s.Attr("src"))
	case atom.Video, atom.Audio, atom.Source:
		c.playable()
	case atom.Track:
		c.elsewhere("Captions:", s.Attr("src"))
	}
}

// playable names the first source of a video or a sound. The others are the same in other formats.
func (c *converter) playable() {
	switch c.in.Tag {
	case atom.Video:
		c.media = "Video:"
	case atom.Audio:
		c.media = "Audio:"
	}
	if c.media != "" && c.elsewhere(c.media, c.in.Attr("src")) {
		c.media = ""
	}
}

// forwarding writes "Forwards to: URL" for the value of a Refresh header or meta element.
func (c *converter) forwarding(refresh []byte) {
	if m := refreshContent.FindSubmatch(refresh); m != nil {
		c.elsewhere("Forwards to:", m[1])
	}
}

// elsewhere writes label and the address of embedded content. For a data URL, it writes the document's text
// instead. It returns false if href leads nowhere.
func (c *converter) elsewhere(label string, href []byte) bool {
	if doc := dataDocument(bytes.TrimSpace(href)); doc.text != nil {
		c.inline(doc)
		return true
	}
	address := c.links.resolve(href)
	if address == nil {
		return false
	}
	if c.out.block(newLine); !c.wordsOnly {
		c.label([]byte(label))
		c.label(address)
		c.out.block(newLine)
	}
	return true
}

// dataDocument gives the HTML that a data URL holds, or its plain text as HTML. For any other URL, its text is nil.
func dataDocument(href []byte) document {
	if !hasPrefixFold(href, "data:text/html") && !hasPrefixFold(href, "data:text/plain") {
		return document{}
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
		doc.text = append([]byte("<plaintext>"), doc.text...)
	}
	return doc
}

// inline reads the text and the signals of a document within the page. Elements that it leaves open end with it.
func (c *converter) inline(doc document) {
	if c.inlineDepth == maxInlineDepth {
		c.label([]byte("Frame: nested too deep to be read"))
		return
	}
	c.signals.AddDocument(markup.NewScanner(doc.text, false))
	c.signals.AddDocument(markup.NewScanner(doc.asASCII, false))
	outer, links, nesting, inPre, inTable := c.in, c.links, c.out.nesting, c.out.pre.active, c.grid.active
	c.inlineDepth++
	c.out.block(newLine)
	for c.in = markup.NewScanner(doc.text, false); c.in.Next(); {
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
