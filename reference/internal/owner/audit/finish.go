package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/access"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A finisher produces the corrected robots.txt. It compares each draft with the original as a whole, and refuses
// one that opens a path which --want did not ask to open.
type finisher struct {
	Options
	original draft
	private  privatePaths
	editable bool
	// replaced holds the misspelt names that the repairs replace. No crawler has them, so their
	// access is not compared.
	replaced map[string]bool

	// best is the draft with all accepted repairs. If no draft has passed, failure says why.
	best     draft
	failure  error
	accepted []repair
	withheld []Withheld
	// tries counts down the drafts that may still be made.
	tries int
}

// A draft is a version of the file.
type draft struct {
	text string
	mend.Readings
	changes []access.Change
}

// Each draft is parsed and compared whole, so a long file gets few.
const (
	minTries, maxTries = 4, 200
	triedBytes         = 1 << 20
)

func (f *finisher) finish(repairs []repair) {
	f.tries = min(max(triedBytes/(len(f.original.text)+1), minTries), maxTries)
	if f.best, f.failure = f.draft(repairs); f.failure == nil || len(repairs) == 0 {
		return
	}
	refusal := f.failure
	f.best, f.failure = f.draft(nil)
	f.sift(repairs, refusal)
}

// sift bisects repairs that were refused together. It accepts those that pass, and withholds those at fault.
func (f *finisher) sift(repairs []repair, refusal error) {
	if len(repairs) == 1 || f.tries <= 0 {
		f.withhold(repairs, refusal)
		return
	}
	for _, half := range [][]repair{repairs[:len(repairs)/2], repairs[len(repairs)/2:]} {
		f.tries--
		with := slices.Concat(f.accepted, half)
		if d, err := f.draft(with); err == nil {
			f.best, f.failure, f.accepted = d, nil, with
		} else {
			f.sift(half, err)
		}
	}
}

func (f *finisher) withhold(repairs []repair, refusal error) {
	w := Withheld{Reason: refusal.Error()}
	for _, e := range slices.Concat(repairs...) {
		w.Edits = append(w.Edits, Edit{cite(e.Line), append([]string{e.With}, e.Below...)})
	}
	f.withheld = append(f.withheld, w)
}

// draft applies the repairs and --want, copies the Disallow lines of "*" into each named group that lacks them,
// and checks the result.
func (f *finisher) draft(repairs []repair) (d draft, err error) {
	d = edited(f.original, mend.Apply(f.original.text, slices.Concat(repairs...)))
	if f.Want != nil {
		if d, err = f.rewritten(d); err != nil {
			return d, err
		}
	}
	texts := []string{d.text}
	if f.editable && !f.ignores(notInherited) {
		private := f.private
		if d.text != f.original.text {
			private = privatePathsOf(d.Readings)
		}
		// In order of preference: copy the Disallow and Allow lines of "*", the Disallow lines
		// alone, or nothing.
		texts = []string{mend.Apply(d.text, private.repeat(f.Crawlers, true)), mend.Apply(d.text, private.repeat(f.Crawlers, false)), d.text}
	}
	var refusals []error
	for _, text := range slices.Compact(texts) {
		finished := edited(d, text)
		if finished.changes, err = f.check(finished); err == nil {
			return finished, nil
		}
		refusals = append(refusals, err)
	}
	return d, refusals[0]
}

// edited parses a text, unless it is that of from.
func edited(from draft, text string) draft {
	if text == from.text {
		return from
	}
	return draft{text: text, Readings: mend.Read(text)}
}

// rewritten applies --want to d. The rewrite reads groups as a tolerant parser does, so with a key still
// misspelt it could affect the wrong crawlers. It fails if it does.
func (f *finisher) rewritten(d draft) (draft, error) {
	text, err := f.Want.Rewrite(d.text, f.Crawlers)
	if err != nil {
		return d, err
	}
	after := edited(d, text)
	if len(d.Slips) == 0 {
		return after, nil
	}
	changes, err := access.Compare(d.Readings, after.Readings, f.everyone(after))
	if slices.ContainsFunc(changes, func(c access.Change) bool { return f.Want[c.Purpose] == robots.Unstated }) {
		err = fmt.Errorf("crawlers disagree on where the groups begin until line %d is mended", d.Slips[0].Line.Number)
	}
	return after, err
}

// check returns whose access d changes, or why it is refused.
func (f *finisher) check(d draft) ([]access.Change, error) {
	if d.text == f.original.text {
		return nil, nil
	}
	if len(d.text) > robots.MaxBytes {
		return nil, fmt.Errorf("the file would be longer than the %d bytes that crawlers read", robots.MaxBytes)
	}
	changes, err := access.Compare(f.original.Readings, d.Readings, f.everyone(d), f.private.paths()...)
	var path string
	var names []string
	for _, c := range changes {
		unasked := func(opened string) bool { return (path == "" || path == opened) && !f.asksFor(c.Crawler, opened) }
		if i := slices.IndexFunc(c.Opened, unasked); i >= 0 {
			path, names = c.Opened[i], append(names, nameOf(c.Crawler))
		}
	}
	if names = slices.Compact(names); len(names) > 0 {
		return nil, fmt.Errorf("it would open %s to %s", shorten(path), few(names))
	}
	return changes, err
}

// asksFor reports whether --want asks to open path to c. A "yes" does not cover a path that is closed to "*",
// unless c's own rules already allow it, and only a Content-Signal kept c out.
func (f *finisher) asksFor(c crawler.Crawler, path string) bool {
	own, _ := c.Group(f.original.By(c))
	return f.Want[c.Purpose] == robots.Yes && (!f.private.has(path) || own.Check(path).Allowed)
}

// everyone returns the crawlers to compare: those of the list, any others that either file names,
// and "*" for the rest. If the file has a misspelt key, each unlisted one appears twice: as a strict
// parser and as a tolerant one.
func (f *finisher) everyone(d draft) []crawler.Crawler {
	all, seen := slices.Clone(f.Crawlers), map[string]bool{"": true}
	for _, c := range f.Crawlers {
		seen[crawler.Key(c.Token)] = true
	}
	add := func(token string) {
		if key := strings.ToLower(token); !seen[key] && !f.replaced[key] {
			seen[key], all = true, append(all, crawler.Crawler{Token: token})
			if len(f.original.Slips) > 0 {
				all = append(all, crawler.Crawler{Token: token, Traits: crawler.Traits{Tolerant: true}})
			}
		}
	}
	for _, file := range []*robots.File{f.original.Tolerant, d.Tolerant} {
		for _, r := range file.Records() {
			if token := r.Token(); token != "*" {
				add(token)
			}
		}
	}
	add("*")
	return all
}

func nameOf(c crawler.Crawler) string {
	if c.Token == "*" {
		return "any other crawler"
	}
	return shorten(c.Token)
}

func few(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprintf("%d others", len(names)-shown))
	}
	return list(names)
}
