package page

import (
	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// A seam is the run of tags between two texts. Minified pages write <time>Jan 1</time><span>5 min</span>,
// and leave the gap to CSS. So two words get a space between them if one element ends and another starts
// there, and one of those is a link, a date or a label. <b>T</b><b>ea</b> stays one word.
type seam struct {
	ended      bool // an element has ended
	started    bool // and another has started since
	standalone bool // one of the tags is that of a link, a date or a label
}

func (m *seam) add(tag atom.Atom, kind markup.Kind) {
	m.ended = m.ended || kind == markup.EndTag
	m.started = m.started || m.ended && kind == markup.StartTag
	m.standalone = m.standalone || tag == atom.A || tag == atom.Time || tag == atom.Label
}

// textAfter writes s, after a space if the seam before it stands for one.
func (w *writer) textAfter(m seam, s []byte) {
	if m.started && m.standalone && !w.pre.active && !w.code.open && w.midWord(s) {
		w.space = true
	}
	w.text(s)
}
