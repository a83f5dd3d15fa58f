package target

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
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

	mu sync.Mutex
	// stages holds one for each proxy URL or, if Shared, one in all.
	stages map[string]*stage
}

// surround prepares for programs that use one fake web.
func (l *Launcher) surround(proxy, caPEM string) (surroundings, error) {
	s, err := newSurroundings(proxy, caPEM)
	if l == nil || err != nil {
		return s, err
	}
	if s.stage, err = l.stageFor(proxy); err != nil {
		s.remove()
		return s, err
	}
	s.stage.states.Store(s.stateDir(), true)
	s.options.Clock = s.stage.clock
	if l.Intercept {
		s.options.Network = &privatenet.Config{ProxyFile: s.stage.proxyFile(), Folder: s.dir}
		if s.options.Network.Files, err = s.trustFiles(caPEM); err != nil {
			s.remove()
		}
	}
	return s, err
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
		if s, err = newStage(l.Clock, l.Intercept); err != nil {
			return nil, err
		}
		if l.stages == nil {
			l.stages = map[string]*stage{}
		}
		l.stages[key] = s
	}
	return s, s.leadTo(proxy)
}

// Close removes the temporary files. Call it when the programs have ended.
func (l *Launcher) Close() {
	for _, s := range l.stages {
		s.remove()
	}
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
	if !t.launcher.Clock || t.ownClock {
		return t.Target.Open(ctx, config)
	}
	if config.Now.Sub(s.Now()) <= time.Second {
		s.clock.Advance(config.Now) // so small a step is not worth waiting until the programs rest
	} else if err := s.setClock(ctx, config.Now); err != nil {
		return nil, err
	}
	instance, err := t.Target.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	return clocked{Instance: instance, stage: s}, nil
}

// ClockAt implements [ClockKeeper].
func (t *launched) ClockAt(proxy string) (ProgramClock, error) {
	if !t.launcher.Clock || t.ownClock {
		return nil, nil
	}
	return t.launcher.stageFor(proxy)
}
