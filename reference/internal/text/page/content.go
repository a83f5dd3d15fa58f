package page

import (
	"bytes"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/markup"
	"github.com/nodionbot/conformance/reference/internal/text/signals"
)

// LacksMuch reports whether the main content leaves out so much of its page that the reader should be told.
func (p Page) LacksMuch() bool { return p.LeftOut > 0.5 }

// A line is a line of the text, without its break. A fenced block counts as one.
type line struct {
	start, end int32
	header     int32 // for a later row of a table, how many lines back its first row is
	blank      bool  // a blank line stands before it
}

// noteLine records where the previous line ended, and tells the outline that a new one starts.
func (w *writer) noteLine(lastEnd int, blank bool) {
	if w.outline == nil || w.pre.fenced || w.glued || !w.outline.NewLine() {
		return
	}
	w.endLine(lastEnd)
	l := line{start: int32(len(w.buf)), blank: blank}
	if w.inCell && w.headerLine > 0 {
		l.header = int32(len(w.lines) - (w.headerLine - 1))
	}
	w.lines = append(w.lines, l)
}

func (w *writer) endLine(at int) {
	if len(w.lines) > 0 {
		w.lines[len(w.lines)-1].end = int32(at)
	}
}

// noteText passes text to the outline, if any of it was written. before is the length that buf had
// before the write.
func (w *writer) noteText(text []byte, before int) {
	if w.outline != nil && len(w.buf) > before {
		w.outline.AddText(text, markup.IsSpace(w.buf[before]))
	}
}

// keepLines cuts the text down to some of its lines, in place. A table that keeps a row keeps its first row too.
func (w *writer) keepLines(keep []bool) []byte {
	for i, l := range w.lines {
		keep[i-int(l.header)] = keep[i-int(l.header)] || keep[i]
	}
	kept, blank := w.buf[:0], false
	for i, l := range w.lines {
		if blank = blank || l.blank; !keep[i] {
			continue
		}
		text := w.lineAt(i)
		switch {
		case len(kept) == 0:
		case keep[i-1]: // the break stays as it is, with any marks of a quote
			text = w.buf[w.lines[i-1].end:l.end]
		case blank:
			kept = append(kept, "\n\n"...)
		default:
			kept = append(kept, '\n')
		}
		kept, blank = append(kept, text...), false
	}
	return kept
}

func (w *writer) lineAt(i int) []byte { return w.buf[w.lines[i].start:w.lines[i].end] }

// Describe gives what the model of the main content sees of an HTML page, for its training. It is nil if that is nothing.
func Describe(body []byte, contentType string) (*extract.Sheet, About) {
	doc, err := decode(body, contentType)
	if err != nil || doc.format == plainText {
		return nil, About{}
	}
	var outline extract.Outline
	p, _ := readHTML(doc, Options{NoLinks: true}, &signals.Reader{}, &outline)
	return extract.NewSheet(&outline, p.Title), p.About
}

// readMain is readHTML for the main content. It gives the whole text where none is found.
func readMain(doc document, opts Options, sig *signals.Reader) (Page, []byte) {
	var outline extract.Outline
	p, w := readHTML(doc, opts, sig, &outline)
	if !p.ScriptShell {
		if choice, found := opts.Main.Choose(extract.NewSheet(&outline, p.Title)); found {
			p.IsMain, p.LeftOut = true, choice.LeftOut
			// Move the headline to the title, unless it was written with marks, as in 10^6, which
			// the title would lose.
			if at := choice.HeadlineAt; choice.Headline != nil && bytes.Contains(w.lineAt(at), choice.Headline) {
				p.Title, choice.Lines[at] = string(choice.Headline), false
			}
			return p, w.keepLines(choice.Lines)
		}
	}
	if opts.NoLinks { // the first pass left out images and frames, so read the page again
		_, w = readHTML(doc, opts, &signals.Reader{}, nil)
	}
	return p, w.buf
}
