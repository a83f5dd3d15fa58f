package page_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
)

func TestPage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The model's page")
}

func read(markup string) *page.Page {
	return page.Read(fakeweb.Request{Status: 200, Response: fakeweb.HTML(markup)})
}

var _ = DescribeTable("The meta elements", func(markup string, sections ...page.Section) {
	found := []page.Section{}
	for _, meta := range read(markup).Metas() {
		Expect(meta).To(And(HaveField("Name", "a"), HaveField("Content", "1>")))
		found = append(found, meta.Section)
	}
	Expect(found).To(HaveExactElements(sections))
},
	Entry("in capitals, as the last bytes", `<META NAME=A CONTENT="1>">`, page.InHead),
	Entry("with repeated attributes", `<meta name=a name=b content="1>" content=0>`, page.InHead),
	Entry("before and after text", `<meta name=a content="1>"><p>a < b<meta name=a content="1>">c`, page.InHead, page.InBody),
	Entry("inside noscript", `<noscript>x<meta name=a content="1>"></noscript>`, page.InDoubt),
	Entry("inside a comment or a script", `<!-- <meta name=a> --><script><meta name=a></script>`),
	Entry("escaped in the title", `<title>&lt;meta name=a&gt;</title><meta charset=utf-8>`),
)

var _ = It("gives the same metas and words whichever is asked for first", func() {
	pieces := strings.Split(`<head>|</head>|<body>|<meta name=a content=1>|<MeTa|<metal>|<title>|</title>|<noscript>|</noscript>|<script>|</script>|`+
		`<!--|-->|<nav>|</nav>|<p title="|"|>|<|word |&amp;|`+"\r\n|\x00", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var markup strings.Builder
		for range random.IntN(12) {
			markup.WriteString(pieces[random.IntN(len(pieces))])
		}
		early, whole := read(markup.String()), read(markup.String())
		metas, words := early.Metas(), whole.Words()
		Expect(whole.Metas()).To(Equal(metas), markup.String())
		Expect(early.Words()).To(Equal(words), markup.String())
	}
})
