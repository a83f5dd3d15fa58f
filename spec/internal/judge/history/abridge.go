package history

import (
	"fmt"
	"slices"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// A run keeps its histories for the reports, so each must be small whatever the target does.
const (
	// KeptRequests is how many requests of a step an abridged history has.
	KeptRequests = 60
	keptRunes    = 600
)

// Abridged gives a copy that is fit for a report: small, and with no credential.
// mask is applied to all that the target said.
func (h History) Abridged(mask func(string) string) History {
	whole := h
	quoted := func(text string) string { return mask(Clip(text)) }
	h.Steps = slices.Clone(h.Steps)
	for i, step := range whole.Steps {
		requests := slices.Clone(step.Requests[:min(len(step.Requests), KeptRequests)])
		for n, r := range requests {
			requests[n].URL, requests[n].Header = mask(r.URL), whole.shownHeader(r.Header, mask)
			requests[n].RawTarget, requests[n].Wire = "", Wire{}
			requests[n].Response.Body = []byte(Clip(string(r.Response.Body[:min(len(r.Response.Body), 4*keptRunes+1)])))
		}
		calls := slices.Clone(step.Calls)
		for n, call := range calls {
			result := call.Reply.Result
			result.Text, result.Detail, result.URL, result.Reason = quoted(result.Text), quoted(result.Detail), quoted(result.URL), Clip(result.Reason)
			calls[n].Reply = target.Reply{Result: result}
		}
		h.Steps[i].Requests, h.Steps[i].Calls, h.Steps[i].Omitted = requests, calls, len(step.Requests)-len(requests)
	}
	return h
}

// Clip cuts a text to the length that a report shows.
func Clip[T ~string](text T) T {
	clipped := T(fmt.Sprintf("%.*s", keptRunes, text))
	if len(clipped) < len(text) {
		return clipped + "…"
	}
	return clipped
}
