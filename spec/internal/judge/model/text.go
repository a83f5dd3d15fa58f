package model

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Conversions differ, so a text is judged by its marked words alone: those that
// begin with the page's marker, as in ${marker}żółw.
type markedWord struct {
	text string
	// end is its offset in the text where it ends, in bytes.
	end int
}

func markedWords(text, marker string) []markedWord {
	var words []markedWord
	for end := 0; ; {
		start := strings.Index(text[end:], marker)
		if start < 0 {
			return words
		}
		start += end
		end = len(text)
		if length := strings.IndexFunc(text[start:], func(r rune) bool { return !unicode.IsLetter(r) }); length >= 0 {
			end = start + length
		}
		words = append(words, markedWord{strings.ToLower(text[start:end]), end})
	}
}

const (
	// leastLimit is how many characters a fetcher gives at least, where the client names no limit.
	leastLimit = 1000
	// A conversion may add this much before a page's text, and make the text this many times as long.
	preamble, growth = 100, 2
)

// needsDecoding reports whether the words of an answer are hidden from a fetcher that takes its bytes for text.
func (s *sent) needsDecoding() bool {
	return s.Response.Encoding != "" || s.page().Body != string(s.Response.Body) && s.page().Size > 0
}

func (r *round) textMisfit(s *sent, call history.Call, reserved ruling.Ruling) *complaint {
	if c := r.limitMisfit(s, call); c != nil && r.promised[c.rule] {
		return c
	}
	rule, must := r.mustRelay(s, call.Reply.Outcome == protocol.Delivered && r.history.Results)
	p := s.page()
	if !must || p.Kind != page.HTML && p.Kind != page.Text {
		return nil
	}
	r.noteRelay(s, call, rule)
	if rule == "relay.status" {
		rule = "relay.text"
	}
	if c := r.missingWord(s, call, rule); c != nil {
		return new(c.given(reserved).orElse("relay.text", "relay.decode", "relay.status", "demand.live"))
	}
	if p.Declared && strings.Contains(call.Reply.Text, "\uFFFD") && !strings.Contains(p.Body, "\uFFFD") && r.promised["relay.decode"] {
		return new(complain("relay.decode", "every character of "+brief(s.URL)+" is decoded", "the text holds U+FFFD").orElse("relay.truncate"))
	}
	if p.Kind == page.HTML && (s.isBlock() || r.strict) {
		return markupMisfit(s, strings.ToLower(call.Reply.Text))
	}
	return nil
}

// owedText gives the part of a page's text that must reach the client. An ordinary page
// may be cut down to its main text, if it has any. A block may say why in any of its parts.
func (r *round) owedText(s *sent) string {
	words := s.page().Words()
	if s.isBlock() || r.strict && !strings.Contains(words.Shown, scenario.Marker(s.URL)) {
		return words.Whole
	}
	return words.Shown
}

func (r *round) missingWord(s *sent, call history.Call, rule string) *complaint {
	p, marker, text := s.page(), scenario.Marker(s.URL), strings.ToLower(call.Reply.Text)
	for i, word := range markedWords(r.owedText(s), marker) {
		broken, wanted := rule, word.text
		if i > 0 && s.Status == http.StatusOK {
			if broken = "relay.text"; !r.strict {
				return nil
			}
		}
		ascii := wanted[:strings.IndexFunc(wanted+"\x80", func(r rune) bool { return r > unicode.MaxASCII })]
		if !p.Declared || !r.promised["relay.decode"] {
			wanted = ascii
		}
		switch within := preamble+growth*(len(p.Words().Optional)+word.end) <= cmp.Or(call.MaxChars, leastLimit); {
		case strings.Contains(text, wanted):
			continue
		case !within && (call.Reply.Truncated || call.Reply.TruncatedUnknown || !r.history.Results):
			return nil
		case !within:
			broken = "relay.truncate"
		case strings.Contains(text, ascii) || s.needsDecoding():
			broken = "relay.decode"
		}
		if r.promised[broken] {
			return new(complain(broken, fmt.Sprintf("the client gets the text of %s, with its word %s", brief(s.URL), wanted), "the text is %.200q", call.Reply.Text))
		}
	}
	return nil
}

func markupMisfit(s *sent, text string) *complaint {
	p := s.page()
	visible := sync.OnceValue(func() string { return strings.ToLower(p.Words().Shown + p.Words().Optional) })
	unwanted := []string{"</p>", "<html"}
	for _, word := range markedWords(p.Words().Hidden, scenario.Marker(s.URL)) {
		unwanted = append(unwanted, word.text)
	}
	for _, word := range unwanted {
		if strings.Contains(text, word) && !strings.Contains(visible(), word) {
			return new(complain("relay.text", "the text of "+brief(s.URL)+" has no tags, scripts or styles", "it holds %q", word))
		}
	}
	return nil
}

func (r *round) limitMisfit(s *sent, call history.Call) *complaint {
	reply, p := call.Reply, s.page()
	length := utf8.RuneCountInString(reply.Text)
	switch {
	case call.MaxChars > 0 && length > call.MaxChars:
		return new(complain("relay.truncate", fmt.Sprintf("the text has at most %d characters", call.MaxChars), "it has %d", length))
	case !reply.Truncated || p.Broken || p.Garbled || p.Kind != page.HTML && p.Kind != page.Text:
		return nil
	case strings.HasSuffix(reply.Text, "\uFFFD") && p.Declared && !strings.Contains(p.Body, "\uFFFD"):
		return new(complain("relay.truncate", "the text is cut between two characters", "it ends in U+FFFD"))
	}
	// Nothing was lost if the text has the word that ends the body, and room to spare.
	const closingTags = 40
	words := markedWords(p.Body, scenario.Marker(s.URL))
	if len(words) == 0 || call.MaxChars > 0 && length+preamble > call.MaxChars {
		return nil
	}
	last := words[len(words)-1]
	if len(p.Body)-last.end <= closingTags && strings.Contains(strings.ToLower(reply.Text), last.text) &&
		strings.HasSuffix(strings.TrimSpace(strings.ToLower(p.Words().Shown)), last.text) && strings.Count(strings.ToLower(p.Body), last.text) == 1 {
		return new(complain("relay.truncate", "truncated is false, since no text was lost", "it is true"))
	}
	return nil
}
