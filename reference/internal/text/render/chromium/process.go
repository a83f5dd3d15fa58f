package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"
)

const startTimeout = 30 * time.Second

var errSlowStart = fmt.Errorf("it was not ready after %s", startTimeout)

// offlineFlags leave Chromium no way out for what is not intercepted, such as a
// WebSocket, a preconnect or WebRTC. The resolver's rule covers IP addresses too.
var offlineFlags = map[string]any{
	"host-resolver-rules":             "MAP * ~NOTFOUND",
	"no-proxy-server":                 true,
	"webrtc-ip-handling-policy":       "disable_non_proxied_udp",
	"force-webrtc-ip-handling-policy": "disable_non_proxied_udp", // the same, to the headless shell
	"disable-quic":                    true,
	"disable-background-networking":   true,
	"disable-component-update":        true,
	"disable-sync":                    true,
	"no-pings":                        true,
}

// leanFlags leave out what reading a page's words does not need.
var leanFlags = map[string]any{
	"blink-settings": "imagesEnabled=false,defaultTextEncodingName=utf-8",
	"password-store": "basic",
	"disable-features": "Translate,MediaRouter,OptimizationHints,SpareRendererForSitePerProcess,WebRtcHideLocalIpsWithMdns," +
		"InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,PreloadTopChromeWebUI", // its own toolbar would take a process
	// Site isolation is off: a process holds one page at a time and no secret, and frames must be in the page's
	// process to share its virtual clock.
	"disable-site-isolation-trials":                      true,
	"disable-gpu":                                        true,
	"disable-software-rasterizer":                        true,
	"disable-breakpad":                                   true,
	"disable-default-apps":                               true,
	"disable-dev-shm-usage":                              true,
	"disable-extensions":                                 true,
	"disable-component-extensions-with-background-pages": true,
	"use-mock-keychain":                                  true,
}

// A process is a running Chromium.
type process struct {
	// life is chromedp's context, which ends if Chromium dies.
	life context.Context
	// stop returns once Chromium and its files are gone. It may be called again.
	stop   func()
	pages  int
	expiry *time.Timer
}

// A confinement is what a Chromium is kept from.
type confinement struct {
	// noNetwork puts it in an empty network namespace.
	noNetwork bool
	// asNobody is for a fetcher that runs as root, under which Chromium's sandbox cannot run.
	asNobody bool
}

// nobody is the user and the group that own nothing.
const nobody = 65534

func (c confinement) sandboxed() bool { return c.asNobody || os.Getuid() != 0 }

var errNoSandbox = errors.New("its sandbox needs user namespaces, which this system forbids (No usable sandbox). " +
	"In Docker, pass --security-opt seccomp=FILE, with a profile that allows clone, setns and unshare. " +
	"On Ubuntu 23.10 or later, give Chromium an AppArmor profile that allows userns")

// start runs Chromium in the strictest confinement that the system allows. Once one has worked, it never settles for less.
func (b *Browser) start(ctx context.Context) (p *process, err error) {
	choices := confinements()
	if known := b.confinement.Load(); known != nil {
		choices = []confinement{*known}
	}
	for _, c := range choices {
		if p, err = b.launch(ctx, c); err == nil {
			b.confinement.CompareAndSwap(nil, &c)
			return p, nil
		}
		if errors.Is(err, errSlowStart) || ctx.Err() != nil {
			break
		}
	}
	if strings.Contains(err.Error(), "No usable sandbox") { // Chromium's own words, which a stack trace follows
		err = errNoSandbox
	}
	return nil, err
}

func (b *Browser) launch(ctx context.Context, c confinement) (*process, error) {
	home, err := os.MkdirTemp("", "render")
	if err != nil {
		return nil, err
	}
	if c.asNobody {
		if err := os.Chown(home, nobody, nobody); err != nil {
			return nil, errors.Join(err, os.Remove(home))
		}
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(b.path), chromedp.Headless, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.Flag("js-flags", fmt.Sprintf("--max-old-space-size=%d", b.Limits.Memory>>20)),
		chromedp.NoInheritEnv, chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home, "TEMP="+home),
		chromedp.UserDataDir(filepath.Join(home, "profile")), chromedp.Flag("no-sandbox", !c.sandboxed()),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) { confine(cmd, c) }),
	}
	for _, flags := range []map[string]any{offlineFlags, leanFlags} {
		for name, value := range flags {
			options = append(options, chromedp.Flag(name, value))
		}
	}
	allocator, kill := chromedp.NewExecAllocator(context.Background(), options...)
	life, end := chromedp.NewContext(allocator, chromedp.WithRuntimeDisabled(), chromedp.WithLogf(func(string, ...any) {}))
	p := &process{life: life, stop: sync.OnceFunc(func() {
		kill()
		end()
		_ = os.RemoveAll(home)
	})}

	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errSlowStart)
	defer cancel()
	spare := context.AfterFunc(ctx, kill)
	// Intercepting for the whole browser, not for a tab, covers frames and workers too.
	if err = chromedp.Do(life); err == nil {
		_, err = chromedp.CallBrowser(life, fetch.Enable, fetch.EnableParams{})
	}
	if !spare() {
		err = context.Cause(ctx)
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}
