package extract

import (
	"bytes"
	"iter"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// kinds is a set of things that an element may be, by its tag, its role or the words of its class and id.
// Each is a column of a Sheet, so a change here needs a new Model.
type kinds uint64

const (
	// By tag or role.
	navigation kinds = 1 << iota
	header
	footer
	aside
	mainPart
	article
	section
	form
	dialog
	table
	list
	figure
	quote
	code
	control
	noscript
	details
	heading
	topHeading
	paragraph
	link
	drawing
	titleElement
	hidden
	note
	styled // it has a class, which a site's template usually sets and an article's own markup seldom does

	// By name.
	menu
	breadcrumb
	headerName
	footerName
	sidebar
	comment
	reply
	post
	content
	related
	sharing
	advert
	consent
	popup
	signup
	byline
	product
	price
	review
	card
	filter
	paging
	panel
	description
	caption
	hero

	kindCount = iota
)

const landmarks = navigation | header | footer | aside | mainPart | article | section | form

var tagKinds = map[atom.Atom]kinds{
	atom.Nav: navigation, atom.Header: header, atom.Footer: footer, atom.Aside: aside, atom.Main: mainPart, atom.Article: article,
	atom.Section: section, atom.Form: form, atom.Dialog: dialog, atom.Table: table, atom.Li: list, atom.Dl: list, atom.Figure: figure,
	atom.Figcaption: caption, atom.Blockquote: quote, atom.Pre: code, atom.Button: control, atom.Select: control, atom.Label: control,
	atom.Textarea: control, atom.Noscript: noscript, atom.Details: details, atom.H1: heading | topHeading, atom.H2: heading,
	atom.H3: heading, atom.H4: heading, atom.H5: heading, atom.H6: heading, atom.P: paragraph, atom.A: link, atom.Svg: drawing,
	atom.Title: titleElement, atom.Time: byline,
}

var roleKinds = map[string]kinds{
	"navigation": navigation, "menu": navigation, "menubar": navigation, "banner": header, "contentinfo": footer, "complementary": aside,
	"main": mainPart, "article": article, "search": form, "dialog": dialog, "alertdialog": dialog, "button": control, "tab": control,
	"heading": heading, "tabpanel": panel, "note": note, "alert": note, "doc-notice": note, "doc-tip": note, "doc-footnote": note,
}

// nameKinds is keyed by the hash of a word.
var nameKinds = func() map[uint32]kinds {
	byWord := map[uint32]kinds{}
	for kind, words := range map[kinds]string{
		note:        "admonition warning caution callout danger note tip",
		menu:        "nav navbar navigation menu submenu megamenu dropdown toolbar skip",
		breadcrumb:  "breadcrumb breadcrumbs crumbs",
		headerName:  "header masthead topbar",
		footerName:  "footer copyright legal colophon",
		sidebar:     "sidebar aside rail widget toc",
		comment:     "comment comments disqus respond commentlist",
		reply:       "reply replies answer answers message thread topic question solution",
		post:        "post entry article story blog",
		content:     "content body text prose markdown rte wysiwyg richtext",
		related:     "related recommended recommendations popular trending recent similar upsell more latest outbrain taboola",
		sharing:     "share sharing social follow",
		advert:      "ad ads advert advertisement sponsor sponsored promo banner cta",
		consent:     "cookie cookies consent gdpr cmp onetrust cookiebot",
		popup:       "modal popup overlay drawer tooltip popover lightbox cart minicart",
		signup:      "newsletter subscribe subscription signup login register",
		byline:      "author byline meta date bio tags signature user profile",
		product:     "product products pdp",
		price:       "price prices pricing",
		review:      "review reviews rating testimonial testimonials",
		card:        "card item tile teaser result grid",
		filter:      "filter filters facet facets sort refinement",
		paging:      "pagination pager prev next",
		panel:       "faq accordion tab tabs collapse",
		description: "description desc summary excerpt details specs features",
		caption:     "caption credit gallery",
		hero:        "hero intro lead subtitle standfirst",
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[hashFolded([]byte(word))] = kind
		}
	}
	return byWord
}()

