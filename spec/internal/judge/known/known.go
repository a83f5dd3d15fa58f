// Package known reads and writes the list of failures that a team accepts for now.
// Package outcome says what it excuses.
package known

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

const (
	maxFileBytes = 1 << 20
	// maxMistakes keeps the wrong kind of file from filling the screen.
	maxMistakes = 20
)

// A List holds ids of cases, tables and rules. The zero value is empty.
type List struct {
	directives
	// notes holds each entry, with the comment that a new line for it gets.
	notes map[string]string
}

// ReadLines gives the lines of a list, however it was saved. name is the file's, for messages.
func ReadLines(file io.Reader, name string) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a list of known failures may be %d MiB at most", name, maxFileBytes>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	return strings.Split(strings.TrimRight(text, "\n"), "\n"), err
}

// Parse reads a list, each entry of which must name something in the suite's profile,
// chosen or not. It passes over a varied or generated case that the harness no longer has.
func Parse(lines []string, name string, suite scenario.Suite) (List, error) {
	ids := map[string]bool{}
	for _, c := range suite.All {
		for _, id := range append([]string{c.ID, c.Table}, c.Rules...) {
			ids[id] = true
		}
	}
	var list List
	var mistakes []error
	for i, line := range lines {
		if _, err := list.read(line); err != nil {
			return List{}, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		switch entry, _ := split(line); {
		case ids[entry]:
			list.Add(entry, "")
		case entry == "" || len(mistakes) == maxMistakes:
		case strings.ContainsFunc(entry, unicode.IsSpace):
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %.80q is not one id; write one a line, and start a comment with #", name, i+1, entry))
		case !plan.MayBeAdded(entry):
			mistakes = append(mistakes, fmt.Errorf("%s:%d: profile %s has no case, table or tested rule called %.80q; see `conformance list`", name, i+1, suite.Profile.Name, entry))
		}
	}
	if list.profile != "" && !strings.EqualFold(list.profile, suite.Profile.Name) {
		return List{}, fmt.Errorf("%s was written for profile %.80s, not %s; keep one file for each profile", name, list.profile, suite.Profile.Name)
	}
	return list, errors.Join(mistakes...)
}

func split(line string) (entry, comment string) {
	entry, comment, _ = strings.Cut(line, "#")
	return strings.ToLower(strings.TrimSpace(entry)), strings.TrimSpace(comment)
}

// Entries gives the ids, sorted.
func (l List) Entries() []string { return slices.Sorted(maps.Keys(l.notes)) }

// Has reports whether an id is listed.
func (l List) Has(id string) bool {
	_, listed := l.notes[id]
	return listed
}

// Names reports whether a case is listed, itself or by its table.
func (l List) Names(c *scenario.Case) bool { return l.Has(c.ID) || l.Has(c.Table) }

// AcceptsHang reports whether a case may hang. A hang breaks no rule, so no rule excuses it.
func (l List) AcceptsHang(c *scenario.Case) bool {
	return l.Names(c) || c.Parent != nil && l.Names(c.Parent) || slices.Contains(l.hangs, c.Table)
}

// Add lists an id, with a note for its line.
func (l *List) Add(id, note string) {
	if l.notes == nil {
		l.notes = map[string]string{}
	}
	l.notes[id] = note
}

const hangNote = "hangs"

// AddHang lets a case hang.
func (l *List) AddHang(c *scenario.Case) {
	switch {
	case c.Class != scenario.Generated:
		l.Add(c.ID, hangNote)
	case !slices.Contains(l.hangs, c.Table):
		l.hangs = append(l.hangs, c.Table)
	}
}
