// Package article finds a page's main content, with a port of Mozilla's Readability.
package article

import (
	"bytes"
	"context"
	"log/slog"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// turns bounds the trees in memory, each of which can be many times its page's size.
var turns = make(chan struct{}, 4)

// Find is a page.ArticleFinder. It finds none in a page that would take too much time or memory.
func Find(ctx context.Context, source []byte) (_ page.Article, found bool) {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return page.Article{}, false
	}
	defer func() {
		if recover() != nil { // the library walks a tree that any site can shape
			found = false
		}
	}()

	doc, err := html.Parse(newGuardedReader(ctx, source))
	if err != nil || !affordable(doc, len(source)) {
		return page.Article{}, false
	}
	whole := survey(doc)
	shield(doc)

	parser := readability.NewParser()
	parser.KeepClasses = true // they name the language of code
	parser.Logger = slog.New(slog.DiscardHandler)
	// With no URL it leaves links as they are, for our own writer to resolve.
	article, err := parser.ParseAndMutate(doc, nil)
	if err != nil || article.Node == nil || !survey(article.Node).isArticleOf(whole) {
		return page.Article{}, false
	}
	unshield(article.Node)
	var markup bytes.Buffer
	if html.Render(&markup, article.Node) != nil {
		return page.Article{}, false
	}
	return page.Article{Title: article.Title(), HTML: markup.Bytes()}, true
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
