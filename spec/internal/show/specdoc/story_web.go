package specdoc

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// tellScript tells what a URL answers; when is "" or an adverb with its space.
func tellScript(script scenario.Script, when string) string {
	told := make([]string, len(script.Answers))
	for i, answer := range script.Answers {
		subject := address(script.URL) + " " + when
		if i > 0 {
			subject = "Asked again, it "
		}
		told[i] = subject + tellAnswer(script.URL, answer)
	}
	return strings.Join(told, "\n\n")
}

var faults = map[fakeweb.Fault]string{
	fakeweb.Reset:     "drops the connection",
	fakeweb.Stall:     "never answers",
	fakeweb.Cut:       "drops the connection before the end of the body",
	fakeweb.StallBody: "stalls before the end of the body",
}

func tellAnswer(url string, a scenario.Answer) string {
	if a.Fault == fakeweb.Reset || a.Fault == fakeweb.Stall {
		return faults[a.Fault] + "."
	}
	text := fmt.Sprintf("answers %d", a.Status)
	header := a.Header.Clone()
	if location := header.Get("Location"); location != "" && a.Status/100 == 3 {
		text = fmt.Sprintf("redirects (%d) to %s", a.Status, code(location))
		header.Del("Location")
	}
	details := slices.Concat(tellHeader(url, header), tellManner(a))
	body := showBody(a.Body)
	if head, ordinary := addedHead(body); ordinary {
		if body = ""; head != "" {
			details = append(details, "with "+code(head)+" in the page's head")
		}
	} else if body == "" && a.Status == http.StatusOK {
		details = append(details, "with an empty body")
	}
	if text = strings.TrimSpace(text + " " + series(details, "and")); body == "" {
		return text + "."
	}
	return text + ":\n\n" + Indent(Lines(strings.TrimRight(body, "\n")), 4)
}

// tellHeader leaves out the Content-Type that the URL would have anyway.
func tellHeader(url string, header http.Header) []string {
	usual := "text/html; charset=utf-8"
	if strings.HasSuffix(url, ".txt") {
		usual = "text/plain; charset=utf-8"
	}
	var told []string
	if header.Get("Content-Type") == "" {
		told = append(told, "with no Content-Type")
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if value != "" && (name != "Content-Type" || value != usual) {
				told = append(told, "with "+code(name+": "+value))
			}
		}
	}
	return told
}

func tellManner(a scenario.Answer) []string {
	var told clauses
	told.add(a.Charset != nil, fmt.Sprint("in ", a.Charset))
	told.add(a.Encoding != "", "compressed with "+a.Encoding+" if the request accepts that")
	told.add(a.Chunked, "with no Content-Length")
	told.add(a.Hold && !a.Long, "after a pause")
	told.add(a.Long, "after a pause of some seconds")
	told.add(a.Takes > 0, "after "+tellDuration(a.Takes))
	told.add(a.Fault != "", "then "+faults[a.Fault])
	return told
}

// addedHead reports whether body is the ordinary page, and what a case put into its head.
func addedHead(body string) (head string, ordinary bool) {
	page := showBody(scenario.Unscripted("http://site.test/").Body)
	end := strings.Index(page, "</head>")
	head, starts := strings.CutPrefix(body, page[:end])
	head, ends := strings.CutSuffix(head, page[end:])
	return head, starts && ends
}

var markerWord = strings.NewReplacer("$marker", "WORD", "${marker}", "WORD")

// showBody writes a body out, with a note in brackets for bytes and repeats.
func showBody(parts []scenario.Part) string {
	return strings.Join(each(parts, func(p scenario.Part) string {
		text := markerWord.Replace(p.Text)
		line := strings.TrimRight(text, "\n")
		switch {
		case p.Bytes != nil:
			return fmt.Sprintf("[bytes % X]", p.Bytes)
		case p.Times > 0:
			return fmt.Sprintf("[%q, %d times]%s", line, p.Times, text[len(line):])
		case p.Total > 0:
			return fmt.Sprintf("[%q, until the body has %d bytes]%s", line, p.Total, text[len(line):])
		}
		return text
	}), "")
}

// Lines spells out the control characters of each line of text from a scenario file.
func Lines(text string) string {
	return strings.Join(each(strings.Split(text, "\n"), report.Plain), "\n")
}
