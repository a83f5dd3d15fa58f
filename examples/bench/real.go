package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

var pagesFolder = flag.String("pages", "", "a `FOLDER` of real pages in UTF-8, each named NAME.html")

// A sample is a real page.
type sample struct {
	name string
	body []byte
}

// samples gives none, and says so, unless a folder was named.
func samples() ([]sample, error) {
	if *pagesFolder == "" {
		fmt.Fprintln(os.Stderr, "  skipped: name a folder with -pages")
		return nil, nil
	}
	entries, err := os.ReadDir(*pagesFolder)
	if err != nil {
		return nil, err
	}
	var all []sample
	for _, entry := range entries {
		name, isPage := strings.CutSuffix(entry.Name(), ".html")
		if !isPage {
			continue
		}
		s := sample{name: name}
		if s.body, err = os.ReadFile(filepath.Join(*pagesFolder, entry.Name())); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no .html file", *pagesFolder)
	}
	return all, nil
}

func ourMainContent(body []byte) (string, error) {
	p, err := page.Read(body, page.Options{ContentType: htmlType, URL: pageURL, Main: extract.Default()})
	return p.Text, err
}

// libraryArticle is the least that the library needs to give text: it is spared the guess at a charset.
func libraryArticle(body []byte) (string, error) {
	doc, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	parser := readability.NewParser()
	found, err := parser.ParseAndMutate(doc, nil)
	if err != nil || found.Node == nil {
		return "", err
	}
	return render.InnerText(found.Node), nil
}

func realPageSpeed(m meter) ([]row, error) {
	pages, err := samples()
	if len(pages) == 0 {
		return nil, err
	}
	m.turn /= 10
	theirText := peerText()
	var all, main []comparison
	for _, s := range pages {
		whole, wholeErr := m.compare(toText(ourText).of(s.body), theirText.of(s.body))
		narrowed, narrowedErr := m.compare(toText(ourMainContent).of(s.body), toText(libraryArticle).of(s.body))
		if err := errors.Join(wholeErr, narrowedErr); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		all, main = append(all, whole), append(main, narrowed)
	}
	return []row{
		speedRow(fmt.Sprintf("`all`, %d real pages", len(pages)), "html-to-markdown/v2", geometricMean(all), 1, 5),
		speedRow(fmt.Sprintf("`main`, %d real pages", len(pages)), "go-readability/v2 alone", geometricMean(main), 1, 2),
	}, nil
}
