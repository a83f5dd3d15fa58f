package train

import (
	"errors"
	"math/rand/v2"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
)

const (
	// How many trees each stage has, and how much of its error each tree corrects. The first stage has them for each half.
	firstTrees, firstRate   = 60, 0.25
	secondTrees, secondRate = 300, 0.06
)

var errTooFew = errors.New("too few sites have a page whose text holds its label")

// Fit trains a model.
//
// Each stage must be trained on the previous stage's output for pages that it has never seen (stacking). So the
// sites are split into two halves, each half is scored by what was learned from the other, and the model takes
// the mean of both.
func Fit(pages []*Page) (*extract.Model, error) {
	random := rand.New(rand.NewPCG(1, 1))
	var halves [2][]*Page
	for _, p := range pages {
		if half := p.group("half", 2); p.weights != nil {
			halves[half] = append(halves[half], p)
		}
	}
	if len(halves[0]) == 0 || len(halves[1]) == 0 {
		return nil, errTooFew
	}
	var vocabularies [2]extract.Vocabulary
	for i, half := range halves {
		vocabularies[i] = fitVocabulary(draw(half, random), random)
		for _, p := range halves[1-i] {
			p.sheet.Read(vocabularies[i])
		}
	}
	m := &extract.Model{Vocabulary: extract.Vocabulary{
		Text: meanOf(vocabularies[0].Text, vocabularies[1].Text), Names: meanOf(vocabularies[0].Names, vocabularies[1].Names),
	}}
	for i, half := range halves {
		forest := fitForest(draw(half, random), extract.ReadColumns, firstTrees, firstRate, random)
		for _, p := range halves[1-i] {
			p.sheet.Review(forest.Chances(p.sheet.Rows))
		}
		for _, tree := range forest {
			for leaf := range tree.Leaf {
				tree.Leaf[leaf] /= 2
			}
			m.First = append(m.First, tree)
		}
	}
	m.Second = fitForest(append(draw(halves[0], random), draw(halves[1], random)...), extract.AllColumns, secondTrees, secondRate, random)
	return m, nil
}

// folds is into how many groups HeldOut cuts the sites.
const folds = 5

// HeldOut gives for each page a model that was trained on no page of its site.
func HeldOut(pages []*Page) (map[*Page]*extract.Model, error) {
	models := map[*Page]*extract.Model{}
	for fold := range folds {
		var held, others []*Page
		for _, p := range pages {
			if p.group("fold", folds) == fold {
				held = append(held, p)
			} else {
				others = append(others, p)
			}
		}
		m, err := Fit(others)
		if err != nil {
			return nil, err
		}
		for _, p := range held {
			models[p] = m
		}
	}
	return models, nil
}

// An example is one block of a page.
type example struct {
	page          *Page
	block         int
	label, weight float32
}

// minWeight is the least that an example counts.
const minWeight = 0.004

// draw samples the blocks to train on. Of those below minWeight, such as menu items, it takes a few at random
// and raises their weight to match, which saves time.
func draw(pages []*Page, random *rand.Rand) (examples []example) {
	for _, p := range pages {
		for block, weight := range p.weights {
			if random.Float32()*minWeight < weight {
				examples = append(examples, example{p, block, p.labels[block], max(weight, minWeight)})
			}
		}
	}
	return examples
}
