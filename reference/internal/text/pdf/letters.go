package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"
)

// combining gives for each accent that stands alone the one that joins a letter.
var combining = map[rune]rune{
	'`': '\u0300', '´': '\u0301', 'ˆ': '\u0302', '˜': '\u0303', '¯': '\u0304', 'ˉ': '\u0304', '˘': '\u0306', '˙': '\u0307',
	'¨': '\u0308', '˚': '\u030a', '˝': '\u030b', 'ˇ': '\u030c', '¸': '\u0327', '˛': '\u0328', '^': '\u0302', '~': '\u0303',
}

// joinAccents makes one character of a letter and an accent that is drawn over or under it, as TeX does.
func (t *textPage) joinAccents() {
	for i, r := range t.chars {
		accent, found := combining[r]
		if !found {
			continue
		}
		for _, step := range []int{1, -1} {
			j := i + step
			for j >= 0 && j < len(t.chars) && t.isBlank(j) && max(j-i, i-j) <= len("\r\n") {
				j += step
			}
			if j < 0 || j == len(t.chars) || !unicode.IsLetter(t.chars[j]) || !t.isOver(i, j) {
				continue
			}
			letter := strings.NewReplacer("ı", "i", "ȷ", "j").Replace(string(t.chars[j]))
			t.replace(min(i, j), max(i, j), letter+string(accent))
			break
		}
	}
}

// isOver reports whether the middle of an accent lies within the width of a letter, and near it.
func (t *textPage) isOver(accent, letter int) bool {
	a := ask(t.FPDFText_GetCharBox, requests.FPDFText_GetCharBox{TextPage: t.ref, Index: accent})
	l := ask(t.FPDFText_GetCharBox, requests.FPDFText_GetCharBox{TextPage: t.ref, Index: letter})
	middle, height := (a.Left+a.Right)/2, l.Top-l.Bottom
	return l.Left < middle && middle < l.Right && a.Bottom < l.Top+height/2 && a.Top > l.Bottom-height/2
}

// joinSigns mends the two signs that TeX builds from pieces with no width. Its fonts give those the codes of 6 and 7,
// so that x ≠ 1 would read as x 6= 1.
func (t *textPage) joinSigns() {
	for i := 1; i < len(t.chars); i++ {
		piece, sign := t.chars[i-1], t.chars[i]
		if piece != '6' && piece != '7' || !unicode.Is(unicode.Sm, sign) {
			continue
		}
		if a, b := t.origin(i-1), t.origin(i); math.Hypot(a.x-b.x, a.y-b.y) > 0.01 {
			continue
		}
		if piece == '6' {
			t.replace(i-1, i, string(sign)+"\u0338")
		} else if sign == '→' {
			t.replace(i-1, i, "↦")
		}
	}
}

// replace puts a letter and its marks in the place of the characters from first to last.
func (t *textPage) replace(first, last int, letter string) {
	joined := []rune(norm.NFC.String(letter))
	clear(t.chars[first:last])
	t.chars[last], t.inserts[last+1] = joined[0], string(joined[1:])+t.inserts[last+1]
}

func runsLeftward(r rune) bool {
	return r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew)
}

// turnPhrases puts Arabic and Hebrew in reading order, which is from right to left on the page.
// PDFium gives some of their words backwards, and some phrases with the last word first.
func (t *textPage) turnPhrases() {
	for i := 0; i < len(t.chars); i++ {
		var words []run
		for i < len(t.chars) && runsLeftward(t.chars[i]) {
			word := run{start: i}
			for i < len(t.chars) && (runsLeftward(t.chars[i]) || unicode.IsMark(t.chars[i])) {
				i++
			}
			word.end, word.origin = i, t.origin(word.start)
			if words = append(words, word); i < len(t.chars)-1 && t.chars[i] == ' ' && runsLeftward(t.chars[i+1]) {
				i++
			}
		}
		if words != nil {
			t.turnPhrase(words)
		}
	}
}

func (t *textPage) turnPhrase(words []run) {
	first, last := words[0], words[len(words)-1]
	t.measure(&first)
	advance := func(from, to point) float64 { return (to.x-from.x)*first.along.x + (to.y-from.y)*first.along.y }
	wrongOrder := advance(first.origin, last.origin) > 0
	for _, word := range words {
		// PDFium also reverses the letters of a ligature, which share one position. A word of two such letters
		// gives no way to tell, and is taken to be in order.
		by := advance(word.origin, t.origin(word.end-1))
		if backwards := by > 0 || by == 0 && word.end-word.start > 2; backwards != wrongOrder {
			slices.Reverse(t.chars[word.start:word.end])
		}
	}
	if wrongOrder {
		slices.Reverse(t.chars[first.start:last.end])
	}
}
