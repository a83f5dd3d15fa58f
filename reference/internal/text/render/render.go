// Package render says what a fetcher asks of a browser, and links none.
package render

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/net/html"
)

// A Browser runs the scripts of pages. It is safe for concurrent use.
type Browser interface {
	// Render shows page as if it had come from url, and gets all else through load,
	// which it does not call after it has returned. Its error never quotes the page.
	Render(ctx context.Context, url string, page Response, load Loader) (Rendered, error)
	// Close waits for the pages that are being rendered, and ends the browser's processes.
	Close()
}

// A Loader answers one request of a page, and follows no redirect. It is called from many goroutines.
type Loader func(context.Context, Request) (Response, error)

// A Request is what a page asks for.
type Request struct {
	Method, URL string
	// Header has Origin and Referer, where the browser would send them, and nothing else.
	Header http.Header
}

// A Response is an origin's answer, with its content coding removed.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Rendered is a page after its scripts have run.
type Rendered struct {
	// HTML is in UTF-8, and has no code.
	HTML []byte
	// Unanswered counts the page's requests that were refused, failed or came past a limit.
	Unanswered int
}

// HasScripts reports whether a response is HTML with a script element that a browser would run.
func HasScripts(r Response) bool {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "text/html" && mediaType != "application/xhtml+xml" {
		return false
	}
	tokens := html.NewTokenizer(bytes.NewReader(r.Body))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		if name, _ := tokens.TagName(); string(name) == "script" && holdsCode(tokens) {
			return true
		}
	}
	return false
}

// holdsCode tells a script element from one that holds data, such as JSON-LD.
func holdsCode(script *html.Tokenizer) bool {
	for more := true; more; {
		var name, value []byte
		if name, value, more = script.TagAttr(); string(name) == "type" {
			kind := strings.ToLower(strings.TrimSpace(string(value)))
			return kind == "" || kind == "module" || strings.HasSuffix(kind, "script")
		}
	}
	return true
}
