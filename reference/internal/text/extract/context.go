package extract

import (
	"iter"
	"math"
)

// A Vocabulary holds a weight for each word, which is positive if the word suggests main content. Text is for
// the words of a block, and Names for those in the classes and ids of its ancestors.
type Vocabulary struct {
	Text, Names *[TermCount]int8
}

// WeightUnit is the log odds that a weight of 1 in a Vocabulary stands for.
const WeightUnit = 1.0 / 48

// TextTerms gives the words of a block.
func (s *Sheet) TextTerms(block int) []Term {
	return s.terms[s.blocks[block].terms.start:s.blocks[block].terms.end]
}

// NameTerms yields the words of each element around a block.
func (s *Sheet) NameTerms(block int) iter.Seq[[]Term] {
	return func(yield func([]Term) bool) {
		for n := s.nodeOf(block); n.depth > 0 && yield(s.nameTerms(n)); {
			n = &s.nodes[n.parent]
		}
	}
}

// nameTerms gives none for a wrapper of nearly the whole page, whose names say nothing of one block.
func (s *Sheet) nameTerms(n *node) []Term {
	if s.totals[n.end].size-s.totals[n.first].size > s.whole().size/10*9 {
		return nil
	}
	return s.terms[n.terms.start:n.terms.end]
}

// Scale returns 1/√n for n terms, which keeps a long list of terms from outweighing a short one.
func Scale(terms []Term) float32 {
	return 1 / float32(math.Sqrt(float64(max(len(terms), 1))))
}

func weigh(weights *[TermCount]int8, terms []Term) float32 {
	var sum int32
	for _, t := range terms {
		sum += int32(weights[t])
	}
	return float32(sum) * WeightUnit * Scale(terms)
}

// logOdds puts log odds from -4 to 4 on an even scale.
func logOdds(x float32) byte { return byte(min(max(x*8+Levels/2, 0), Levels-1)) }

// A series holds prefix sums of a value for each block, weighted by the block's size. It gives the mean over any
// range of blocks in constant time.
type series struct {
	sheet *Sheet
	sums  []float64
}

func (s *Sheet) newSeries(values []float32) series {
	sums := make([]float64, len(values)+1)
	for i, value := range values {
		sums[i+1] = sums[i] + float64(value*float32(s.blocks[i].size()))
	}
	return series{s, sums}
}

func (v series) sum(first, end int) float32 {
	last := len(v.sums) - 1
	return float32(v.sums[min(max(end, 0), last)] - v.sums[min(max(first, 0), last)])
}

func (v series) mean(first, end int) float32 {
	last, totals := len(v.sums)-1, v.sheet.totals
	return v.sum(first, end) / float32(max(totals[min(max(end, 0), last)].size-totals[min(max(first, 0), last)].size, 1))
}

// byPath returns the mean for each path (see blockFacts.path).
func (v series) byPath() []float32 {
	means, sizes := make([]float32, v.sheet.paths), make([]int32, v.sheet.paths)
	for i := range v.sheet.blocks {
		b := &v.sheet.blocks[i]
		means[b.path], sizes[b.path] = means[b.path]+v.sum(i, i+1), sizes[b.path]+b.size()
	}
	for path, size := range sizes {
		means[path] /= float32(max(size, 1))
	}
	return means
}

