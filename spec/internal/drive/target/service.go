package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	pollEvery = 50 * time.Millisecond
	// A program's connections close a moment before its end is known.
	deathNotice = 500 * time.Millisecond
	// closeWithin is how long a port may stay open after its program was killed.
	closeWithin = 5 * time.Second
)

// A Service is the shell command of --start, which serves an [Adapter] or an [HTTP]
// target. It can be started again after Stop. The caller must call Stop.
type Service struct {
	Command string
	// Timeout is how long it may take until it answers.
	Timeout  time.Duration
	Launcher *Launcher

	address      string
	surroundings surroundings
	// process is nil unless it is started.
	process *process.Process
}

// StartAdapter runs the command, and waits until the adapter answers.
func (s *Service) StartAdapter(ctx context.Context, a *Adapter) (err error) {
	var env []string // the harness's own, since each instance names its proxy and CA
	if s.Launcher != nil {
		if s.surroundings, err = s.Launcher.surround("", s.Launcher.CAPEM); err != nil {
			return err
		}
		if s.Launcher.Intercept {
			env = s.surroundings.environment()
		}
	}
	return s.start(ctx, a.url, s.Command, env, func(ctx context.Context) error {
		_, err := a.Describe(ctx)
		return err
	})
}

// startHTTP runs the command for one fake web, and waits until its port accepts connections.
func (s *Service) startHTTP(ctx context.Context, u *url.URL, config protocol.InstanceConfig) (err error) {
	if s.surroundings, err = s.Launcher.surround(config.Proxy, config.CAPEM); err != nil {
		return err
	}
	return s.start(ctx, u, s.surroundings.filler().Replace(s.Command), s.surroundings.environment(), s.connect)
}

func (s *Service) start(ctx context.Context, u *url.URL, line string, env []string, ready func(context.Context) error) (err error) {
	s.address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme))
	if s.connect(ctx) == nil {
		return fmt.Errorf("something already answers at %s, and would be judged instead of the --start command; stop it, or choose another port", s.address)
	}
	options := s.surroundings.options
	if options.Network != nil {
		options.Network.Service = s.address
	}
	if s.process, err = options.StartShell(line, env...); err != nil {
		return fmt.Errorf("--start: %w", err)
	}

	limited, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	lastTry := errors.New("no reply")
	for {
		// Any error may pass: a container's port opens before the program in it does.
		if err = ready(limited); err == nil {
			return nil
		} else if limited.Err() == nil {
			lastTry = err
		}
		select {
		case <-time.After(pollEvery):
		case <-s.process.Done():
			return fmt.Errorf("the target never answered at %s", withoutQuery(u))
		case <-limited.Done():
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the target did not answer within %s (--start-timeout); the last try: %w", s.Timeout, lastTry))
		}
	}
}

func (s *Service) connect(ctx context.Context) error {
	dialer := net.Dialer{Timeout: 2 * time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", s.address)
	if err == nil {
		conn.Close()
	}
	return err
}

// Stop ends the command, waits until its port is free, and removes its files.
func (s *Service) Stop() {
	if s.process != nil {
		s.process.Stop()
		ctx, cancel := context.WithTimeout(context.Background(), closeWithin)
		defer cancel()
		for s.connect(ctx) == nil {
			time.Sleep(pollEvery)
		}
	}
	s.surroundings.remove()
	s.process, s.surroundings = nil, surroundings{}
}

// Explain adds to an error of the target what became of the command, and its last
// output. Call it before Stop.
func (s *Service) Explain(ctx context.Context, err error) error {
	if err == nil || s.process == nil || ctx.Err() != nil {
		return err
	}
	fate := "was still running"
	select {
	case <-s.process.Done():
		fate = "ended with exit status 0, though it must stay in the foreground"
		if exit := s.process.Wait(); exit != nil {
			fate = fmt.Sprintf("ended (%v)", exit)
		}
	case <-time.After(deathNotice):
	}
	return WithLog(fmt.Errorf("%w\nThe --start command %s", err, fate), s.process.Output())
}
