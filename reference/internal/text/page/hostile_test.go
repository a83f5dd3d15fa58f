package page_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// A shape is a page that grows by repeating one piece, in which a # stands for a serial number.
type shape struct{ name, start, piece, end string }

var hostileShapes = []shape{
	{"nested lists", "", "<ul><li>x", ""},
	{"nested quotes", "", "<blockquote>x", ""},
	{"nested tables", "", "<table><td>x", ""},
	{"nested inline", "", "<a href=x><code><b>x", ""},
	{"lines at depth", strings.Repeat("<ol start=8000000><li>", 99) + "<pre>", "x\n", ""},
	{"blank lines at depth", strings.Repeat("<blockquote>", 99) + "<pre>x", "\n", "x"},
	{"wide spans", "<table>", "<tr><td colspan=3000 rowspan=3000>x", ""},
	{"rows under a span", "<table><td colspan=3000 rowspan=0>x", "<tr><td>x", ""},
	{"one wide row", "<table>", "<td>", "x"},
	{"links on a long base", "<base href=/" + strings.Repeat("b", 1900) + "/>", "<a href=x>x", ""},
	{"links for the full parser", "", `<a href=\>x`, ""},
	{"links to long foreign hosts", "", "<a href='//" + distinctLetters(190) + "\\'>x", ""},
	{"links of many segments", "", "<a href='" + strings.Repeat(`a\`, 290) + "'>x", ""},
	{"links with long credentials", "", "<a href='//" + strings.Repeat("%@", 290) + "a\\'>x", ""},
	{"links on a base of many segments", "<base href=" + strings.Repeat("/b", 290) + ">", `<a href=.>x`, ""},
	{"unclosed titles", "", "<title>x", ""},
	{"self-closed scripts", "", "<script/>", ""},
	{"backticks", "<pre>", "`", ""},
	{"one word of many spans", "", "x<code>x</code>", ""},
	{"one word", "", "x", ""},
	{"one entity", "&", "x", ""},
	{"one comment", "<!--", "-", "-->"},
	{"one address", "<a href='", "../", "'>x"},
	{"nested superscripts", "", "<sup>x", ""},
	{"many superscripts", "", "1<sup>2</sup>", ""},
	{"hidden text in a long link", "<a href=/" + strings.Repeat("b", 1900) + ">", "<i hidden>x</i>y", ""},
	{"many prefixes", "", "<p#:x xmlns:p#=y>x", ""},
	{"reversed lists", "", "<ol reversed><li>x", ""},
	{"nested roots", "<math>", "<msqrt>x", ""},
	{"many formulas", "", "<math><mi>x</math>", ""},
	{"one long formula", "<math>", "<mi>x</mi>", ""},
	{"one long reading", "<ruby>", "<rt>x", ""},
	{"one long inline frame", "<iframe srcdoc='", "<b>x", "'>"},
	{"scripts with comments", "", "<script><!-- x --></script>" + strings.Repeat(" ", 200), ""},
	{"long tags", "", "<a href='" + strings.Repeat("x", 2100) + "'>x", ""},
	{"one tag of many attributes", "<a ", "a# ", ">" + strings.Repeat("<b c>x", 2000)},
}

func distinctLetters(n int) string {
	letters := make([]rune, n)
	for i := range letters {
		letters[i] = '一' + rune(i)
	}
	return string(letters)
}

func (s shape) build(size int) []byte {
	body := []byte(s.start)
	for i := 0; len(body) < size; i++ {
		body = append(body, strings.Replace(s.piece, "#", strconv.Itoa(i), 1)...)
	}
	return append(body, s.end+"<p>last"...)
}

var _ = Describe("a hostile page", func() {
	const size = 256 << 10

	for _, s := range hostileShapes {
		It("takes memory in step with its size: "+s.name, func() {
			body := s.build(size)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			p, err := page.Read(body, page.Options{ContentType: "text/html", URL: pageURL})
			runtime.ReadMemStats(&after)

			Expect(err).NotTo(HaveOccurred())
			Expect(strings.Contains(p.Text, "last")).To(BeTrue(), "the last word is lost")
			Expect(len(p.Text)).To(BeNumerically("<", 1<<20+5*size))
			Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 50*size))
		})
	}

	It("has its main content chosen, or is given whole", func() {
		for _, s := range hostileShapes {
			Expect(read(string(s.build(8<<10)), page.Options{ContentType: "text/html", Main: extract.Default()}).Text).NotTo(BeEmpty(), s.name)
		}
	})

	It("is indented sixteen levels deep at most, and comes back out", func() {
		text := readHTML(strings.Repeat("<ul><li>x", 20_000) + strings.Repeat("</ul>", 19_999) + "<li>last").Text
		Expect(strings.Count(text, "- x")).To(Equal(20_000))
		Expect(text).To(HaveSuffix("\n" + strings.Repeat("  ", 15) + "- x\n- last"))
	})

	It("has spans cut at 64 columns", func() {
		text := readHTML("<table><tr><td colspan=3000 rowspan=3000>a<td>b</table>").Text
		Expect(text).To(HavePrefix("| a " + strings.Repeat("| ", 64) + "b |\n"))
	})
})

// BenchmarkRead shows, by equal MB/s at both sizes, that time grows in step with the page.
func BenchmarkRead(b *testing.B) {
	article := shape{name: "article", start: "<!doctype html><meta charset=utf-8><title>Tea</title><body>", piece: `
<section class="part wide" id="s#"><h2>Brewing żółta herbata</h2>
<p>Warm the pot, then pour water that is <em>just</em> off the boil &amp; wait. See <a class="ref" href="../tea/green">the table of times</a>.</p>
<ul><li>Two grams a cup</li><li>Run <code>timer 3m</code></li></ul><script>track({part: 1, seen: true})</script>
<table><tr><th>Leaf</th><th>Minutes</th></tr><tr><td class="name">Green</td><td>2</td></tr></table></section>`}
	for _, s := range append([]shape{article}, hostileShapes...) {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", s.name, scale), func(b *testing.B) {
				body := s.build(scale * 200 << 10)
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := page.Read(body, page.Options{ContentType: "text/html", URL: pageURL}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
