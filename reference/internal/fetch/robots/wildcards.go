package robots

import (
	"slices"
	"strings"
	"sync"
)

// endMark stands for "$" after a pattern's last piece, and follows every path.
// No canonical text holds it.
const endMark = "\n"

func canonicalEnd(s string, inQuery bool) string { return canonical(s, inQuery) + endMark }

// wildcards matches all patterns that hold a "*" in one pass over the path.
//
// A pattern is a row of steps, each a word to find after the one before. The
// earliest position is always the best, so a pattern only ever waits for its next
// word, and nothing is undone. A pattern costs nothing until its first word
// shows up. A pass takes each step once at most, and at each byte it looks at
// the words that end there: these differ in length, so they are few.
type wildcards struct {
	automaton
	steps []step
	// starters heads, for each word, the list of the patterns that it starts.
	starters []int32
	starts   []start
}

// A step has two words where it holds an escaped ":" or "/", which equals the
// bare one only in the query.
type step struct {
	inPath, inQuery int32
	completes       rank // noMatch but for a pattern's last step
}

type start struct {
	step int32
	from int32 // the earliest offset of the step's word, or anchored
	next int32
}

const anchored = -1

func newWildcards(patterns []*pattern) *wildcards {
	count := 0
	for _, p := range patterns {
		count += 1 + len(p.pieces)
	}
	w := &wildcards{steps: make([]step, 0, count), starts: make([]start, 1, 1+len(patterns))}
	texts := make([]string, 0, count)
	// Steps hold indexes of texts until the automaton has numbered those.
	addStep := func(inPath, inQuery string) {
		first := len(texts)
		if texts = append(texts, inPath); inQuery != inPath {
			texts = append(texts, inQuery)
		}
		w.steps = append(w.steps, step{inPath: int32(first), inQuery: int32(len(texts) - 1)})
	}
	firsts := make([]start, len(patterns))
	for i, p := range patterns {
		// Every path starts with "/", so that prefix would rule nothing out.
		firsts[i] = start{step: int32(len(w.steps)), from: int32(len(p.prefix))}
		if len(p.prefix) > len("/") {
			firsts[i].from = anchored
			addStep(p.prefix, p.prefix)
		}
		for j, piece := range p.pieces {
			spell := canonicalStart
			if p.exact && j == len(p.pieces)-1 {
				spell = canonicalEnd
			}
			inPath := spell(piece, false)
			inQuery := inPath
			if strings.Contains(piece, "%") {
				inQuery = spell(piece, true)
			}
			addStep(inPath, inQuery)
		}
		w.steps[len(w.steps)-1].completes = p.rank
	}

	var numbers []int32
	w.automaton, numbers = newAutomaton(texts)
	for i := range w.steps {
		s := &w.steps[i]
		s.inPath, s.inQuery = numbers[s.inPath], numbers[s.inQuery]
	}
	w.starters = make([]int32, len(w.words))
	for _, first := range firsts {
		s := w.steps[first.step]
		if w.addStart(s.inPath, first); s.inQuery != s.inPath {
			w.addStart(s.inQuery, first)
		}
	}
	return w
}

func (w *wildcards) addStart(word int32, s start) {
	s.next, w.starters[word] = w.starters[word], int32(len(w.starts))
	w.starts = append(w.starts, s)
}

// A pass is the working memory of one match. Its lists link tickets by index,
// and 0 ends them.
type pass struct {
	*wildcards
	end     int32 // how much of the path has been read
	query   int32 // where the query starts, or 0
	best    rank
	tickets []ticket
	early   []int32 // by offset: the tickets whose word cannot end before it
	waiting []int32 // by word: the tickets that its next occurrence serves
	waiters int     // how many tickets are in waiting
	seen    []bool  // by word
	taken   []bool  // by step
}

// A ticket is a step that waits for one of its words.
type ticket struct{ step, word, next int32 }

var passes = sync.Pool{New: func() any { return new(pass) }}

func (w *wildcards) match(path string) rank {
	var p *pass // most paths hold no word at all, and need none
	at := int32(0)
	for i := 0; i <= len(path); i++ {
		c := endMark[0]
		if i < len(path) {
			c = path[i]
		}
		at = w.next(at, c)
		if word := w.states[at].word; word != 0 {
			if p == nil {
				p = w.newPass(path)
			}
			p.found(word, int32(i+1))
		}
	}
	if p == nil {
		return noMatch
	}
	best := p.best
	p.wildcards = nil // the pool must not keep an evicted file alive
	passes.Put(p)
	return best
}

func (w *wildcards) newPass(path string) *pass {
	p := passes.Get().(*pass)
	p.wildcards, p.end, p.best, p.waiters = w, 0, noMatch, 0
	p.query = int32(strings.IndexByte(path, '?') + 1)
	p.tickets = zeroed(p.tickets, 1)
	p.early = zeroed(p.early, len(path)+len(endMark)+1)
	p.waiting = zeroed(p.waiting, len(w.words))
	p.seen = zeroed(p.seen, len(w.words))
	p.taken = zeroed(p.taken, len(w.steps))
	return p
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// found handles a word, and the words that are its suffixes, ending at end.
func (p *pass) found(longest, end int32) {
	for _, t := range p.early[p.end+1 : end+1] {
		for t != 0 {
			next := p.tickets[t].next
			p.wait(t)
			t = next
		}
	}
	p.end = end

	words, waiting := p.words, p.waiting
	for word := longest; word != 0 && !p.seen[word]; word = words[word].suffix {
		p.seen[word] = true
		p.startPatterns(word)
	}
	for word := longest; word != 0 && p.waiters > 0; word = words[word].suffix {
		if waiting[word] != 0 {
			p.serve(word)
		}
	}
}

func (p *pass) startPatterns(word int32) {
	for i := p.starters[word]; i != 0; i = p.starts[i].next {
		if s := p.starts[i]; s.from != anchored {
			p.await(s.step, s.from)
		} else if p.words[word].length == p.end {
			p.take(s.step)
		}
	}
}

func (p *pass) serve(word int32) {
	t := p.waiting[word]
	p.waiting[word] = 0
	for ; t != 0; t = p.tickets[t].next {
		p.waiters--
		p.take(p.tickets[t].step)
	}
}

// take moves a pattern past a step whose word ends here.
func (p *pass) take(step int32) {
	if p.taken[step] {
		return
	}
	p.taken[step] = true
	if rank := p.steps[step].completes; rank != noMatch {
		p.best = max(p.best, rank)
	} else {
		p.await(step+1, p.end)
	}
}

// await looks for a step's words at offset from or later.
func (p *pass) await(step, from int32) {
	s := p.steps[step]
	p.issue(step, s.inPath, from)
	if s.inQuery != s.inPath && p.query != 0 {
		p.issue(step, s.inQuery, max(from, p.query))
	}
}

func (p *pass) issue(step, word, from int32) {
	earliestEnd := from + p.words[word].length
	if int(earliestEnd) >= len(p.early) {
		return
	}
	t := int32(len(p.tickets))
	p.tickets = append(p.tickets, ticket{step: step, word: word})
	if earliestEnd <= p.end {
		p.wait(t)
	} else {
		p.tickets[t].next, p.early[earliestEnd] = p.early[earliestEnd], t
	}
}

func (p *pass) wait(t int32) {
	ticket := &p.tickets[t]
	ticket.next, p.waiting[ticket.word] = p.waiting[ticket.word], t
	p.waiters++
}
