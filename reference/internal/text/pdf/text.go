package pdf

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// A textPage is the characters of one page, and the changes that their layout calls for.
//
// Each question to PDFium crosses into WebAssembly, and costs far more than a character's share of the page's text.
// So places are asked for by runs of characters, and only where they can matter.
type textPage struct {
	document
	page requests.Page
	ref  references.FPDF_TEXTPAGE
	err  error // of the first request that the text cannot do without

	chars   []rune         // by PDFium's index; 0 for one that is left out
	inserts map[int]string // what goes before the character of that index
	runs    []run
}

// pageText gives the text of a page, in which a hyphen that may only split a word is doubtfulHyphen.
func (d document) pageText(index int) (string, error) {
	// PDFium's Go side keeps one page open, and closes it when another is named.
	t := textPage{document: d, page: requests.Page{ByIndex: &requests.PageByIndex{Document: d.ref, Index: index}}, inserts: map[int]string{}}
	t.open()
	t.readChars()
	t.findRuns()
	t.joinAccents()
	t.joinSigns()
	t.markRaised()
	fields := t.fields()
	t.turnPhrases()
	t.close()
	t.addValues(fields)
	return t.String(), t.err
}

// ask makes a request about the layout, and gives the zero value if it fails. A damaged detail must not cost a page its text.
func ask[Request, Response any](method func(*Request) (*Response, error), request Request) (none Response) {
	if response, err := method(&request); err == nil {
		return *response
	}
	return none
}

// need makes a request whose failure ends the reading. Closing a page is one, so a reader that was stopped is noticed.
func need[Request, Response any](t *textPage, method func(*Request) (*Response, error), request Request) (none Response) {
	response, err := method(&request)
	if t.err = cmp.Or(t.err, err); err != nil {
		return none
	}
	return *response
}

func (t *textPage) open() {
	t.ref = need(t, t.FPDFText_LoadPage, requests.FPDFText_LoadPage{Page: t.page}).TextPage
}

func (t *textPage) close() {
	need(t, t.FPDFText_ClosePage, requests.FPDFText_ClosePage{TextPage: t.ref})
}

func (t *textPage) readChars() {
	count := need(t, t.FPDFText_CountChars, requests.FPDFText_CountChars{TextPage: t.ref}).Count
	t.chars = []rune(need(t, t.FPDFText_GetText, requests.FPDFText_GetText{TextPage: t.ref, Count: count}).Text)
	if len(t.chars) == count {
		return
	}
	// The text has left out some characters, so its indexes are not PDFium's.
	t.chars = make([]rune, max(count, 0))
	for i := range t.chars {
		t.chars[i] = rune(ask(t.FPDFText_GetUnicode, requests.FPDFText_GetUnicode{TextPage: t.ref, Index: i}).Unicode)
		if t.chars[i] == '\x02' && ask(t.FPDFText_IsHyphen, requests.FPDFText_IsHyphen{TextPage: t.ref, Index: i}).IsHyphen {
			t.chars[i] = doubtfulHyphen
		}
		if i > 0 && utf16.IsSurrogate(t.chars[i-1]) {
			t.chars[i-1], t.chars[i] = 0, utf16.DecodeRune(t.chars[i-1], t.chars[i])
		}
	}
}

func (t *textPage) String() string {
	if t.err != nil {
		return ""
	}
	var text strings.Builder
	for i, r := range t.chars {
		text.WriteString(t.inserts[i])
		text.WriteRune(r)
	}
	text.WriteString(t.inserts[len(t.chars)])
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\u00ad': // a PDF has only the characters that it draws, and some fonts give their hyphen this code
			return doubtfulHyphen
		case markup.Invisible(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, text.String()))
}

func (t *textPage) isBlank(i int) bool {
	return unicode.IsSpace(t.chars[i]) || unicode.IsControl(t.chars[i])
}
