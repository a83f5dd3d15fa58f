package robots

// An automaton (Aho-Corasick) tells which words end at each byte of an ASCII
// text. Words are numbered from 1, and state 0 is the root.
type automaton struct {
	states []state // breadth first, so siblings are neighbours
	words  []word
	root   [128]uint8 // the root's children, by label
}

type state struct {
	first    int32 // the first child
	fallback int32 // the state of the longest proper suffix
	word     int32 // the longest word that ends here
	children uint8
	label    byte
}

type word struct {
	length int32
	suffix int32 // the longest other word that ends this one
}

// newAutomaton also returns the number of each text. Equal texts share one.
func newAutomaton(texts []string) (automaton, []int32) {
	total := 1
	for _, t := range texts {
		total += len(t)
	}
	a := automaton{states: make([]state, 1, total), words: make([]word, 1)}
	numbers := make([]int32, len(texts))

	// Until a state is expanded, its "first" heads the list of the texts that
	// pass through it. Lists hold an index plus one, and 0 ends them.
	next := make([]int32, len(texts)+1)
	for i := range texts {
		next[i+1] = int32(i)
	}
	a.states[0].first = int32(len(texts))

	var childOf [128]int32
	depth, levelEnd := 0, 1
	for s := 0; s < len(a.states); s++ {
		if s == levelEnd {
			depth, levelEnd = depth+1, len(a.states)
		}
		current := &a.states[s] // states never outgrows its capacity
		list, inherited := current.first, a.states[current.fallback].word
		current.first, current.word = int32(len(a.states)), inherited
		for list != 0 {
			item, text := list, texts[list-1]
			list = next[item]
			if len(text) == depth {
				if current.word == inherited {
					current.word = int32(len(a.words))
					a.words = append(a.words, word{int32(depth), inherited})
				}
				numbers[item-1] = current.word
				continue
			}
			label := text[depth]
			if childOf[label] < current.first {
				childOf[label] = a.addChild(s, label)
			}
			child := &a.states[childOf[label]]
			next[item], child.first = child.first, item
		}
	}
	return a, numbers
}

func (a *automaton) addChild(parent int, label byte) int32 {
	n := len(a.states)
	a.states = a.states[:n+1]
	child := &a.states[n]
	child.label = label
	if parent == 0 {
		a.root[label] = uint8(n)
	} else {
		child.fallback = a.next(a.states[parent].fallback, label)
	}
	a.states[parent].children++
	return int32(n)
}

func (a *automaton) next(s int32, c byte) int32 {
	for s != 0 {
		from := &a.states[s]
		for child := from.first; child < from.first+int32(from.children); child++ {
			if a.states[child].label == c {
				return child
			}
		}
		s = from.fallback
	}
	return int32(a.root[c&127])
}
