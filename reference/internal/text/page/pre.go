package page

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

const fence = "```"

var languageClass = regexp.MustCompile(`(?:^|\s)lang(?:uage)?-([\w+#-]{1,32})`)

// preformatted is the state of a fenced block.
type preformatted struct {
	active   bool
	fenced   bool // the opening fence is written, and ends at start
	start    int
	language []byte
	indent   []byte // white space that waits for a word on its line
	gap      int    // the break that goes before the fence
}

func (w *writer) startPre() {
	w.block(blankLine)
	w.pre = preformatted{active: true, gap: w.breaks, indent: w.pre.indent[:0]}
}

// nameLanguage takes the block's language from a class such as "language-go".
func (w *writer) nameLanguage(class []byte) {
	if m := languageClass.FindSubmatch(class); m != nil {
		w.pre.language = slices.Clone(m[1])
	}
}

// verbatim writes s with its white space, but for that at the end of a line or of the block.
func (w *writer) verbatim(s []byte) {
	for len(s) > 0 {
		r, n := utf8.DecodeRune(s)
		switch {
		case r == '\n', r == '\r' && !bytes.HasPrefix(s, []byte("\r\n")):
			w.breaks++
			w.pre.indent = w.pre.indent[:0]
		case r == '\t':
			w.pre.indent = append(w.pre.indent, '\t')
		case r == ' ' || r == '\u00a0' || r == '\f':
			w.pre.indent = append(w.pre.indent, ' ')
		case !markup.Invisible(r):
			n = max(n, plainLen(s))
			if w.setOff {
				w.crossHiddenEdge()
			}
			w.openFence()
			w.flush()
			w.buf = append(append(w.buf, w.pre.indent...), s[:n]...)
			w.pre.indent = w.pre.indent[:0]
		}
		s = s[n:]
	}
}

func (w *writer) openFence() {
	if w.pre.fenced {
		return
	}
	w.breaks = w.pre.gap
	w.line([]byte(fence))
	w.pre.fenced, w.pre.start = true, len(w.buf)
	w.buf = append(w.buf, w.pre.language...)
}

func (w *writer) endPre() {
	if !w.pre.active {
		return
	}
	w.pre.active, w.breaks = false, 0
	if w.pre.fenced {
		closing := []byte(fence)
		if ticks := longestTicks(w.buf[w.pre.start:]); len(ticks) >= len(fence) {
			closing = slices.Concat(ticks, []byte("`"))
			w.buf = slices.Insert(w.buf, w.pre.start, closing[len(fence):]...)
		}
		w.line(closing)
		w.pre.fenced = false
	}
	w.block(blankLine)
}
