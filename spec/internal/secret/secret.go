// Package secret keeps credentials out of reports and terminals. What is not
// known to be harmless is left out; the values that are known to be secret are
// also masked wherever a target repeats them.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Hidden stands in the place of a value that is not shown.
const Hidden = "[hidden]"

const (
	// shortest is the least length of a value that is masked. A shorter one would match ordinary words.
	shortest = 6
	// most bounds the work for a target that makes a new credential for each request.
	most = 512
)

// A Set holds the values to mask. The zero value is empty, and it is safe for concurrent use.
type Set struct {
	mu     sync.RWMutex
	values []string
}

var separators = regexp.MustCompile(`[^\w.~+/-]+`)

// label is what may stand before a credential: a scheme such as Bearer, or a cookie's name.
var label = regexp.MustCompile(`^\s*([A-Za-z]+ +|[\w-]+=)([^=\s])`)

// Add notes a credential. Its parts are noted too, since a target may repeat one alone, or escape what lies between them.
func (s *Set) Add(credential string) {
	bare := strings.TrimSpace(label.ReplaceAllString(credential, "$2"))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range append(separators.Split(bare, -1), bare, strings.TrimSpace(credential)) {
		if len(value) >= shortest && len(s.values) < most && !slices.Contains(s.values, value) {
			s.values = append(s.values, value)
		}
	}
	slices.SortFunc(s.values, func(a, b string) int { return len(b) - len(a) }) // longest first, since one may be a prefix of another
}

// Spare stops masking the values that occur in a public text, such as a product token that was taken for a
// credential because it followed --token.
func (s *Set) Spare(public string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values = slices.DeleteFunc(s.values, func(value string) bool { return strings.Contains(public, value) })
}

// Mask hides each known value in a text, and the start of one where a quotation cuts it off.
func (s *Set) Mask(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, value := range s.values {
		if strings.Contains(text, value[:shortest]) {
			text = maskCut(strings.ReplaceAll(text, value, Hidden), value)
		}
	}
	return text
}

// MaskError gives an error whose text is masked, and that still wraps err. It gives nil for nil.
func (s *Set) MaskError(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{s.Mask(err.Error()), err}
}

type maskedError struct {
	text string
	err  error
}

func (e maskedError) Error() string { return e.text }

func (e maskedError) Unwrap() error { return e.err }

func maskCut(text, value string) string {
	for length := len(value) - 1; length >= shortest; length-- {
		for _, end := range []string{`"`, "…"} {
			text = strings.ReplaceAll(text, value[:length]+end, Hidden+end)
		}
	}
	return text
}

var credentialName = regexp.MustCompile(`(?i)auth|cookie|credential|key|pass|secret|session|token|bearer`)

// IsCredentialName reports whether a header, a parameter, a flag or a variable is called as credentials are.
func IsCredentialName(name string) bool { return credentialName.MatchString(name) }

// Signature-Agent and Signature-Input are public, and explain a failure. Signature is not here: it is
// long, tells a reader nothing, and can be replayed until it expires.
var harmlessHeader = regexp.MustCompile(`(?i)^(accept(-charset|-encoding|-language)?|cache-control|(proxy-)?connection|content-(length|type)|dnt|from|host|` +
	`if-(modified-since|none-match|range)|keep-alive|pragma|priority|range|sec-(ch-[\w-]+|fetch-\w+|gpc)|signature-(agent|input)|te|upgrade(-insecure-requests)?|user-agent)$`)

// IsHarmlessHeader reports whether a request header is one that holds no credential.
func IsHarmlessHeader(name string) bool { return harmlessHeader.MatchString(name) }

var keyLike = regexp.MustCompile(`^[\w.~+/-]{8,}$`)

// looksRandom reports whether a word has the look of a generated key: long, with letters and digits.
func looksRandom(word string) bool {
	return keyLike.MatchString(word) && strings.ContainsAny(word, "0123456789") && strings.ContainsFunc(word, func(r rune) bool { return r > '9' })
}
