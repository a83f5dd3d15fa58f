package directive_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/directive"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func TestDirective(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "directive")
}

var (
	nothing   = directive.Set{}
	noIndex   = directive.Set{NoIndex: true}
	noSnippet = directive.Set{NoSnippet: true}
	noFollow  = directive.Set{NoFollow: true}
	allThree  = directive.Set{NoIndex: true, NoSnippet: true, NoFollow: true}
)

func fromPage(markup string, header http.Header) directive.Set {
	GinkgoHelper()
	p, err := page.Read([]byte(markup), page.Options{ContentType: "text/html", Metadata: true, MaxChars: 1})
	Expect(err).NotTo(HaveOccurred())
	return directive.Read("Applebot", header, p)
}

var _ = DescribeTable("X-Robots-Tag",
	func(want directive.Set, lines ...string) {
		Expect(directive.Read("Applebot", http.Header{"X-Robots-Tag": lines}, page.Page{})).To(Equal(want))
	},
	EntryDescription("%[2]q"),
	Entry(nil, nothing, "all"),
	Entry(nil, noIndex, "NoIndex"),
	Entry(nil, noIndex, "noindex, all, index"),
	Entry(nil, allThree, "none"),
	Entry(nil, allThree, "noindex", "nosnippet", "nofollow"),
	Entry(nil, allThree, "noindex nosnippet;nofollow"),
	Entry(nil, nothing, "noindexing, noimageindex"),
	Entry(nil, noSnippet, "APPLEBOT : nosnippet"),
	Entry(nil, allThree, "applebot:noindex,nosnippet, nofollow"),
	Entry(nil, nothing, "googlebot: noindex, nofollow"),
	Entry(nil, nothing, "applebot-extended: noindex"),
	Entry(nil, noFollow, "googlebot: noindex", "nofollow"),
	Entry(nil, noFollow, "nofollow, googlebot: noindex"),
	Entry(nil, noFollow, "googlebot: noindex, applebot: nofollow, bingbot: none"),
	Entry(nil, noIndex, "*: noindex"),
	Entry(nil, noIndex, "max-snippet: 20, noindex"),
	Entry(nil, noIndex, "applebot: max-snippet:-1, noindex"),
	Entry(nil, noSnippet, "max-snippet:0"),
	Entry(nil, nothing, "max-image-preview: none, max-video-preview:0"),
	Entry(nil, nothing, "googlebot: max-snippet: 20, noindex"),
	Entry(nil, noIndex, "unavailable_after: 2030-06-25T15:00:00+02:00, noindex"),
	Entry(nil, noIndex, "unavailable_after: Tuesday, 25-Jun-2030 15:00:00 GMT, noindex"),
	Entry(nil, noIndex, "unavailable_after: Tue, Jun 25 2030 15:00:00 GMT, noindex"),
)

var _ = Describe("meta elements", func() {
	DescribeTable("in the head",
		func(head string, want directive.Set) {
			Expect(fromPage("<head>"+head+"</head><body>Text", nil)).To(Equal(want))
		},
		EntryDescription("%[1]s"),
		Entry(nil, `<meta name="robots" content="noindex"/>`, noIndex),
		Entry(nil, `<META CONTENT='NONE' NAME=AppleBot>`, allThree),
		Entry(nil, `<meta name=robots content="noindex,nofollow"><meta name=applebot content=nosnippet>`, allThree),
		Entry(nil, `<meta name=robots content=noindex><meta name=applebot content=all>`, noIndex),
		Entry(nil, `<meta name=googlebot content=noindex><meta name=description content=none>`, nothing),
		Entry(nil, `<meta name="robots" content=“noindex">`, noIndex),
		Entry(nil, `<meta name=“applebot” content=„nosnippet”>`, noSnippet),
		Entry(nil, `<meta name=robots content="max-image-preview:none, tier: 2, nofollow">`, noFollow),
		Entry(nil, `<div></div><meta name=robots content=noindex>`, noIndex),
		Entry(nil, `<!-- <meta name=robots content=noindex> -->`, nothing),
	)

	It("add up with the header", func() {
		header := http.Header{"X-Robots-Tag": {"nosnippet, nofollow"}}
		Expect(fromPage(`<meta name=robots content=noindex>`, header)).To(Equal(allThree))
	})

	It("do not count in the body", func() {
		Expect(fromPage(`<body><meta name=robots content=noindex>`, nil)).To(Equal(nothing))
	})
})

var _ = DescribeTable("JSON-LD at the end of the body",
	func(script string, want bool) {
		markup := `<body><p>One<p>Two<script type="application/ld+json">{}</script>` +
			`<script type="Application/LD+JSON">` + script + `</script>`
		Expect(fromPage(markup, nil)).To(Equal(directive.Set{Paywalled: want}))
	},
	EntryDescription("%[1]s"),
	Entry(nil, `{"@context": "https://schema.org", "isAccessibleForFree": false}`, true),
	Entry(nil, `{"isAccessibleForFree": "False"}`, true),
	Entry(nil, `{"schema:isAccessibleForFree": "https://schema.org/False"}`, true),
	Entry(nil, `{"isAccessibleForFree": {"@value": false}}`, true),
	Entry(nil, `[{"@type": "Person"}, {"isAccessibleForFree": false}]`, true),
	Entry(nil, `[{"@graph": [{"@type": "WebSite"}, {"isAccessibleForFree": "false"}]}]`, true),
	Entry(nil, `{"@graph": {"isAccessibleForFree": false}}`, true),
	Entry(nil, "//<![CDATA[\n{\"headline\": \"two\nlines\", \"isAccessibleForFree\": false};\n//]]>", true),
	Entry(nil, `{"isAccessibleForFree": false, "hasPart": {"isAccessibleForFree": true}}`, true),
	Entry(nil, `{"isAccessibleForFree": true, "hasPart": [{"isAccessibleForFree": false}]}`, false),
	Entry(nil, `{"@graph": [{"hasPart": {"@id": "#p"}}, {"@id": "#p", "@type": "WebPageElement", "isAccessibleForFree": false}]}`, false),
	Entry(nil, `{"isAccessibleForFree": "True"}`, false),
	Entry(nil, `{"isAccessibleForFree": null}`, false),
	Entry(nil, `{"text": "\"isAccessibleForFree\": false"}`, false),
	Entry(nil, `{"isAccessibleForFree": `, false),
	Entry(nil, ``, false),
)

// FuzzRead checks that whatever a page says, it cannot lift a directive that stands beside it.
func FuzzRead(f *testing.F) {
	f.Add("applebot: max-snippet: 0, otherbot: none", "“noindex”; nofollow", `{"@graph":[{"isAccessibleForFree":"false"}]}`)
	f.Add(":,:", ": 0", `[[{"@type":{"@id":[]}}]]`)
	f.Fuzz(func(t *testing.T, line, content, script string) {
		p := page.Page{
			Metas:  []page.Meta{{Name: "robots", Content: content + ",nofollow"}},
			JSONLD: []string{script, `{"isAccessibleForFree":false}`},
		}
		header := http.Header{"X-Robots-Tag": {line + ",applebot:nosnippet", "noindex"}}
		want := directive.Set{NoIndex: true, NoSnippet: true, NoFollow: true, Paywalled: true}
		if got := directive.Read("applebot", header, p); got != want {
			t.Errorf("got %+v", got)
		}
	})
}
