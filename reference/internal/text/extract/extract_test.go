package extract_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func TestExtract(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "extract")
}

var sentences = []string{
	"The lock at the mill raises a boat by two metres, and takes about ten minutes to fill.",
	"Its gates were made of oak in the last century, and they have been mended twice since then.",
	"Boats that come from the river wait at the lower landing until the water is level.",
	"In a dry summer the keeper asks crews to share the chamber, so that less water is lost.",
	"A windlass fits the square spindle on each paddle, and a catch holds the gear in place.",
	"Most crews find that the work goes best when one person steers and two stay on the bank.",
	"After heavy rain the weir stream can push a bow toward the wall, which surprises many.",
}

// prose gives n paragraphs that differ from each other, and from those of another start.
func prose(start, n int) string {
	var all strings.Builder
	for i := start; i < start+n; i++ {
		fmt.Fprintf(&all, "<p>%s %s %s</p>", sentences[i%7], sentences[(i/7+i+1)%7], sentences[(3*i+2)%7])
	}
	return all.String()
}

func numbered(format string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return all.String()
}

const (
	head   = `<html><head><title>Working the mill lock | Canal Times</title><base href="/guides/"></head><body>`
	menu   = `<nav><a href=/>Home</a> <a href=/shop>Shop</a> <a href=/about>About us</a></nav>`
	footer = `<footer><p>© Canal Times. All rights reserved.</p></footer>`
	h1     = "<h1>Working the mill lock</h1>"
)

// frames are ways in which sites wrap their content, from the best marked to the barest.
var frames = map[string]string{
	"main and article": head + menu + "<main><article>" + h1 + "%s</article></main>" + footer,
	"main":             head + menu + "<main>%s</main>" + footer,
	"article":          head + menu + "<article>" + h1 + "%s</article>" + footer,
	"named divs":       head + "<div class=top>" + menu + "</div><div id=content>" + h1 + "%s</div>" + footer,
	"bare body":        head + menu + h1 + "%s" + footer,
}

func site(content string) string { return fmt.Sprintf(frames["main and article"], content) }

func read(markup string, opts page.Options) page.Page {
	GinkgoHelper()
	opts.ContentType, opts.URL = "text/html", "https://a.test/page"
	p, err := page.Read([]byte(markup), opts)
	Expect(err).NotTo(HaveOccurred())
	return p
}

func readMain(markup string) page.Page {
	GinkgoHelper()
	return read(markup, page.Options{Main: extract.Default()})
}

