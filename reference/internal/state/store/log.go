package store

import (
	"context"
	"iter"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// LogRetention is how long after its Time an Entry can be found.
const LogRetention = 30 * 24 * time.Hour

// MaxRequestIDBytes is how much of a RequestID is stored.
const MaxRequestIDBytes = 256

const (
	maxURLBytes    = 16 << 10
	maxDetailBytes = 512
)

// A Kind says why a request was made.
type Kind string

const (
	// KindPage is a client's URL, or a hop of its redirects.
	KindPage Kind = "page"
	// KindRobots is a read of robots.txt, or a hop of its redirects.
	KindRobots Kind = "robots"
	// KindResource is a request that a page made while it was rendered.
	KindResource Kind = "resource"
	// KindAudit is any request of an audit. The robots.txt that it reads is not used for any other fetch.
	KindAudit Kind = "audit"
)

// Pending is the Outcome of a request whose end is not known: it is in flight, or
// its process died.
const Pending = "pending"

// An Entry is one request: sent, or stopped by a rule. It holds no page content.
type Entry struct {
	// Time is when the request was sent or stopped.
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	URL  string    `json:"url"`
	// Via is the URL that led here, if any: the redirect before this hop, or the
	// page for which robots.txt was read or a resource was loaded.
	Via string `json:"via,omitempty"`
	// Sent says that the origin may have seen the request.
	Sent bool `json:"sent"`
	// Status is the origin's, 0 without an answer.
	Status int `json:"status,omitempty"`
	// Outcome is a result's outcome, Pending, "redirected" for a hop that led on, or
	// "read", "missing" or "unreachable" for the last hop of a robots.txt.
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"`
	// Rule is the id of the rule that decided, such as "match.longest".
	Rule string `json:"rule,omitempty"`
	// Detail explains the decision, such as by the robots.txt line.
	Detail string `json:"detail,omitempty"`
	// RequestID is the client's name for the call that caused the request, if it gave one.
	RequestID string `json:"request_id,omitempty"`

	// pending is what BeginLog stored for this entry.
	pending *Row
}

func (e Entry) asPending() Entry {
	e.Sent, e.Outcome, e.pending = true, Pending, nil
	return e
}

// A Recorder writes a fetcher's requests to the log.
type Recorder interface {
	// BeginLog stores entry as Pending, and marks it so that AppendLog replaces what
	// was stored. After an error, which wraps ErrUnavailable, the request must not be sent.
	BeginLog(entry *Entry) error
	// AppendLog stores entry, without any URL credentials. It waits for that, unless other
	// requests are in flight: the write then follows within milliseconds. If the store
	// fails, the entry waits in memory and LogReady says so.
	AppendLog(entry Entry)
}

// Log is the request log, for its operator.
type Log interface {
	// ImportLog stores entries from elsewhere.
	ImportLog(entries []Entry) error
	// SearchLog yields the entries that match, oldest first.
	SearchLog(ctx context.Context, query Query) iter.Seq2[Entry, error]
}

// Host returns the host of e.URL without port or trailing dot, if it has one.
func (e Entry) Host() string {
	// Only the authority is parsed: browsers send paths that net/url rejects.
	_, rest, _ := strings.Cut(e.URL, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return strings.TrimRight((&url.URL{Host: authority}).Hostname(), ".")
}

// Scrubbed returns e as it may be stored: without URL credentials, and of bounded size.
func (e Entry) Scrubbed() Entry {
	for _, field := range []*string{&e.URL, &e.Via} {
		if clean := withoutCredentials(*field); clean != *field {
			e.Detail = strings.ReplaceAll(e.Detail, *field, clean)
			*field = clean
		}
		*field = clip(*field, maxURLBytes)
	}
	if strings.Contains(e.Detail, "@") {
		e.Detail = credentialsInText.ReplaceAllString(e.Detail, "//")
	}
	e.Detail, e.RequestID = clip(e.Detail, maxDetailBytes), clip(e.RequestID, MaxRequestIDBytes)
	e.Time, e.pending = e.Time.UTC(), nil
	return e
}

var (
	credentialsInText = regexp.MustCompile(`//[^/\s]*@`)
	plainAuthority    = regexp.MustCompile(`^https?://(\[[0-9a-f:.]+\]|[^/\\@:]+)(:\d+)?/`)
	scheme            = regexp.MustCompile(`^(?i:https?)://`)
)

// withoutCredentials removes the user name and password from a URL. In text that is no valid URL, a password may
// hold any character, so everything before the last @ is removed.
func withoutCredentials(rawURL string) string {
	at := strings.LastIndexByte(rawURL, '@')
	if at < 0 || plainAuthority.MatchString(rawURL) {
		return rawURL
	}
	return scheme.FindString(rawURL) + rawURL[at+1:]
}

func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
