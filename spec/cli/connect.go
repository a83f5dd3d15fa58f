package cli

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"slices"

	"github.com/nodionbot/conformance/fakeweb"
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
func (f *targetFlags) connect(ctx context.Context, p program, profile rule.Profile, strict bool, later *cleanups) (r *runner.Runner, err error) {
	options := runner.Options{Profile: profile, Strict: strict, Jobs: f.jobs, Listen: f.listen, Advertise: f.advertise, Crawl: f.crawl, Skip: f.skip}
	if options.CA, err = f.ca.load(); err != nil {
		return nil, err
	}
	if f.launch.clock || f.launch.intercept {
		if options.CA, err = f.makeLauncher(ctx, options.CA); err != nil {
			return nil, err
		}
		later.add(f.start.Launcher.Close)
	}
	t, err := f.open(ctx, p, later)
	if err != nil {
		return nil, err
	}
	if f.start.Command != "" { // an --exec command and an MCP server are stopped as they hang
		options.Restart = func(ctx context.Context) error {
			f.start.Stop()
			if adapter, ok := t.(*target.Adapter); ok {
				return f.start.StartAdapter(ctx, adapter)
			}
			return nil // the next Open starts it
		}
	}
	if r, err = runner.New(ctx, f.start.Launcher.Wrap(t), options); err != nil {
		return nil, f.explain(ctx, err)
	}
	later.add(r.Close)
	return r, nil
}

// makeLauncher prepares for --clock and --intercept. It returns the CA that all fake webs must use.
func (f *targetFlags) makeLauncher(ctx context.Context, ca *tls.Certificate) (*tls.Certificate, error) {
	err := f.launch.check(ctx)
	if err == nil && ca == nil {
		ca, err = fakeweb.NewCA()
	}
	if err != nil {
		return nil, err
	}
	f.start.Launcher = &target.Launcher{
		Clock: f.launch.clock, Intercept: f.launch.intercept, Shared: f.start.Command != "",
		CAPEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Certificate[0]})),
	}
	return ca, nil
}

func (f *targetFlags) open(ctx context.Context, p program, later *cleanups) (target.Target, error) {
	switch {
	case f.http.url != "":
		later.add(f.start.Stop)
		return f.http.open(&f.start, f.timeout)
	case f.command.exec != "" || f.command.mcp != "":
		return f.command.open(f.start.Launcher, f.timeout, later)
	}
	return f.openAdapter(ctx, p, later)
}

func (f *targetFlags) openAdapter(ctx context.Context, p program, later *cleanups) (adapter *target.Adapter, err error) {
	if f.url == "" {
		reference := p.newReference(p.version)
		later.add(reference.Close)
		adapter = target.ServeAdapter("reference", reference, f.timeout)
	} else if adapter, err = target.NewAdapter(f.url, f.timeout); err != nil {
		return nil, err
	}
	if f.launch.clock {
		adapter.DisableKeepAlives()
	}
	later.add(adapter.Close)
	if f.start.Command != "" {
		later.add(f.start.Stop)
		err = f.start.Explain(ctx, f.start.StartAdapter(ctx, adapter))
	}
	return adapter, err
}
