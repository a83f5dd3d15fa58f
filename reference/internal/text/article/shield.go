package article

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// shielded starts the name of an element or an attribute that the library must not recognise.
const shielded = "kept-"

// maxNoscriptTags is enough for the picture that the library looks for there, with a parser that has no limits.
const maxNoscriptTags = 8

// shield hides from the library what it would remove though the text needs it: ticks, formulas and the style of lists.
func shield(doc *html.Node) {
	for n := range doc.Descendants() {
		switch n.DataAtom {
		case atom.Input:
			if kind := strings.ToLower(attr(n, "type")); kind == "checkbox" || kind == "radio" {
				n.Data = shielded + n.Data
			}
		case atom.Script:
			if strings.HasPrefix(attr(n, "type"), "math/") {
				n.Data = shielded + n.Data
			}
		case atom.Ol, atom.Li:
			if style := attr(n, "style"); style != "" {
				n.Attr = append(n.Attr, html.Attribute{Key: shielded + "style", Val: style})
			}
		case atom.Math:
			if strings.Contains(attr(n.Parent, "class"), "mwe-math-mathml") { // Wikipedia hides it, and shows a picture
				n.Parent.Attr = slices.DeleteFunc(n.Parent.Attr, func(a html.Attribute) bool { return a.Key == "style" })
			}
		case atom.Noscript:
			if n.FirstChild != nil && n.FirstChild.Type == html.TextNode && strings.Count(n.FirstChild.Data, "<") > maxNoscriptTags {
				n.FirstChild.Data = ""
			}
		}
	}
}

func unshield(article *html.Node) {
	for n := range article.Descendants() {
		if n.Type != html.ElementNode || n.DataAtom == 0 {
			continue
		}
		n.Data = strings.TrimPrefix(n.Data, shielded)
		for i := range n.Attr {
			n.Attr[i].Key = strings.TrimPrefix(n.Attr[i].Key, shielded)
		}
	}
}
