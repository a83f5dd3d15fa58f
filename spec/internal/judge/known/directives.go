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

// directives are what a list says of the run that wrote it.
type directives struct {
	profile string
	// capabilities is nil if the list records none, and empty if the target had none.
	capabilities []scenario.Need
	// hangs holds the tables of generated cases that may hang. They are not ordinary entries, which would excuse
	// their failures too.
	hangs []string
}

// read takes in a line if it is a directive.
func (d *directives) read(line string) (isDirective bool, err error) {
	rest, marked := strings.CutPrefix(strings.TrimSpace(line), directive)
	rest, _, _ = strings.Cut(rest, "#")
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(rest, ",", " ")))
	if !marked || len(words) == 0 {
		return false, nil
	}
	switch values := words[1:]; words[0] {
	case "version":
		if n, _ := strconv.Atoi(strings.Join(values, "")); n > version {
			return true, fmt.Errorf("the list is of version %d, and this program reads up to version %d; use a newer one", n, version)
		}
	case "profile":
		d.profile = strings.Join(values, " ")
	case "capabilities":
		d.capabilities = append([]scenario.Need{}, d.capabilities...)
		for _, name := range values {
			d.capabilities = append(d.capabilities, scenario.Need(name))
		}
	case "hangs":
		d.hangs = append(d.hangs, values...)
	default:
		return false, nil
	}
	return true, nil
}

func (d directives) lines() []string {
	capabilities := []string{directive, "capabilities"}
	for _, need := range d.capabilities {
		capabilities = append(capabilities, string(need))
	}
	lines := []string{fmt.Sprint(directive, " version ", version), directive + " profile " + d.profile, strings.Join(capabilities, " ")}
	if d.hangs != nil {
		lines = append(lines, directive+" hangs "+strings.Join(d.hangs, " "))
	}
	return lines
}

// New starts the list of a run. It records those of a target's offers that some case of the profile needs.
func New(suite scenario.Suite, offers []scenario.Need) List {
	needed := slices.DeleteFunc(append([]scenario.Need{}, offers...), func(offer scenario.Need) bool {
		return !slices.ContainsFunc(suite.All, func(c *scenario.Case) bool { return slices.Contains(c.Needs, offer) })
	})
	slices.Sort(needed)
	return List{directives: directives{profile: suite.Profile.Name, capabilities: slices.Compact(needed)}}
}

// Capabilities gives those that the target had when the list was written, if the list records them.
func (l List) Capabilities() (needs []scenario.Need, recorded bool) {
	return l.capabilities, l.capabilities != nil
}
