package train

import (
	"math"
	"math/rand/v2"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
)

// The settings of boosting. ridge and minCurve are in the unit of the examples' weights, in which a
// page counts about 1.
const (
	ridge       = 4   // L2 regularisation of the leaves
	minCurve    = 0.3 // the least sum of second derivatives in a leaf
	columnShare = 0.3 // the share of the columns that each tree sees
	rowShare    = 0.2
)

// A gradient is the first (slope) and second (curve) derivative of the logistic loss, for one
// example or summed over several.
type gradient struct{ slope, curve float32 }

func (g gradient) minus(h gradient) gradient { return gradient{g.slope - h.slope, g.curve - h.curve} }

// gain is by how much a leaf over these examples lowers the loss.
func (g gradient) gain() float32 { return g.slope * g.slope / (g.curve + ridge) }

// A sample is an example as one tree sees it.
type sample struct {
	gradient
	values []byte // in the tree's columns
}

// fitForest is gradient boosting. Each tree sees some of the columns, and mostly the examples that are still judged badly.
func fitForest(examples []example, columns, trees int, rate float32, random *rand.Rand) extract.Forest {
	rows := make([]extract.Row, len(examples))
	for i, e := range examples {
		rows[i] = e.page.sheet.Rows[e.block]
	}
	forest, scores, gradients := make(extract.Forest, trees), make([]float32, len(rows)), make([]gradient, len(rows))
	var samples []sample
	var values []byte
	for t := range forest {
		var need float32
		for i, e := range examples {
			if t > 0 {
				scores[i] += float32(forest[t-1].Score(&rows[i])) * extract.LeafUnit
			}
			chance := extract.Chance(scores[i])
			gradients[i] = gradient{(chance - e.label) * e.weight, chance * (1 - chance) * e.weight}
			need += gradients[i].need()
		}
		g := grower{tree: &forest[t], rate: rate, columns: random.Perm(columns)[:int(columnShare*float64(columns))]}
		samples, values = samples[:0], values[:0]
		for i, gr := range gradients {
			if chance := min(gr.need()/need*rowShare*float32(len(rows)), 1); random.Float32() < chance {
				for _, column := range g.columns {
					values = append(values, rows[i][column])
				}
				samples = append(samples, sample{gradient{gr.slope / chance, gr.curve / chance}, values[len(values)-len(g.columns):]})
			}
		}
		g.grow(1, samples, g.histogram(samples))
	}
	return forest
}

// need measures how badly an example is still predicted. Examples are sampled in proportion to it.
func (g gradient) need() float32 { return max(g.slope, -g.slope) + g.curve/2 }

// A histogram sums up gradients by column and value.
type histogram [][extract.Levels]gradient

type grower struct {
	tree    *extract.Tree
	columns []int
	rate    float32
}

func (g grower) histogram(samples []sample) histogram {
	h := make(histogram, len(g.columns))
	for _, s := range samples {
		for column, value := range s.values {
			cell := &h[column][value%extract.Levels]
			cell.slope, cell.curve = cell.slope+s.slope, cell.curve+s.curve
		}
	}
	return h
}

// grow fills in a node and all below it.
func (g grower) grow(node int, samples []sample, h histogram) {
	var total gradient
	for _, s := range samples {
		total = gradient{total.slope + s.slope, total.curve + s.curve}
	}
	const leaves = 1 << extract.TreeDepth
	if node >= leaves {
		g.tree.Leaf[node-leaves] = int16(math.Round(float64(-g.rate * total.slope / (total.curve + ridge) / extract.LeafUnit)))
		return
	}
	column, limit := h.bestSplit(total)
	g.tree.Column[node], g.tree.Limit[node] = byte(g.columns[column]), limit
	low := 0
	for i, s := range samples {
		if s.values[column] <= limit {
			samples[i], samples[low] = samples[low], s
			low++
		}
	}
	sides := [2][]sample{samples[:low], samples[low:]}
	var histograms [2]histogram
	if 2*node < leaves { // only the smaller side is summed up; the larger is the rest of h
		small := 0
		if low > len(samples)/2 {
			small = 1
		}
		histograms[small] = g.histogram(sides[small])
		histograms[1-small] = h.subtract(histograms[small])
	}
	g.grow(2*node, sides[0], histograms[0])
	g.grow(2*node+1, sides[1], histograms[1])
}

func (h histogram) subtract(other histogram) histogram {
	for column := range h {
		for value, cell := range h[column] {
			h[column][value] = cell.minus(other[column][value])
		}
	}
	return h
}

// bestSplit returns the split that lowers the loss most. If none lowers it, the limit is above every value, so
// that all rows go to one child.
func (h histogram) bestSplit(total gradient) (column int, limit byte) {
	best, limit := total.gain(), byte(extract.Levels)
	for c := range h {
		var low gradient
		for value, cell := range h[c] {
			low = gradient{low.slope + cell.slope, low.curve + cell.curve}
			high := total.minus(low)
			if low.curve < minCurve || high.curve < minCurve {
				continue
			}
			if gain := low.gain() + high.gain(); gain > best {
				best, column, limit = gain, c, byte(value)
			}
		}
	}
	return column, limit
}
