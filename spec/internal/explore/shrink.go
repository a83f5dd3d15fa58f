package explore

import (
	"iter"
	"slices"
	"time"
)

// shrink offers ever simpler timelines. The last one that fails is minimal: it
// passes if any one event is dropped or made plainer.
func shrink(t timeline, fails func(timeline) (bool, error)) error {
	for progress := true; progress; {
		progress = false
		for candidate := range t.simpler() {
			failed, err := fails(candidate)
			if err != nil {
				return err
			}
			if failed {
				t, progress = candidate, true
				break
			}
		}
	}
	return nil
}

// simpler yields timelines that are shorter or plainer, the boldest first.
func (t timeline) simpler() iter.Seq[timeline] {
	return func(yield func(timeline) bool) {
		offer := func(candidate timeline) bool {
			candidate = candidate.tidy()
			return len(candidate) == 0 || slices.Equal(candidate, t) || yield(candidate)
		}
		for candidate := range t.shorter() {
			if !offer(candidate) {
				return
			}
		}
		for _, candidate := range t.plainer() {
			if !offer(candidate) {
				return
			}
		}
	}
}

func (t timeline) shorter() iter.Seq[timeline] {
	return func(yield func(timeline) bool) {
		for size := len(t) / 2; size > 0; size /= 2 {
			// Short runs are tried at every place, since a wait and its fetch often have to go together.
			stride := size
			if size < 4 {
				stride = 1
			}
			for end := len(t); end >= size; end -= stride {
				if !yield(slices.Concat(t[:end-size], t[end:])) {
					return
				}
			}
		}
	}
}

// plainWaits are those that a reader knows at a glance.
var plainWaits = []time.Duration{
	margin, retryCold - margin, retryCold + margin, retryWarm - margin, retryWarm + margin,
	day - margin, day + margin, staleMax - margin, staleMax + margin,
}

func (t timeline) plainer() []timeline {
	var candidates []timeline
	for i, e := range t {
		for _, plain := range e.plainer() {
			candidate := slices.Clone(t)
			candidate[i] = plain
			candidates = append(candidates, candidate)
		}
	}
	for _, origin := range origins[1:] {
		candidate := slices.Clone(t)
		for i, e := range candidate {
			if e.kind != wait && usual(e.origin) == origin {
				candidate[i].origin = home
			}
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}

func (e event) plainer() []event {
	var events []event
	with := func(change func(*event)) {
		plain := e
		change(&plain)
		events = append(events, plain)
	}
	switch e.kind {
	case fetch:
		with(func(e *event) { e.origin = usual(e.origin) })
		with(func(e *event) { e.path = paths[0] })
	case wait:
		for _, d := range plainWaits {
			with(func(e *event) { e.wait = min(e.wait, d) })
		}
	case serve:
		with(func(e *event) { e.answer.header = "" })
		with(func(e *event) { e.answer.bySignal = false })
		if e.answer.fails() {
			with(func(e *event) { e.answer.status = failures[0] })
		} else if e.answer.missing() {
			with(func(e *event) { e.answer = emptyFile })
			with(func(e *event) { e.answer.status = missing[0] })
		}
	}
	return events
}

// tidy joins waits that follow each other, and drops a first wait and whatever follows the last fetch.
func (t timeline) tidy() timeline {
	var tidy timeline
	end := 0
	for _, e := range t {
		switch last := len(tidy) - 1; {
		case e.kind == wait && end == 0:
		case e.kind == wait && tidy[last].kind == wait:
			tidy[last].wait += e.wait
		default:
			tidy = append(tidy, e)
		}
		if e.kind == fetch {
			end = len(tidy)
		}
	}
	return tidy[:end]
}
