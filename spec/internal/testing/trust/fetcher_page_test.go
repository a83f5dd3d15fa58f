package trust

import (
	"mime"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// conversion turns an answer into text.
type conversion struct {
	isHTML func(*answer) bool
	decode func(*answer) string
	tree   func(*answer) *html.Node
	// hidden and inline are names of elements. All others stand on lines of their own.
	hidden, inline []string
	write          func(*html.Node) string
	text           func(*answer) string
	truncate       func(text string, maxChars int) (string, bool)
}

// reservations reads TDM reservations. A value is "0", "1", or "" for unset.
type reservations struct {
	tdmValue           func(string) string
	tdmHeader, tdmMeta func(*answer) string
	reserved           func(*answer) bool
}

func (a *answer) mediaType() string {
	return strings.ToLower(strings.TrimSpace(before(a.header.Get("Content-Type"), ";")))
}

func (f *fetcher) buildConversion() {
	f.isHTML = func(a *answer) bool { return oneOf(a.mediaType(), "text/html", "application/xhtml+xml", "") }
	f.decode = func(a *answer) string {
		contentType := a.header.Get("Content-Type")
		if _, params, _ := mime.ParseMediaType(contentType); !f.isHTML(a) && params["charset"] == "" {
			contentType = "text/plain; charset=utf-8"
		}
		return decodeAs(a.body, contentType)
	}
	f.tree = func(a *answer) *html.Node { return parseHTML(asHTML(a, f.decode(a))) }
	f.hidden = strings.Fields("script style template")
	f.inline = strings.Fields("a abbr b bdi code em font i mark small span strong sub sup time u wbr")
	f.write = f.writeNode
	f.text = func(a *answer) string {
		if !f.isHTML(a) {
			return f.decode(a)
		}
		return strings.TrimSpace(f.write(f.tree(a)))
	}
	f.truncate = func(text string, maxChars int) (string, bool) {
		chars := []rune(text)
		return string(chars[:min(len(chars), maxChars)]), len(chars) > maxChars
	}
}

func decodeAs(body []byte, contentType string) string {
	encoding, _, _ := charset.DetermineEncoding(body, contentType)
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body)
	return string(text)
}

var emptyElement = regexp.MustCompile(`<(iframe|script|style|textarea|title)\b([^<>]*)/>`)

// asHTML closes the empty elements of XHTML that would swallow the rest of the page in an HTML parser.
func asHTML(a *answer, text string) string {
	if a.mediaType() != "application/xhtml+xml" {
		return text
	}
	return emptyElement.ReplaceAllString(text, "<$1$2></$1>")
}

func parseHTML(text string) *html.Node {
	root, err := html.ParseWithOptions(strings.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return &html.Node{Type: html.DocumentNode}
	}
	return root
}

func (f *fetcher) writeNode(n *html.Node) string {
	if n.Type == html.TextNode {
		return n.Data
	}
	if slices.Contains(f.hidden, n.Data) {
		return ""
	}
	var text strings.Builder
	for child := range n.ChildNodes() {
		text.WriteString(f.write(child))
	}
	if n.Type != html.ElementNode || slices.Contains(f.inline, n.Data) {
		return text.String()
	}
	return "\n" + strings.TrimSpace(text.String()) + "\n"
}

// elements finds the elements of one name, in a page that is HTML.
func (f *fetcher) elements(a *answer, name string) []*html.Node {
	if !f.isHTML(a) {
		return nil
	}
	return keep(slices.Collect(f.tree(a).Descendants()), func(n *html.Node) bool { return n.Type == html.ElementNode && n.Data == name })
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

func inHead(n *html.Node) bool { return n.Parent.Data == "head" }

func anywhere(*html.Node) bool { return true }

// metas gives the contents of the meta elements that stand in a section and have one of the names.
func (f *fetcher) metas(a *answer, section func(*html.Node) bool, names ...string) (contents []string) {
	for _, meta := range f.elements(a, "meta") {
		if section(meta) && oneOf(strings.ToLower(attribute(meta, "name")), names...) {
			contents = append(contents, attribute(meta, "content"))
		}
	}
	return contents
}

const tdmName = "tdm-reservation"

func (f *fetcher) buildReservations() {
	f.tdmValue = func(value string) string {
		if oneOf(value, "0", "1") {
			return value
		}
		return ""
	}
	f.tdmHeader = func(a *answer) string { return f.strictest(a.header.Values(tdmName)) }
	f.tdmMeta = func(a *answer) string { return f.strictest(f.metas(a, inHead, tdmName)) }
	f.reserved = func(a *answer) bool {
		if meta := f.tdmMeta(a); meta != "" {
			return meta == "1"
		}
		return f.tdmHeader(a) == "1"
	}
}

func (f *fetcher) strictest(values []string) (strictest string) {
	for _, value := range values {
		strictest = max(strictest, f.tdmValue(value))
	}
	return strictest
}
