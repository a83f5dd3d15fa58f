package blocklist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	// heading matches that of a column which may hold the domains.
	heading      = regexp.MustCompile(`^(?i)(blocked[ _-]?)?(domain|host|site|website|url)s?([ _-]?names?)?$`)
	errBadQuotes = errors.New(`a " is misplaced or never closed`)
)

// domainColumn returns the column that a heading row gives to the domains, or -1 if cells are no such row.
// A column called "domain" wins over one called "url" or the like. Any other choice would be a guess.
func domainColumn(cells []string) (column int, err error) {
	var exact, possible []int
	isHeading := false
	for i, cell := range cells {
		known, saysDomain := heading.MatchString(cell), strings.Contains(strings.ToLower(cell), "domain")
		if known && saysDomain {
			exact = append(exact, i)
		}
		if known || saysDomain {
			possible = append(possible, i)
		}
		isHeading = isHeading || known
	}
	if len(exact) > 0 {
		possible = exact
	}
	switch {
	case !isHeading:
		return -1, nil
	case len(possible) > 1:
		return possible[0], fmt.Errorf(`the domains may be under %.40q or under %.40q: call the right column "domain", and no other`, cells[possible[0]], cells[possible[1]])
	}
	return possible[0], nil
}

// separatorOf returns the first comma, semicolon or tab outside quotes, or 0.
func separatorOf(row string) rune {
	quoted := false
	for _, r := range row {
		if r == '"' {
			quoted = !quoted
		} else if !quoted && strings.ContainsRune(",;\t", r) {
			return r
		}
	}
	return 0
}

// wholeRow adds to line those that follow it within a quoted cell.
func (l *lineReader) wholeRow(line string) (string, error) {
	var row strings.Builder
	row.WriteString(line)
	for quotes := strings.Count(line, `"`); quotes%2 == 1; {
		more, ok := l.next()
		if !ok || row.Len()+len(more) > maxLineBytes {
			return "", errBadQuotes
		}
		row.WriteString("\n" + more)
		quotes += strings.Count(more, `"`)
	}
	return row.String(), nil
}

// splitRow returns the cells of row without the spaces around them.
func splitRow(row string, separator rune) (cells []string, err error) {
	switch {
	case separator == 0:
		cells = []string{strings.Trim(strings.TrimSpace(row), `"`)}
	case !strings.Contains(row, `"`):
		cells = strings.Split(row, string(separator))
	default:
		table := csv.NewReader(strings.NewReader(row))
		table.Comma, table.TrimLeadingSpace = separator, separator != '\t'
		if cells, err = table.Read(); err != nil {
			return nil, errBadQuotes
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, nil
}