var _ = DescribeTable("the main content keeps, in any frame",
	func(content string, wanted ...string) {
		for name, frame := range frames {
			for _, length := range []int{3, 12, 30} {
				markup := strings.NewReplacer("{before}", prose(0, length), "{after}", prose(length, length)).Replace(content)
				text := readMain(fmt.Sprintf(frame, markup)).Text
				for _, want := range append(wanted, sentences[0]) {
					Expect(text).To(ContainSubstring(want), "in %s, of length %d", name, length)
				}
				Expect(text).NotTo(MatchRegexp("About us|rights reserved"), "in %s, of length %d", name, length)
			}
		}
	},
	Entry("a heading with a misleading class", `{before}<h2 class="header-anchor-post">Going down</h2>{after}`, "## Going down"),
	Entry("a heading that links to itself", `{before}<div class=share-header><h2><a href=#down>Going down</a></h2></div>{after}`, "Going down"),
	Entry("a warning", `{before}<aside role="note">Never open both gates at once.</aside>{after}`, "Never open both"),
	Entry("a warning at the end", `{before}<aside class="callout"><p>Never open both gates.</p></aside>`, "Never open both"),
	Entry("an alert at the start", `<div role=alert>Closed until May.</div>{before}`, "Closed until May"),
	Entry("a plain aside", `{before}<aside>The keeper goes home at six.</aside>{after}`, "goes home"),
	Entry("a box of prose", `{before}<aside class=box>The keeper goes home at six.</aside>{after}`, "goes home"),
	Entry("a warning that is called a banner", `{before}<div class="banner warning">Mind the sill</div>{after}`, "Mind the sill"),
	Entry("a note and code beside the prose", `<div>{before}</div><aside role=note>Mind the sill</aside><pre>npm i</pre><pre hidden>yarn add</pre>`, "Mind the sill", "yarn add"),
	Entry("a caption and a quote's source", `{before}<figure class=wide><figcaption>The gate in May.</figure><blockquote><p>Go slowly.<footer>The keeper</footer></blockquote>{after}`, "gate in May", "The keeper"),
	Entry("a last link", `{before}<p><a href=/report.pdf>Download the report</a></p>`, "Download the report"),
	Entry("a price beside others", `<div class=add-to-cart><b>$49</b></div><div>{before}<p>Ships for $5.</p></div><aside>Used: $20</aside>`, "$49", "$20"),
	Entry("a hidden tab of code", `{before}<div class=tabs><div role=tabpanel><pre>npm i lock</pre></div><div role=tabpanel hidden><pre>yarn add lock</pre></div></div>{after}`, "npm i", "yarn add"),
	Entry("a hidden tab at the end", `{before}<pre>npm i lock</pre><div style="display:none"><pre>yarn add lock</pre></div>`, "npm i", "yarn add"),
	Entry("a hidden answer", `{before}<h3>Is it free?</h3><div class=collapse hidden><p>Yes, for rowing boats.</p></div>{after}`, "Is it free", "rowing boats"),
	Entry("a table and a list at the end", `{before}<table><tr><th>Gate<th>Width<tr><td>Top<td>4 m</table><ul><li>Rope<li>Windlass</ul>`, "| Top | 4 m |", "- Rope"),
	Entry("a list of sources", `{before}<h2>Sources</h2><ul><li><a href=/a>The keeper's log</a><li><a href=/b>A survey of gates</a></ul>{after}`, "Sources", "keeper's log"),
	Entry("short replies", `<div class=post>{before}</div><div class=post><p>Same here.</p></div><div class=post><p>Solved: grease the spindle.</p></div>`, "Same here", "grease"),
	Entry("short replies with bylines", `<div class="post first"><div class=author>ann</div><div class=body>{before}</div></div><div class=replies>`+
		`<div class=reply><div class=author>bo</div><div class=body>Same here.</div></div><div class=reply><div class=author>cy</div><div class=body>Grease the spindle.</div></div></div>`, "Same here", "Grease"),
	Entry("replies that are called comments, as the first post is", `<div class=comment>{before}</div><div class=comment><p>Same here.</p></div><div class=comment><p>Grease it.</p></div>`, "Same here", "Grease"),
	Entry("replies in articles", `<article>{before}</article><article><p>Same here.</p></article><article><p>Grease it.</p></article>`, "Same here", "Grease"),
	Entry("a price after a description", `<div class=description>{before}</div><div class=buy-box><span class=price>$49.00</span><button>Add to cart</button></div>`, "$49.00"),
	Entry("a price in an aside", `<aside class=sidebar><form><p>49,00 zł</p><p>In stock</p><button>Buy</button></form></aside><div>{before}</div>`, "49,00 zł"),
	Entry("a price in a box", `<div>{before}</div><aside class=price-box><p>EUR 49</p><p>In stock</p></aside>`, "EUR 49", "In stock"),
)

var _ = DescribeTable("a short main element outweighs a long banner",
	func(open, end string) {
		notice := numbered("<p>We and our # partners store and read information on your device, to measure how our pages are used and to choose what you see. You can change your mind at any time.</p>", 8)
		text := readMain(head + open + notice + end + "<main><h1>Opening hours</h1><p>The lock is open from 8 to 18.</p></main>" + footer).Text
		Expect(text).To(ContainSubstring("open from 8 to 18"))
		if open != "<div>" {
			Expect(text).NotTo(ContainSubstring("partners"))
		}
	},
	Entry(nil, "<div id=cookie-banner>", "<button>Accept</button></div>"),
	Entry(nil, "<div role=dialog>", "</div>"),
	Entry(nil, "<div>", "</div>"),
)

