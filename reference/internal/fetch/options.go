package fetch

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Options are what one call asks for. See reference.Options.
type Options struct {
	MaxChars  int
	Offset    int
	Content   Content
	NoLinks   bool
	Scope     *Scope
	RequestID string
}

// Content names a part of a page.
type Content string

// Every word of the page, or its main content alone.
const (
	ContentAll  Content = "all"
	ContentMain Content = "main"
)

// Check reports a name that a user has mistyped. The empty name stands for the default.
func (c Content) Check() error {
	if c != "" && c != ContentAll && c != ContentMain {
		return fmt.Errorf("must be %q or %q, not %.40q", ContentAll, ContentMain, string(c))
	}
	return nil
}

// CheckRequestID reports an id that the request log, or a header, could not hold unchanged.
func CheckRequestID(id string) error {
	if len(id) > store.MaxRequestIDBytes || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return fmt.Errorf("must be one line of text, of at most %d bytes", store.MaxRequestIDBytes)
	}
	return nil
}