// Read fills the columns that hold v's scores for each block and for its surroundings.
func (s *Sheet) Read(v Vocabulary) {
	type naming struct{ sum, own, worst, best float32 }
	names := make([]naming, len(s.nodes))
	for i := 1; i < len(s.nodes); i++ {
		if n := &s.nodes[i]; n.used {
			weight, above := weigh(v.Names, s.nameTerms(n)), names[n.parent]
			names[i] = naming{above.sum + weight, above.sum + weight - names[n.wider].sum, min(above.worst, weight), max(above.best, weight)}
		}
	}
	meanings := make([]float32, len(s.blocks))
	for i := range meanings {
		meanings[i] = weigh(v.Text, s.TextTerms(i))
	}
	meaning := s.newSeries(meanings)
	byPath, lastHeading := meaning.byPath(), 0
	for i := range s.Rows {
		if s.nodeOf(i).within&heading != 0 {
			lastHeading = i
		}
		named, around := names[s.blocks[i].element], s.around(i)
		row := s.Rows[i][:layoutColumns]
		row = append(row,
			logOdds(meanings[i]), logOdds(meaning.mean(i-1, i)), logOdds(meaning.mean(i+1, i+2)), logOdds(meaning.mean(i-4, i+5)),
			logOdds(byPath[s.blocks[i].path]), logOdds(meanings[lastHeading]), amount(int32(i-lastHeading)),
			logOdds(named.sum/2), logOdds(named.own), logOdds(named.worst), logOdds(named.best), logOdds(meanings[around[1].first]))
		for _, n := range around[:3] {
			row = append(row, logOdds(meaning.mean(int(n.first), int(n.end))))
		}
		mustEndAt(row, ReadColumns)
	}
}

// Review fills the columns that hold the first forest's probabilities for each block and for its surroundings.
func (s *Sheet) Review(chances []float32) {
	chance := s.newSeries(chances)
	byPath, all := chance.byPath(), chance.sum(0, len(chances))
	core, lastHeading := s.coreOf(chance), 0
	topics, story := s.topics(chances), s.story(chances)
	topic := s.newSeries(topics)
	level := func(first, end int) byte { return share(chance.mean(first, end), 1) }
	for i := range s.Rows {
		if s.nodeOf(i).within&heading != 0 {
			lastHeading = i
		}
		_, upToCore := s.common(i, int(core.first))
		row := s.Rows[i][:ReadColumns]
		row = append(row,
			level(i, i+1), level(i-1, i), level(i+1, i+2), level(i-4, i), level(i+1, i+5), level(i-15, i), level(i+1, i+16),
			share(byPath[s.blocks[i].path], 1), level(lastHeading, i), share(chance.sum(0, i), all), share(chance.sum(i+1, len(chances)), all),
			amount(int32(all)/16)/2, level(0, len(chances))/4, level(int(core.first), int(core.end))/4,
			amount(upToCore*one(!core.holds(i))), offset(s.nodeOf(i).depth-core.depth),
			share(topics[i], 1), share(topic.mean(i-2, i+3), 1), amount(story[i]/16), amount(story[len(story)-1]/16))
		for _, n := range s.around(i) {
			row = append(row, level(int(n.first), int(n.end)), share(chance.sum(int(n.first), int(n.end)), all))
		}
		mustEndAt(row, AllColumns)
	}
}

// topics returns, for each block, the share of its long words that also occur in other blocks of likely content.
func (s *Sheet) topics(chances []float32) []float32 {
	const slots = 1 << 13
	mentions, topics := make([]float32, slots), make([]float32, len(chances))
	for i, chance := range chances {
		for _, t := range s.TextTerms(i) {
			mentions[t/2%slots] += chance * float32(one(t.tellsTopic()))
		}
	}
	for i, chance := range chances {
		long := float32(1)
		for _, t := range s.TextTerms(i) {
			if t.tellsTopic() {
				topics[i], long = topics[i]+min(mentions[t/2%slots]-chance*float32(s.blocks[i].copies), 1), long+1
			}
		}
		topics[i] /= long
	}
	return topics
}

// story returns prefix sums of the prose that is surely content: element i is the amount before block i.
func (s *Sheet) story(chances []float32) []int32 {
	const sure = 0.8
	before := make([]int32, len(chances)+1)
	for i, chance := range chances {
		before[i+1] = before[i] + one(chance > sure)*(s.totals[i+1].prose-s.totals[i].prose)
	}
	return before
}

// coreShare is the share of the likely content that an element must hold to be the core.
const coreShare = 0.8

// coreOf finds the innermost element that holds most of the likely content.
func (s *Sheet) coreOf(chance series) *node {
	core, enough := &s.nodes[0], coreShare*chance.sum(0, len(s.blocks))
	for i := range s.nodes {
		if n := &s.nodes[i]; n.end-n.first > 1 && chance.sum(int(n.first), int(n.end)) > enough {
			core = n
		}
	}
	return core
}
