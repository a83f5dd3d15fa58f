package scenario

import (
	"cmp"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

func (d *decoder) scripts(n *node) []Script {
	var scripts []Script
	for _, p := range d.Pairs(n) {
		scripts = append(scripts, d.script(d.url(p.Key), p.Value))
	}
	return scripts
}

func (d *decoder) script(url string, n *node) Script {
	answers := yamltree.ListOf(n, func(item *node) Answer { return d.answer(url, item) })
	if len(answers) == 0 {
		d.Fail(n, "a sequence needs at least one answer")
	}
	return Script{URL: url, Answers: answers}
}

func (d *decoder) answer(url string, n *node) Answer {
	a := Answer{Header: http.Header{}}
	var contentType, head *node
	known := fields{
		"status":   func(v *node) { a.Status = d.Number(v, 200, 999) },
		"redirect": func(v *node) { d.header(a.Header, "Location", v) },
		"type":     func(v *node) { contentType = v },
		"body":     func(v *node) { a.Body = yamltree.ListOf(v, d.part) },
		"head":     func(v *node) { head = v },
		"encoding": func(v *node) { a.Encoding = d.Word(v) },
		"chunked":  func(v *node) { a.Chunked = d.Flag(v) },
		"delivery": func(v *node) { a.Delivery = fakeweb.Delivery(d.Word(v)) },
		"fault":    func(v *node) { a.Fault = fakeweb.Fault(d.Word(v)) },
		"hold": func(v *node) {
			a.Long = d.Word(v) == "long"
			a.Hold = a.Long || d.Flag(v)
		},
		"takes": func(v *node) { a.Takes = d.duration(v) },
		"headers": func(v *node) {
			for _, p := range d.Pairs(v) {
				d.header(a.Header, d.Text(p.Key), p.Value)
			}
		},
		"charset": func(v *node) {
			var err error
			if a.Charset, err = htmlindex.Get(d.Word(v)); err != nil {
				d.Fail(v, "%s is not a charset that browsers know", v.Describe())
			}
		},
	}
	switch {
	case n.Kind != yamltree.Scalar:
		d.Fields(n, "an answer", known)
	case n.Plain:
		known["status"](n)
	default:
		known["body"](n)
	}

	if n.Lookup("redirect") != nil {
		a.Status = cmp.Or(a.Status, http.StatusFound)
	}
	a.Status = cmp.Or(a.Status, http.StatusOK)
	d.defaultType(&a, url, contentType)
	d.defaultBody(&a, url, head)
	if err := (fakeweb.Response{Encoding: a.Encoding, Delivery: a.Delivery, Fault: a.Fault}).Validate(); err != nil {
		d.Fail(n, "%v", err)
	}
	d.checkBody(a, n)
	return a
}

func (d *decoder) header(header http.Header, name string, n *node) {
	if !httpguts.ValidHeaderFieldName(name) {
		d.Fail(n, "%q is not a header name", name)
	}
	if strings.EqualFold(name, "Content-Type") {
		name = "Content-Type"
	}
	for _, value := range yamltree.ListOf(n, d.Text) {
		if !httpguts.ValidHeaderFieldValue(value) {
			d.Fail(n, "the value of %s has a control character", name)
		}
		header[name] = append(header[name], value)
	}
}

func (d *decoder) defaultType(a *Answer, url string, given *node) {
	if given != nil {
		if d.Text(given) != "" {
			d.header(a.Header, "Content-Type", given)
		}
		return
	}
	if a.Header.Get("Content-Type") != "" {
		return
	}
	contentType := "text/html"
	if path, _, _ := strings.Cut(url, "?"); strings.HasSuffix(path, ".txt") {
		contentType = "text/plain"
	}
	if a.Charset == nil {
		contentType += "; charset=utf-8"
	}
	a.Header.Set("Content-Type", contentType)
}

func (d *decoder) defaultBody(a *Answer, url string, head *node) {
	switch {
	case head != nil && a.Body != nil:
		d.Fail(head, "`head` adds to the default page, so it cannot stand beside `body`")
	case head != nil:
		a.Body = defaultPage(d.Text(head))
	case a.Body == nil && !IsRobots(url) && a.Status != http.StatusNoContent && a.Status != http.StatusNotModified:
		a.Body = defaultPage("")
	}
}

func (d *decoder) part(n *node) Part {
	if n.Kind != yamltree.Mapping {
		return Part{Text: d.Text(n)}
	}
	var part Part
	d.Fields(n, "a body part", fields{
		"repeat": func(v *node) { part.Text = d.Text(v) },
		"times":  func(v *node) { part.Times = d.Number(v, 1, maxBodyBytes) },
		"total":  func(v *node) { part.Total = d.Number(v, 1, maxBodyBytes) },
		"pad": func(v *node) {
			if part.Pad = d.Text(v); len(part.Pad) != 1 || n.Lookup("total") == nil {
				d.Fail(v, "`pad` is one plain character, and goes with `total`")
			}
		},
		"hex": func(v *node) {
			var err error
			if part.Bytes, err = hex.DecodeString(strings.Join(strings.Fields(d.Text(v)), "")); err != nil {
				d.Fail(v, "%s is not pairs of hex digits", v.Describe())
			}
		},
	})
	isHex := len(part.Bytes) > 0 && len(n.Pairs) == 1
	isRepeat := part.Text != "" && part.Times+part.Total > 0 && len(n.Pairs) == 2+len(part.Pad)
	if !isHex && !isRepeat {
		d.Fail(n, "a body part is text, {hex}, {repeat, times} or {repeat, total}")
	}
	return part
}

func (d *decoder) checkBody(a Answer, n *node) {
	size, total := 0, 0
	for _, part := range a.Body {
		if a.Charset != nil {
			if _, err := a.Charset.NewEncoder().String(part.Text); err != nil {
				d.Fail(n, "the body has a character that its charset lacks")
			}
		}
		if part.Total == 0 {
			size += len(part.Bytes) + max(part.Times, 1)*len(fill(part.Text, "n", strconv.Itoa(part.Times)))
			continue
		}
		if total > 0 {
			d.Fail(n, "only one part of a body can have `total`")
		}
		total = part.Total
	}
	if d.bodyBytes += max(size, total); d.bodyBytes > maxBodyBytes {
		d.Fail(n, "the bodies of this case are larger than %d MiB together", maxBodyBytes>>20)
	}
	if total > 0 && size > total {
		d.Fail(n, "the other parts are already longer than the total of %d bytes", total)
	}
}
