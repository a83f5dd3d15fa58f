package cli

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// cleanups are run last first.
type cleanups []func()

func (c *cleanups) add(cleanup func()) { *c = append(*c, cleanup) }

func (c *cleanups) run() {
	for _, cleanup := range slices.Backward(*c) {
		cleanup()
	}
}

// connect reaches the target and starts the fake webs. The caller must run later
// even after an error.
func (f *targetFlags) connect(ctx context.Context, p program, profile rule.Profile, later *cleanups) (r *runner.Runner, err error) {
	options := runner.Options{
		Options: play.Options{Profile: profile, Jobs: f.jobs, Listen: f.listen, Advertise: f.advertise, Crawl: f.crawl},
		Skip:    f.skip, Secrets: p.secrets,
	}
	options.Public, options.Wait, options.Budget, options.Rate = f.hosted.public, f.hosted.wait, f.hosted.budget, f.hosted.rateFor(f.address())
	options.Retold, options.Notify = f.hosted.retold, f.notify
	if profile.Paces && !f.launch.clock { // in real time, a call may be held for a whole pause
		if f.timeout += f.hosted.wait; f.service != nil {
			f.service.Timeout = f.timeout
		}
	}
	if options.CA, err = f.ca.load(); err != nil {
		return nil, err
	}
	if f.launch.clock || f.launch.intercept {
		if options.CA, err = f.makeLauncher(ctx, options.CA); err != nil {
			return nil, err
		}
		later.add(f.launcher.Close)
	}
	t, restart, err := f.open(ctx, p, profile, later)
	if err != nil {
		return nil, err
	}
	options.Restart = restart
	if r, err = runner.New(ctx, f.launcher.Wrap(t), options); err != nil {
		return nil, f.explain(ctx, err)
	}
	later.add(r.Close)
	return r, nil
}

// makeLauncher prepares for --clock and --intercept. It returns the CA that all fake webs must use.
func (f *targetFlags) makeLauncher(ctx context.Context, ca *tls.Certificate) (*tls.Certificate, error) {
	launcher, err := f.launch.launcher(ctx)
	if err == nil && ca == nil {
		ca, err = fakeweb.NewCA()
	}
	if err != nil {
		return nil, err
	}
	launcher.Shared, launcher.CAPEM = f.url != "", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Certificate[0]}))
	f.launcher = launcher
	return ca, nil
}

// open gives the target and, for an adapter that the harness starts, the function
// that starts it anew after a hang. The other targets do that by themselves.
func (f *targetFlags) open(ctx context.Context, p program, profile rule.Profile, later *cleanups) (t target.Target, restart func(context.Context) error, err error) {
	switch {
	case f.service != nil:
		f.service.Launcher = f.launcher
		service := target.NewService(*f.service)
		f.start.running = service
		later.add(service.Close)
		return service, nil, nil
	case target.IsURL(f.command.mcp):
		t, err = f.openRemoteMCP(later)
		return t, nil, err
	case f.command.exec != "" || f.command.mcp != "":
		f.command.mcpOptions.NoProxy = f.hosted.public != nil
		t, err = f.command.open(&f.config, f.launcher, f.timeout, later)
		return t, nil, err
	}
	return f.openAdapter(ctx, p, profile, later)
}

func (f *targetFlags) openRemoteMCP(later *cleanups) (target.Target, error) {
	header, err := f.http.header()
	if err != nil {
		return nil, err
	}
	f.command.mcpOptions.Timeout = f.timeout
	server, err := target.NewRemoteMCP(strings.TrimSpace(f.command.mcp), header, f.command.mcpOptions)
	if err != nil {
		return nil, fmt.Errorf("--mcp: %w", err)
	}
	later.add(server.Close)
	return server, nil
}

func (f *targetFlags) openAdapter(ctx context.Context, p program, profile rule.Profile, later *cleanups) (adapter *target.Adapter, restart func(context.Context) error, err error) {
	if f.url == "" {
		reference := p.newReference(p.version)
		later.add(reference.Close)
		if err := f.giveSigningKey(reference, profile.Policy); err != nil {
			return nil, nil, err
		}
		adapter = target.ServeAdapter("reference", reference, f.timeout)
	} else if adapter, err = target.NewAdapter(f.url, f.timeout); err != nil {
		return nil, nil, err
	}
	if f.launch.clock {
		adapter.DisableKeepAlives()
	}
	later.add(adapter.Close)
	if f.start.Command != "" {
		restart, err = f.start.serveAdapter(ctx, f.config.script("start", f.start.Command), f.launcher, adapter, later)
	}
	return adapter, restart, err
}
