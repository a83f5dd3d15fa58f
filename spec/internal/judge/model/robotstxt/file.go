// Package robotstxt is the model's reader of robots.txt. It is slow and plain:
// it reads a file once for each side of the open points, and tries every line.
package robotstxt

import (
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/anycase"
)

// A Reader is the crawler for which a file is read.
type Reader struct {
	Token string
	// Fallback is the token whose groups apply where none names Token.
	Fallback string
	// IgnoresStar leaves the * groups out. MayAddStar lets them count beside a named group.
	IgnoresStar, MayAddStar bool
	// Strict makes the SHOULD clauses bind. Without it they are open points.
	Strict bool
}

// A File is a robots.txt as one crawler reads it.
type File struct {
	// Body is the whole file.
	Body   string
	strict bool
	// Readings holds, for each way to read the file, the lines that apply to the crawler.
	Readings [][]Line
	// NamesCrawler is set if, in some reading, a group names the crawler.
	NamesCrawler bool
	// star holds the * groups of each reading, for a crawler that may obey them as well.
	star [][]Line
	// suspects are the rules on which the choice of those lines depends.
	suspects []string
	// claims holds what each reading says, by the topic of a question.
	claims   map[string][][]Claim
	mentions map[string]bool
	others   map[string]*File
}

// The least that must be read (RFC 9309, section 2.5), and what "500 KiB" is often taken for.
const (
	sizeLimit      = 512_000
	roundSizeLimit = 512 << 10
)

const byteOrderMark = "\uFEFF"

// Parse reads a file.
func (r Reader) Parse(body string) *File {
	f := &File{Body: body, strict: r.Strict, claims: map[string][][]Claim{}, mentions: map[string]bool{}, others: map[string]*File{}}
	for _, text := range r.texts(body) {
		lines := split(text)
		choices := [][]Line{lines}
		if slices.ContainsFunc(lines, func(l Line) bool { return l.malformed }) {
			choices = append(choices, slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return l.malformed }))
		}
		for _, lines := range choices {
			f.add(r, groupsOf(lines))
		}
		if slices.ContainsFunc(lines, Line.unusual) {
			f.suspect("parse.tolerant")
		}
	}
	if strings.Contains(body, "\r") || strings.HasPrefix(body, byteOrderMark) || strings.Contains(body, "#") {
		f.suspect("parse.tolerant")
	}
	if len(body) > farOffset {
		f.suspect("parse.size")
	}
	return f
}

// For gives the file as it reads for a token that * does not cover, with every SHOULD left open.
func (f *File) For(token string) *File {
	if f.others[token] == nil {
		f.others[token] = Reader{Token: token, IgnoresStar: true}.Parse(f.Body)
	}
	return f.others[token]
}

// Mentions reports whether a key with a hyphen stands anywhere in the file, in any letter case.
func (f *File) Mentions(key string) bool {
	found, asked := f.mentions[key]
	if asked {
		return found
	}
	for range anycase.Offsets(f.Body, key) {
		found = true
		break
	}
	f.mentions[key] = found
	return found
}

// texts gives the parts of a body that a correct fetcher may take for the file.
func (r Reader) texts(body string) []string {
	texts := []string{body}
	if len(body) > sizeLimit {
		cut := body[:sizeLimit]
		texts = append(texts, cut, cut[:strings.LastIndexAny(cut, "\r\n")+1], body[:min(len(body), roundSizeLimit)])
	}
	if !strings.HasPrefix(body, byteOrderMark) {
		return texts
	}
	var bare []string
	for _, text := range texts {
		bare = append(bare, strings.TrimPrefix(text, byteOrderMark))
	}
	if r.Strict {
		return bare
	}
	return append(bare, texts...)
}

func (f *File) suspect(rule string) {
	if !slices.Contains(f.suspects, rule) {
		f.suspects = append(f.suspects, rule)
	}
}

// add reads the groups with exact names, and again with loose ones if that makes a difference.
func (f *File) add(r Reader, groups []group) {
	for _, loosely := range []bool{false, true} {
		naming := func(token string) []Line { return linesFor(groups, namesOf(token, r.Strict, loosely)) }
		lines, star := naming(r.Token), naming("*")
		if lines == nil && r.Fallback != "" {
			lines = naming(r.Fallback)
			f.suspect("apple.googlebot-fallback")
		}
		if lines != nil {
			f.NamesCrawler = true
			f.suspect("group.named")
		} else if !r.IgnoresStar {
			lines = star
			f.suspect("group.fallback")
		}
		lines = append(strayLines(groups[0], r.Strict), lines...)
		if last := len(f.Readings) - 1; last >= 0 && slices.Equal(f.Readings[last], lines) {
			continue
		}
		f.Readings = append(f.Readings, lines)
		if r.MayAddStar {
			f.star = append(f.star, star)
			f.Readings = append(f.Readings, slices.Concat(lines, star))
		}
	}
	if len(groups) > 2 || slices.ContainsFunc(groups, func(g group) bool { return len(g) > 1 && g[1].Key == "user-agent" }) {
		f.suspect("group.merge")
		f.suspect("group.named")
	}
}
