package page

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/reference/internal/text/markup"
)

// maxPlaceholder is the most text, in bytes, that a script shell shows.
const maxPlaceholder = 120

var (
	placeholder = regexp.MustCompile(`(?i)^[\s\pP]*((loading|please wait)[\s\pP]*)*$|(enable|requires?|turn on) javascript`)
	// mountIDs are the ids under which frameworks look for the element that they fill.
	mountIDs = []string{"root", "app", "__next", "__nuxt", "___gatsby", "svelte", "q-app", "react-root", "app-root"}
)

// A shellDetector finds out whether a page leaves its content to scripts.
// Such a page shows nothing but a placeholder, or that and its menus around an element for scripts to fill.
type shellDetector struct {
	scripted            bool
	inTitle, inNoscript bool
	inLink              bool
	menus               int // open nav, header, footer and aside elements

	shown     []byte // the start of the text outside menus
	menuText  bool   // a menu element has text
	linkText  bool   // a link before the mount point has text
	mounted   bool   // a framework's mount point was met
	emptySlot bool   // some other element with an id has no content
	justNamed bool   // the last token opened an element with an id
}

func (d *shellDetector) isShell() bool {
	menusOnly := d.menus == 0 && (d.mounted || d.emptySlot && !d.linkText)
	return d.scripted && len(d.shown) <= maxPlaceholder && placeholder.Match(d.shown) && (menusOnly || !d.menuText && !d.linkText)
}

func (d *shellDetector) observe(s *markup.Scanner) {
	if len(d.shown) > maxPlaceholder {
		return
	}
	if s.Kind == markup.Text {
		d.show(s.Text())
		return
	}
	starts := s.Kind == markup.StartTag
	d.emptySlot = d.emptySlot || d.justNamed && s.Kind == markup.EndTag
	d.justNamed = false
	switch s.Tag {
	case atom.Title:
		d.inTitle = starts
	case atom.Noscript:
		d.inNoscript = starts
	case atom.A:
		d.inLink = starts
	case atom.Nav, atom.Header, atom.Footer, atom.Aside:
		d.menus = markup.Nest(d.menus, s.Kind)
	default:
		if starts {
			d.start(s)
		}
	}
}

func (d *shellDetector) start(s *markup.Scanner) {
	switch s.Tag {
	case atom.Script:
		mediaType := s.Keyword("type")
		d.scripted = d.scripted || mediaType == "" || mediaType == "module" || strings.Contains(mediaType, "script")
	case atom.Img, atom.Input:
		d.show(shownText(s))
	case atom.Div, atom.Section, atom.Main, 0:
		if d.menus == 0 && !d.inNoscript {
			id := string(s.Attr("id"))
			d.mounted = d.mounted || s.Tag == atom.Main || s.Is("app-root") || slices.Contains(mountIDs, id)
			d.justNamed = id != ""
		}
	}
}

func (d *shellDetector) show(text []byte) {
	switch text = bytes.Trim(text, markup.Blank); {
	case len(text) == 0:
		return
	case d.inTitle, d.inNoscript:
	case d.menus > 0:
		d.menuText = true
	case d.inLink && !d.mounted:
		d.linkText = true
	default:
		d.shown = append(append(d.shown, ' '), text[:min(len(text), maxPlaceholder)]...)
	}
	d.justNamed = false
}
