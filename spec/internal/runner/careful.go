package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
)

const (
	carefulPlays = 3
	timedCalls   = 3
	// silenceFactor is how many times as long as its slowest plain call a held call must be silent.
	silenceFactor = 3
	leastSilence  = 1500 * time.Millisecond
)

// carefully plans a replay of a case that requires a pause between requests, after the clock was advanced for an
// unanswered call. That call may have been slow and not waiting, so the harness may have made the pause itself.
// The replay advances the clock only after a silence far longer than any plain call.
func (r *Runner) carefully(ctx context.Context, last take) (again *take, doubt string, err error) {
	for last.careful < carefulPlays {
		last.careful++
		silence := leastSilence
		for range timedCalls {
			took, err := r.timePlainCall(ctx)
			if err != nil {
				return nil, "", err
			}
			silence = max(silence, silenceFactor*took)
		}
		if silence <= mostSilence {
			last.tempo = play.Tempo{Timeout: patient.Timeout, Grace: silence, AtEdge: silence}
			return &last, "", nil
		}
	}
	return nil, tooSlowToTell, nil
}

// timePlainCall times the first call of a new instance, which nothing asks to wait.
func (r *Runner) timePlainCall(ctx context.Context) (time.Duration, error) {
	s, err := r.Open(ctx, nil)
	if err != nil {
		return 0, err
	}
	origin, began := "http://"+r.NewHost(), s.Stopwatch()
	if err = s.Web().Serve(origin+"/robots.txt", fakeweb.Text("")); err == nil {
		_, err = s.Fetch(ctx, origin+"/")
	}
	return s.Stopwatch().Sub(began), cmp.Or(err, s.Close(ctx))
}
