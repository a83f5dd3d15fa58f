package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	readability "codeberg.org/readeck/go-readability/v2"
	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"

	"github.com/nodionbot/conformance/reference/internal/text/article"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

var pagesFolder = flag.String("pages", "", "a `FOLDER` of real pages in UTF-8, NAME.html, with what each one's article should be in any NAME.article")

var qualityHeader = row{"text of real pages", "precision", "recall", "F1", "single words kept", "pages given whole"}

// A sample is a real page.
type sample struct {
	name    string
	body    []byte
	article []byte // HTML or plain text; nil if there is no such file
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
		if s.article, err = os.ReadFile(filepath.Join(*pagesFolder, name+".article")); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no .html file", *pagesFolder)
	}
	return all, nil
}

func readPage(body []byte, main, links bool) (page.Page, error) {
	opts := page.Options{ContentType: htmlType, URL: pageURL, NoLinks: !links}
	if main {
		opts.FindArticle = func(source []byte) (page.Article, bool) { return article.Find(context.Background(), source) }
	}
	return page.Read(body, opts)
}

func ourArticle(body []byte) (string, error) {
	p, err := readPage(body, true, true)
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
		narrowed, narrowedErr := m.compare(toText(ourArticle).of(s.body), toText(libraryArticle).of(s.body))
		if err := errors.Join(wholeErr, narrowedErr); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		all, main = append(all, whole), append(main, narrowed)
	}
	return []row{
		speedRow(fmt.Sprintf("`all`, %d real pages", len(pages)), "html-to-markdown/v2", geometricMean(all), 1, 5),
		speedRow(fmt.Sprintf("`main`, %d real pages", len(pages)), "go-readability/v2 alone", geometricMean(main), 1, 1/1.25),
	}, nil
}

// realPageQuality scores texts by their runs of four words, and gives each page the same weight.
// Each side's own writer also writes the expected article, so that the choice of text counts and its notation does not.
// Single words are counted against the library's writer, so that a word which ours drops shows there.
func realPageQuality(meter) ([]row, error) {
	pages, err := samples()
	if len(pages) == 0 {
		return nil, err
	}
	ours := func(main, links bool) func([]byte) (page.Page, error) {
		return func(body []byte) (page.Page, error) { return readPage(body, main, links) }
	}
	var rows []row
	for _, side := range []struct {
		name  string
		read  func(body []byte) (page.Page, error)
		write func(article []byte) (string, error)
	}{
		{"`all`", ours(false, true), ourWriter},
		{"`main`, without links", ours(true, false), ourWriter},
		{"go-readability/v2 alone", func(body []byte) (page.Page, error) {
			text, err := libraryArticle(body)
			return page.Page{Text: text, IsArticle: true}, err
		}, libraryWriter},
	} {
		var precision, recall, words, scored float64
		whole := 0
		for _, s := range pages {
			if s.article == nil {
				continue
			}
			got, readErr := side.read(s.body)
			want, writeErr := side.write(s.article)
			bare, bareErr := libraryWriter(s.article)
			if err := errors.Join(readErr, writeErr, bareErr); err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			p, r := overlap(got.Text, want, 4)
			_, kept := overlap(got.Text, bare, 1)
			if precision, recall, words, scored = precision+p, recall+r, words+kept, scored+1; !got.IsArticle {
				whole++
			}
		}
		if scored == 0 {
			return nil, nil
		}
		p, r := precision/scored, recall/scored
		rows = append(rows, row{side.name, share(p), share(r), share(2 * p * r / (p + r)), share(words / scored), fmt.Sprintf("%d of %.0f", whole, scored)})
	}
	return rows, nil
}

func ourWriter(article []byte) (string, error) {
	whole := func(source []byte) (page.Article, bool) { return page.Article{HTML: source}, true }
	p, err := page.Read(article, page.Options{ContentType: htmlType, NoLinks: true, FindArticle: whole})
	return p.Text, err
}

func libraryWriter(article []byte) (string, error) {
	doc, err := html.Parse(bytes.NewReader(article))
	if err != nil {
		return "", err
	}
	return render.InnerText(doc), nil
}

func share(x float64) string { return fmt.Sprintf("%.3f", x) }

// runs counts each run of n words.
func runs(text string, n int) map[string]float64 {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	counts := map[string]float64{}
	for i := 0; i+n <= len(words); i++ {
		counts[strings.Join(words[i:i+n], " ")]++
	}
	return counts
}

func overlap(gotText, wantText string, n int) (precision, recall float64) {
	got, want := runs(gotText, n), runs(wantText, n)
	var shared, gotten, wanted float64
	for run, count := range got {
		shared, gotten = shared+min(count, want[run]), gotten+count
	}
	for _, count := range want {
		wanted += count
	}
	return shared / math.Max(gotten, 1), shared / math.Max(wanted, 1)
}
