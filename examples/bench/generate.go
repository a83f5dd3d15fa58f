package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
)

// An author writes the same inputs on every run.
type author struct {
	*rand.Rand
}

func newAuthor() author {
	return author{rand.New(rand.NewPCG(9309, 1))}
}

func (a author) pick(choices ...string) string {
	return choices[a.IntN(len(choices))]
}

// name is a word in ASCII.
func (a author) name() string {
	return repeat(1+a.IntN(3), func() string {
		return a.pick("b", "ch", "d", "f", "gr", "k", "l", "m", "n", "p", "r", "s", "st", "t", "v", "z") + a.pick("a", "e", "i", "o", "u", "ar", "en", "ol")
	})
}

func (a author) words(n int) string {
	words := make([]string, n)
	for i := range words {
		if words[i] = a.name(); a.IntN(12) == 0 {
			words[i] += a.pick("ą", "ż", "ö", "é", ",", ".", " &amp;", " &mdash;", "’s")
		}
	}
	return strings.Join(words, " ")
}

func (a author) path() string {
	return fmt.Sprintf("/%s/%s-%d", a.name(), a.name(), a.IntN(10_000))
}

func (a author) link() string {
	href := a.pick("", "", "", "..", "https://"+a.name()+".test") + a.path() + a.pick("", "", "", "?ref=a&amp;p=2", "#top")
	return fmt.Sprintf(`<a href="%s"%s>%s</a>`, href, a.pick("", ` class="link"`, ` title="More" rel="noopener"`), a.words(1+a.IntN(3)))
}

func (a author) prose() string {
	return "<p>" + repeat(2+a.IntN(4), func() string {
		return a.words(6+a.IntN(20)) + " " + a.pick("", a.link(), "<em>"+a.words(2)+"</em>", "<strong>"+a.words(1)+"</strong>") + ". "
	}) + "</p>\n"
}

func repeat(n int, piece func() string) string {
	var b strings.Builder
	for range n {
		b.WriteString(piece())
	}
	return b.String()
}

// A genre is a kind of page, given by the section that it repeats.
type genre struct {
	name    string
	section func(author) string
}

var genres = []genre{
	{"article", func(a author) string {
		return fmt.Sprintf("<h2>%s</h2>\n%s<blockquote>%s</blockquote>\n<figure><img src=\"%s.jpg\" alt=\"%s\" width=\"640\"><figcaption>%s</figcaption></figure>\n",
			a.words(4), repeat(4, a.prose), a.prose(), a.path(), a.words(3), a.words(8))
	}},
	{"manual", func(a author) string {
		line := func() string {
			return fmt.Sprintf("    <span class=\"k\">%s</span> %s(<span class=\"s\">&quot;%s&quot;</span>)\n", a.name(), a.name(), a.name())
		}
		step := func() string {
			return fmt.Sprintf("<li><code>%s</code> %s<ul><li>%s</li></ul></li>\n", a.name(), a.words(9), a.link())
		}
		return fmt.Sprintf("<section id=\"%s\"><h3>%s</h3>\n%s<pre><code class=\"language-go\">%s</code></pre>\n<ol>%s</ol></section>\n",
			a.name(), a.words(3), a.prose(), repeat(6, line), repeat(3, step))
	}},
	{"shop", func(a author) string {
		return fmt.Sprintf(`<div class="card card--wide col-md-4" data-sku="%d" data-list="grid">
  <div class="card__media"><img src="%s.webp" alt="%s" loading="lazy" width="300" height="300"></div>
  <h3 class="card__title">%s</h3>
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="M12 2l3 7h7l-6 5 2 8-6-4-6 4 2-8-6-5h7z"/></svg>
  <div class="card__price"><span class="amount">%d</span> <span class="currency">PLN</span></div>
  <p class="card__text">%s</p> <button type="button" class="btn btn-primary">%s</button>
</div>
`, a.IntN(1e6), a.path(), a.words(3), a.link(), a.IntN(999), a.words(12), a.words(2))
	}},
	{"tables", func(a author) string {
		line := func() string {
			return fmt.Sprintf("<tr><td>%s</td><td>%s</td><td class=\"num\">%d</td><td class=\"num\">%d</td></tr>\n", a.link(), a.words(4), a.IntN(1e5), a.IntN(99))
		}
		return fmt.Sprintf("<h2>%s</h2><table><thead><tr>%s</tr></thead><tbody>\n%s</tbody></table>\n",
			a.words(3), repeat(4, func() string { return "<th>" + a.words(1) + "</th>" }), repeat(25, line))
	}},
	{"app", func(a author) string {
		field := func() string {
			return fmt.Sprintf(`{"id":%d,"slug":"%s","label":"%s"},`, a.IntN(1e6), a.path(), a.name())
		}
		return fmt.Sprintf("<div class=\"feed\"><div class=\"post\"><div class=\"by\">%s</div>\n%s</div></div>\n<script>push([%s])</script>\n",
			a.link(), a.prose(), repeat(12, field))
	}},
}

// page is a whole document of about size bytes.
func (a author) page(g genre, size int) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>%s</title>
<meta name="description" content="%s"><link rel="stylesheet" href="/site.css"><style>%s</style></head>
<body><nav><ul>%s</ul></nav><main><h1>%s</h1>
`, a.words(5), a.words(20),
		repeat(60, func() string { return fmt.Sprintf(".%s{margin:0 %dpx;color:#333}", a.name(), a.IntN(40)) }),
		repeat(20, func() string { return `<li class="nav-item">` + a.link() + "</li>\n" }), a.words(5))
	for b.Len() < size {
		b.WriteString(g.section(a))
	}
	b.WriteString("</main><footer><p>" + lastWord + "</p></footer></body></html>")
	return b.Bytes()
}

// lastWord ends every page, so that finding it shows that all was read.
const lastWord = "colophon"

// robotsTxt is one group of about size bytes, and a path for each of its rules. One rule in ten has a wildcard.
// No path meets two rules that the peer would rank otherwise than RFC 9309 does.
func (a author) robotsTxt(size int) (file []byte, paths []string) {
	file = []byte("User-agent: *\n")
	for len(file) < size {
		path := a.path()
		switch a.IntN(20) {
		case 0:
			file = fmt.Appendf(file, "Disallow: %s/*.pdf$\n", path)
			path += "/files/a.pdf"
		case 1:
			key := a.name() + a.name()
			file = fmt.Appendf(file, "Disallow: /*?%s=\n", key)
			path += "?" + key + "=1"
		case 2, 3:
			file = fmt.Appendf(file, "Disallow: %s/\nAllow: %[1]s/open/\n", path)
			path += a.pick("/open/a", "/shut/a")
		default:
			file = fmt.Appendf(file, "Disallow: %s/\n", path)
			path += "/" + a.name()
		}
		paths = append(paths, path)
	}
	return file, paths
}
