package blocklist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A list is stored in one transaction, during which other writers wait.
const (
	maxFileBytes   = 32 << 20
	maxFileDomains = 250_000
	maxFileErrors  = 20
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// remark is a line with no entry: a comment, an Adblock title, Excel's separator hint.
	remark          = regexp.MustCompile(`^(#([^,;]|$)|!|(;+|//)(\s|$)|\[Adblock|sep=.?$)`)
	trailingComment = regexp.MustCompile(`^([^"#]+)#.*$`)
	adblockRule     = regexp.MustCompile(`^\|\|([^/^$]+)\^$`)
	heading         = regexp.MustCompile(`^(?i)(blocked[ _-]?)?(domain|host|site|website|url)s?([ _-]?names?)?$`)
	// ownName is what every hosts file says about the machine itself.
	ownName = regexp.MustCompile(`^(?i)([^.]+|localhost[46]?\.localdomain[46]?|0\.0\.0\.0)$`)
)

// ReadFile returns the distinct domains of a list, as ParseBlockable gives them.
// The list has a domain or URL on each line, or is a hosts file or a table. If
// any line is faulty there are no domains, and the error gives name and the lines.
func ReadFile(name string, r io.Reader) ([]string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", name, maxFileBytes>>20)
	}
	var (
		list    = listReader{rest: lineEnds.Replace(string(text))}
		domains []string
		faults  []error
	)
	for list.rest != "" {
		if len(faults) == maxFileErrors {
			faults = append(faults, fmt.Errorf("%s: the rest was not checked", name))
			break
		}
		number := list.linesRead + 1
		found, err := list.next()
		if err != nil {
			faults = append(faults, fmt.Errorf("%s:%d: %w", name, number, err))
		}
		if domains = append(domains, found...); len(domains) > maxFileDomains {
			return nil, fmt.Errorf("%s has more than %d domains: split it", name, maxFileDomains)
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	slices.Sort(domains)
	return slices.Compact(domains), nil
}

type listReader struct {
	rest      string
	linesRead int

	started bool // past the place for a heading

	// A table's heading sets these.
	column    int
	separator rune
}

// next consumes a line, or a table's row, and returns its domains.
func (l *listReader) next() ([]string, error) {
	line, _, _ := strings.Cut(l.rest, "\n")
	text := strings.TrimSpace(line)
	if remark.MatchString(text) && (l.separator != ';' || text[0] != ';') {
		l.consume(len(line) + 1)
		return nil, nil
	}
	if l.separator == 0 {
		text = trailingComment.ReplaceAllString(text, "$1")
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

func (l *listReader) consume(length int) {
	length = min(length, len(l.rest))
	l.linesRead += strings.Count(l.rest[:length], "\n")
	l.rest = l.rest[length:]
}

func blockable(texts ...string) ([]string, error) {
	domains := make([]string, len(texts))
	for i, text := range texts {
		var err error
		if domains[i], err = ParseBlockable(text); err != nil {
			return nil, err
		}
	}
	return domains, nil
}

func isBlockable(text string) bool {
	_, err := ParseBlockable(text)
	return err == nil
}
