package blocklist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	maxFileDomains = 10_000_000
	maxFileErrors  = 20
)

var (
	// remark is a line with no entry: a comment, an Adblock title, Excel's separator hint.
	remark      = regexp.MustCompile(`^(#([^,;]|$)|!|(;+|//)(\s|$)|\[Adblock|sep=.?$)`)
	adblockRule = regexp.MustCompile(`^\|\|([^/^$]+)\^$`)
	// ownName is what every hosts file says about the machine itself.
	ownName = regexp.MustCompile(`^(?i)([^.]+|localhost[46]?\.localdomain[46]?|0\.0\.0\.0)$`)
)

// A File is a list of domains to block.
type File struct {
	// Domains are sorted and distinct, in the form that ParseBlockable gives.
	Domains []string
	// Details has the blocks that lines of JSON gave whole, by domain.
	Details map[string]store.Block
}

// ReadFile reads a list that has a domain or URL on each line, or is a hosts file or a
// table; a line may also be a whole block in JSON. If any line has a mistake there
// are no domains, and the error gives name and the lines.
func ReadFile(name string, r io.Reader) (File, error) {
	l := listReader{lines: newLineReader(r), File: File{Details: map[string]store.Block{}}}
	for line, ok := l.lines.next(); ok; line, ok = l.lines.next() {
		if len(l.mistakes) == maxFileErrors {
			l.mistakes = append(l.mistakes, fmt.Errorf("%s: the rest was not checked", name))
			break
		}
		number := l.lines.number
		if err := l.read(line); err != nil {
			l.mistakes = append(l.mistakes, fmt.Errorf("%s:%d: %w", name, number, err))
		}
		if len(l.Domains) > maxFileDomains {
			return File{}, fmt.Errorf("%s has more than %d domains: split it", name, maxFileDomains)
		}
	}
	if err := l.lines.err(); err != nil {
		return File{}, fmt.Errorf("%s:%d: %w", name, l.lines.number, err)
	}
	if len(l.mistakes) > 0 {
		return File{}, errors.Join(l.mistakes...)
	}
	slices.Sort(l.Domains)
	l.Domains = slices.Compact(l.Domains)
	return l.File, nil
}

type listReader struct {
	File
	lines    *lineReader
	mistakes []error
	// started says that a line has named a domain, so no heading can follow.
	started bool

	// A table's heading sets these.
	column    int
	separator rune
}

// read takes in a line, or the table's row that starts with it.
func (l *listReader) read(line string) error {
	text := strings.TrimSpace(line)
	switch {
	case remark.MatchString(text) && (l.separator != ';' || text[0] != ';'):
		return nil
	case l.separator != 0:
		return l.readRow(line) // pass the untrimmed line, since a leading tab is an empty first cell
	case strings.HasPrefix(text, "{"):
		l.started = true
		return l.addWhole(text)
	}
	if entry, _, _ := strings.Cut(text, "#"); entry != "" && !strings.Contains(entry, `"`) {
		text = entry
	}
	if words := strings.Fields(text); len(words) > 1 && isAddress(words[0]) {
		l.started = true
		return l.add(slices.DeleteFunc(words[1:], ownName.MatchString)...)
	}
	if !l.started && strings.HasPrefix(line, "\t") && slices.ContainsFunc(strings.Split(text, "\t"), heading.MatchString) {
		text = line // the first column has no heading
	}
	return l.readRow(text)
}

func (l *listReader) readRow(line string) error {
	row, err := l.lines.wholeRow(line)
	if err != nil {
		return err
	}
	if !l.started {
		if isHeading, err := l.readHeading(row); isHeading {
			return err
		}
	}
	cells, err := splitRow(row, cmp.Or(l.separator, separatorOf(row)))
	switch {
	case err != nil:
		return err
	case strings.Join(cells, "") == "", strings.HasPrefix(cells[0], "#"): // a spreadsheet quotes and pads its comments
		return nil
	case l.column >= len(cells) || cells[l.column] == "":
		return fmt.Errorf("column %d should hold a domain, but is empty", l.column+1)
	case l.separator == 0 && slices.ContainsFunc(cells[1:], isBlockable):
		return errors.New(`a domain stands after the first column: put one on each line, or add a heading row that calls the right column "domain"`)
	}
	return l.add(adblockRule.ReplaceAllString(cells[l.column], "$1"))
}

// readHeading reports whether row is a table's heading, and if so sets the column and the separator. Lines above
// it are then taken for a title, and their errors dropped.
func (l *listReader) readHeading(row string) (bool, error) {
	// Detect the separator anew: an earlier line that looked like a heading may have been a title.
	separator := separatorOf(row)
	cells, _ := splitRow(row, separator) // readRow reports misplaced quotes
	if cells == nil || slices.ContainsFunc(cells, isBlockable) {
		l.started = true
		return false, nil
	}
	column, err := domainColumn(cells)
	if column < 0 {
		return false, nil
	}
	l.column, l.separator, l.mistakes = column, separator, nil
	return true, err
}

func (l *listReader) add(texts ...string) error {
	for _, text := range texts {
		domain, err := ParseBlockable(text)
		if err != nil {
			return err
		}
		l.Domains, l.started = append(l.Domains, strings.Clone(domain)), true // or it would keep its whole line alive
	}
	return nil
}

// addWhole reads a line of "block list --json".
func (l *listReader) addWhole(text string) (err error) {
	var block store.Block
	if json.Unmarshal([]byte(text), &block) != nil || block.Domain == "" {
		return errors.New(`this is not a line of "block list --json"; a backup is for "nodionbot state restore"`)
	}
	if block.Domain, err = ParseBlockable(block.Domain); err != nil {
		return err
	}
	if earlier, ok := l.Details[block.Domain]; ok {
		block = earlier.Merge(block)
	}
	l.Domains, l.Details[block.Domain] = append(l.Domains, block.Domain), block
	return nil
}

func isBlockable(text string) bool {
	_, err := ParseBlockable(text)
	return err == nil
}
