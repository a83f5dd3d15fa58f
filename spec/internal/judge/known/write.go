package known

import (
	"regexp"
	"slices"
	"strings"
)

// ownNote matches the comments that this program writes beside an entry.
var ownNote = regexp.MustCompile(`^(` + hangNote + `|([a-z0-9-]+\.[a-z0-9-]+(, |$))*)$`)

// Text writes the list over the lines of an older one, and keeps every comment that a person
// wrote there. A line stays if its entry does; if not, it becomes a comment. New entries go last.
func (l List) Text(older []string) string {
	var kept []string
	written := map[string]bool{}
	for _, line := range older {
		isDirective, _ := new(directives).read(line)
		switch entry, comment := split(line); {
		case isDirective:
			if _, remark := split(comment); remark != "" {
				kept = append(kept, "# "+remark)
			}
		case entry == "" || l.Has(entry) && !written[entry]:
			kept, written[entry] = append(kept, line), true
		case !ownNote.MatchString(comment):
			kept = append(kept, "# "+strings.TrimSpace(line))
		}
	}
	if !slices.ContainsFunc(kept, func(line string) bool { return line != "" }) {
		kept = []string{
			"# Known failures in profile " + l.profile + ", for `conformance run --known-failing`.",
			"# One case, table or rule a line. Take an entry out when it passes.",
		}
	}
	for _, entry := range l.Entries() {
		if !written[entry] {
			kept = append(kept, strings.TrimSuffix(entry+"  # "+l.notes[entry], "  # "))
		}
	}
	return strings.Join(append(l.lines(), kept...), "\n") + "\n"
}
