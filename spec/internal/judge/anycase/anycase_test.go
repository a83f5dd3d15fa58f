package anycase_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodionbot/conformance/spec/internal/judge/anycase"
)

func TestOffsetsAgreeWithARegexp(t *testing.T) {
	pieces := strings.Split(".|test|TEST|tes|<|meta|Meta|content|-|SIGNAL|signal|ż| ", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for _, word := range []string{".test", "<meta", "content-signal"} {
		pattern := regexp.MustCompile("(?i)" + regexp.QuoteMeta(word))
		for range 5000 {
			var text strings.Builder
			for range random.IntN(20) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			var want []int
			for _, found := range pattern.FindAllStringIndex(text.String(), -1) {
				want = append(want, found[0])
			}
			if got := slices.Collect(anycase.Offsets(text.String(), word)); !slices.Equal(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", word, text.String(), got, want)
			}
		}
	}
}
