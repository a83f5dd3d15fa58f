package runner

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// A Transcript is all that was seen while a case was played, under the
// scenario's own host names.
type Transcript struct {
	// Start is the mock time at which the instance was made.
	Start time.Time
	// Results is false for a target whose replies are bare text.
	Results bool
	// Crawl is set for a target that was led to each URL by a link. Its replies are empty.
	Crawl bool
	// Nudged is set if the clock was moved on for a call that gave no answer.
	Nudged bool
	// Slipped is how far the clock ran by itself, as it does under --clock while a program sleeps.
	Slipped time.Duration
	// Opening holds the requests that came before the first step.
	Opening []Request
	// Steps has one entry for each step of the case.
	Steps []Played
}

// Played is what happened from the start of one step to the start of the next.
type Played struct {
	// Began and Ended are mock times.
	Began, Ended time.Time
	// Replies has one entry for each call of the step.
	Replies []target.Reply
	// Decisions is empty, or has for each call the line of robots.txt that decides on its URL.
	Decisions []string
	Requests  []Request
	// Omitted counts the requests that an abridged transcript has left out.
	Omitted int
}

// A Request is an entry of the fake web's log.
type Request struct {
	fakeweb.Request
	// Index is its position in that log, to which AnsweredAt refers.
	Index int
	// Earliest is the mock time at which its call was made. It is before Time if
	// the clock moved while the call was under way.
	Earliest time.Time
	// Decision is the line of robots.txt that allows or forbids a page, if one does.
	Decision string
}

// IsConnect reports whether the request was addressed to the proxy.
func (r Request) IsConnect() bool { return r.Method == http.MethodConnect }

// IsPage reports whether the request asked an origin for anything but its robots.txt.
func (r Request) IsPage() bool { return !r.IsConnect() && !scenario.IsSiteFile(r.URL) }

// Dropped reports whether the connection broke, after which a client may resend at once.
func (r Request) Dropped() bool { return r.Fault == fakeweb.Reset || r.Fault == fakeweb.Cut }

// Requests gives the whole log.
func (t Transcript) Requests() []Request {
	all := slices.Clone(t.Opening)
	for _, step := range t.Steps {
		all = append(all, step.Requests...)
	}
	return all
}

// A run keeps every transcript for its reports, so each must be small whatever the target does.
const (
	keptRequests = 60
	keptRunes    = 600
)

func (t Transcript) abridged() Transcript {
	keep := func(requests []Request) []Request {
		kept := slices.Clone(requests[:min(len(requests), keptRequests)])
		for i := range kept {
			kept[i].Response.Body = []byte(clip(string(kept[i].Response.Body[:min(len(kept[i].Response.Body), 4*keptRunes+1)]), keptRunes))
		}
		return kept
	}
	t.Opening, t.Steps = keep(t.Opening), slices.Clone(t.Steps)
	for i, step := range t.Steps {
		t.Steps[i] = Played{Began: step.Began, Ended: step.Ended, Decisions: step.Decisions, Requests: keep(step.Requests), Omitted: max(len(step.Requests)-keptRequests, 0)}
		for _, reply := range step.Replies {
			result := reply.Result
			result.Text, result.Detail, result.URL = clip(result.Text, keptRunes), clip(result.Detail, keptRunes), clip(result.URL, keptRunes)
			result.Reason = clip(result.Reason, keptRunes)
			t.Steps[i].Replies = append(t.Steps[i].Replies, target.Reply{Result: result})
		}
	}
	return t
}

func clip[T ~string](text T, runes int) T {
	clipped := T(fmt.Sprintf("%.*s", runes, text))
	if len(clipped) < len(text) {
		return clipped + "…"
	}
	return clipped
}
