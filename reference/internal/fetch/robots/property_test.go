package robots_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

// An atom is one character of a path, in all its spellings. The naive matcher
// compares atoms, so it shares no code with the package's escaping.
type atom struct {
	id, idInQuery byte
	length        int
	spellings     []string
}

var (
	star  = atom{'*', '*', 1, []string{"*"}}
	slash = atom{'/', '/', 1, []string{"/"}}
	atoms = []atom{
		{'a', 'a', 1, []string{"a", "%61"}},
		{'a', 'a', 1, []string{"a"}},
		{'b', 'b', 1, []string{"b"}},
		slash,
		{'s', '/', 3, []string{"%2F", "%2f"}},
		{'?', '?', 1, []string{"?"}},
		{'z', 'z', 6, []string{"ż", "%C5%BC", "%c5%bc"}},
		{'x', 'x', 1, []string{"%2A"}},
	}
)

type naiveRule struct {
	atoms        []atom
	exact, allow bool
}

func naiveMatch(pattern, path []atom, exact, inQuery bool) bool {
	switch {
	case len(pattern) == 0:
		return !exact || len(path) == 0
	case pattern[0].id == '*' && naiveMatch(pattern[1:], path, exact, inQuery):
		return true
	case len(path) == 0:
		return false
	case pattern[0].id == '*':
		return naiveMatch(pattern, path[1:], exact, inQuery || path[0].id == '?')
	}
	same := pattern[0].id == path[0].id || inQuery && pattern[0].idInQuery == path[0].idInQuery
	return same && naiveMatch(pattern[1:], path[1:], exact, inQuery || path[0].id == '?')
}

func (r naiveRule) length() int {
	n, inQuery := 0, false
	for _, a := range r.atoms {
		if inQuery = inQuery || a.id == '?'; inQuery && a.id == 's' {
			n++
		} else {
			n += a.length
		}
	}
	if r.exact {
		n++
	}
	return n
}

// naiveCheck returns the index of the deciding rule, or -1.
func naiveCheck(rules []naiveRule, path []atom) int {
	best := -1
	for i, r := range rules {
		if naiveMatch(r.atoms, path, r.exact, false) && (best < 0 || r.length() > rules[best].length() ||
			r.length() == rules[best].length() && r.allow && !rules[best].allow) {
			best = i
		}
	}
	return best
}

type generator struct {
	*rand.Rand
	alphabet []atom
}

// newGenerator varies the alphabet's size, since a small one makes near misses common.
func newGenerator(seed int) generator {
	r := rand.New(rand.NewPCG(uint64(seed), 9309))
	return generator{r, atoms[:1+r.IntN(len(atoms))]}
}

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) path() []atom {
	path := []atom{slash}
	for range g.IntN(12) {
		path = append(path, pick(g, g.alphabet...))
	}
	return path
}

func (g generator) rule() naiveRule {
	r := naiveRule{atoms: []atom{pick(g, slash, slash, star)}, exact: g.IntN(4) == 0, allow: g.IntN(2) == 0}
	for range g.IntN(8) {
		r.atoms = append(r.atoms, pick(g, star, pick(g, g.alphabet...), pick(g, g.alphabet...)))
	}
	return r
}

func (g generator) spell(atoms []atom) string {
	var s strings.Builder
	for _, a := range atoms {
		s.WriteString(pick(g, a.spellings...))
	}
	return s.String()
}

func (g generator) pattern(r naiveRule) string {
	if r.exact {
		return g.spell(r.atoms) + "$"
	}
	return g.spell(r.atoms)
}

func (g generator) line(r naiveRule) string {
	if r.allow {
		return "Allow: " + g.pattern(r)
	}
	return "Disallow: " + g.pattern(r)
}

type block struct{ agents, lines []string }

func (g generator) blocks() []block {
	blocks := make([]block, 1+g.IntN(4))
	for i := range blocks {
		b := &blocks[i]
		for range 1 + g.IntN(3) {
			b.agents = append(b.agents, "User-agent: "+pick(g, "*", "NodionBot", "Other"))
			b.lines = append(b.lines, g.line(g.rule()), "Content-Signal: "+g.pattern(g.rule())+" ai-input="+pick(g, "yes", "no"))
		}
	}
	return blocks
}

func render(blocks []block, write func(line string) string) string {
	var s strings.Builder
	for _, b := range blocks {
		for _, line := range slices.Concat(b.agents, b.lines) {
			s.WriteString(write(line))
		}
	}
	return s.String()
}

func shuffle[T any](g generator, s []T) {
	g.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

var _ = Describe("for random files", func() {
	It("picks the rule that a naive matcher picks", func() {
		for seed := range 2000 {
			g := newGenerator(seed)
			lines := []string{all}
			rules := make([]naiveRule, 1+g.IntN(10))
			for i := range rules {
				rules[i] = g.rule()
				lines = append(lines, g.line(rules[i])+"\n")
			}
			file := strings.Join(lines, "")
			compiled := group(file)
			for range 20 {
				path := g.path()
				target, want := g.spell(path), naiveCheck(rules, path)
				got := compiled.Check(target)
				if max(got.Line.Number-2, -1) != want || got.Allowed != (want < 0 || rules[want].allow) {
					Fail(fmt.Sprintf("seed %d: %s got %v, want line %d of\n%s", seed, target, got, want+2, file))
				}
			}
		}
	})

	It("is not swayed by line ends, key case, comments or order", func() {
		for seed := range 500 {
			g := newGenerator(seed)
			blocks := g.blocks()
			clean := group(render(blocks, func(line string) string { return line + "\n" }))

			shuffle(g, blocks)
			for _, b := range blocks {
				shuffle(g, b.agents)
				shuffle(g, b.lines)
			}
			file := pick(g, "", "\uFEFF") + render(blocks, func(line string) string {
				key, value, _ := strings.Cut(line, ": ")
				return pick(g, "", " ", "\n", "# Disallow: /\r") + pick(g, key, strings.ToUpper(key), strings.ToLower(key)) +
					pick(g, ":", " :\t") + value + pick(g, "", " ", "#a", " # ai-input=no") + pick(g, "\n", "\r\n", "\r")
			})
			messy := group(file)
			for range 10 {
				target := g.spell(g.path())
				Expect(messy.Check(target).Allowed).To(Equal(clean.Check(target).Allowed), "%s in %q", target, file)
				Expect(messy.AIInput(target).Allowed).To(Equal(clean.AIInput(target).Allowed), "%s in %q", target, file)
			}
		}
	})
})

var _ = Describe("memory", func() {
	It("allocates nothing to decide a plain path", func() {
		f := robots.Parse(shopFile(1000))
		for _, path := range shopPaths {
			Expect(testing.AllocsPerRun(10, func() { f.For("NodionBot").Check(path) })).To(BeZero(), path)
		}
	})

	It("stays within Size", func() {
		heap := func() int {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // the second one empties pools
			runtime.ReadMemStats(&stats)
			return int(stats.HeapAlloc)
		}
		small := attack{name: "small", file: []byte(all + "Disallow: /a*b\nContent-Signal: /*c ai-input=no")}
		for _, a := range append(attacks(robots.MaxBytes/20), small, attack{name: "shop", file: shopFile(1000)}) {
			files := make([]*robots.File, max(2, 20_000/len(a.file)))
			before := heap()
			for i := range files {
				files[i] = robots.Parse(a.file)
				for _, token := range []string{"*", "b1", "b2", "b3"} {
					files[i].For(token).Check("/")
				}
			}
			Expect((heap()-before)/len(files)).To(BeNumerically("<=", files[0].Size()), a.name)
		}
	})
})
