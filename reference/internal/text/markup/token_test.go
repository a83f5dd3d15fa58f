package markup

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tokensByLibrary gives the tags and texts of a page as html.Tokenizer reads them, and each start tag's attributes.
func tokensByLibrary(markup string) (tokens []string, attrs [][]html.Attribute) {
	z := html.NewTokenizer(strings.NewReader(markup))
	for z.Next() != html.ErrorToken {
		switch t := z.Token(); t.Type {
		case html.TextToken:
			tokens, attrs = append(tokens, t.Data), append(attrs, nil)
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			tokens, attrs = append(tokens, fmt.Sprint(t.Type == html.EndTagToken, atom.Lookup([]byte(t.Data)))), append(attrs, t.Attr)
			if !slices.Contains(rawTextTags, t.DataAtom) {
				z.NextIsNotRawText()
			}
		}
	}
	return tokens, attrs
}

// FuzzTokens checks that the scanner cuts a page into the tokens of html.Tokenizer.
func FuzzTokens(f *testing.F) {
	pieces := []string{
		"<", ">", "</", "/>", "<!", "<!--", "-->", "--!>", "-", "<?", "=", `"`, "'", " ", "\n", "&", "&amp;", "&copy", "&#49;", "x", "<a", "<a href=",
		"<META NAME", "<script>", "</script", "<style>", "</STYLE>", "<xmp>", "</xmp>", "<![CDATA[", "<!doctype",
	}
	random := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		var markup strings.Builder
		for range 12 {
			markup.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(markup.String())
	}
	f.Fuzz(func(t *testing.T, markup string) {
		if strings.ContainsAny(markup, "\x00\r") || strings.HasSuffix(markup, "</") {
			t.Skip("the writer deals with these bytes, and the library makes a last </ a text of its own")
		}
		want, attrs := tokensByLibrary(markup)
		s, within, i := NewScanner([]byte(markup), false), atom.Atom(0), 0
		for s.pos < len(s.src) {
			if !s.readToken(within) {
				within = 0
				continue
			}
			got := fmt.Sprint(s.Kind == EndTag, s.Tag)
			if within = 0; s.Kind == Text || s.Kind == Script {
				got = string(s.Text())
			} else if s.Kind == StartTag && slices.Contains(rawTextTags, s.Tag) {
				within = s.Tag
			}
			if i == len(want) || got != want[i] && len(nameAt(s.data[1:])) <= maxName {
				t.Fatalf("token %d is %q, in place of one of %q", i, got, want)
			}
			for _, a := range attrs[i] {
				if value := s.Attr(a.Key); value == nil || string(value) != a.Val {
					t.Fatalf("%s is %q, not %q", a.Key, value, a.Val)
				}
			}
			i++
		}
		if i < len(want) {
			t.Fatalf("the tokens end before %q", want[i:])
		}
	})
}
