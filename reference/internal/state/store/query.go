package store

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// EndOfTime is the To of a Query with no upper bound, which also finds entries dated by a clock that
// was far ahead.
var EndOfTime = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)

// A Query selects entries of the request log.
type Query struct {
	// From and To bound Time, both inclusive.
	From, To time.Time
	// Domain, unless empty, is the normal form of the host or of a parent of it.
	Domain string
	// Path, unless empty, is the URL's whole path, as SplitTarget gives it.
	Path string
}

// SplitTarget parts a path from its query. It unescapes both, as servers log them either way.
func SplitTarget(target string) (path, query string) {
	path, query, _ = strings.Cut(target, "?")
	return unescape(path), unescape(query)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var plainText = regexp.MustCompile(`^[\w/.~-]*`)

// PlainPart returns the start of q.Path that needs no escaping. A store can skip the
// entries whose JSON holds neither this text nor a % without decoding them.
func (q Query) PlainPart() string { return plainText.FindString(q.Path) }

// mayMatch is a quick test on an entry's JSON, which saves decoding most entries with another path.
func (q Query) mayMatch(encoded string) bool {
	if q.Path == "" {
		return true
	}
	_, rest, _ := strings.Cut(encoded, `"url":"`)
	rawURL, _, _ := strings.Cut(rest, `"`)
	rawURL, _, _ = strings.Cut(rawURL, "?")
	return strings.Contains(rawURL, `\`) || pathOf(rawURL) == q.Path
}

func pathOf(rawURL string) string {
	_, rest, _ := strings.Cut(rawURL, "://")
	path, _ := SplitTarget(rest[max(0, strings.IndexByte(rest, '/')):])
	return path
}

// Filter implements SearchLog for a durable store. scan must yield, oldest first, the JSON of every row that its
// query selects. It may yield more, which Filter drops.
func (q Query) Filter(scan func(q Query, yield func(encoded string) bool) error) iter.Seq2[Entry, error] {
	// Entries that have expired may not be deleted yet.
	if oldest := time.Now().Add(-LogRetention); q.From.Before(oldest) {
		q.From = oldest
	}
	return func(yield func(Entry, error) bool) {
		wanted := true
		err := scan(q, func(encoded string) bool {
			if !q.mayMatch(encoded) {
				return true
			}
			var entry Entry
			if err := json.Unmarshal([]byte(encoded), &entry); err != nil {
				wanted = yield(Entry{}, fmt.Errorf("a damaged request log entry: %w", err))
			} else if q.matches(entry) {
				wanted = yield(entry, nil)
			}
			return wanted
		})
		if err != nil && wanted {
			yield(Entry{}, err)
		}
	}
}

func (q Query) matches(e Entry) bool {
	if e.Time.Before(q.From) || e.Time.After(q.To) || q.Path != "" && pathOf(e.URL) != q.Path {
		return false
	}
	return q.Domain == "" || strings.HasSuffix("."+e.Host(), "."+q.Domain)
}
