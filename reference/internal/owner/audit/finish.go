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

// A finisher makes the finished file. It trusts no single edit: each whole draft is compared
// with the original, and refused if it opens a path that the owner's wishes do not ask for.
type finisher struct {
	Options
	original draft
	private  privatePaths
	editable bool
	// replaced holds the keys of misspelt names, whose access is nobody's.
	replaced map[string]bool

	// best has the accepted repairs, unless failure says why there is no finished file.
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

// sift takes repairs that were refused together, and halves them until those at fault are found.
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

// draft makes the repairs, meets the wishes, and repeats the private paths in each named group.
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
		// The best that passes: with the Allow lines of "*", without them, or with no lines copied.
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

// rewritten meets the wishes. The rewrite sees the groups as a tolerant parser does,
// so where a key is still misspelt, it could hit the wrong crawlers.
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

// asksFor reports whether the wishes open a path to c. "yes" does not ask for a private path,
// unless c's own rules allow that already, and only a signal kept c out.
func (f *finisher) asksFor(c crawler.Crawler, path string) bool {
	own, _ := c.Group(f.original.By(c))
	return f.Want[c.Purpose] == robots.Yes && (!f.private.has(path) || own.Check(path).Allowed)
}

// everyone returns the crawlers of the list, the others that either file names, and "*"
// for all the rest. It is not known how the others read a slip, so they come once for each reading.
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
