package page

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/language"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// About is what a document declares of itself. A field that it does not declare is empty: nothing is guessed from its text.
type About struct {
	Title  string
	Author string // several are joined by commas
	// Published is in ISO 8601, as exact as the document is: 2030-06-25, or 2030-06-25T15:00:00+02:00.
	Published    string
	CanonicalURL string // absolute, and http or https
	Language     string // a BCP 47 tag
}

const maxAboutChars = 500

// Tidy makes each field one line of bounded length, and empties a date or a language that cannot be read.
func (a About) Tidy() About {
	a.Title, a.Author, a.Published = oneLine(a.Title), oneLine(a.Author), isoDate(a.Published)
	tag, err := language.Raw.Parse(oneLine(a.Language))
	if a.Language = tag.String(); err != nil || tag.IsRoot() {
		a.Language = ""
	}
	return a
}

func oneLine(text string) string {
	var w writer
	source := []byte(strings.ToValidUTF8(text, "\ufffd"))
	w.text(source[:prefixLen(source, 8*maxAboutChars)])
	return string(w.buf[:prefixLen(w.buf, maxAboutChars)])
}

const (
	zonedTime = time.RFC3339
	localTime = "2006-01-02T15:04:05"
)

// dateForms pairs each form that is read with the form that is written. 03/04/2030 is not among them: it has two readings.
var dateForms = [][2]string{
	{time.RFC3339, zonedTime}, {"2006-01-02T15:04:05Z0700", zonedTime}, {"2006-01-02T15:04Z07:00", zonedTime},
	{"2006-01-02 15:04:05Z07:00", zonedTime}, {"2006-01-02 15:04:05 Z0700", zonedTime}, {time.RFC1123Z, zonedTime},
	{localTime, localTime}, {"2006-01-02T15:04", localTime}, {time.DateTime, localTime},
	{time.DateOnly, time.DateOnly}, {"2006/1/2", time.DateOnly}, {"20060102", time.DateOnly}, {time.RFC1123, time.DateOnly},
	{"January 2, 2006", time.DateOnly}, {"Jan 2, 2006", time.DateOnly}, {"2 January 2006", time.DateOnly}, {"2 Jan 2006", time.DateOnly},
	{"2006-01", "2006-01"}, {"2006", "2006"},
}

func isoDate(declared string) string {
	if declared = strings.TrimSpace(declared); declared == "" {
		return ""
	}
	for _, candidate := range []string{declared, declared[:min(len(declared), len(time.DateOnly))]} {
		for _, form := range dateForms {
			if t, err := time.Parse(form[0], candidate); err == nil && t.Year() > 1 { // year 1 is a program's empty date
				return t.Format(form[1])
			}
		}
	}
	return ""
}

// The names of the meta elements for each field, the most trusted first.
var (
	titleMetas     = []string{"citation_title", "og:title", "twitter:title", "dc.title", "dcterms.title"}
	authorMetas    = []string{"citation_author", "author", "article:author", "dc.creator", "dcterms.creator", "parsely-author"}
	publishedMetas = []string{
		"article:published_time", "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued",
		"datepublished", "parsely-pub-date", "pubdate", "dc.date", "dcterms.date", "date",
	}
	languageMetas = []string{"content-language", "dc.language", "og:locale"}
	aboutMetas    = slices.Concat(titleMetas, authorMetas, publishedMetas, languageMetas)
)

const maxAuthors = 50

// declarations gathers a page's About from its tokens.
type declarations struct {
	title, language string
	canonical       []byte
	metas           map[string][]string
	linked          linkedData

	inTitle, inJSONLD, inBody bool
}

func (d *declarations) observe(s *markup.Scanner) {
	switch s.Kind {
	case markup.StartTag:
		d.start(s)
	case markup.EndTag:
		d.inTitle = false
	case markup.Script:
		if d.inJSONLD {
			d.linked.add(s.Text())
		}
	case markup.Text:
		if d.inTitle {
			d.title = string(s.Text())
		}
	}
}

func (d *declarations) start(s *markup.Scanner) {
	switch s.Tag {
	case atom.Html:
		d.language = cmp.Or(d.language, string(s.Attr("lang")), string(s.Attr("xml:lang")))
	case atom.Body:
		d.inBody = true
	case atom.Title:
		d.inTitle = d.title == "" && !s.InForeign()
	case atom.Script:
		d.inJSONLD = hasPrefixFold(bytes.TrimSpace(s.Attr("type")), "application/ld+json")
	case atom.Link:
		if d.canonical == nil && !d.inBody && slices.Contains(strings.Fields(s.Keyword("rel")), "canonical") {
			d.canonical = s.Attr("href")
		}
	case atom.Meta:
		d.meta(s)
	}
}

func (d *declarations) meta(s *markup.Scanner) {
	for _, key := range []string{"name", "property", "http-equiv", "itemprop"} {
		if key == "itemprop" && d.inBody {
			return // in the body, an itemprop may describe a comment or a review
		}
		name := s.Keyword(key)
		if name == "" || !slices.Contains(aboutMetas, name) {
			continue
		}
		value := strings.TrimSpace(string(s.Attr("content")))
		if value != "" && !isAddress(value) && len(d.metas[name]) < maxAuthors && !slices.Contains(d.metas[name], value) {
			if d.metas == nil {
				d.metas = map[string][]string{}
			}
			d.metas[name] = append(d.metas[name], value)
		}
	}
}

// isAddress tells the link to a profile that many pages give in place of a name.
func isAddress(value string) bool {
	return strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
}

// first gives the values of the first of the named meta elements that the page has. Without any, it gives one empty value.
func (d *declarations) first(names []string) []string {
	for _, name := range names {
		if values := d.metas[name]; values != nil {
			return values
		}
	}
	return []string{""}
}

func (d *declarations) about(links *resolver) About {
	linked := d.linked.about()
	a := About{
		Title:     cmp.Or(d.first(titleMetas)[0], linked.Title, d.title),
		Author:    cmp.Or(linked.Author, strings.Join(d.first(authorMetas), ", ")),
		Published: cmp.Or(isoDate(linked.Published), d.first(publishedMetas)[0]),
		Language:  cmp.Or(d.language, d.first(languageMetas)[0]),
	}
	a.CanonicalURL = links.absolute(d.canonical)
	return a.Tidy()
}
