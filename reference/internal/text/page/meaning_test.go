package page_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

var _ = Describe("markup that carries meaning", func() {
	converts := func(markup, want string) {
		Expect(readHTML(markup).Text).To(Equal(want))
	}
	byMarkup := EntryDescription("%.100[1]q")

	DescribeTable("raised and lowered text", converts, byMarkup,
		Entry(nil, "101<sub>2</sub> FF<sub>16</sub> (101)<sub>2</sub>", "101_2 FF_16 (101)_2"),
		Entry(nil, "log<sub>2</sub>8, x<sub>i</sub>, a<sub>n+1</sub>b", "log_2 8, x_i, a_(n+1)b"),
		Entry(nil, "2<sup>n</sup> 2<sup>n &minus; 1</sup> x<sup>2</sup>y e<sup>x<sup>2</sup></sup>", "2^n 2^(n − 1) x^2 y e^(x^2)"),
		Entry(nil, "<i>x</i><sup>\n  <i>2</i>\n</sup> f<sup>(n)</sup> x<sub>1</sub><sup>2</sup>", "x^2 f^(n) x_1^2"),
		Entry(nil, "Ca(OH)<sub>2</sub> C<sub>16</sub>H<sub>34</sub> SO<sub>4</sub><sup>2−</sup> Na<sup>+</sup> <sup>14</sup>C", "Ca(OH)2 C16H34 SO4^(2−) Na+ ^14 C"),
		Entry(nil, "in 2019.<sup>3</sup> By 5<sup>12</sup>, tea<sup>a</sup>, 7<sup>[1]</sup>, Tea<sup>®</sup>", "in 2019.^3 By 5^12, tea^a, 7[1], Tea®"),
		Entry(nil, "21<sup>st</sup> XIX<sup>e</sup> M<sup>me</sup> n<sup>th</sup> <a href=/a>2</a><sup>nd</sup>", "21st XIX^e M^me n^th [2nd](https://a.test/a)"),
		Entry(nil, "$19<sup>99</sup>, <sup>$</sup>5<sup>.49</sup>, 19<sup>99</sup>&nbsp;€, £3.<sup>50</sup>, 4<sup>€20</sup>", "$19^99, $5^.49, 19^99 €, £3.^50, 4^(€20)"),
		Entry(nil, "$19.99<sup>12</sup> $10<sup>12</sup> 2<sup>e</sup> 10<sup>−</sup><sup>3</sup> 2<sup>*</sup>3", "$19.99^12 $10^12 2^e 10^−^3 2^(*)3"),
		Entry(nil, "3<sup>1</sup>&frasl;<sub>2</sub> cups, <sup>1</sup>/<sub>4</sub>, 10<sup>2</sup>/4", "3^1⁄_2 cups, ^1/_4, 10^2/4"),
		Entry(nil, "<p><sub>Prices may change</sub><p>1<sup></sup>0 1<sup>0", "Prices may change\n\n10 1 0"),
		Entry(nil, "<pre>x<sup>2</sup></pre>", "```\nx^2\n```"),
	)

	DescribeTable("hidden text never joins shown text", converts, byMarkup,
		Entry(nil, "<span hidden>99</span><span>5</span>", "[hidden: 99] 5"),
		Entry(nil, "1<b STYLE='color: red; Display : NONE !important'>9<b>9</b>9</b>5", "1 [hidden: 999] 5"),
		Entry(nil, "<a href=/a>1</a><i style=visibility:hidden><a href=/b>9</a></i>5", "[1](https://a.test/a) [hidden: [9](https://a.test/b)] 5"),
		Entry(nil, "<a href=/a><i hidden>9</i>5</a>", "[hidden: [9](https://a.test/a)] [5](https://a.test/a)"),
		Entry(nil, "<span class='a sr-only'>$19.99</span>$19", "$19.99 $19"),
		Entry(nil, "<span class=hidden>1<b hidden>9</b>5</span>", "1 [hidden: 9] 5"),
		Entry(nil, "<span hidden>1<b hidden>9</b>5</span>", "[hidden: 1 9 5]"),
		Entry(nil, "t<span hidden></span>ea <span aria-hidden=true data-x=hidden>1</span>5", "tea 15"),
		Entry(nil, "<p><span hidden>9<p>5", "[hidden: 9]\n\n5"),
		Entry(nil, "<table><th>a<td><span hidden>9<td>5</table>", "| a | [hidden: 9] | 5 |\n| --- | --- | --- |"),
		Entry(nil, "<pre><code>npm i</code><code hidden>yarn</code></pre>", "```\nnpm i\nyarn\n```"),
		Entry(nil, "<template data-doc=shadowrootmode>a</template><template shadowrootmode=no>b</template>c", "c"),
		Entry(nil, "t\U000e0041\U000e0100e\u202e\u2064\u3164a <pre>t\U000e0041ea</pre>", "tea\n\n```\ntea\n```"),
		Entry(nil, "می\u200cخواهم ❤\ufe0f 👩\u200d🔬", "می\u200cخواهم ❤\ufe0f 👩\u200d🔬"),
	)

	DescribeTable("MathML",
		func(markup, want string) {
			converts("<math>"+markup+"</math>", want)
			converts("<math>\n"+strings.ReplaceAll(markup, ">", ">\n  ")+"</math>", want)
		},
		byMarkup,
		Entry(nil, "<mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><msqrt><msup><mi>x</mi><mn>3</mn></msup></msqrt>", "1/2 + √(x^3)"),
		Entry(nil, "<mfrac><mrow><mo>−</mo><mi>b</mi><mo>±</mo><mi>d</mi></mrow><mrow><mn>2</mn><mo>&it;</mo><mi>a</mi></mrow></mfrac>", "(−b ± d)/(2a)"),
		Entry(nil, "<mfrac><mn>1</mn><mn>2</mn></mfrac><mi>m</mi><msup><mi>v</mi><mn>2</mn></msup><mi>t</mi>", "(1/2)mv^2 t"),
		Entry(nil, "<mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac>", "3 1/2"),
		Entry(nil, "<munderover><mo>∑</mo><mrow><mi>i</mi><mo>=</mo><mn>1</mn></mrow><mi>n</mi></munderover><msub><mi>a</mi><mi>i</mi></msub>", "∑_(i = 1)^n a_i"),
		Entry(nil, "<mroot><mi>x</mi><mn>3</mn></mroot>", "x^(1/3)"),
		Entry(nil, "<msup><mrow><mo>(</mo><mi>a</mi><mo>+</mo><mi>b</mi><mo>)</mo></mrow><mn>2</mn></msup>", "(a + b)^2"),
		Entry(nil, "<mi>sin</mi><mo>&af;</mo><mover><mi>x</mi><mo>¯</mo></mover><mtext>if</mtext><msup><mi>f</mi><mo>′</mo></msup>", "sin bar(x) if f′"),
		Entry(nil, "<mi>f</mi><mfenced><mi>x</mi><mi>y</mi></mfenced><mphantom><mi>z</mi></mphantom>", "f(x, y)"),
		Entry(nil, "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd><mtd><mn>4</mn></mtd></mtr></mtable>", "[1, 2; 3, 4]"),
		Entry(nil, "<mo>(</mo><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac><mo>)</mo>", "(n choose k)"),
		Entry(nil, "<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>", "_6^14 C"),
		Entry(nil, "<apply><minus/><ci>x</ci><apply><power/><ci>y</ci><cn>2</cn></apply></apply>", "minus(x, power(y, 2))"),
		Entry(nil, `<semantics><annotation>\pi r^2</annotation></semantics>`, `\pi r^2`),
		Entry(nil, "<mfrac><mn>1</mn><mn>2</mn><mn>3</mn></mfrac>", "1 2 3"),
	)

	const (
		squared  = `<math alttext="x^{2}"><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation>x^{2}</annotation></semantics></math>`
		katex    = `<span class=katex><span class=katex-mathml>` + squared + `</span><span class=katex-html aria-hidden=true><span>x</span><span>2</span></span></span>`
		fallback = `<img class="mwe-math-fallback-image-inline" alt="x^{2}" src=x.svg>`
		script   = `<script type="math/tex">x^{2}</script>`
	)
	DescribeTable("a formula, once",
		func(markup, want string) {
			converts("So "+markup+", and "+markup+" "+markup+".", "So "+want+", and "+want+" "+want+".")
		},
		Entry("KaTeX", katex, "x^2"),
		Entry("KaTeX without MathML", "<span class=katex-html aria-hidden=true>x</span>", "x"),
		Entry("Wikipedia", `<span><span style="display: none">`+squared+"</span>"+fallback+"</span>", "x^2"),
		Entry("Wikipedia's picture alone", fallback, "x^{2}"),
		Entry("MathJax 2, before it has run", "<span class=MathJax_Preview>x2</span>"+script, "x^{2}"),
		Entry("MathJax 2", "<span class=MathJax><nobr><span id=MathJax-Span-1><span>x</span>2</span></nobr>"+squared+"</span>"+script, "x^2"),
		Entry("MathJax 3", "<mjx-container><mjx-math aria-hidden=true>x2</mjx-math><mjx-assistive-mml>"+squared+"</mjx-assistive-mml></mjx-container>", "x^2"),
		Entry("MathJax 4", `<mjx-container><mjx-math data-latex="x^{2}">x2</mjx-math></mjx-container>`, "x^{2}"),
		Entry("with a prefix", "<m:math><m:msup><m:mi>x</m:mi><m:mn>2</m:mn></m:msup><m:mspace/></m:math>", "x^2"),
	)

	DescribeTable("a formula among words", converts, byMarkup,
		Entry(nil, "so<math display=block><mi>x</mi></math>then", "so\nx\nthen"),
		Entry(nil, "let<math><mi>x</mi></math>be<math><mi>y<p>next", "let x be y\n\nnext"),
		Entry(nil, "<span class=MathJax_Preview>x<p>next", "next"),
	)

	DescribeTable("controls", converts, byMarkup,
		Entry(nil, "<ul><li><input type=checkbox checked disabled>Tea<li><input type=CHECKBOX>Milk</ul>", "- [x] Tea\n- [ ] Milk"),
		Entry(nil, "<input type=radio>S<input type=radio checked>L<select><option>Hot<option selected>Iced</select>", "[ ] S [x] L Hot [x] Iced"),
		Entry(nil, "<span role=checkbox aria-checked=true></span>Tea <i role=img aria-label='4 of 5 stars'></i>", "[x] Tea ![4 of 5 stars]"),
		Entry(nil, "Done<progress value=70 max=100></progress>", "Done [70 of 100]"),
		Entry(nil, "<map><area href=/n alt=North></map>", "[North](https://a.test/n)"),
	)

	DescribeTable("a list's own labels", converts, byMarkup,
		Entry(nil, "<ol type=a><li>x<li>y<ol type=i start=4><li>z</ol></ol>", "a. x\nb. y\n   iv. z"),
		Entry(nil, "<ol type=A start=26><li>x<li>y<li type=I value=1994>z<li value=0>o</ol>", "Z. x\nAA. y\nMCMXCIV. z\n0. o"),
		Entry(nil, "<ol style='color: red; list-style-type: upper-roman'><li>x<li>y</ol>", "I. x\nII. y"),
		Entry(nil, "<table><tr><th>Terms<td><ol type=a><li>x<li>y</ol></table>", "| Terms | a. x b. y |\n| --- | --- |"),
	)

	DescribeTable("ruby", converts, byMarkup,
		Entry(nil, "<ruby>紅<rt>こう</rt>茶<rt>ちゃ</rt></ruby>", "紅茶(こうちゃ)"),
		Entry(nil, "<ruby>\n紅\n<rp>(</rp><rt>こう</rt><rp>)</rp></ruby><ruby><rb>茶<rt>ちゃ</ruby>。", "紅茶(こうちゃ)。"),
		Entry(nil, "<ruby>飲<rt>の</rt></ruby>む<p>次", "飲む(の)\n\n次"),
		Entry(nil, "<ruby>红<rt>hóng</rt>茶<rt>chá</rt></ruby> tea", "红茶(hóng chá) tea"),
	)

	DescribeTable("embedded content", converts, byMarkup,
		Entry(nil, "<iframe src=/body.html></iframe><iframe src=about:blank data-src=/lazy></iframe>", "Frame: https://a.test/body.html\nFrame: https://a.test/lazy"),
		Entry(nil, "<object data=/a.pdf></object><embed src=/b.pdf>", "Embedded: https://a.test/a.pdf\nEmbedded: https://a.test/b.pdf"),
		Entry(nil, "<video><source src=/a.webm><source src=/a.mp4><track src=/a.vtt></video><audio src=/b.mp3></audio>",
			"Video: https://a.test/a.webm\nCaptions: https://a.test/a.vtt\nAudio: https://a.test/b.mp3"),
		Entry(nil, `a<iframe src=/unused srcdoc="<base href=/in/><ul><li>b &amp;amp; <a href=c>c</a><script>x()</script>"></iframe><a href=/d>d</a>`,
			"a\n\n- b & [c](https://a.test/in/c)\n[d](https://a.test/d)"),
		Entry(nil, "<iframe src='data:text/html,%3Cp%3ETea'></iframe><embed src='data:text/html;base64,PHA+TWlsaw=='>", "Tea\n\nMilk"),
	)

	It("names where a Refresh header leads", func() {
		Expect(read("Wait", page.Options{ContentType: "text/html", URL: pageURL, Refresh: "0; url=/new"}).Text).To(Equal("Forwards to: https://a.test/new\nWait"))
	})

	DescribeTable("a link's query is sent in the page's encoding",
		func(label, href, want string) {
			body := encode(label, "<a href='"+href+"'>x</a>")
			Expect(read(body, page.Options{ContentType: "text/html; charset=" + label, URL: pageURL}).Text).To(Equal("[x](" + want + ")"))
		},
		EntryDescription("%s %s"),
		Entry(nil, "windows-1251", "/чай?q=чай&n=1#чай", "https://a.test/чай?q=%F7%E0%E9&n=1#чай"),
		Entry(nil, "windows-1251", "/?q=&#33590;", "https://a.test/?q=%26%2333590%3B"),
		Entry(nil, "shift_jis", "/?q=茶", "https://a.test/?q=%92%83"),
		Entry(nil, "utf-16le", "/?q=чай", "https://a.test/?q=чай"),
	)

	It("keeps the words of links and images when their addresses are not wanted", func() {
		markup := "See <a href=/a>tea</a>s<sup><a href=/n>1</a></sup> <img alt=Pot src=/p.png><iframe src=/body></iframe>"
		Expect(read(markup, page.Options{ContentType: "text/html", URL: pageURL, NoLinks: true}).Text).To(Equal("See teas^1 ![Pot]\nFrame: https://a.test/body"))
	})
})
