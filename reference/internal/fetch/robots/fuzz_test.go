package robots_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

func FuzzParse(f *testing.F) {
	f.Add(all+"Disallow: /*a%2fb*?c$\r\nAllow: /ż\rContent-Signal: /a* ai-input=no\nCrawl-delay: 1.5", "/xa%2Fb?c")
	f.Add("\xff\xfeU\x00s\x00", "")
	f.Add("useragent NodionBot/1\nDissallow /%\n"+all, "/%%32F")
	f.Fuzz(func(t *testing.T, body, target string) {
		file := robots.Parse([]byte(body))
		g := file.For("NodionBot")
		if g.CrawlDelay() < 0 {
			t.Fatalf("a negative delay: %v", g.CrawlDelay())
		}
		var lines strings.Builder
		for _, r := range file.Records() {
			lines.WriteString(r.Line.Text + "\n")
		}
		again := group("\n" + lines.String())
		if again.Check(target).Allowed != g.Check(target).Allowed || again.AIInput(target).Allowed != g.AIInput(target).Allowed {
			t.Fatalf("the file's own records decide otherwise: %q", lines.String())
		}
		if v := g.Check(target); !v.Allowed && !slices.ContainsFunc(g.Records(), func(r robots.Record) bool {
			return r.Line == v.Line && r.Kind == robots.Disallow
		}) {
			t.Fatalf("refused by %v, which is no Disallow of the group", v.Line)
		}
	})
}

func FuzzMatch(f *testing.F) {
	f.Add("/a*ab*b$ *b/ /ab", "/aabab/b")
	plain := regexp.MustCompile(`^[a-z/?* $]*$`)
	f.Fuzz(func(t *testing.T, patterns, path string) {
		if !plain.MatchString(patterns+path) || strings.Contains(path, " ") || len(patterns) > 500 {
			t.Skip()
		}
		path = "/" + path
		file, longest := all, 0
		for pattern := range strings.FieldsSeq(patterns) {
			file += "Disallow: " + pattern + "\n"
			body, exact := strings.CutSuffix(pattern, "$")
			expr := "^" + strings.ReplaceAll(regexp.QuoteMeta(body), `\*`, ".*")
			if exact {
				expr += "$"
			}
			if regexp.MustCompile(expr).MatchString(path) {
				longest = max(longest, len(pattern))
			}
		}
		if got := strings.TrimPrefix(group(file).Check(path).Line.Text, "Disallow: "); len(got) != longest {
			t.Fatalf("%q decided, but the longest match has %d bytes", got, longest)
		}
	})
}

func FuzzSignal(f *testing.F) {
	f.Add("/docs/ search=yes, AI-Input = no;ai-train=\"n\"")
	f.Add("==,ai-input=")
	f.Fuzz(func(t *testing.T, value string) {
		s := robots.ParseSignal(value)
		if s.AIInput != robots.Unstated && !strings.Contains(strings.ToLower(value), "ai-input") {
			t.Fatalf("ai-input was read from %q", value)
		}
		if !strings.Contains(value, s.Path) {
			t.Fatalf("the path %q was read from %q", s.Path, value)
		}
		if robots.ParseSignal(value+" , ai-input=no").AIInput != robots.No {
			t.Fatalf("%q hides a later ai-input=no", value)
		}
	})
}
