package train

import (
	"cmp"
	"slices"
	"strings"
)

const (
	seedWords = 3  // the shortest run of shared words that counts as a match
	maxSeeds  = 20 // places in the label that are tried for one run
	// newsWeight gives extra weight to the pages labelled as a news article's body, which are few.
	newsWeight = 4
)

// label finds which words of each block are in the page's labelled content.
func (p *Page) label() {
	var words []string
	starts := make([]int, len(p.sheet.Rows)+1)
	for i := range p.sheet.Rows {
		words = append(words, Words(strings.ToLower(string(p.sheet.Text(i))))...)
		starts[i+1] = len(words)
	}
	content := strings.ToLower(p.Content)
	a := alignment{page: words, label: Words(content), matched: make([]bool, len(words))}
	a.matchRuns()
	a.matchLines(content, starts)

	found := 0
	p.labels = make([]float32, len(p.sheet.Rows))
	for i := range p.labels {
		n := 0
		for _, matched := range a.matched[starts[i]:starts[i+1]] {
			if matched {
				n++
			}
		}
		p.labels[i], found = float32(n)/float32(max(starts[i+1]-starts[i], 1)), found+n
	}
	if found <= len(a.label)/2 {
		return // the content is not in the page's text, as when scripts would bring it
	}
	// A block's weight is about its effect on the page's F1 score. The +1 below favours short blocks a little.
	unit := 1 / (float32(found) + float32(len(words))/10)
	if p.Type == "" {
		unit *= newsWeight
	}
	p.weights = make([]float32, len(p.labels))
	for i := range p.weights {
		if n := starts[i+1] - starts[i]; n > 0 {
			p.weights[i] = unit * float32(n+1)
		}
	}
}

// An alignment ties each word of a label to at most one word of its page.
type alignment struct {
	page, label []string
	matched     []bool // by word of the page
	places      []int  // by word of the label, its place in the page, or -1
}

type run struct{ page, label, length int }

// matchRuns aligns the runs of words that the page and the label share, longest first. If the page has a text
// twice, that picks the copy whose surroundings match too.
func (a *alignment) matchRuns() {
	a.places = slices.Repeat([]int{-1}, len(a.label))
	runs := a.sharedRuns()
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	for _, r := range runs {
		free := 0
		for i := 0; i <= r.length; i++ {
			if i < r.length && !a.matched[r.page+i] && a.places[r.label+i] < 0 {
				free++
				continue
			}
			if free >= seedWords {
				a.tie(run{r.page + i - free, r.label + i - free, free})
			}
			free = 0
		}
	}
}

func (a *alignment) sharedRuns() (runs []run) {
	seeds := map[[seedWords]string][]int{}
	for j := 0; j+seedWords <= len(a.label); j++ {
		if seed := [seedWords]string(a.label[j:]); len(seeds[seed]) < maxSeeds {
			seeds[seed] = append(seeds[seed], j)
		}
	}
	for i := 0; i+seedWords <= len(a.page); i++ {
		for _, j := range seeds[[seedWords]string(a.page[i:])] {
			if i > 0 && j > 0 && a.page[i-1] == a.label[j-1] {
				continue // within a run that began earlier
			}
			n := seedWords
			for i+n < len(a.page) && j+n < len(a.label) && a.page[i+n] == a.label[j+n] {
				n++
			}
			runs = append(runs, run{i, j, n})
		}
	}
	return runs
}

func (a *alignment) tie(r run) {
	for i := range r.length {
		a.matched[r.page+i], a.places[r.label+i] = true, r.page+i
	}
}

// matchLines ties each short line of the label that is left to the nearest block with the same words.
func (a *alignment) matchLines(content string, starts []int) {
	blocks := map[string][]int{}
	for i, start := range starts[:len(starts)-1] {
		if n := starts[i+1] - start; n > 0 && n < seedWords {
			key := strings.Join(a.page[start:start+n], " ")
			blocks[key] = append(blocks[key], start)
		}
	}
	at, near := 0, 0
	for line := range strings.Lines(content) {
		words := Words(line)
		if len(words) == 0 {
			continue
		}
		free := slices.DeleteFunc(slices.Clone(blocks[strings.Join(words, " ")]), func(start int) bool { return a.matched[start] })
		if a.places[at] < 0 && len(free) > 0 {
			distance := func(start int) int { return max(start-near, near-start) }
			a.tie(run{slices.MinFunc(free, func(x, y int) int { return distance(x) - distance(y) }), at, len(words)})
		}
		if at += len(words); a.places[at-1] >= 0 {
			near = a.places[at-1]
		}
	}
}
