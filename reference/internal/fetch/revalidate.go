package fetch

import (
	"maps"
	"net/http"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/nodionbot/conformance/reference/internal/store"
	"github.com/nodionbot/conformance/reference/internal/wire"
)

const maxKeptBytes = 32 << 20

// keptPages holds pages that have a validator, by URL, so that an unchanged one is not sent again.
type keptPages struct {
	pages *otter.Cache[string, wire.Response]
}

func newKeptPages() *keptPages {
	return &keptPages{store.NewBounded(maxKeptBytes, responseSize)}
}

func responseSize(resp wire.Response) int {
	const fieldOverhead = 128
	size := cap(resp.Body)
	for name, values := range resp.Header {
		for _, value := range values {
			size += fieldOverhead + len(name) + len(value)
		}
	}
	return size
}

// get returns the copy of url, or the zero Response. A nil k keeps nothing.
func (k *keptPages) get(url string) wire.Response {
	if k == nil {
		return wire.Response{}
	}
	kept, _ := k.pages.GetIfPresent(url)
	return kept
}

// update takes the answer to a request that was conditional on kept, and returns the page as it is now.
func (k *keptPages) update(url string, kept, answer wire.Response) wire.Response {
	if answer.BodyErr != nil || isOutage(answer.Status) {
		return answer
	}
	if answer.Status == http.StatusNotModified && kept.Status != 0 {
		kept.Header = kept.Header.Clone()
		maps.Copy(kept.Header, answer.Header)
		answer = kept
	}
	if answer.Status == http.StatusOK && condition(answer.Header) != nil {
		k.pages.Set(url, answer)
	} else {
		k.pages.Invalidate(url)
	}
	return answer
}

// condition returns the request header that revalidates a response, or nil if none can.
func condition(response http.Header) http.Header {
	if response == nil {
		return nil
	}
	if etag := response.Get("ETag"); etag != "" {
		return http.Header{"If-None-Match": {etag}}
	}
	if modified := response.Get("Last-Modified"); isDate(modified) {
		return http.Header{"If-Modified-Since": {modified}}
	}
	return nil
}

// isDate accepts HTTP's dates, and the one-digit day of Google's own example.
func isDate(value string) bool {
	_, err := http.ParseTime(value)
	if err != nil {
		_, err = time.Parse("Mon, 2 Jan 2006 15:04:05 MST", value)
	}
	return err == nil
}
