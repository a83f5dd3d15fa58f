// Package mend finds slips: the typos that keep a robots.txt from saying what its writer plainly meant. Most
// come with an edit that fixes them.
package mend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

const bom = "\uFEFF"

// An Edit changes one line, and keeps its comment and its line ending.
type Edit struct {
	// Line holds the text to replace.
	Line robots.Line
	// With is the new text. It is empty if the slip is too unclear to fix.
	With string
	// Below holds lines to add.
	Below []string
}

// Apply returns text with the edits made. Of several for one line, only the last may add lines.
func Apply(text string, edits []Edit) string {
	if len(edits) == 0 {
		return text
	}
	lines := slices.Collect(robots.Lines(text))
	eol := cmp.Or(robots.LineEnd(lines[0]), "\n")
	for _, e := range edits {
		line := strings.Replace(lines[e.Line.Number-1], e.Line.Text, e.With, 1)
		if end := robots.LineEnd(line); len(e.Below) > 0 {
			line = strings.TrimSuffix(line, end) + eol + strings.Join(e.Below, eol) + end
		}
		lines[e.Line.Number-1] = line
	}
	return strings.Join(lines, "")
}

// opensHome reports whether a block's rules, taken alone, allow "/".
func opensHome(block []robots.Record) bool { return robots.GroupOf(block).Check("/").Allowed }
