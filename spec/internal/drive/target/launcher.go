package target

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A Launcher starts a target's programs under a mock clock, in a private network,
// or both. A nil Launcher starts them as they are. The caller must call Close.
type Launcher struct {
	Clock, Intercept bool
	// Shared says that one program serves every instance, which must then come one at a time.
	Shared bool
	// CAPEM is the CA that all fake webs will have. An adapter is started before them.
	CAPEM string
	// Throwaway keeps changes to files from lasting under the clock, but for those in the Writable folders.
	Throwaway throwaway.Method
	Writable  []string

	mu sync.Mutex
	// stages holds one for each proxy URL or, if Shared, one in all.
	stages map[string]*stage
}

// surround prepares for programs that use one fake web.
func (l *Launcher) surround(proxy, caPEM string) (surroundings, error) {
	if l == nil {
		return newSurroundings(proxy, caPEM, nil)
	}
	s, err := l.stageFor(proxy)
	if err != nil {
		return surroundings{}, err
	}
	return newSurroundings(proxy, caPEM, s)
}

// stageFor gives the stage of a fake web. The proxy URL is empty before there is one.
func (l *Launcher) stageFor(proxy string) (s *stage, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := proxy
	if l.Shared {
		key = ""
	}
	if s = l.stages[key]; s == nil {
		if s, err = newStage(l); err != nil {
			return nil, err
		}
		if l.stages == nil {
			l.stages = map[string]*stage{}
		}
		l.stages[key] = s
	}
	return s, s.leadTo(proxy)
}

// Close kills the programs that are left, and removes the temporary files.
func (l *Launcher) Close() {
	var removing sync.WaitGroup
	for _, s := range l.stages {
		removing.Go(s.remove)
	}
	removing.Wait()
}

// Hints name what the programs relied on, and what does not follow their clock.
func (l *Launcher) Hints() (hints []string) {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var outsiders []string
	lasting := ""
	for _, s := range l.stages {
		seen := s.Observed()
		outsiders = append(outsiders, slices.DeleteFunc(seen.Outsiders, func(peer string) bool { return strings.HasSuffix(peer, ":"+s.proxy.Port()) })...)
		lasting = max(lasting, seen.LastingFile)
	}
	const named = 3
	if outsiders = slices.Compact(slices.Sorted(slices.Values(outsiders))); outsiders != nil {
		hints = append(hints, "It connects to "+strings.Join(outsiders[:min(len(outsiders), named)], " and ")+", a program outside the mock clock. "+
			"What expires there, as keys in Redis do, goes by real time, and breaks the time windows. Let the harness start it, under `services` in a --config file.")
	}
	if lasting != "" {
		hints = append(hints, "It writes "+lasting+", in a folder of --writable. Such files get the real time, years behind the mock clock. "+
			"If it goes by the times of files, keep them in {state}.")
	}
	return hints
}

// Wrap adds the capability clock to a target whose programs l starts, if l moves their clocks.
func (l *Launcher) Wrap(t Target) Target {
	if l == nil {
		return t
	}
	return &launched{Target: t, launcher: l}
}

type launched struct {
	Target
	launcher *Launcher
	// ownClock is set by Describe, for an adapter that has the capability clock already.
	ownClock bool
}

func (t *launched) Describe(ctx context.Context) (Description, error) {
	d, err := t.Target.Describe(ctx)
	if err != nil {
		return d, err
	}
	t.ownClock = d.Has(scenario.NeedClock)
	if t.launcher.Shared {
		d.MaxInstances = 1
	}
	if t.launcher.Clock && !t.ownClock {
		d.Offers, d.ClockSlack = append(slices.Clone(d.Offers), scenario.NeedClock), clockSlack
	}
	return d, nil
}

func (t *launched) Open(ctx context.Context, config protocol.InstanceConfig) (Instance, error) {
	s, err := t.launcher.stageFor(config.Proxy)
	if err != nil {
		return nil, err
	}
	movesClock := t.launcher.Clock && !t.ownClock
	switch {
	case !movesClock:
	case config.Now.Sub(s.Now()) <= time.Second:
		s.Advance(config.Now) // so small a step is not worth waiting until the programs rest
	default:
		if err := s.setClock(ctx, config.Now); err != nil {
			return nil, err
		}
	}
	instance, err := t.Target.Open(ctx, config)
	if err != nil {
		return nil, s.blame(err)
	}
	return staged{Instance: instance, stage: s, movesClock: movesClock}, nil
}

// ClockAt implements [ClockKeeper].
func (t *launched) ClockAt(proxy string) (ProgramClock, error) {
	if !t.launcher.Clock || t.ownClock {
		return nil, nil
	}
	return t.launcher.stageFor(proxy)
}

// A staged instance is one whose programs have a supervisor. Whatever they
// answer counts only as long as that has not failed.
type staged struct {
	Instance
	stage      *stage
	movesClock bool
}

// blame returns the supervisor's failure, if there is one, instead of err, which is then only its effect.
func (s *stage) blame(err error) error { return cmp.Or(WithLog(s.Err(), LogOf(err)), err) }

func (i staged) SetClock(ctx context.Context, now time.Time) error {
	if i.movesClock {
		return i.stage.setClock(ctx, now)
	}
	return i.stage.blame(i.Instance.SetClock(ctx, now))
}

func (i staged) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	reply, err := i.Instance.Fetch(ctx, request)
	i.stage.stampFiles()
	return reply, i.stage.blame(err)
}

func (i staged) Batch(ctx context.Context, request protocol.BatchRequest) ([]Reply, error) {
	replies, err := i.Instance.Batch(ctx, request)
	i.stage.stampFiles()
	return replies, i.stage.blame(err)
}

func (i staged) Close(ctx context.Context) error { return i.stage.blame(i.Instance.Close(ctx)) }
