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
)

const (
	pollEvery = 20 * time.Millisecond
	// A program's connections close a moment before its end is known.
	deathNotice = 500 * time.Millisecond
	// closeWithin is how long a port may stay open after its program was killed.
	closeWithin = 5 * time.Second
)

// A Script is a command line for the system's shell.
type Script struct {
	Line string
	// Dir is where it runs; empty means the harness's own folder.
	Dir string
}

// A server is a running script that must stay in the foreground.
type server struct {
	// name is what errors call it, since its command line may hold a secret.
	name string
	// address is the HOST:PORT at which it will listen, if that is known.
	address string
	process *process.Process
}

func addressOf(u *url.URL) string { return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)) }

// serve starts a server, and does not wait for it.
func (s surroundings) serve(ctx context.Context, name, address string, script Script, env []string) (*server, error) {
	started := &server{name: name, address: address}
	if address != "" && started.connect(ctx) == nil {
		return nil, fmt.Errorf("something already answers at %s, and would be judged instead of %s; stop it, or choose another port", address, name)
	}
	var err error
	if started.process, err = s.startShell(script, env, address); err != nil {
		return nil, fmt.Errorf("%s cannot be run: %w", name, err)
	}
	return started, nil
}

// await calls ready until that succeeds.
func (s *server) await(ctx context.Context, timeout time.Duration, ready func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	lastTry := errors.New("no reply")
	for {
		// Any error may pass: a container's port opens before the program in it does.
		if err := ready(limited); err == nil {
			return nil
		} else if limited.Err() == nil {
			lastTry = err
		}
		select {
		case <-time.After(pollEvery):
		case <-s.process.Done():
			return fmt.Errorf("the target never answered at %s", s.address)
		case <-limited.Done():
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the target did not answer within %s (--start-timeout); the last try: %w", timeout, lastTry))
		}
	}
}

func (s *server) connect(ctx context.Context) error {
	dialer := net.Dialer{Timeout: 2 * time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", s.address)
	if err == nil {
		conn.Close()
	}
	return err
}

func (s *server) ended() bool {
	select {
	case <-s.process.Done():
		return true
	default:
		return false
	}
}

// stop ends the script, and waits until its port is free.
func (s *server) stop() {
	s.process.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), closeWithin)
	defer cancel()
	for s.address != "" && s.connect(ctx) == nil {
		time.Sleep(pollEvery)
	}
}

// explain adds to an error what became of the script, and its last output.
func (s *server) explain(ctx context.Context, err error) error {
	if _, explained := errors.AsType[*LogError](err); err == nil || explained || ctx.Err() != nil {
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
	return &LogError{Err: fmt.Errorf("%w\nAt that time, %s %s", err, s.name, fate), Log: s.process.Output()}
}

// An AdapterServer runs the script that serves an [Adapter]. It can be started
// again after Stop. The caller must call Stop.
type AdapterServer struct {
	Script Script
	// Timeout is how long it may take until it answers.
	Timeout  time.Duration
	Launcher *Launcher

	surroundings surroundings
	running      *server
}

// Start runs the script, and waits until the adapter answers.
func (s *AdapterServer) Start(ctx context.Context, a *Adapter) (err error) {
	var env []string // the harness's own, since each instance names its proxy and CA
	if s.Launcher != nil {
		if s.surroundings, err = s.Launcher.surround("", s.Launcher.CAPEM); err != nil {
			return err
		}
		if s.Launcher.Intercept {
			env = s.surroundings.environment()
		}
	}
	if s.running, err = s.surroundings.serve(ctx, "the start command", addressOf(a.url), s.Script, env); err != nil {
		return err
	}
	return s.Explain(ctx, s.running.await(ctx, s.Timeout, func(ctx context.Context) error {
		_, err := a.Describe(ctx)
		return err
	}))
}

// Stop ends the script, and removes its files.
func (s *AdapterServer) Stop() {
	if s.running != nil {
		s.running.stop()
	}
	s.surroundings.remove()
	s.running, s.surroundings = nil, surroundings{}
}

// Explain adds to an error what became of the script, and its last output. Call it before Stop.
func (s *AdapterServer) Explain(ctx context.Context, err error) error {
	if s.running == nil {
		return err
	}
	return s.running.explain(ctx, err)
}
