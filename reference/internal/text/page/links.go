package page

import (
	"bytes"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

// maxURL is the longest address that is written, or used as a base.
const maxURL = 2048

var markdownSafe = strings.NewReplacer(" ", "%20", "|", "%7C", "(", "%28", ")", "%29")

// A resolver makes links absolute, as browsers do. It joins the usual forms itself,
// because the full parser takes longer for one link than the rest of its paragraph does.
type resolver struct {
	budget  *budget
	pageURL string
	queries encoding.Encoding // see document.queries
	rebased bool

	parsed   bool
	document string // the base without its fragment; empty if there is none
	root     int    // where document's path starts
	folder   int    // where the last segment of that path starts

	buf []byte
}

// rebase applies the href of the page's first <base> element, and ignores later ones.
func (r *resolver) rebase(href []byte) {
	if href == nil || r.rebased {
		return
	}
	r.rebased = true
	r.parseBase()
	r.setBase(string(href))
}

func (r *resolver) parseBase() {
	if !r.parsed {
		r.parsed = true
		r.setBase(r.pageURL)
	}
}

func (r *resolver) setBase(href string) {
	if len(href) > maxURL {
		return
	}
	base, _ := weburl.Join(r.document, href)
	if !strings.HasPrefix(base, "http") {
		return
	}
	base, _, _ = strings.Cut(base, "#")
	r.document = markdownSafe.Replace(base)
	host := strings.IndexByte(base, ':') + len("://")
	r.root = host + strings.IndexByte(r.document[host:], '/')
	path, _, _ := strings.Cut(r.document, "?")
	r.folder = strings.LastIndexByte(path, '/') + 1
}

// resolve gives the address that href leads to, or nil if a reader could not follow it. The next call overwrites it.
func (r *resolver) resolve(href []byte) []byte {
	if href = bytes.TrimSpace(href); r.queries != nil && len(href) <= maxURL {
		href = encodeQuery(href, r.queries)
	}
	if len(href) == 0 || len(href) > maxURL || string(href) == "#" {
		return nil
	}
	ordinary := isOrdinary(href)
	if !ordinary && bytes.ContainsAny(href, " |()") {
		href = []byte(markdownSafe.Replace(string(href)))
		ordinary = isOrdinary(href) && len(href) <= maxURL
	}
	if ordinary && (bytes.HasPrefix(href, []byte("https://")) || bytes.HasPrefix(href, []byte("http://"))) {
		return href
	}
	absolute := hasScheme(href)
	if absolute && (hasPrefixFold(href, "javascript:") || hasPrefixFold(href, "data:")) {
		return nil // these are common, so skip the full parser
	}
	r.parseBase()
	if ordinary && !absolute {
		if base, rest, ok := r.join(href); ok {
			if len(base)+len(rest) > maxURL || !r.budget.spend(len(base)) {
				return href
			}
			r.buf = append(append(r.buf[:0], base...), rest...)
			return r.buf
		}
	}
	return r.resolveInFull(string(href))
}

// absolute gives the web address that href leads to, with no escapes for Markdown, or "".
func (r *resolver) absolute(href []byte) string {
	if href = bytes.TrimSpace(href); len(href) == 0 || len(href) > maxURL {
		return ""
	}
	r.parseBase()
	if address, err := weburl.Join(r.document, string(href)); err == nil && isAddress(address) {
		return address
	}
	return ""
}

// encodeQuery escapes the letters of a link's query in the page's own encoding, as browsers send them.
func encodeQuery(href []byte, enc encoding.Encoding) []byte {
	beforeFragment, _, _ := bytes.Cut(href, []byte("#"))
	_, query, _ := bytes.Cut(beforeFragment, []byte("?"))
	if utf8.RuneCount(query) == len(query) || hasScheme(href) && !hasPrefixFold(href, "http") {
		return href
	}
	encoded := bytes.Clone(href[:len(beforeFragment)-len(query)])
	for len(query) > 0 {
		n := bytes.IndexFunc(query, func(r rune) bool { return r < utf8.RuneSelf })
		switch {
		case n == 0:
			encoded, query = append(encoded, query[0]), query[1:]
			continue
		case n < 0:
			n = len(query)
		}
		letters, _ := enc.NewEncoder().Bytes(query[:n]) // it writes what the encoding lacks as a character reference
		encoded, query = append(encoded, url.QueryEscape(string(letters))...), query[n:]
	}
	return append(encoded, href[len(beforeFragment):]...)
}

func (r *resolver) resolveInFull(href string) []byte {
	if *r.budget == 0 || !r.budget.spend(weburl.Cost(r.document, href)) {
		return nil
	}
	address, err := weburl.Join(r.document, href)
	if address = markdownSafe.Replace(address); err != nil || len(address) > maxURL {
		return nil
	}
	return []byte(address)
}

// join returns the two strings that, joined, make a relative link absolute. ok is false if the link
// needs the full parser.
func (r *resolver) join(href []byte) (base string, rest []byte, ok bool) {
	switch {
	case r.document == "":
		return "", href, true
	case href[0] == '#':
		return r.document, href, true
	case href[0] == '?':
		base, _, _ = strings.Cut(r.document, "?")
		return base, href, true
	case bytes.HasPrefix(href, []byte("//")):
		base, rest = r.document[:strings.IndexByte(r.document, '/')], href
	case href[0] == '/':
		base, rest = r.document[:r.root], href
	default:
		base, rest = r.document[:r.folder], bytes.TrimPrefix(href, []byte("./"))
		for ; bytes.HasPrefix(rest, []byte("../")); rest = rest[len("../"):] {
			if len(base) > r.root+1 {
				base = base[:strings.LastIndexByte(base[:len(base)-1], '/')+1]
			}
		}
	}
	return base, rest, !mayHaveDotSegment(rest)
}

func mayHaveDotSegment(path []byte) bool {
	return bytes.HasPrefix(path, []byte(".")) || bytes.Contains(path, []byte("/.")) ||
		bytes.IndexByte(path, '%') >= 0 && (bytes.Contains(path, []byte("%2e")) || bytes.Contains(path, []byte("%2E")))
}

var ordinaryBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c > ' ' && strings.IndexByte("\\()<>|\x7f\xc2\xe2\xef\xf3", byte(c)) < 0 // the last few start invisible characters
	}
	return table
}()

// isOrdinary reports whether href can stand in a Markdown link as it is.
func isOrdinary(href []byte) bool {
	for _, c := range href {
		if !ordinaryBytes[c] {
			return false
		}
	}
	return true
}

func hasScheme(href []byte) bool {
	i := bytes.IndexAny(href, ":/?#")
	return i >= 0 && href[i] == ':'
}

func hasPrefixFold(href []byte, prefix string) bool {
	return len(href) >= len(prefix) && strings.EqualFold(string(href[:len(prefix)]), prefix)
}
