package pdf

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/requests"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

type point struct{ x, y float64 }

// A run is the characters that one operator draws, in one size and on one baseline. It has no white space at its ends.
type run struct {
	start, end int
	origin     point
	// size is the height of its font on the page, and along is the direction of its baseline. Both are 0 until measured.
	size  float64
	along point
}

func (t *textPage) origin(i int) point {
	o := ask(t.FPDFText_GetCharOrigin, requests.FPDFText_GetCharOrigin{TextPage: t.ref, Index: i})
	return point{o.X, o.Y}
}

// findRuns relies on PDFium counting one rectangle for each run in a range.
func (t *textPage) findRuns() {
	for start := 0; start < len(t.chars); {
		if t.isBlank(start) {
			start++
			continue
		}
		oneRun := func(n int) bool {
			return start+n <= len(t.chars) && ask(t.FPDFText_CountRects, requests.FPDFText_CountRects{TextPage: t.ref, StartIndex: start, Count: n}).Count <= 1
		}
		n := 1
		if line := slices.Index(t.chars[start:min(start+maxLine, len(t.chars))], '\n'); line > 1 && oneRun(line) {
			n = line // the usual case
		} else {
			for oneRun(2 * n) {
				n *= 2
			}
			n += sort.Search(n-1, func(more int) bool { return !oneRun(n + more + 1) })
		}
		for t.isBlank(start + n - 1) {
			n--
		}
		t.runs = append(t.runs, run{start: start, end: start + n, origin: t.origin(start)})
		start += n
	}
}

const maxLine = 200

func (t *textPage) measure(r *run) {
	if r.size == 0 {
		m := ask(t.FPDFText_GetMatrix, requests.FPDFText_GetMatrix{TextPage: t.ref, Index: r.start}).Matrix
		width, font := math.Hypot(float64(m.A), float64(m.B)), ask(t.FPDFText_GetFontSize, requests.FPDFText_GetFontSize{TextPage: t.ref, Index: r.start})
		r.along = point{float64(m.A) / width, float64(m.B) / width}
		r.size = font.FontSize * math.Abs(r.along.x*float64(m.D)-r.along.y*float64(m.C))
	}
}

// maxRaised is the most characters that one raised or lowered run may have. More are a line of their own.
const maxRaised = 16

// shift gives "^" if r is raised from the baseline of base, "_" if it is lowered, and otherwise "".
func (t *textPage) shift(r, base *run) string {
	dx, dy := r.origin.x-base.origin.x, r.origin.y-base.origin.y
	if r.end-r.start > maxRaised || math.Abs(dx) < 0.1 || math.Abs(dy) < 0.1 {
		return ""
	}
	t.measure(r)
	t.measure(base)
	rise, scale := (dy*base.along.x-dx*base.along.y)/base.size, r.size/base.size
	switch smaller := 0.4 < scale && scale < 0.9; {
	case smaller && 0.15 < rise && rise < 0.75, 0.4 < scale && scale < 1.01 && 0.25 < rise && rise < 0.6:
		return "^"
	case smaller && -0.5 < rise && rise < -0.07:
		return "_"
	}
	return ""
}

// touches reports whether the run after follows the run before with less than a word's space between them.
func (t *textPage) touches(before, after, base *run) bool {
	box := ask(t.FPDFText_GetLooseCharBox, requests.FPDFText_GetLooseCharBox{TextPage: t.ref, Index: before.end - 1}).Rect
	t.measure(base)
	along := base.along
	edge := max(along.x*float64(box.Left), along.x*float64(box.Right)) + max(along.y*float64(box.Bottom), along.y*float64(box.Top))
	gap := (along.x*after.origin.x + along.y*after.origin.y - edge) / base.size
	return -2 < gap && gap < 0.2
}

// markRaised writes 10^6 and x_(i+1), as package page does.
func (t *textPage) markRaised() {
	var base *run // the last run that was on its line
	for i := 0; i < len(t.runs); i++ {
		r, mark := &t.runs[i], ""
		if base != nil {
			mark = t.shift(r, base)
		}
		switch {
		case mark != "" && t.touches(&t.runs[i-1], r, base):
			t.replaceGap(t.runs[i-1].end, r.start, "")
			i = t.mark(i, mark, base)
		case i+1 < len(t.runs) && t.shift(r, &t.runs[i+1]) == "^" && t.touches(r, &t.runs[i+1], &t.runs[i+1]):
			i = t.mark(i, "^", &t.runs[i+1]) // a footnote's number before its text
		default:
			base = r
		}
	}
}

// mark marks a run, and those after it that are shifted alike. It gives the index of the last.
func (t *textPage) mark(first int, mark string, base *run) (last int) {
	for last = first; last+1 < len(t.runs) && t.shift(&t.runs[last+1], base) == mark && t.touches(&t.runs[last], &t.runs[last+1], base); last++ {
		t.replaceGap(t.runs[last].end, t.runs[last+1].start, "")
	}
	start, end := t.runs[first].start, t.runs[last].end
	var before, after string
	if first > 0 && base.start < start {
		before = t.textOf(max(t.runs[first-1].end-maxRaised, 0), t.runs[first-1].end)
	}
	if last+1 < len(t.runs) {
		// PDFium may mistake the return to the baseline for a line break.
		if next := &t.runs[last+1]; t.touches(&t.runs[last], next, base) {
			t.replaceGap(end, next.start, "")
			after = t.textOf(next.start, next.start+1)
		} else if math.Abs(next.origin.y-base.origin.y) < 0.1 {
			t.replaceGap(end, next.start, " ")
		}
	}
	opening, closing := page.RaisedMarks(before, t.textOf(start, end), after, mark == "_")
	t.inserts[start], t.inserts[end] = t.inserts[start]+opening, closing+t.inserts[end]
	return last
}

func (t *textPage) textOf(start, end int) string {
	return strings.ReplaceAll(string(t.chars[start:end]), "\x00", "")
}

func isValue(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// replaceGap replaces the white space between two runs.
func (t *textPage) replaceGap(start, end int, with string) {
	clear(t.chars[start:end])
	t.inserts[start] += with
}
