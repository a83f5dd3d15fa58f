package trust

import (
	"maps"
	"net/http"
	"net/url"
	"time"
)

// revalidation keeps pages and asks whether they changed, in the profiles that call revalidate.
type revalidation struct {
	pages table[*answer]

	pageKey    func(*url.URL) string
	keeps      func(*answer) bool
	conditions func(kept http.Header) map[string]string
	unchanged  func(kept, notModified *answer) *answer
}

func (f *fetcher) buildRevalidation() {
	f.pageKey = (*url.URL).String
	f.keeps = func(a *answer) bool { return a.status == http.StatusOK }
	f.conditions = func(kept http.Header) map[string]string {
		if tag := kept.Get("ETag"); tag != "" {
			return map[string]string{"If-None-Match": tag}
		}
		return ifModifiedSince(kept)
	}
	f.unchanged = func(kept, notModified *answer) *answer {
		updated := *kept
		updated.header = kept.header.Clone()
		maps.Copy(updated.header, notModified.header)
		return &updated
	}
}

func ifModifiedSince(kept http.Header) map[string]string {
	date := kept.Get("Last-Modified")
	_, httpErr := http.ParseTime(date)
	// Google's own example has a day of one digit.
	_, googleErr := time.Parse("Mon, 2 Jan 2006 15:04:05 GMT", date)
	if httpErr != nil && googleErr != nil {
		return nil
	}
	return map[string]string{"If-Modified-Since": date}
}

func (f *fetcher) revalidate() {
	get := f.getPage
	f.getPage = func(h hop) (*answer, error) {
		kept := f.pages.get(f.pageKey(h.url))
		if kept != nil {
			h.header = f.conditions(kept.header)
		}
		a, err := get(h)
		switch {
		case err != nil:
		case kept != nil && a.status == http.StatusNotModified:
			a = f.unchanged(kept, a)
			f.pages.set(f.pageKey(h.url), a)
		case f.keeps(a):
			f.pages.set(f.pageKey(h.url), a)
		}
		return a, err
	}
}
