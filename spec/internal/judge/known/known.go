// Package known reads and writes the list of failures that a team accepts for now.
package known

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

const (
	maxFileBytes = 1 << 20
	// maxMistakes keeps the wrong kind of file from filling the screen.
	maxMistakes = 20
)

// A List holds ids of cases, tables and rules. The zero value excuses nothing.
type List struct {
	entries  []string
	baseline baseline
	// implied holds the rules that listed cases break. See [List.Given].
	implied []string
}

// Read reads a list, each entry of which must name something in the suite's
// profile, chosen or not. name is the file's, for messages.
func Read(file io.Reader, name string, suite scenario.Suite) (List, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFileBytes+1))
	if err != nil {
		return List{}, err
	}
	if len(data) > maxFileBytes {
		return List{}, fmt.Errorf("%s: a list of known failures may be %d MiB at most", name, maxFileBytes>>20)
	}
	var list List
	var mistakes []error
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		if err := list.baseline.read(line); err != nil {
			return List{}, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		line, _, _ = strings.Cut(line, "#")
		entry := strings.ToLower(strings.TrimSpace(line))
		switch {
		case entry == "" || slices.Contains(list.entries, entry) || len(mistakes) == maxMistakes:
		case strings.ContainsFunc(entry, unicode.IsSpace):
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %.80q is not one id; write one a line, and start a comment with #", name, i+1, entry))
		case !slices.ContainsFunc(suite.All, coveredBy(entry)):
			mistakes = append(mistakes, fmt.Errorf("%s:%d: profile %s has no case, table or tested rule called %.80q; see `conformance list`", name, i+1, suite.Profile.Name, entry))
		default:
			list.entries = append(list.entries, entry)
		}
	}
	if judged := list.baseline.profile; judged != "" && !strings.EqualFold(judged, suite.Profile.Name) {
		return List{}, fmt.Errorf("%s was written for profile %.80s, not %s; keep one file for each profile", name, judged, suite.Profile.Name)
	}
	return list, errors.Join(mistakes...)
}

func coveredBy(entry string) func(*scenario.Case) bool {
	return func(c *scenario.Case) bool {
		return c.ID == entry || c.Table == entry || slices.Contains(c.Rules, entry)
	}
}

// Excuses reports whether a case is broken, and listed itself, by its table, or
// by every rule that it broke. A case that hung broke none, so no rule excuses it.
func (l List) Excuses(verdict runner.Verdict) bool {
	if verdict.Hung {
		return slices.ContainsFunc(l.entries, verdict.Case.Under)
	}
	broken := verdict.Broken()
	unlisted := slices.ContainsFunc(broken, func(id string) bool { return !slices.Contains(l.entries, id) })
	return len(broken) > 0 && (!unlisted || slices.ContainsFunc(l.entries, verdict.Case.Named) || l.explains(verdict))
}

// Fixed gives the entries that a run shows to pass.
func (l List) Fixed(suite scenario.Suite, verdicts []runner.Verdict) []string {
	return slices.DeleteFunc(slices.Clone(l.entries), func(entry string) bool {
		return !decided(entry, suite, verdicts) || slices.ContainsFunc(verdicts, func(r runner.Verdict) bool {
			return slices.Contains(r.Broken(), entry) || r.Case.Named(entry) && (r.Hung || len(r.Mismatches) > 0)
		})
	})
}

// decided reports whether a run can tell if an entry passes: all its cases have a
// verdict, and not all were skipped. A skip follows from the target, and not from
// the choice of cases, so it must not keep an entry listed for good.
func decided(entry string, suite scenario.Suite, verdicts []runner.Verdict) bool {
	covered := coveredBy(entry)
	missing, played := 0, false
	for _, c := range suite.All {
		if covered(c) {
			missing++
		}
	}
	for _, r := range verdicts {
		if covered(r.Case) && !r.Undecided() && (!r.Hung || r.Case.Named(entry)) {
			missing--
			played = played || r.Status != runner.Skipped || r.Hung
		}
	}
	return missing == 0 && played
}

// Renew gives the text of a list under which the run would pass: its failed
// and hung cases, and the entries of l that it could not decide. offers are the target's.
func (l List) Renew(suite scenario.Suite, verdicts []runner.Verdict, offers []scenario.Need) string {
	lines := slices.DeleteFunc(slices.Clone(l.entries), func(entry string) bool { return decided(entry, suite, verdicts) })
	l, kept := l.Given(suite, verdicts), List{entries: slices.Clone(lines), baseline: newBaseline(suite, offers)}.Given(suite, verdicts)
	// One case of the model's stands for all the varied and generated ones that break its rule.
	for _, class := range []scenario.Class{scenario.Written, scenario.Model, scenario.Varied, scenario.Generated} {
		for _, r := range verdicts {
			switch {
			case r.Case.Class != class || kept.Excuses(r):
			case r.Hung:
				lines, kept.entries = append(lines, r.Case.ID+"  # hangs"), append(kept.entries, r.Case.ID)
			case r.Status == runner.Failed || l.Excuses(r):
				lines, kept = append(lines, r.Case.ID+"  # "+strings.Join(r.Broken(), ", ")), kept.implying(r.Broken())
			}
		}
	}
	slices.Sort(lines)
	header := kept.baseline.String() + "\n# Known failures in profile " + suite.Profile.Name + ", for `conformance run --known-failing`.\n" +
		"# One case, table or rule a line. Take an entry out when it passes."
	return strings.Join(append([]string{header}, lines...), "\n") + "\n"
}
