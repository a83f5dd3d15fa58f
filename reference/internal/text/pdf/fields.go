package pdf

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// A field is a box of a form, or a note that was typed onto the page.
//
// Fields are read as annotations. PDFium's interface for forms would outlive a reader that is stopped, with all its memory.
type field struct {
	name, value string
	box         structs.FPDF_FS_RECTF
	at          int  // the index of the character that its value goes before; -1 if no text shares its line
	drawn       bool // its value is in a parent field that annotations cannot reach, so read its appearance stream
}

const passwordFlag = 1 << 13

func (t *textPage) fields() (fields []field) {
	for i := range ask(t.FPDFPage_GetAnnotCount, requests.FPDFPage_GetAnnotCount{Page: t.page}).Count {
		opened, err := t.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: t.page, Index: i})
		if err != nil {
			continue // a damaged entry
		}
		if f := t.field(opened.Annotation); f.value != "" || f.drawn {
			f.at = t.placeOf(f.box)
			fields = append(fields, f)
		}
		ask(t.FPDFPage_CloseAnnot, requests.FPDFPage_CloseAnnot{Annotation: opened.Annotation})
	}
	return fields
}

func (t *textPage) field(ref references.FPDF_ANNOTATION) (f field) {
	subtype := ask(t.FPDFAnnot_GetSubtype, requests.FPDFAnnot_GetSubtype{Annotation: ref}).Subtype
	if subtype != enums.FPDF_ANNOT_SUBTYPE_WIDGET && subtype != enums.FPDF_ANNOT_SUBTYPE_FREETEXT ||
		ask(t.FPDFAnnot_GetFlags, requests.FPDFAnnot_GetFlags{Annotation: ref}).Flags&(enums.FPDF_ANNOT_FLAG_HIDDEN|enums.FPDF_ANNOT_FLAG_NOVIEW) != 0 {
		return f
	}
	has := func(key string) bool {
		return ask(t.FPDFAnnot_HasKey, requests.FPDFAnnot_HasKey{Annotation: ref, Key: key}).HasKey
	}
	entry := func(key string) string {
		if !has(key) {
			return ""
		}
		return ask(t.FPDFAnnot_GetStringValue, requests.FPDFAnnot_GetStringValue{Annotation: ref, Key: key}).Value
	}
	f.box = ask(t.FPDFAnnot_GetRect, requests.FPDFAnnot_GetRect{Annotation: ref}).Rect
	if subtype == enums.FPDF_ANNOT_SUBTYPE_FREETEXT {
		f.value = entry("Contents")
		return f
	}
	flags, err := t.FPDFAnnot_GetNumberValue(&requests.FPDFAnnot_GetNumberValue{Annotation: ref, Key: "Ff"})
	if err == nil && int(flags.Value)&passwordFlag != 0 {
		return f
	}
	f.name, f.value = cmp.Or(entry("TU"), entry("T")), entry("V")
	switch state := cmp.Or(entry("AS"), f.value); {
	case has("AS") || entry("FT") == "Btn" && state != "":
		if f.value = "[x]"; state == "Off" {
			f.value = "[ ]"
		}
	case f.value == "":
		f.drawn = has("AP") && (has("V") || !has("T")) // a list of choices is no string either
	}
	return f
}

// placeOf finds where a box stands in the text of its line.
func (t *textPage) placeOf(box structs.FPDF_FS_RECTF) int {
	left, low, high := float64(min(box.Left, box.Right)), float64(min(box.Bottom, box.Top)), float64(max(box.Bottom, box.Top))
	var before, after *run
	for i := range t.runs {
		switch r := &t.runs[i]; {
		case r.origin.y < low-2 || r.origin.y > high-2:
		case r.origin.x < left && (before == nil || r.origin.x > before.origin.x):
			before = r
		case r.origin.x >= left && (after == nil || r.origin.x < after.origin.x):
			after = r
		}
	}
	switch {
	case before != nil:
		at := before.start + sort.Search(before.end-before.start, func(i int) bool { return t.origin(before.start+i).x >= left })
		for at < before.end && isValue(t.chars[at]) && isValue(t.chars[max(at-1, 0)]) {
			at++ // not within a word
		}
		return at
	case after != nil:
		return after.start
	}
	return -1
}

// addValues puts each value where its box stands, or else after the page's text, with its name.
func (t *textPage) addValues(fields []field) {
	t.readDrawings(fields)
	var rest strings.Builder
	for _, f := range fields {
		switch value := strings.Join(strings.Fields(f.value), " "); {
		case value == "":
		case f.at >= 0:
			t.insertWords(f.at, value)
		case f.name != "":
			rest.WriteString("\n" + f.name + ": " + value)
		default:
			rest.WriteString("\n" + value)
		}
	}
	t.inserts[len(t.chars)] += rest.String()
}

func (t *textPage) insertWords(at int, words string) {
	if !strings.HasSuffix(t.inserts[at], " ") && (t.inserts[at] != "" || at > 0 && !t.isBlank(at-1)) {
		words = " " + words
	}
	if at < len(t.chars) && !t.isBlank(at) {
		words += " "
	}
	t.inserts[at] += words
}

// readDrawings makes the fields' drawings part of the page, and reads the text in their boxes.
func (t *textPage) readDrawings(fields []field) {
	if !slices.ContainsFunc(fields, func(f field) bool { return f.drawn }) {
		return
	}
	ask(t.FPDFPage_Flatten, requests.FPDFPage_Flatten{Page: t.page, Usage: requests.FPDFPage_FlattenUsageNormalDisplay})
	reloaded := need(t, t.FPDF_LoadPage, requests.FPDF_LoadPage{Document: t.page.ByIndex.Document, Index: t.page.ByIndex.Index}).Page
	t.page = requests.Page{ByReference: &reloaded}
	t.open()
	for i, f := range fields {
		if f.drawn {
			fields[i].value = ask(t.FPDFText_GetBoundedText, requests.FPDFText_GetBoundedText{
				TextPage: t.ref, Left: float64(f.box.Left), Top: float64(f.box.Top), Right: float64(f.box.Right), Bottom: float64(f.box.Bottom),
			}).Text
		}
	}
	t.close()
	ask(t.FPDF_ClosePage, requests.FPDF_ClosePage{Page: reloaded})
}
