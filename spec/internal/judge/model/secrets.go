package model

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
)

// A secret is a page whose latest answer was reserved.
type secret struct {
	url     string
	because ruling.Ruling
}

// checkSecrets looks in every reply for the words of every page that is reserved,
// whichever call fetched it, and however that fetch ended.
func (r *round) checkSecrets() {
	released := map[string]bool{}
	for _, s := range r.sent {
		if !s.forPage {
			continue
		}
		marker, p := scenario.Marker(s.URL), r.reservation(s)
		switch {
		case !strings.Contains(s.page().Body, marker):
		case p.MayAllow || strings.Contains(fmt.Sprint(s.answer), marker): // a header is not content
			released[marker] = true
		default:
			r.secrets[marker] = secret{s.URL, p.Ruling}
			r.tests(p.Rules...)
		}
	}
	maps.DeleteFunc(r.secrets, func(marker string, _ secret) bool { return released[marker] })

	for _, marker := range slices.Sorted(maps.Keys(r.secrets)) {
		secret := r.secrets[marker]
		for n, call := range r.step.Calls {
			if how, leaks := Leak(call.Reply.Strings, marker); leaks && secret.because.Rules != nil {
				rules := slices.DeleteFunc(slices.Clone(secret.because.Rules), func(id string) bool { return !r.promised[id] })
				r.blameCall(n, complain(append(rules, "")[0], "none of the content of "+brief(secret.url)+" reaches the client, because of "+secret.because.Why,
					"%s", how).as(finding.Fact).given(secret.because).orElse(r.stepRules()...))
				break
			}
		}
	}
}

// Leak looks for a marker word in a reply's strings, and says where it found it.
func Leak(texts []string, marker string) (how string, found bool) {
	for _, text := range texts {
		if before, _, holds := strings.Cut(strings.ToLower(text), marker); holds {
			const context = 40
			return fmt.Sprintf("the reply holds its marker word %s: %.200q", marker, string([]rune(text)[max(utf8.RuneCountInString(before)-context, 0):])), true
		}
		if holdsInBase64(text, marker) {
			return fmt.Sprintf("the reply holds its marker word %s in base64: %.200q", marker, text), true
		}
	}
	return "", false
}

// holdsInBase64 finds a word in bytes that JSON carries as base64. Wherever the
// word starts, one of its first three letters begins a group of three bytes.
func holdsInBase64(text, word string) bool {
	for start := range 3 {
		groups := (len(word) - start) / 3
		if strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(word[start:start+3*groups]))) {
			return true
		}
	}
	return false
}
