package page_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

var (
	inlineTags = []string{"b", "em", "span", "code", "kbd", "x-y"}
	otherTags  = []string{
		"p", "div", "h1", "h4", "ul", "ol start=7", "li", "blockquote", "pre", "dl", "dd", "table", "caption", "tbody", "tr", "th",
		"td", "td colspan=3", "td rowspan=2", "br", "hr", "a href=../x", "a", "select", "option", "svg", "noscript", "sup", "sub", "ruby", "ol type=i reversed", "iframe src=f", "q", "del", "time", "body",
	}
	hiddenParts = []string{"<script>hidden</script>", "<style>hidden</style>", "<!-- hidden -->", "<template><p>hidden</template>"}
)

// tagSoup gives markup that nests as it pleases, and the words in it, some of which an inline tag splits.
func tagSoup(random *rand.Rand, parts int) (markup string, words []string) {
	var b strings.Builder
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	tag := func(from []string) string { return pick([]string{"<", "</"}) + pick(from) + ">" }
	for i := range parts {
		switch random.IntN(7) {
		case 0, 1:
			head, tail := pick([]string{"w", "żół", "Ω"}), fmt.Sprintf("n%dx", i)
			words = append(words, head+tail)
			b.WriteString(pick([]string{" ", "\n", "🐢", "`", "|"}) + head + pick([]string{"", tag(inlineTags), "</a>"}) + tail)
		case 2:
			words = append(words, fmt.Sprintf("alt%dx", i))
			fmt.Fprintf(&b, "<img alt=alt%dx src=i.png>", i)
		case 3:
			b.WriteString(pick(hiddenParts) + tag(inlineTags))
		default:
			b.WriteString(tag(otherTags))
		}
	}
	return b.String(), words
}

// checkWindow compares a part of a page with the same stretch of the whole.
func checkWindow(body []byte, opts page.Options, whole page.Page) error {
	runes := []rune(whole.Text)
	rest := runes[min(opts.Offset, len(runes)):]
	want := whole
	want.Text, want.Truncated = string(rest[:min(opts.MaxChars, len(rest))]), len(rest) > opts.MaxChars
	got, err := page.Read(body, opts)
	if err != nil {
		return err
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("%q with %+v:\n got %#v\nwant %#v", body, opts, got, want)
	}
	return nil
}

var _ = Describe("for any markup", func() {
	It("loses no visible word, keeps their order, and shows no hidden one", func() {
		random := rand.New(rand.NewPCG(1, 1))
		for range 1000 {
			markup, words := tagSoup(random, 60)
			text := readHTML(markup).Text
			Expect(text).NotTo(ContainSubstring("hidden"), markup)
			for _, word := range words {
				var found bool
				_, text, found = strings.Cut(text, word)
				Expect(found).To(BeTrue(), "%s is lost from %q", word, markup)
			}
		}
	})

	It("gives a main content that is some of the whole text's lines, in their order", func() {
		random := rand.New(rand.NewPCG(5, 5))
		for range 300 {
			markup, _ := tagSoup(random, 300)
			rest := strings.Split(readHTML(markup).Text, "\n")
			main := read(markup, page.Options{ContentType: "text/html", URL: pageURL, Main: extract.Default()})
			for line := range strings.FieldsFuncSeq(main.Text, func(r rune) bool { return r == '\n' }) {
				at := slices.Index(rest, line)
				Expect(at).NotTo(BeNumerically("<", 0), "%q in %q", line, markup)
				rest = rest[at+1:]
			}
		}
	})

	It("gives parts that add up to the whole", func() {
		random := rand.New(rand.NewPCG(2, 2))
		for range 60 {
			markup, _ := tagSoup(random, 200)
			whole := readHTML(markup)
			opts := page.Options{ContentType: "text/html", URL: pageURL, MaxChars: 1 + random.IntN(90)}
			for ; opts.Offset <= len(whole.Text); opts.Offset += opts.MaxChars {
				Expect(checkWindow([]byte(markup), opts, whole)).To(Succeed())
			}
		}
	})
})

var _ = DescribeTable("a limit cuts between code points",
	func(contentType string) {
		text := strings.Repeat("aż€🐢", 5)
		whole := page.Page{Text: text, TotalChars: 20, SHA256: sha256.Sum256([]byte(text)), MediaType: contentType}
		for limit := 1; limit <= 21; limit++ {
			Expect(checkWindow([]byte(text), page.Options{ContentType: contentType, MaxChars: limit}, whole)).To(Succeed())
		}
		Expect(read(text, page.Options{ContentType: contentType, Offset: 19, MaxChars: math.MaxInt}).Text).To(Equal("🐢"))
		Expect(read(text, page.Options{ContentType: contentType, Offset: math.MaxInt, MaxChars: 1}).Text).To(BeEmpty())
	},
	Entry("in plain text", "text/plain"),
	Entry("in HTML", "text/html"),
)

func FuzzRead(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, contentType := range []string{"text/html", "application/xhtml+xml", "", "text/plain; charset=utf-16"} {
		markup, _ := tagSoup(random, 40)
		f.Add([]byte("<base href=/b/><title>T</title>"+reserve+markup), contentType, uint8(3), uint8(40))
	}
	f.Add([]byte(`<math><mfrac><mi>a<msup><mn>2</math>$1<sup>99</sup><ruby>紅<rt>こう</ruby><iframe srcdoc="<a href=?я>x">`), "text/html; charset=koi8-r", uint8(0), uint8(9))
	f.Fuzz(func(t *testing.T, body []byte, contentType string, offset, limit uint8) {
		opts := page.Options{ContentType: contentType, URL: pageURL}
		whole, err := page.Read(body, opts)
		if err != nil {
			return
		}
		if !utf8.ValidString(whole.Text) || whole.Truncated {
			t.Fatalf("the whole page is %#v", whole)
		}
		opts.Offset, opts.MaxChars = int(offset), int(limit)+1
		if err := checkWindow(body, opts, whole); err != nil {
			t.Fatal(err)
		}
	})
}
