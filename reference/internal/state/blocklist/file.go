package blocklist

import (
	"cmp"
	"encoding/csv"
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
	maxLineBytes   = 32 << 20
	maxFileDomains = 10_000_000
	maxFileErrors  = 20
)

var (
	// remark is a line with no entry: a comment, an Adblock title, Excel's separator hint.
	remark      = regexp.MustCompile(`^(#([^,;]|$)|!|(;+|//)(\s|$)|\[Adblock|sep=.?$)`)
	adblockRule = regexp.MustCompile(`^\|\|([^/^$]+)\^$`)
	heading     = regexp.MustCompile(`^(?i)(blocked[ _-]?)?(domain|host|site|website|url)s?([ _-]?names?)?$`)
	// ownName is what every hosts file says about the machine itself.
	ownName = regexp.MustCompile(`^(?i)([^.]+|localhost[46]?\.localdomain[46]?|0\.0\.0\.0)$`)
)

// ReadFile returns the blocks of a list, sorted and one for each domain, as
// ParseBlockable gives it. The list has a domain or URL on each line, or is a hosts
// file or a table; a line may also be a whole block in JSON. If any line has a mistake
// there are no blocks, and the error gives name and the lines.
func ReadFile(name string, r io.Reader) ([]store.Block, error) {
	var (
		list     = listReader{window: newWindow(r)}
		blocks   []store.Block
		mistakes []error
	)
	for {
		number := list.linesRead + 1
		if err := list.fill(); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if list.rest == "" {
			break
		}
		if len(mistakes) == maxFileErrors {
			mistakes = append(mistakes, fmt.Errorf("%s: the rest was not checked", name))
			break
		}
		found, err := list.next()
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", name, number, err))
		}
		if blocks = append(blocks, found...); len(blocks) > maxFileDomains {
			return nil, fmt.Errorf("%s has more than %d domains: split it", name, maxFileDomains)
		}
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	slices.SortFunc(blocks, func(a, b store.Block) int {
		return cmp.Or(strings.Compare(a.Domain, b.Domain), b.Added.Compare(a.Added)) // one with a date wins
	})
	return slices.CompactFunc(blocks, func(a, b store.Block) bool { return a.Domain == b.Domain }), nil
}

type listReader struct {
	window

	started bool // a row has been read, so no heading can follow

	// A table's heading sets these.
	column    int
	separator rune
}

// next consumes a line, or a table's row, and returns its domains.
func (l *listReader) next() ([]store.Block, error) {
	line, _, _ := strings.Cut(l.rest, "\n")
	text := strings.TrimSpace(line)
	if remark.MatchString(text) && (l.separator != ';' || text[0] != ';') {
		l.consume(len(line) + 1)
		return nil, nil
	}
	if l.separator == 0 && strings.HasPrefix(text, "{") {
		l.consume(len(line) + 1)
		return wholeBlock(text)
	}
	if l.separator == 0 {
		if entry, _, _ := strings.Cut(text, "#"); entry != "" && !strings.Contains(entry, `"`) {
			text = entry
		}
		if words := strings.Fields(text); len(words) > 1 && isAddress(words[0]) {
			l.consume(len(line) + 1)
			return blockable(slices.DeleteFunc(words[1:], ownName.MatchString)...)
		}
	} else {
		text = line // an empty first cell may be a tab
	}

	cells, separator, err := l.cells(line, text)
	if err != nil || strings.Join(cells, "") == "" {
		return nil, err
	}
	if !l.started && !slices.ContainsFunc(cells, isBlockable) {
		if column := slices.IndexFunc(cells, heading.MatchString); column >= 0 {
			l.column, l.separator = column, separator
			return nil, nil
		}
	} else {
		l.started = true
	}
	if strings.HasPrefix(cells[0], "#") {
		return nil, nil // a comment that a spreadsheet has quoted or padded
	}
	if l.column >= len(cells) || cells[l.column] == "" {
		return nil, fmt.Errorf("column %d should hold a domain, but is empty", l.column+1)
	}
	if l.separator == 0 && slices.ContainsFunc(cells[1:], isBlockable) {
		return nil, errors.New(`a domain stands after the first column: put one on each line, or add a heading row that calls the right column "domain"`)
	}
	return blockable(adblockRule.ReplaceAllString(cells[l.column], "$1"))
}

// cells consumes the row that starts with line, of which text is the part that counts.
func (l *listReader) cells(line, text string) (cells []string, separator rune, err error) {
	separator = l.separator
	if at := strings.IndexAny(text, ",;\t"); separator == 0 && at >= 0 {
		separator = rune(text[at])
	}
	length := len(line) + 1
	switch {
	case separator == 0:
		cells = []string{strings.Trim(strings.TrimSpace(text), `"`)}
	case !strings.Contains(text, `"`):
		cells = strings.Split(text, string(separator))
	default: // a quoted cell may span lines
		table := csv.NewReader(strings.NewReader(l.rest))
		table.Comma, table.TrimLeadingSpace = separator, separator != '\t'
		if cells, err = table.Read(); err != nil {
			err = errors.New(`a " is misplaced or never closed`)
		} else {
			length = int(table.InputOffset())
		}
	}
	l.consume(length)
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, separator, err
}

func blockable(texts ...string) ([]store.Block, error) {
	blocks := make([]store.Block, len(texts))
	for i, text := range texts {
		domain, err := ParseBlockable(text)
		if err != nil {
			return nil, err
		}
		blocks[i].Domain = strings.Clone(domain) // or it would keep the whole window alive
	}
	return blocks, nil
}

// wholeBlock reads a line of "block list --json".
func wholeBlock(text string) ([]store.Block, error) {
	var block store.Block
	err := json.Unmarshal([]byte(text), &block)
	if err != nil || block.Domain == "" {
		return nil, errors.New(`this is not a line of "block list --json"; a backup is for "nodionbot state restore"`)
	}
	block.Domain, err = ParseBlockable(block.Domain)
	return []store.Block{block}, err
}

func isBlockable(text string) bool {
	_, err := ParseBlockable(text)
	return err == nil
}
