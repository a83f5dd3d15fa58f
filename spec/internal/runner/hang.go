package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// trialsAfterHang is the time that a target has to answer again after a hang, as a multiple of the
// timeout of one call.
const trialsAfterHang = 3

// Try gives the trial of one case: it says why the case is not played, or plays it. A hang
// is no error as long as the target still answers other calls. After an error the run cannot go on.
func (r *Runner) Try(ctx context.Context, c *scenario.Case) (outcome.Trial, error) {
	trial := outcome.Trial{Case: c, Why: r.whyNotPlayed(c)}
	if trial.Why.Reason != "" || c.Class == scenario.Model {
		return trial, nil
	}
	began := time.Now()
	r.playing.RLock()
	err := r.attemptUntilSound(ctx, &trial, false)
	r.playing.RUnlock()
	if errors.Is(err, target.ErrHangs) && ctx.Err() == nil {
		err = r.afterHang(ctx, &trial, err)
	}
	if why := whyCutShort(err, trial); why.Reason != "" {
		if err = nil; trial.Why.Reason != outcome.Hung {
			trial.Why = why
		}
	}
	if trial.Duration = time.Since(began); err == nil {
		return trial, nil
	}
	trial.Why.Reason = cmp.Or(trial.Why.Reason, outcome.Unplayed)
	return trial, fmt.Errorf("in case %s: %w", c.ID, err)
}

// afterHang has the target alone, so that no other case that hangs can keep it from answering.
func (r *Runner) afterHang(ctx context.Context, trial *outcome.Trial, hang error) error {
	r.playing.Lock()
	defer r.playing.Unlock()
	lost := r.revive(ctx)
	// One case that freezes a program hangs those beside it, so each is played again, alone.
	if lost == nil && r.options.Restart != nil && r.Jobs() > 1 {
		if hang = r.attemptUntilSound(ctx, trial, true); !errors.Is(hang, target.ErrHangs) {
			return hang
		}
		lost = r.revive(ctx)
	}
	mask := r.options.Secrets.Mask
	trial.Why = outcome.Why{Reason: outcome.Hung, Detail: history.Clip(mask(hang.Error())), Log: mask(target.LogOf(hang))}
	if lost != nil {
		return fmt.Errorf("%w\nAfter that, %w", hang, lost)
	}
	return nil
}

// revive restarts the target where it can, and makes sure that it answers a plain call.
func (r *Runner) revive(ctx context.Context) (err error) {
	if r.options.Restart != nil && ctx.Err() == nil {
		if err := r.options.Restart(ctx); err != nil {
			return fmt.Errorf("in a restart: %w", err)
		}
	}
	for range trialsAfterHang {
		if _, err = r.tryFetch(ctx, "http", linkedPage); !errors.Is(err, target.ErrHangs) {
			break
		}
	}
	return err
}