// How much of each attribute is read for its words, and how many words one element gives.
const maxNameBytes, maxNameTerms = 200, 24

// readNames returns an element's kinds and its shape, which is a hash of its tag and first class. It appends the
// words of its class, id and similar attributes to terms.
func readNames(e *element, terms []Term) (k kinds, shape uint32, _ []Term) {
	k, shape, terms = tagKinds[e.tag], e.name, append(terms, termOf(e.name))
	if e.attrs.Visibility() != markup.Shown {
		k |= hidden
	}
	limit := len(terms) + maxNameTerms
	for key, value := range e.attrs.All {
		switch value = value[:min(len(value), maxNameBytes)]; string(key) {
		case "role":
			k |= roleKinds[string(value)]
		case "class":
			k |= styled
			first, _, _ := bytes.Cut(bytes.TrimSpace(value), []byte(" "))
			shape = mix(shape, hashFolded(bytes.TrimRight(first, "0123456789")))
		case "id", "itemprop", "itemtype", "data-testid", "aria-label":
		case "aria-hidden":
			terms = append(terms, termOf(mix(hashFolded(key), hashFolded(value))))
			continue
		default:
			continue
		}
		for word := range nameWords(value) {
			if len(terms) < limit {
				k, terms = k|nameKinds[word], append(terms, termOf(word))
			}
		}
	}
	return k, shape, terms
}

// nameWords yields the hashes of the words in a name such as "post-body" or "postBody".
func nameWords(name []byte) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := 0; i < len(name); {
			start := i
			for i < len(name) && 'A' <= name[i] && name[i] <= 'Z' {
				i++
			}
			for i < len(name) && 'a' <= name[i] && name[i] <= 'z' {
				i++
			}
			if i == start {
				i++
			} else if i > start+1 && !yield(hashFolded(name[start:i])) {
				return
			}
		}
	}
}

// The hash is FNV-1a, which is the same on every machine.
const hashStart, hashPrime = 2166136261, 16777619

// hashFolded ignores the case of ASCII letters.
func hashFolded(word []byte) uint32 {
	h := uint32(hashStart)
	for _, c := range word {
		h = (h ^ uint32(c|0x20)) * hashPrime
	}
	return h
}

func mix(a, b uint32) uint32 { return (a*31 ^ b) * hashPrime }

// schemaTypes are the types of schema.org and Open Graph that tell what kind of page this is.
var schemaTypes = [...][]string{
	{`Article"`, `BlogPosting"`, `"article"`},
	{`NewsArticle"`},
	{`"Product"`, `"ProductGroup"`, `"product"`},
	{`DiscussionForumPosting"`, `QAPage"`},
	{`"CollectionPage"`, `"ItemList"`, `"product.group"`},
	{`"FAQPage"`},
	{`"Service"`, `"LocalBusiness"`, `"website"`},
}

const (
	articleType, discussionType = 0, 3 // in schemaTypes
	maxDeclared                 = 64 << 10
)

// declared is what a page's metadata say of it.
type declared struct {
	types       [len(schemaTypes)]bool
	description []byte
	inJSONLD    bool
}

func (d *declared) start(s *markup.Scanner) {
	switch s.Tag {
	case atom.Script:
		d.inJSONLD = s.Mentions("ld+json")
	case atom.Meta:
		if s.Mentions("og:type") {
			d.find([]byte(`"` + s.Keyword("content") + `"`))
		} else if d.description == nil && s.Mentions("description") {
			d.description = s.Attr("content")
		}
	case atom.Html, atom.Body, atom.Main, atom.Div, atom.Article:
		if s.Mentions("itemtype") {
			itemType := s.Attr("itemtype")
			d.find([]byte(`"` + string(itemType[bytes.LastIndexByte(itemType, '/')+1:]) + `"`))
		}
	}
}

func (d *declared) script(source []byte) {
	if d.inJSONLD {
		d.find(source[:min(len(source), maxDeclared)])
	}
}

func (d *declared) find(source []byte) {
	for i, names := range schemaTypes {
		for _, name := range names {
			d.types[i] = d.types[i] || bytes.Contains(source, []byte(name))
		}
	}
}
