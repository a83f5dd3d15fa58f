package page

import "golang.org/x/net/html/atom"

// A seam is the tags between two texts. Minified pages set a link or a date off
// from the element next to it by CSS alone, where no word goes on.
type seam struct {
	ended, started bool
	standsAlone    bool
}

func (m *seam) add(tag atom.Atom, kind tokenKind) {
	m.ended = m.ended || kind == endTag
	m.started = m.started || m.ended && kind == startTag
	m.standsAlone = m.standsAlone || tag == atom.A || tag == atom.Time || tag == atom.Label
}

func (w *writer) textAfter(m seam, s []byte) {
	if m.started && m.standsAlone && !w.pre.active && !w.code.open && !w.raised && w.midWord(s) {
		w.space = true
	}
	w.text(s)
}
