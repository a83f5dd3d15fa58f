package article

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The library picks something from any page. These sizes, in bytes of text, tell an article from the rest.
const (
	minProse     = 100  // outside links
	shortArticle = 1000 // below this, it may be a blurb on a page about something else
	minTeasers   = 4
	maxTeaser    = 500
)

// A census counts the text of a page, or of its article.
type census struct {
	prose, linked int
	teasers       int  // headings that lead to another page
	declared      bool // the page's metadata call it an article
}

func survey(root *html.Node) (c census) {
	var visit func(n *html.Node, inLink, inHeading bool)
	visit = func(n *html.Node, inLink, inHeading bool) {
		switch n.DataAtom {
		case atom.Script:
			c.declared = c.declared || attr(n, "type") == "application/ld+json" && n.FirstChild != nil && namesArticle(n.FirstChild.Data)
			return
		case atom.Style, atom.Noscript, atom.Template:
			return
		case atom.Meta:
			c.declared = c.declared || attr(n, "property") == "og:type" && attr(n, "content") == "article"
		case atom.A:
			if href := attr(n, "href"); !inLink && href != "" && href[0] != '#' {
				inLink = true
				c.countTeaser(inHeading)
			}
		case atom.H1, atom.H2, atom.H3, atom.H4:
			inHeading = true
			c.countTeaser(inLink)
		}
		if n.Type == html.TextNode && inLink {
			c.linked += len(strings.TrimSpace(n.Data))
		} else if n.Type == html.TextNode {
			c.prose += len(strings.TrimSpace(n.Data))
		}
		for child := range n.ChildNodes() {
			visit(child, inLink, inHeading)
		}
	}
	visit(root, false, false)
	return c
}

func (c *census) countTeaser(is bool) {
	if is {
		c.teasers++
	}
}

func namesArticle(jsonLD string) bool {
	return strings.Contains(jsonLD, `Article"`) || strings.Contains(jsonLD, `Posting"`)
}

// isArticleOf reports whether what the library has picked stands for the whole page.
func (c census) isArticleOf(whole census) bool {
	switch {
	case c.prose < minProse:
		return false
	case whole.declared:
		return true
	case c.linked > c.prose, c.teasers >= minTeasers && c.prose < c.teasers*maxTeaser:
		return false // an index
	}
	// One teaser of many, or the few sentences above a catalogue.
	return c.prose >= shortArticle || whole.teasers < minTeasers && c.prose > (whole.prose+whole.linked)/10
}
