package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// trialsAfterHang is how many calls' time a target has to answer again after a hang.
const trialsAfterHang = 3

// hangs lets a run go on after a case in which the target hung.
type hangs struct {
	// playing is read-locked by each case, and locked for a restart.
	playing sync.RWMutex
}

// runOrHang is [Runner.Run], but a hang gives a verdict and not an error, as long
// as the target still answers other calls.
func (r *Runner) runOrHang(ctx context.Context, c *scenario.Case) (Verdict, error) {
	r.hangs.playing.RLock()
	verdict, err := r.Run(ctx, c)
	r.hangs.playing.RUnlock()
	if !errors.Is(err, target.ErrHangs) {
		return verdict, err
	}
	if r.options.Restart != nil {
		r.hangs.playing.Lock()
		defer r.hangs.playing.Unlock()
	}
	// One case that freezes a program hangs those beside it, so each is played again, alone.
	if r.options.Restart != nil && r.Jobs() > 1 {
		if lost := r.revive(ctx); lost != nil {
			return Verdict{}, fmt.Errorf("%w\nAfter that, %w", err, lost)
		}
		if verdict, err = r.Run(ctx, c); !errors.Is(err, target.ErrHangs) {
			return verdict, err
		}
	}
	if lost := r.revive(ctx); lost != nil {
		return Verdict{}, fmt.Errorf("%w\nAfter that, %w", err, lost)
	}
	return Verdict{Case: c, Level: c.Level(r.options.Profile), Status: Skipped, Hung: true, SkipReason: describeHang(c, err)}, nil
}

// revive restarts the target where it can, and makes sure that it answers a plain call.
func (r *Runner) revive(ctx context.Context) (err error) {
	if r.options.Restart != nil && ctx.Err() == nil {
		if err := r.options.Restart(ctx); err != nil {
			return fmt.Errorf("in a restart: %w", err)
		}
	}
	for range trialsAfterHang {
		if _, err = r.try(ctx, "http", linkedPage); !errors.Is(err, target.ErrHangs) {
			break
		}
	}
	return err
}

// describeHang gives the error's first line, and the last that the target printed.
func describeHang(c *scenario.Case, err error) string {
	const keptLines = 3
	lines := strings.Split(strings.TrimPrefix(err.Error(), "in case "+c.ID+": "), "\n")
	return clip(strings.Join(slices.Delete(lines, 1, max(1, len(lines)-keptLines)), "\n"), keptRunes)
}
