package page_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func jsonLD(data string) string { return `<script type="application/ld+json">` + data + "</script>" }

var _ = DescribeTable("what a page declares of itself",
	func(markup string, want page.About) {
		Expect(readHTML(markup).About).To(Equal(want))
	},
	EntryDescription("%.100[1]q"),
	Entry(nil, "<h1>Tea</h1><p>By Ann, 25 June 2030<svg><title>Icon</title></svg>", page.About{}),
	Entry(nil, "<html lang=pl_pl><title> Tea &amp;\n milk\x1b</title><base href=/in/><link rel='Canonical' href='a(1)'>",
		page.About{Title: "Tea & milk", Language: "pl-PL", CanonicalURL: "https://a.test/in/a(1)"}),
	Entry(nil, "<html lang='{{lang}}'><link rel=canonical href='javascript:x()'><meta name=date content=03/04/2030>", page.About{}),
	Entry(nil, "<body><link rel=canonical href=/a><meta itemprop=datePublished content=2030-06-25>", page.About{}),
	Entry(nil, "<title>Tea | Shop</title><meta property=og:title content=Tea>", page.About{Title: "Tea"}),
	Entry(nil, "<title>"+strings.Repeat("ż", 600)+"</title>", page.About{Title: strings.Repeat("ż", 500)}),
	Entry(nil, "<meta name=Author content=Ann><meta property=article:published_time content='2030-06-25T15:00:00.5+0200'>",
		page.About{Author: "Ann", Published: "2030-06-25T15:00:00+02:00"}),
	Entry(nil, "<meta name=citation_author content=Ann><meta name=citation_author content=Bo><meta name=citation_date content=2030/6/5>",
		page.About{Author: "Ann, Bo", Published: "2030-06-05"}),
	Entry(nil, "<meta property=article:author content=https://b.test/ann><meta name=date content='June 5, 2030'>", page.About{Published: "2030-06-05"}),
	Entry(nil, "<body>"+jsonLD(`{"headline": "Tea &amp;`+"\n"+`milk", "author": ["Ann", {"name": "Bo"}], "datePublished": "2030-06-25"}`),
		page.About{Title: "Tea & milk", Author: "Ann, Bo", Published: "2030-06-25"}),
	Entry(nil, jsonLD(`{"@graph": [{"datePublished": "2001-01-01"}, {"headline": "Tea", "author": {"@id": "#a"}, "datePublished": "2030-06-25"}, {"@id": "#a", "name": "Ann"}]}`),
		page.About{Title: "Tea", Author: "Ann", Published: "2030-06-25"}),
	Entry(nil, jsonLD(`{"@type": "Product", "review": {"author": "Ann"}}`)+jsonLD(`{"@type": "Review", "author": "Bo"}`)+jsonLD(`{"author": `), page.About{}),
)
