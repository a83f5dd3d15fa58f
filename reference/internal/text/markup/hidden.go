package markup

import (
	"bytes"
	"unicode"
)

// Visibility is how far a start tag hides its element, as far as that can be told without style sheets.
type Visibility int

// From shown to hidden.
const (
	Shown       Visibility = iota
	MaybeHidden            // by a class that style sheets commonly hide, though not always on every screen
	Hidden                 // by the hidden attribute, or by an inline style
)

// Visibility reads the attributes hidden, style and class.
func (a Attributes) Visibility() Visibility {
	found := Shown
	for key, value := range a.All {
		switch {
		case len(key) == len("hidden") && bytes.EqualFold(key, []byte("hidden")),
			len(key) == len("style") && bytes.EqualFold(key, []byte("style")) && hidesByStyle(value):
			return Hidden
		case string(key) == "class" && hidesByClass(value):
			found = MaybeHidden
		}
	}
	return found
}

func hidesByStyle(style []byte) bool {
	for declaration := range bytes.SplitSeq(style, []byte(";")) {
		property, value, _ := bytes.Cut(declaration, []byte(":"))
		value, _, _ = bytes.Cut(value, []byte("!"))
		says := func(p, v string) bool {
			return bytes.EqualFold(bytes.TrimSpace(property), []byte(p)) && bytes.EqualFold(bytes.TrimSpace(value), []byte(v))
		}
		if says("display", "none") || says("visibility", "hidden") || says("visibility", "collapse") || says("font-size", "0") || says("font-size", "0px") {
			return true
		}
	}
	return false
}

func hidesByClass(classes []byte) bool {
	for class := range bytes.SplitSeq(classes, []byte(" ")) {
		switch string(class) {
		case "hidden", "hide", "invisible", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "offscreen", "a-offscreen":
			return true
		}
	}
	return false
}

// Invisible tells the characters that no reader sees. They would only hide a word from a search, carry a message past
// a person, or drive a terminal. Joiners and the variation selectors of emoji are not among them: they change what is seen.
func Invisible(r rune) bool {
	if r < 0xad {
		return unicode.IsControl(r)
	}
	return unicode.Is(invisible, r)
}

var invisible = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00ad, Hi: 0x00ad, Stride: 1}, // soft hyphen
		{Lo: 0x034f, Hi: 0x034f, Stride: 1}, // grapheme joiner
		{Lo: 0x061c, Hi: 0x061c, Stride: 1}, // Arabic letter mark
		{Lo: 0x115f, Hi: 0x1160, Stride: 1}, // Hangul fillers
		{Lo: 0x180e, Hi: 0x180e, Stride: 1}, // Mongolian vowel separator
		{Lo: 0x200b, Hi: 0x200b, Stride: 1}, // zero width space
		{Lo: 0x200e, Hi: 0x200f, Stride: 1}, // marks of direction
		{Lo: 0x202a, Hi: 0x202e, Stride: 1}, // overrides of direction
		{Lo: 0x2060, Hi: 0x206f, Stride: 1}, // word joiner, invisible operators, isolates
		{Lo: 0x3164, Hi: 0x3164, Stride: 1}, // Hangul filler
		{Lo: 0xfeff, Hi: 0xfeff, Stride: 1}, // byte order mark
		{Lo: 0xffa0, Hi: 0xffa0, Stride: 1}, // Hangul filler
		{Lo: 0xfff0, Hi: 0xfffb, Stride: 1}, // annotation marks
	},
	R32: []unicode.Range32{
		{Lo: 0x1bca0, Hi: 0x1bca3, Stride: 1}, // shorthand controls
		{Lo: 0x1d173, Hi: 0x1d17a, Stride: 1}, // musical controls
		{Lo: 0xe0000, Hi: 0xe0fff, Stride: 1}, // tags, and further variation selectors
	},
	LatinOffset: 1,
}
