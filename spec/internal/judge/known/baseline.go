package known

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

const (
	// version 1 is the same file without directives.
	version = 2
	// directive begins a line that says what was judged. To a reader of version 1, it is a comment.
	directive = "#:"
)

// A baseline is what the run that wrote a list was able to judge.
type baseline struct {
	profile      string
	capabilities []scenario.Need
}

// read takes in a line if it is a directive.
func (b *baseline) read(line string) error {
	rest, isDirective := strings.CutPrefix(strings.TrimSpace(line), directive)
	rest, _, _ = strings.Cut(rest, "#")
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(rest, ",", " ")))
	if !isDirective || len(words) < 2 {
		return nil
	}
	switch words[0] {
	case "version":
		if n, _ := strconv.Atoi(words[1]); n > version {
			return fmt.Errorf("the list is of version %d, and this program reads up to version %d; use a newer one", n, version)
		}
	case "profile":
		b.profile = strings.Join(words[1:], " ")
	case "capabilities":
		for _, word := range words[1:] {
			b.capabilities = append(b.capabilities, scenario.Need(word))
		}
	}
	return nil
}

func (b baseline) String() string {
	words := []string{"capabilities"}
	for _, need := range b.capabilities {
		words = append(words, string(need))
	}
	return fmt.Sprintf("%[1]s version %[2]d\n%[1]s profile %[3]s\n%[1]s %[4]s", directive, version, b.profile, strings.Join(words, " "))
}

// newBaseline keeps those of a target's offers that some case of the profile needs.
func newBaseline(suite scenario.Suite, offers []scenario.Need) baseline {
	needed := slices.DeleteFunc(slices.Clone(offers), func(offer scenario.Need) bool {
		return !slices.ContainsFunc(suite.All, func(c *scenario.Case) bool { return slices.Contains(c.Needs, offer) })
	})
	slices.Sort(needed)
	return baseline{suite.Profile.Name, slices.Compact(needed)}
}

// Capabilities are those that the target had when the list was written. With
// fewer, cases would be skipped that were judged then.
func (l List) Capabilities() []scenario.Need { return l.baseline.capabilities }
