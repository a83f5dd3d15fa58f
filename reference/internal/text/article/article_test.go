package article_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/article"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func TestArticle(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "article")
}

var prose = strings.Repeat("<p>Warm the pot, then pour water that is just off the boil, and wait for three minutes before you serve it.</p>", 12)

func site(content string) string {
	return `<html><head><title>How to brew a good pot of tea | Tea Times</title><base href="/guides/"></head><body>
		<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>` + content + `<footer>All rights reserved</footer></body></html>`
}

func find(source []byte) (page.Article, bool) { return article.Find(context.Background(), source) }

func read(markup string, opts page.Options) page.Page {
	GinkgoHelper()
	opts.ContentType, opts.URL = "text/html", "https://a.test/page"
	p, err := page.Read([]byte(markup), opts)
	Expect(err).NotTo(HaveOccurred())
	return p
}

var _ = Describe("the main content", func() {
	main := page.Options{FindArticle: find}

	It("is the article, with its title apart", func() {
		p := read(site("<article><h1>How to brew a good pot of tea</h1>"+prose+"</article>"), main)
		Expect(p).To(And(HaveField("IsArticle", true), HaveField("Title", "How to brew a good pot of tea")))
		Expect(p.Text).To(Equal(read(prose, page.Options{}).Text))
	})

	DescribeTable("is written as on the whole page",
		func(part string) {
			want := read("<base href=/guides/>"+part, page.Options{}).Text
			Expect(want).NotTo(BeEmpty())
			Expect(read(site("<article>"+prose+part+prose+"</article>"), main).Text).To(ContainSubstring("\n" + want + "\n"))
		},
		Entry("a table", "<table><tr><th colspan=2>Leaf<th>Minutes<tr><td>Green<td>Sencha<td>2</table>"),
		Entry("code", "<pre><code class=language-go>if hot {\n\tpour()\n}</code></pre>"),
		Entry("a link and an image", "<p>See <a href=green>green tea</a> in a <img src=pot.png alt=pot>, which keeps warm for longer.</p>"),
		Entry("lists", "<ol type=a><li>Warm<li>Pour</ol><ol style='list-style: upper-roman'><li>Wait</ol>"),
		Entry("ticks", "<ul><li><input type=checkbox checked> Milk<li><input type=checkbox> Sugar</ul>"),
		Entry("a formula of Wikipedia's", `<p>So <span class=mwe-math-mathml-inline style="display: none"><math><msup><mi>x</mi><mn>2</mn></msup></math></span>`+
			`<img class=mwe-math-fallback-image-inline src=x.svg alt="x^{2}"> holds.</p>`),
		Entry("a formula of MathJax's", `<p>So <script type="math/tex">x<2</script> holds.</p>`),
	)

	It("is words alone without links", func() {
		markup := site("<article>" + prose + "<p>See <a href=/g>green tea</a> in this <img src=pot.png alt=Picture> pot, too.</article>")
		Expect(read(markup, page.Options{FindArticle: find, NoLinks: true}).Text).To(HaveSuffix("See green tea in this pot, too."))
	})

	It("has the signals of the whole page", func() {
		p := read(`<meta name=tdm-reservation content=1><meta name=robots content=noai>`+site(prose), page.Options{FindArticle: find, Metadata: true})
		Expect(p).To(And(HaveField("IsArticle", true), HaveField("Reservation", page.Reserved), HaveField("Metas", ContainElement(page.Meta{Name: "robots", Content: "noai"}))))
	})

	numbered := func(format string, n int) string {
		var all strings.Builder
		for i := range n {
			fmt.Fprintf(&all, format, i)
		}
		return all.String()
	}
	const teaser = "<article><h2><a href=/%d>A new harvest</a></h2><p>Growers say that the spring was mild, and that the leaves are sweeter than in any year before.</p></article>"

	DescribeTable("is the whole of",
		func(markup string) {
			Expect(read(markup, main)).To(Equal(read(markup, page.Options{})))
		},
		Entry("a list of links", site("<ul>"+numbered("<li><a href=/%d>Another tea of ours</a>", 40)+"</ul>")),
		Entry("a front page of teasers", site("<main>"+numbered(teaser, 12)+"</main>")),
		Entry("a catalogue under a blurb", site("<div class=content><p>"+strings.Repeat("We sell tea, loose or in bags. ", 8)+"</div><div class=menu>"+
			numbered("<a href=/%d>Another fine tea of ours, 100 g</a>", 200)+"</div>")),
		Entry("a challenge", site("<p>Checking your browser")),
		Entry("a script shell", site("<div id=root></div><script src=a.js></script>")),
		Entry("an empty page", ""),
		Entry("a page nested past the parser's limit", site(strings.Repeat("<div>", 600)+prose)),
		Entry("much text nested deep", site(strings.Repeat("<div>", 400)+strings.Repeat(prose, 400))),
		Entry("a page that the parser would multiply", site("<p>"+numbered("<b id=%d>", 400)+strings.Repeat("<p>x", 20_000)+prose)),
		Entry("a link that the parser would copy", site("<p><a title="+strings.Repeat("x", 50_000)+">"+strings.Repeat(prose, 20))),
	)
})

func FuzzFind(f *testing.F) {
	f.Add(site("<article>" + prose + "<ol type=a><li><input type=checkbox><math><mi>x</math></ol></article>"))
	f.Fuzz(func(t *testing.T, markup string) {
		opts := page.Options{ContentType: "text/html"}
		whole, wholeErr := page.Read([]byte(markup), opts)
		opts.FindArticle = find
		if main, err := page.Read([]byte(markup), opts); (err == nil) != (wholeErr == nil) || main.Reservation != whole.Reservation {
			t.Errorf("the article is %#v (%v), and the page %#v (%v)", main, err, whole, wholeErr)
		}
	})
}
