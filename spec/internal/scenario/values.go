package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// faults keeps the first fault in a file. Its readers give zero values after
// one, so that the parser needs no error check at each line.
type faults struct {
	file string
	err  error
}

func (f *faults) fail(n *node, format string, args ...any) {
	if f.err == nil {
		f.err = &Error{f.position(n), fmt.Sprintf(format, args...)}
	}
}

func (f *faults) position(n *node) Position { return Position{f.file, max(n.line, 1)} }

func (f *faults) text(n *node) string {
	if n.kind != scalarNode {
		f.fail(n, "expected text, found %s", n.describe())
	}
	return n.text
}

func (n *node) describe() string {
	return [...]string{scalarNode: fmt.Sprintf("%.40q", n.text), listNode: "a list", mappingNode: "a mapping", nullNode: "nothing"}[n.kind]
}

// word reads a keyword or a name, in which letter case and outer spaces mean nothing.
func (f *faults) word(n *node) string { return strings.ToLower(strings.TrimSpace(f.text(n))) }

func oneOf[T ~string](f *faults, n *node, choices ...T) T {
	word := T(f.word(n))
	if !slices.Contains(choices, word) {
		f.fail(n, "%s is not one of %v", n.describe(), choices)
	}
	return word
}

func (f *faults) number(n *node, least, most int) int {
	value, err := strconv.Atoi(f.word(n))
	if err != nil || value < least || value > most {
		f.fail(n, "expected a whole number from %d to %d, found %s", least, most, n.describe())
		return least
	}
	return value
}

func (f *faults) flag(n *node) bool { return oneOf(f, n, "true", "false") == "true" }

var durationForm = regexp.MustCompile(`^(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,6})m)?(?:(\d{1,8})s)?$`)

func (f *faults) duration(n *node) time.Duration {
	var total time.Duration
	if match := durationForm.FindStringSubmatch(strings.ReplaceAll(f.word(n), " ", "")); match != nil {
		for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
			count, _ := strconv.Atoi(match[i+1]) // an absent unit is 0
			total += time.Duration(count) * unit
		}
	}
	if total == 0 {
		f.fail(n, "expected a duration in whole seconds, such as 30d or 23h59m59s, found %s", n.describe())
	}
	return total
}

// FormatDuration writes whole seconds as a scenario does: 1d2h3s.
func FormatDuration(d time.Duration) string {
	var out strings.Builder
	seconds := int64(d / time.Second)
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}} {
		if count := seconds / unit.seconds; count > 0 {
			fmt.Fprintf(&out, "%d%s", count, unit.name)
			seconds %= unit.seconds
		}
	}
	if out.Len() == 0 {
		return "0s"
	}
	return out.String()
}

// listOf reads a list, or a lone value as a list of one.
func listOf[T any](n *node, read func(*node) T) []T {
	if n.kind != listNode {
		return []T{read(n)}
	}
	values := make([]T, len(n.items))
	for i, item := range n.items {
		values[i] = read(item)
	}
	return values
}

func (f *faults) pairs(n *node) []pair {
	if n.kind != mappingNode {
		f.fail(n, "expected a mapping, found %s", n.describe())
	}
	return n.pairs
}

// fields maps the keys that a mapping may have to what reads their values.
type fields map[string]func(*node)

func (f *faults) fields(n *node, what string, known fields) {
	seen := map[string]bool{}
	for _, p := range f.pairs(n) {
		key := f.word(p.key)
		read, ok := known[key]
		switch {
		case !ok:
			f.fail(p.key, "%s has no key %s; its keys are %s", what, p.key.describe(), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case seen[key]:
			f.fail(p.key, "%s has the key %q twice", what, key)
		default:
			seen[key] = true
			read(p.value)
		}
	}
}

// lookup gives the value of a key in a mapping, or nil.
func (n *node) lookup(key string) *node {
	for _, p := range n.pairs {
		if strings.EqualFold(strings.TrimSpace(p.key.text), key) {
			return p.value
		}
	}
	return nil
}
