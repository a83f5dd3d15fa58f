package model

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
)

// A round is the judging of one step.
type round struct {
	*judge
	index int
	step  history.Step
	now   span
	// addresses holds the URL of each call.
	addresses []address
	sent      []*sent
	byURL     map[string][]*sent
	// wanted holds the URLs that the step's calls lead to, and hops those that its robots.txt files do.
	wanted map[string]*want
	hops   map[string]int
	// ledFrom holds, for each of those hops, the files whose redirects led to it.
	ledFrom map[string][]string
	// vague is set once a URL is so odd that the model cannot tell which request belongs to it.
	vague bool
	// before holds what an origin's site remembered at the start of the step, and reads what it learned in it.
	before map[string][]memory
	reads  map[string][]read
}

// A want is a page that calls lead to.
type want struct {
	// unmet counts the calls and redirects that have no request yet.
	unmet int
	// paths holds each way in which it was written.
	paths []string
	// direct is set if a call names it, and not only a redirect.
	direct bool
}

// A sent is a request with what it may have been sent for. It can have several roles,
// since the log does not say whether /robots.txt was read for a client or for a check.
type sent struct {
	history.Request
	answer http.Header
	// forPage is set if it may be a client's page or a hop to one.
	forPage bool
	// forRules is set if it may be a robots.txt, an opt-out's own file, or a hop to either.
	forRules bool
	// ownRead is set if it can only be a read for its own origin's check.
	ownRead bool
	// These are kept, since bodies can be long.
	read     *page.Page
	reserved *permission
}

func (j *judge) newRound(index int, step history.Step) *round {
	r := &round{
		judge: j, index: index, step: step, now: span{step.Began, step.Ended},
		byURL: map[string][]*sent{}, wanted: map[string]*want{}, hops: map[string]int{},
		before: map[string][]memory{}, reads: map[string][]read{}, ledFrom: map[string][]string{},
	}
	for _, call := range step.Calls {
		r.addresses = append(r.addresses, parseAddress("", call.URL))
	}
	for _, request := range step.Requests {
		s := &sent{Request: request, answer: page.Header(request.Request)}
		r.sent, r.byURL[s.URL] = append(r.sent, s), append(r.byURL[s.URL], s)
	}
	return r
}

func (s *sent) page() *page.Page {
	if s.read == nil {
		s.read = page.Read(s.Request.Request)
	}
	return s.read
}

func (s *sent) isBlock() bool { return s.Status != 0 && page.IsBlock(s.Status, s.answer) }

// isFTP marks a request that has no headers.
func (s *sent) isFTP() bool { return strings.HasPrefix(s.Proto, "FTP") }

// isBroken reports whether a client may take the answer for a network error: it
// broke off, or claims a compression that it does not have.
func (s *sent) isBroken() bool { return s.Fault != "" || s.answer.Get("Content-Encoding") != "" }

// patience is the longest wait for an answer that every fetcher sits out.
const patience = 2 * time.Second

// mayBeLost reports whether a fetcher may fail on an answer that did arrive whole: it came late,
// or after a 103. RFC 8297, section 3, warns of the latter, so to get past it is a SHOULD.
func (r *round) mayBeLost(s *sent) bool {
	return s.Held > patience || s.Response.Delivery == fakeweb.EarlyHints && !r.strict
}

// mayBeResent reports whether an HTTP client may send the request again at once.
func (s *sent) mayBeResent() bool {
	return s.Dropped() || s.Status == http.StatusMisdirectedRequest || s.Method == http.MethodHead
}

// previous gives the request for the same URL before this one in the step.
func (r *round) previous(s *sent) *sent {
	same := r.byURL[s.URL]
	if i := slices.Index(same, s); i > 0 {
		return same[i-1]
	}
	return nil
}

// A span is a moment that is only known to lie between two times, since the
// clock may move while a call is under way.
type span struct{ from, to time.Time }

// An age is the least and the most time that can have passed since a moment.
type age struct{ least, most time.Duration }

func (r *round) since(then span) age {
	slack := r.history.ClockSlack
	return age{r.now.from.Sub(then.to) - slack, r.now.to.Sub(then.from) + slack}
}
