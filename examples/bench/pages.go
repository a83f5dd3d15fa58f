package main

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/PuerkitoBio/goquery"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

const (
	pageURL   = "https://site.test/docs/page"
	htmlType  = "text/html; charset=utf-8"
	usualPage = 50 << 10
)

type toText func(body []byte) (string, error)

func ourText(body []byte) (string, error) {
	p, err := page.Read(body, page.Options{ContentType: htmlType, URL: pageURL})
	return p.Text, err
}

// peerText keeps what ours does: tables, and absolute links.
func peerText() toText {
	peer := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))
	return func(body []byte) (string, error) {
		text, err := peer.ConvertReader(bytes.NewReader(body), converter.WithDomain(pageURL))
		return string(text), err
	}
}

func (convert toText) of(bodies ...[]byte) work {
	return func() error {
		for _, body := range bodies {
			if _, err := convert(body); err != nil {
				return err
			}
		}
		return nil
	}
}

// htmlToText gives each page the same weight, by geometric means, and names the page where ours leads least.
func htmlToText(m meter) ([]row, error) {
	const peerName = "html-to-markdown/v2"
	m.turn /= 3
	a, theirText := newAuthor(), peerText()
	var all []comparison
	var worst row
	least := math.Inf(1)
	for _, g := range genres {
		for _, size := range []int{usualPage, 300 << 10, 2 << 20} {
			body := a.page(g, size)
			for _, convert := range []toText{ourText, theirText} {
				if err := keepsWords(convert, body); err != nil {
					return nil, fmt.Errorf("%s: %w", g.name, err)
				}
			}
			c, err := m.compare(toText(ourText).of(body), theirText.of(body))
			if err != nil {
				return nil, err
			}
			if all = append(all, c); c.timeRatio < least {
				least, worst = c.timeRatio, speedRow(fmt.Sprintf("its worst page: %s, %d KiB", g.name, size>>10), peerName, c, 1, 5)
			}
		}
	}
	mean := geometricMean(all)
	saving := mean.b.bytes / mean.a.bytes
	return []row{
		speedRow(fmt.Sprintf("HTML to text, %d pages of 50 KiB to 2 MiB", len(all)), peerName, mean, 1, 5),
		worst,
		{"its memory", peerName, mebibytes(mean.a.bytes), mebibytes(mean.b.bytes), times(saving), times(5), verdict(saving >= 5)},
	}, nil
}

func geometricMean(all []comparison) comparison {
	of := func(value func(comparison) float64) float64 {
		var sum float64
		for _, c := range all {
			sum += math.Log(value(c))
		}
		return math.Exp(sum / float64(len(all)))
	}
	side := func(pick func(comparison) cost) cost {
		return cost{
			time:  time.Duration(of(func(c comparison) float64 { return float64(pick(c).time) })),
			bytes: of(func(c comparison) float64 { return pick(c).bytes }),
		}
	}
	return comparison{
		a:         side(func(c comparison) cost { return c.a }),
		b:         side(func(c comparison) cost { return c.b }),
		timeRatio: of(func(c comparison) float64 { return c.timeRatio }),
	}
}

// keepsWords checks that the text holds, in order, every word that a real parser finds in the body.
func keepsWords(convert toText, body []byte) error {
	text, err := convert(body)
	if err != nil {
		return err
	}
	// The generated pages split no word by a tag, so a space before each keeps table cells apart.
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(bytes.ReplaceAll(body, []byte("<"), []byte(" <"))))
	if err != nil {
		return err
	}
	document.Find("script, style").Remove()
	for word := range strings.FieldsFuncSeq(document.Find("body").Text(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		var found bool
		if _, text, found = strings.Cut(text, word); !found {
			return fmt.Errorf("the word %q is lost", word)
		}
	}
	return nil
}

// pagesOf is one page of each genre.
func pagesOf(size int) [][]byte {
	a := newAuthor()
	var bodies [][]byte
	for _, g := range genres {
		bodies = append(bodies, a.page(g, size))
	}
	return bodies
}

func pageGrowth(m meter) ([]row, error) {
	var rows []row
	// Both sizes of a row lie on one side of the size up to which the converter reuses its buffer.
	for _, size := range []int{20 << 10, 1 << 20} {
		c, err := m.compare(toText(ourText).of(pagesOf(size)...), toText(ourText).of(pagesOf(10*size)...))
		if err != nil {
			return nil, err
		}
		rows = append(rows, growthRow("page size", fmt.Sprintf("%d KiB", size>>10), c)...)
	}
	return rows, nil
}
