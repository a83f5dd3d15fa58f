package runner

import (
	"fmt"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// judgeCase finds every check of a case that does not hold in its whole transcript.
func judgeCase(c *scenario.Case, t Transcript) *judge {
	j := &judge{scenario: c, transcript: t, log: t.Requests()}
	for i, step := range c.Steps {
		for n, call := range step.Calls {
			j.blame = Mismatch{Step: i, Position: call.Position, Rules: step.Rules, Call: n + 1}
			j.call(i, call, t.Steps[i].Replies[n])
		}
		j.blame = Mismatch{Step: i, Position: step.Position, Rules: step.Rules}
		j.traffic(step.Traffic, [][]Request{t.Steps[i].Requests})
	}
	stretches := [][]Request{t.Opening}
	for _, step := range t.Steps {
		stretches = append(stretches, step.Requests)
	}
	j.blame = Mismatch{Step: Throughout, Position: c.Position, Rules: c.Rules}
	j.traffic(c.Throughout, stretches)
	return j
}

type judge struct {
	scenario   *scenario.Case
	transcript Transcript
	log        []Request
	// blame is where the checks now being made stand.
	blame      Mismatch
	mismatches []Mismatch
	// doubtful is set if a gap was long enough only by the benefit of the doubt.
	doubtful bool
}

func (j *judge) mismatch(expected, actualFormat string, args ...any) {
	m := j.blame
	m.Suspects = j.scenario.Suspects
	m.Expected, m.Actual = expected, clip(fmt.Sprintf(actualFormat, args...), keptRunes)
	j.mismatches = append(j.mismatches, m)
}

// wrongRequests notes a mismatch that these requests are to blame for, and no reply.
func (j *judge) wrongRequests(requests []Request, expected, actualFormat string, args ...any) {
	j.mismatch(expected, actualFormat, args...)
	m := &j.mismatches[len(j.mismatches)-1]
	m.Call = 0
	for _, r := range requests {
		m.Requests = append(m.Requests, r.Index)
	}
}

func (j *judge) wrongRequest(r Request, expected, actualFormat string, args ...any) {
	j.wrongRequests([]Request{r}, expected, actualFormat, args...)
}
