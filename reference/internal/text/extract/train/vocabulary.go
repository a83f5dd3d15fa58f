package train

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
)

const (
	epochs    = 3
	minSites  = 6 // on which a word must be met to get a weight
	wordRate  = 0.3
	wordPrior = 0.003          // keeps the first steps of a rare word small
	maxWeight = 10 * minWeight // keeps one long block from deciding a word
)

// termsOf yields the lists of terms that describe an example.
type termsOf func(e example) iter.Seq[[]extract.Term]

func fitVocabulary(examples []example, random *rand.Rand) extract.Vocabulary {
	text := func(e example) iter.Seq[[]extract.Term] {
		return func(yield func([]extract.Term) bool) { yield(e.page.sheet.TextTerms(e.block)) }
	}
	names := func(e example) iter.Seq[[]extract.Term] { return e.page.sheet.NameTerms(e.block) }
	return extract.Vocabulary{Text: fitWeights(examples, text, random), Names: fitWeights(examples, names, random)}
}

// fitWeights is logistic regression, by AdaGrad.
func fitWeights(examples []example, lists termsOf, random *rand.Rand) *[extract.TermCount]int8 {
	sites := countSites(examples, lists)
	var weights, squares [extract.TermCount]float32
	for range epochs {
		for _, i := range random.Perm(len(examples)) {
			e := examples[i]
			slope := (extract.Chance(weigh(&weights, lists(e))) - e.label) * min(e.weight, maxWeight)
			for terms := range lists(e) {
				step := slope * extract.Scale(terms)
				for _, t := range terms {
					if sites[t] >= minSites {
						squares[t] += step * step
						weights[t] -= wordRate * step / float32(math.Sqrt(float64(squares[t]+wordPrior)))
					}
				}
			}
		}
	}
	var rounded [extract.TermCount]int8
	for t, weight := range weights {
		rounded[t] = int8(min(max(math.Round(float64(weight)/extract.WeightUnit), -127), 127))
	}
	return &rounded
}

func weigh(weights *[extract.TermCount]float32, lists iter.Seq[[]extract.Term]) (score float32) {
	for terms := range lists {
		var sum float32
		for _, t := range terms {
			sum += weights[t]
		}
		score += sum * extract.Scale(terms)
	}
	return score
}

// countSites gives for each term the number of sites that have it.
func countSites(examples []example, lists termsOf) []int {
	sites, seen := make([]int, extract.TermCount), map[string][]bool{}
	for _, e := range examples {
		if seen[e.page.Site] == nil {
			seen[e.page.Site] = make([]bool, extract.TermCount)
		}
		onSite := seen[e.page.Site]
		for terms := range lists(e) {
			for _, t := range terms {
				if !onSite[t] {
					onSite[t] = true
					sites[t]++
				}
			}
		}
	}
	return sites
}

func meanOf(a, b *[extract.TermCount]int8) *[extract.TermCount]int8 {
	var mean [extract.TermCount]int8
	for t := range mean {
		mean[t] = int8((int(a[t]) + int(b[t])) / 2)
	}
	return &mean
}
