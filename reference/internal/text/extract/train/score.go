package train

import (
	"strings"
	"unicode"
)

// Words cuts a text into runs of letters, digits and underscores.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

// A Score compares a text with a page's label.
type Score struct {
	Precision, Recall float64
}

// F1 is the harmonic mean of the two.
func (s Score) F1() float64 {
	if s.Precision+s.Recall == 0 {
		return 0
	}
	return 2 * s.Precision * s.Recall / (s.Precision + s.Recall)
}

// Score counts as the page's benchmark does: single words in any letter case, or for a news article's body, runs of four words.
func (p *Page) Score(text string) Score {
	if p.Type == "" {
		return overlap(Words(text), Words(p.Content), 4)
	}
	return overlap(Words(strings.ToLower(text)), Words(strings.ToLower(p.Content)), 1)
}

func overlap(got, want []string, n int) Score {
	gotRuns, wantRuns := max(len(got)-n+1, 0), max(len(want)-n+1, 0)
	if gotRuns+wantRuns == 0 {
		return Score{1, 1}
	}
	wanted, shared := make(map[string]int, wantRuns), 0.0
	for i := range wantRuns {
		wanted[strings.Join(want[i:i+n], " ")]++
	}
	for i := range gotRuns {
		if run := strings.Join(got[i:i+n], " "); wanted[run] > 0 {
			wanted[run]--
			shared++
		}
	}
	return Score{shared / float64(max(gotRuns, 1)), shared / float64(max(wantRuns, 1))}
}
