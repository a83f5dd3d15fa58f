package page

import (
	"bytes"
	"cmp"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/markup"
	"github.com/nodionbot/conformance/reference/internal/text/signals"
)

// LacksMuch reports whether the main content leaves out so much of its page that the reader should be told.
func (p Page) LacksMuch() bool { return p.LeftOut > 0.5 }

// A line is where a line of text starts, and a fenced block counts as one.
type line struct {
	start  int32
	header int32 // for a later row of a table, how many lines back its first row is
	blank  bool  // a blank line stands before it
}

// noteLine tells the outline of the line that starts here.
func (w *writer) noteLine(blank bool) {
	if w.outline == nil || w.pre.fenced || w.glued || !w.outline.NewLine() {
		return
	}
	l := line{start: int32(len(w.buf)), blank: blank}
	if w.inCell && w.headerLine > 0 {
		l.header = int32(len(w.lines) - (w.headerLine - 1))
	}
	w.lines = append(w.lines, l)
}

// noteText tells the outline of a text, if any of it has been written since the text had the length before.
func (w *writer) noteText(text []byte, before int) {
	if w.outline != nil && len(w.buf) > before {
		w.outline.AddText(text, markup.IsSpace(w.buf[before]))
	}
}

// keepLines cuts a text down to some of its lines. A table that keeps a row keeps its first row too.
func keepLines(text []byte, lines []line, keep []bool) []byte {
	for i, l := range lines {
		keep[i-int(l.header)] = keep[i-int(l.header)] || keep[i]
	}
	kept, skipped, blank := text[:0], false, false
	for i, l := range lines {
		if blank = blank || l.blank; !keep[i] {
			skipped = true
			continue
		}
		if len(kept) > 0 && blank && skipped {
			kept = append(kept, "\n\n"...)
		} else if len(kept) > 0 && skipped {
			kept = append(kept, '\n')
		}
		end := len(text)
		if i+1 < len(lines) {
			if end = int(lines[i+1].start); !keep[i+1] {
				end = endOfLine(text, lines[i+1])
			}
		}
		kept, skipped, blank = append(kept, text[l.start:end]...), false, false
	}
	return kept
}

// endOfLine finds the end of the line before next, without the breaks between them.
func endOfLine(text []byte, next line) int {
	end := int(next.start) - len("\n")
	if next.blank {
		end = bytes.LastIndexByte(text[:end], '\n')
	}
	return end
}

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
			p.IsMain, p.LeftOut, p.Title = true, choice.LeftOut, cmp.Or(oneLine(choice.Headline), p.Title)
			return p, keepLines(w.buf, w.lines, choice.Lines)
		}
	}
	if opts.NoLinks { // its images and frames were not written
		_, w = readHTML(doc, opts, &signals.Reader{}, nil)
	}
	return p, w.buf
}
