package page_test

import (
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

var _ = Describe("HTML as text", func() {
	converts := func(markup, want string) {
		Expect(readHTML(markup).Text).To(Equal(want))
	}
	byMarkup := EntryDescription("%[1]q")

	DescribeTable("blocks and words", converts, byMarkup,
		Entry(nil, "", ""),
		Entry(nil, "<h1>Slow down</h1><p>Come back at noon.</p>", "# Slow down\n\nCome back at noon."),
		Entry(nil, "<h2>Tea</h2><ul><li>12<li>34</ul><p>un<u>der</u> a roof<br>end", "## Tea\n\n- 12\n- 34\n\nunder a roof\nend"),
		Entry(nil, "<title>A &amp; B</title><H6><div>Small</div></H6><h3></h3>text", "A & B\n\n###### Small\n\ntext"),
		Entry(nil, "<div>a</div><div>\n b \t c&nbsp;d\r\n</div><hr>e<br><br><br>f", "a\nb c d\n\n---\n\ne\n\nf"),
		Entry(nil, "<b>in</b><em>side</em> snake_case 2*3 a|b co&shy;op<wbr>er&#8203;ate", "inside snake_case 2*3 a|b cooperate"),
		Entry(nil, "10<sup>2</sup> 1<sup>st</sup> H<sub>2</sub>O <q>so</q>", `10^2 1st H2O "so"`),
		Entry(nil, "x<sup>2</sup> 10<sup>-3</sup> <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "x^2 10^-3 1/2"),
		Entry(nil, "<del>$10</del><ins>$8</ins> <s> a <s>b</s> </s>c<s></s> d</del>", "~~$10~~$8 ~~a b~~ c d"),
		Entry(nil, "<strike><a href=/a>a</a></strike>", "~~[a](https://a.test/a)~~"),
		Entry(nil, "<time>Jan 1</time><span>5 min</span><a href=/x>Read</a><i>,</i> <b>T</b><b>ea</b>", "Jan 1 5 min [Read](https://a.test/x), Tea"),
		Entry(nil, "<p>a\x1b[31m\x00b&#7;\u009bc", "a[31mbc"),
		Entry(nil, "<dl><dt>Tea<dd>A drink<dd><dt>Mug</dl>", "Tea\n: A drink\nMug"),
		Entry(nil, "<blockquote><p>a<p>b<blockquote>c</blockquote></blockquote>d", "> a\n>\n> b\n>\n> > c\n\nd"),
		Entry(nil, "x<blockquote>a</blockquote>", "x\n\n> a"),
	)

	DescribeTable("what is shown and what is not", converts, byMarkup,
		Entry(nil, "a<script>if (1<2) x('</p>')</script><style>p{}</style><!-- c -->b", "ab"),
		Entry(nil, "<template>a<template>b</template>c</template>d", "d"),
		Entry(nil, "<x-y><template shadowrootmode=open>a<template>b</template></template></x-y>", "a"),
		Entry(nil, "<noscript><p>Turn on <b>scripts</b></noscript><iframe>Incident 7</iframe>", "Turn on scripts\nIncident 7"),
		Entry(nil, "<select><optgroup label=Hot><option>Tea<option label=Milk></select><textarea>a<b></textarea>", "Hot Tea Milk a<b>"),
		Entry(nil, "<input type=hidden value=x><input type=password value=x placeholder=PIN><input value=Go><button>No</button>", "PIN Go No"),
		Entry(nil, "<svg><style/><title>Chart</title><text>a</text><text><![CDATA[b<c]]></text></svg><![CDATA[x]]>d", "Chart a b<c d"),
		Entry(nil, "<svg/><![CDATA[x]]>d", "d"),
		Entry(nil, "<script src=a.js /><p>kept<script>x()</script>", "kept"),
		Entry(nil, "<script src=a.js />x()</script>kept", "kept"),
		Entry(nil, "<title>Open<body><p>kept", "Open\n\nkept"),
		Entry(nil, "kept<script>cut short", "kept"),
		Entry(nil, "1 < 2 </div></ul></table></pre></a></code> <x-y>3</x-y>", "1 < 2\n\n3"),
	)

	DescribeTable("lists", converts, byMarkup,
		Entry(nil, "<ul><li>a<ul><li>b<li>c</ul><li><p>d<p>e</ul>f", "- a\n  - b\n  - c\n- d\n  e\n\nf"),
		Entry(nil, "<ol start=9><li>a<li>b<ol><li>c</ol><li value=20>d<li>e</ol>", "9. a\n10. b\n    1. c\n20. d\n21. e"),
		Entry(nil, "<ol reversed start=2><li>a<li>b</ol><ol reversed><li>c<ul><li>d</ul><li>e</ol>", "2. a\n1. b\n\n2. c\n   - d\n1. e"),
		Entry(nil, "<ul><li>a</li><ul><li>b</li></ul><li></li><li><h2>c</h2></ul>", "- a\n  - b\n- ## c"),
		Entry(nil, "<li>a<li>b", "- a\n- b"),
		Entry(nil, "<blockquote><ul><li>a</blockquote>b", "> - a\n\nb"),
	)

	DescribeTable("tables", converts, byMarkup,
		Entry(nil, "<table><tr><th>Plan<th>Net<br>PLN<th>Gross<tr><td>S<td>&nbsp;<td>12</table>",
			"| Plan | Net PLN | Gross |\n| --- | --- | --- |\n| S | | 12 |"),
		Entry(nil, "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
			"| a | | b |\n| --- | --- | --- |\n| c | d | e |\n| | f | g |"),
		Entry(nil, "<table><thead><tr><th rowspan=9>a<th colspan=2>b<tbody><tr><td>c<td>d<td>e</table>",
			"| a | b | |\n| --- | --- | --- |\n| c | d | e |"),
		Entry(nil, "x<table><caption>Cap</caption><tr><td><td></tr><td>a|b<td><p>c<ul><li><a href=/d>d</ul></table>y",
			"x\n\nCap\n| a\\|b | c • [d](https://a.test/d) |\n| --- | --- |\n\ny"),
		Entry(nil, "<table><tr><th>a<td><table><tr><td>b<td>c</table><td><pre>d\ne</pre>", "| a | b c | `d e` |\n| --- | --- | --- |"),
		Entry(nil, "<table><tr><td>Menu<td><h1>Title</h1><table><tr><td>a<td>b</table></table>", "Menu\n\n# Title\n\n| a | b |\n| --- | --- |"),
		Entry(nil, "<table><tr><td><p>a<p>b</table><td>c<td>d", "a\n\nb\n\nc\nd"),
	)

	DescribeTable("code", converts, byMarkup,
		Entry(nil, "Run <code> go  test </code>.<code></code>", "Run `go test` ."),
		Entry(nil, "<code>a`b</code> <code>Page</code>s un<kbd>do</kbd> <code>a.</code><code>b</code>", "`` a`b `` `Pages` `undo` `a.b`"),
		Entry(nil, "a<pre><code class='x language-go'>\nif a {\n\t<a href=b>b</a>() \n\n}\n</code></pre>c", "a\n\n```go\nif a {\n\tb()\n\n}\n```\n\nc"),
		Entry(nil, "<pre>  ```<br>x</pre><pre> </pre>", "````\n  ```\nx\n````"),
		Entry(nil, "<ul><li><pre>a\n b</pre><li><pre>c</ul>d", "- ```\n  a\n   b\n  ```\n- ```\n  c\n  ```\n\nd"),
		Entry(nil, "<pre>a\r\nb\rc</pre>", "```\na\nb\nc\n```"),
		Entry(nil, "<xmp><b>&amp;</xmp>", "```\n<b>&amp;\n```"),
	)

	DescribeTable("links and images", converts, byMarkup,
		Entry(nil, "See <a href='/x?a=1&copy=2&amp;b'> the <b>list</b></a>.", "See [the list](https://a.test/x?a=1&copy=2&b)."),
		Entry(nil, "<a href=/c>cat</a>s and un<a href=/d>der</a>", "[cats](https://a.test/c) and [under](https://a.test/d)"),
		Entry(nil, "東京<a href=/k>駅</a>です", "東京[駅](https://a.test/k)です"),
		Entry(nil, "fact<sup><a href=/n>1</a></sup>", "fact^[1](https://a.test/n)"),
		Entry(nil, "<a href=/a>a<a href=/b>b<p>c", "[a](https://a.test/a)[b](https://a.test/b)\n\nc"),
		Entry(nil, "<a href=/a><h2>a</h2>b</a>", "## [a](https://a.test/a)\n\nb"),
		Entry(nil, "<code><a href=/a>a</a></code> <code>b <a href=/c>c</a></code>", "[`a`](https://a.test/a) `b c`"),
		Entry(nil, "<a href=/a></a><a name=b>b</a> <a href=#>c</a> <a href=' JavaScript:x()'>d</a>", "b c d"),
		Entry(nil, "<a href=/><img src=l.png alt=' Logo '></a><img src=s.gif>", "[![Logo](https://a.test/docs/guide/l.png)](https://a.test/)"),
		Entry(nil, "<img alt=Dot src='data:image/png;base64,AAAA'>", "![Dot]"),
		Entry(nil, "<base target=_top><base href=//b.test/x/><base href=/y/><a href=z>z</a>", "[z](https://b.test/x/z)"),
		Entry(nil, `<meta http-equiv=Refresh content="0; URL='/new'"><meta http-equiv=refresh content=30>`, "Forwards to: https://a.test/new"),
		Entry(nil, "<frameset><frame src=/menu><frame></frameset>", "Frame: https://a.test/menu"),
		Entry(nil, "<base href=javascript:x><a href=/z>z</a>", "[z](https://a.test/z)"),
	)

	DescribeTable("addresses",
		func(href, want string) {
			converts(`<a href="`+href+`">x</a>`, "[x]("+want+")")
		},
		byMarkup,
		Entry(nil, "next", "https://a.test/docs/guide/next"),
		Entry(nil, "./next", "https://a.test/docs/guide/next"),
		Entry(nil, "../api/", "https://a.test/docs/api/"),
		Entry(nil, "../../../../top", "https://a.test/top"),
		Entry(nil, "..", "https://a.test/docs/"),
		Entry(nil, "/a/../b/%2e%2e/c", "https://a.test/c"),
		Entry(nil, "?v=2", "https://a.test/docs/guide/intro?v=2"),
		Entry(nil, "#top", "https://a.test/docs/guide/intro?v=1#top"),
		Entry(nil, "//b.test/x", "https://b.test/x"),
		Entry(nil, `\x\y`, "https://a.test/x/y"),
		Entry(nil, " /a b\n(c)|100% ", "https://a.test/a%20b%28c%29%7C100%25"),
		Entry(nil, "HTTP://B.test", "http://b.test/"),
		Entry(nil, "mailto:team@a.test", "mailto:team@a.test"),
	)

	It("is what the manual shows", func() {
		manual, err := os.ReadFile("../../../../docs/page-text.md")
		Expect(err).NotTo(HaveOccurred())
		example := regexp.MustCompile("(?s)```html\n(.*?)```\n\n```text\n(.*?)\n```").FindStringSubmatch(string(manual))
		Expect(read(example[1], page.Options{ContentType: "text/html", URL: "https://shop.test/"}).Text).To(Equal(example[2]))
	})

	It("leaves a link relative when there is no base", func() {
		Expect(read("<a href=/x>x</a>", page.Options{ContentType: "text/html"}).Text).To(Equal("[x](/x)"))
	})

	It("closes XHTML's empty elements and reads its CDATA", func() {
		markup := `<html><head><title/><script src="a"/></head><body><textarea/><pre/><a href="/a"/>a<br/><![CDATA[<b>]]><script>x</script></body></html>`
		Expect(read(markup, page.Options{ContentType: "application/xhtml+xml"}).Text).To(Equal("a\n<b>"))
	})

	It("spends no part of the limit on what a reader does not see", func() {
		filler := strings.Repeat("A", 100<<10)
		markup := "<style>" + filler + "</style><script>" + filler + "</script><img src='data:image/png;base64," + filler + "'><p>Price 49</p>"
		Expect(read(markup, page.Options{ContentType: "text/html", MaxChars: 1000})).To(And(HaveField("Text", "Price 49"), HaveField("Truncated", false)))
	})

	DescribeTable("a script shell",
		func(markup string, want bool) {
			Expect(readHTML(markup).ScriptShell).To(Equal(want))
			Expect(read(markup, page.Options{ContentType: "text/html", MaxChars: 1}).ScriptShell).To(Equal(want))
		},
		byMarkup,
		Entry(nil, "<title>My app</title><body><noscript>Scripts are off</noscript><div id=root></div><script src=a.js></script>", true),
		Entry(nil, "<script type=module src=a.js></script><div>Loading…</div>", true),
		Entry(nil, "<p>Please enable JavaScript to go on.<script>x()</script>", true),
		Entry(nil, "<title>My app</title><body><script>x()</script><p>Price 49", false),
		Entry(nil, "<script>x()</script><img src=a.png alt='A chart'>", false),
		Entry(nil, "<script>x()</script><p>Enable JavaScript like this. "+strings.Repeat("Step. ", 30), false),
		Entry(nil, "<script type=application/ld+json>{}</script>", false),
		Entry(nil, "<script>x()</script><input placeholder=Search>", false),
		Entry(nil, "<div></div>", false),
		Entry(nil, "<nav><a href=/>Home</a> Shop</nav><div id=root></div><script src=a.js></script>", true),
		Entry(nil, "<header>Tea</header><div id=shop> </div><footer>© Tea</footer><script src=a.js></script>", true),
		Entry(nil, "<div class=menu><a href=/>Home</a></div><app-root>Loading…</app-root><script src=a.js></script>", true),
		Entry(nil, "<div id=app><nav>Home</nav><main></main></div><script src=a.js></script>", true),
		Entry(nil, "<nav>Home</nav><div id=root>Price 49</div><script src=a.js></script>", false),
		Entry(nil, "<header><h1>Price 49</h1></header><script src=a.js></script>", false),
		Entry(nil, "<div id=app><a href=/a>A</a><a href=/b>B</a></div><script src=a.js></script>", false),
		Entry(nil, "<a href=/a>A</a><div id=ad></div><script src=a.js></script>", false),
		Entry(nil, "<div id=top></div><header>Never closed<p>Price 49<script src=a.js></script>", false),
	)
})
