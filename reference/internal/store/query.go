package store

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"
)

// A Query selects entries of the request log.
type Query struct {
	// From and To bound Time, both inclusive.
	From, To time.Time
	// Domain, unless empty, is the normal form of the host or of a parent of it.
	Domain string
}

// Filter gives a durable store its SearchLog. scan yields, oldest first, the JSON
// of at least those rows that the query passed to it selects.
func (q Query) Filter(scan func(q Query, yield func(encoded string) bool) error) iter.Seq2[Entry, error] {
	q = q.retained()
	return func(yield func(Entry, error) bool) {
		wanted := true
		err := scan(q, func(encoded string) bool {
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

// retained hides the entries that have expired but are not yet deleted.
func (q Query) retained() Query {
	if oldest := time.Now().Add(-LogRetention); q.From.Before(oldest) {
		q.From = oldest
	}
	return q
}

func (q Query) matches(e Entry) bool {
	if e.Time.Before(q.From) || e.Time.After(q.To) {
		return false
	}
	return q.Domain == "" || strings.HasSuffix("."+e.Host(), "."+q.Domain)
}
