package robots_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// shopFile has one wildcard rule in ten. A thousand rules make about 30 KiB.
func shopFile(rules int) []byte {
	sections := []string{"catalog", "account", "blog", "search", "media", "api/v2", "help"}
	file := []byte(all)
	for i := range rules {
		switch section := sections[i%len(sections)]; i % 20 {
		case 0:
			file = fmt.Appendf(file, "Disallow: /*?filter%d=\n", i)
		case 10:
			file = fmt.Appendf(file, "Disallow: /%s/*/print-%d.pdf$\n", section, i)
		case 5:
			file = fmt.Appendf(file, "Allow: /%s/open-%d/\n", section, i)
		default:
			file = fmt.Appendf(file, "Disallow: /%s/section-%d/\n", section, i)
		}
	}
	return file
}

var shopPaths = []string{"/", "/catalog/section-707/item-12.html", "/blog/2024/how-to-brew-tea", "/shoes?filter40=red", "/search/a/print-10.pdf"}

// An attack is a file and an 8 KiB path built to make one part slow.
type attack struct {
	name string
	file []byte
	path string
}

func attacks(size int) []attack {
	fill := func(file string, line func(i int) string) []byte {
		out := []byte(file)
		for i := 1; len(out) < size; i++ {
			out = append(append(out, line(i)...), '\n')
		}
		return out[:size]
	}
	rules := func(pattern func(i int) string) []byte {
		return fill(all, func(i int) string { return "Allow:" + pattern(i) })
	}
	random := rand.New(rand.NewPCG(1, 1))
	noise := func(alphabet string, n int) string {
		s := make([]byte, n)
		for i := range s {
			s[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(s)
	}
	const letters, escapedOnes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "|^{}<>`\""
	repeat, base36 := strings.Repeat, func(i int) string { return strconv.FormatInt(int64(i), 36) }
	as, bars := "/"+repeat("a", 8191), "/?"+repeat("|", 8190)
	agents := fill("", func(i int) string { return "User-agent:b" + base36(i) })

	return []attack{
		{"near misses", rules(func(i int) string { return "/*aaaaaaaa*aaaaaaaab" + base36(i) }), as},
		{"many short rules", rules(func(i int) string { return "*a*" + base36(i) }), "/" + noise(letters[:26], 8191)},
		{"many pieces", rules(func(int) string { return repeat("*a", 2000) + "*b" }), as},
		{"many escaped pieces", rules(func(int) string { return repeat("*|", 2000) + "*b" }), bars},
		{"pieces with two spellings", rules(func(int) string { return repeat("*%2F", 2000) + "*b" }), "/" + repeat("%2F", 1000) + "?" + repeat("/", 5190)},
		{"nested words", rules(func(i int) string { return "*" + repeat("a", i) + "*b" }), as},
		{"nested escaped words", rules(func(i int) string {
			return "*" + []string{"", "C", "7C"}[i%3] + repeat("|", i/6) + []string{"|", "%"}[i%2] + "*b"
		}), bars},
		{"distinct words", rules(func(int) string { return "*" + noise(letters, 3) + "*" + noise(letters, 3) + "*" + noise(letters, 30) }), "/" + noise(letters, 8191)},
		{"long escaped words", rules(func(int) string { return "*%2F" + noise(escapedOnes, 400) }), "/?" + noise(escapedOnes, 8190)},
		{"long near misses", rules(func(int) string { return "*%2F" + noise("|^", 40) + "*" + noise("|^", 40) }), "/?" + noise("|^", 8190)},
		{"one long word", rules(func(int) string { return "*%2F" + repeat("|", size-30) }), bars},
		{"deep literals", rules(func(i int) string { return "/" + repeat("a", i) + "b" }), as},
		{"many literals", rules(func(int) string { return "/" + noise(letters, 3) }), as},
		{"agents times rules", fill(all+string(agents[:size/2])+"\n", func(i int) string { return "Allow:*a*" + base36(i) }), as},
		{"many groups", fill("", func(i int) string { return all + "Allow:*a*" + base36(i) }), as},
		{"many signals", fill(all, func(i int) string { return "Content-Signal:*a*" + base36(i) + " ai-input=n" }), as},
		{"many bad lines", fill(all, func(int) string { return "X" }), as},
	}
}