var _ = Describe("the main content", func() {
	It("is the article, with its headline apart", func() {
		p := readMain(site(prose(0, 12)))
		Expect(p).To(And(HaveField("IsMain", true), HaveField("Title", "Working the mill lock"), HaveField("LeftOut", BeNumerically("<", 0.1))))
		Expect(p.Text).To(Equal(read(prose(0, 12), page.Options{}).Text))
	})

	It("keeps a headline that the title does not repeat", func() {
		Expect(readMain(head + menu + "<article><h1>Ten minutes to fill</h1>" + prose(0, 12)).Text).To(HavePrefix("# Ten minutes to fill\n\n"))
	})

	It("takes neither a site's name nor a headline with marks for the title", func() {
		Expect(readMain(head + "<h1>Canal Times</h1>" + prose(0, 12)).Title).To(Equal("Working the mill lock | Canal Times"))
		Expect(readMain("<title>106 boats</title><article><h1>10<sup>6</sup> boats</h1>" + prose(0, 12)).Text).To(HavePrefix("# 10^6 boats"))
	})

	It("leaves out plain furniture within an article", func() {
		p := readMain(site(prose(0, 6) + `<div class=share-buttons><a href=/f>Share on Facebook</a></div><div class=ad>Advertisement</div>` + prose(6, 6) +
			`<form class=newsletter><p>Subscribe to our newsletter</p><input placeholder=Email><button>Sign up</button></form>`))
		Expect(p.Text).To(Equal(read(prose(0, 12), page.Options{}).Text))
	})

	DescribeTable("is written as on the whole page",
		func(part string) {
			content := prose(0, 6) + part + prose(6, 6)
			Expect(readMain(site(content)).Text).To(Equal(read("<base href=/guides/>"+content, page.Options{}).Text))
		},
		Entry("a table", "<table><tr><th colspan=2>Gate<th>Minutes<tr><td>Top<td>Oak<td>2</table>"),
		Entry("code", "<pre><code class=language-go>if full {\n\n\topen()\n}</code></pre>"),
		Entry("a link and an image", "<p>See <a href=oak>the oak gates</a> in a <img src=lock.png alt=lock>, which keeps the water back.</p>"),
		Entry("an image and a frame on their own lines", "<div><img src=lock.png alt=Lock></div><iframe src=/film></iframe><hr>"),
		Entry("lists", "<ol type=a><li>Fill<ul><li>Slowly</ul><li>Open</ol><ol style='list-style: upper-roman'><li>Wait</ol>"),
		Entry("a quote", "<blockquote><p>Mind the sill.<p>It is close.</blockquote>"),
		Entry("ticks", "<ul><li><input type=checkbox checked> Rope<li><input type=checkbox> Pole</ul>"),
		Entry("formulas", `<p>So <script type="math/tex">x<2</script> holds.</p><math display=block><msup><mi>x</mi><mn>2</mn></msup></math>`),
	)

	It("is words alone without links", func() {
		markup := site(prose(0, 12) + "<p>See <a href=/g>the gates</a> in this <img src=lock.png alt=Picture> lock, too.")
		Expect(read(markup, page.Options{Main: extract.Default(), NoLinks: true}).Text).To(HaveSuffix("See the gates in this lock, too."))
	})

	It("has the signals of the whole page", func() {
		markup := `<meta name=robots content=noai>` + site(prose(0, 12)) + `<footer><iframe srcdoc="<meta name=tdm-reservation content=1>">`
		Expect(read(markup, page.Options{Main: extract.Default(), Metadata: true})).To(And(
			HaveField("IsMain", true), HaveField("Reservation", page.Reserved), HaveField("Metas", ContainElement(page.Meta{Name: "robots", Content: "noai"}))))
	})

	DescribeTable("of a listing is its items",
		func(item, want string) {
			text := readMain(head + menu + "<main>" + h1 + "<ul>" + numbered(item, 20) + "</ul></main>" + footer).Text
			Expect(strings.Count(text, want)).To(Equal(20), text)
		},
		Entry("teasers", "<li><h2><a href=/#>Lock # reopens</a></h2><p>Crews say that gate # now swings more easily than in any year before.</p>", "reopens"),
		Entry("products", "<li class=product-card><a href=/#>Steel windlass no. #</a><p class=price>$2#.00</p>", "windlass"),
		Entry("links", "<li><a href=/#>Notice to boaters no. #</a>", "Notice"),
	)

	DescribeTable("is the whole of",
		func(markup string) {
			for _, noLinks := range []bool{false, true} {
				Expect(read(markup, page.Options{Main: extract.Default(), NoLinks: noLinks})).To(Equal(read(markup, page.Options{NoLinks: noLinks})))
			}
		},
		Entry("a challenge", site("<p>Checking your browser <img alt=Shield>")),
		Entry("a script shell", head+"<nav>"+numbered("<a href=/#>Another page of ours</a>", 40)+"</nav><div id=root></div><script src=a.js></script>"),
		Entry("an empty page", ""),
		Entry("a page of too many lines", site(strings.Repeat("<p>x", 21_000))),
		Entry("a page of too many elements", site(strings.Repeat("<i>x</i>", 51_000))),
	)

	It("is found at any depth", func() {
		Expect(readMain(site(strings.Repeat("<div>", 600) + prose(0, 12))).Text).To(HavePrefix(read(prose(0, 12), page.Options{}).Text))
	})
})

// FuzzMain checks that the main content is made of the whole text's lines, in their order.
func FuzzMain(f *testing.F) {
	f.Add(site(prose(0, 4) + "<ol type=a><li><input type=checkbox><math><mi>x</math></ol><blockquote><nav>a</nav><p>b<table><th>c<tr><td><pre>d"))
	f.Fuzz(func(t *testing.T, markup string) {
		opts := page.Options{ContentType: "text/html"}
		whole, wholeErr := page.Read([]byte(markup), opts)
		opts.Main = extract.Default()
		main, err := page.Read([]byte(markup), opts)
		if (err == nil) != (wholeErr == nil) || main.Reservation != whole.Reservation {
			t.Fatalf("the main content is %#v (%v), and the page %#v (%v)", main, err, whole, wholeErr)
		}
		rest := "\n" + whole.Text + "\n"
		for line := range strings.SplitSeq(main.Text, "\n") {
			if at := strings.Index(rest, "\n"+line+"\n"); at >= 0 && line != "" {
				rest = rest[at+len(line)+1:]
			} else if line != "" {
				t.Fatalf("%q is no further line of %q", line, whole.Text)
			}
		}
	})
}
