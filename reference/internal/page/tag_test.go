package page

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// FuzzTag checks that the scanner reads a tag as the tokenizer alone does, whether or not it is abridged.
func FuzzTag(f *testing.F) {
	for _, attrs := range []string{`NAME = 'a>b' content=1/>x`, `name/content="&copy=&amp;"name=c />`, `= name= >`, `name="`} {
		f.Add(attrs, false)
		f.Add(attrs, true)
	}
	f.Fuzz(func(t *testing.T, attrs string, long bool) {
		if strings.ContainsAny(attrs, "\x00\r") {
			t.Skip("the writer, not the scanner, drops these")
		}
		if long {
			attrs = `x="` + strings.Repeat("x", maxTag) + `" ` + attrs
		}
		src := []byte("<meta " + attrs)
		z, s := html.NewTokenizer(bytes.NewReader(src)), newScanner(src, false)
		if ended := z.Next() != html.ErrorToken; s.next() != ended || ended && s.pos != len(z.Raw()) {
			t.Fatalf("the tag ends at %d, not %d", s.pos, len(z.Raw()))
		}
		for _, want := range z.Token().Attr {
			if key := lookup([]byte(want.Key)); key != 0 && key != svgText && key.String() == want.Key {
				if got := s.attr(key); got == nil || string(got) != want.Val {
					t.Errorf("%s is %q, not %q", want.Key, got, want.Val)
				}
			}
		}
	})
}
