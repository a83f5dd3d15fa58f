package chromium

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/chromedp"
	"golang.org/x/sync/semaphore"

	"github.com/nodionbot/conformance/reference/internal/text/render"
)

// PathVariable is the environment variable that names the program.
const PathVariable = "NODIONBOT_CHROMIUM"

var usualNames = []string{
	"chromium", "chromium-browser", "google-chrome", "chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// A Browser runs at most maxRunning pages at once, and lets maxWaiting more wait.
const (
	maxRunning = 2
	maxWaiting = 32
)

// Limits bound the rendering of one page.
type Limits struct {
	// These run from when the page's tab is open. After RequestTime its requests fail, after
	// RunTime it is read as it stands, and after Time it is given up.
	RequestTime, RunTime, Time time.Duration
	// Memory is for all the browser's processes together, in bytes. It is measured on
	// Linux; elsewhere it bounds the scripts' heap alone.
	Memory int64
	// Requests and LoadedBytes are for all that the page loads.
	Requests, LoadedBytes int64
	// Characters is for the text and attributes of the rendered page.
	Characters int
}

// DefaultLimits are those that [Find] sets.
var DefaultLimits = Limits{
	RequestTime: 10 * time.Second, RunTime: 15 * time.Second, Time: 20 * time.Second,
	Memory: 400 << 20, Requests: 100, LoadedBytes: 32 << 20, Characters: 4 << 20,
}

// A Browser is a [render.Browser]. Each of its processes shows one page at a time, so
// whatever a process asks for or holds belongs to that page.
type Browser struct {
	// Limits may be changed before the first page.
	Limits Limits

	path string
	// confinement is the one in which Chromium first ran.
	confinement       atomic.Pointer[confinement]
	running, admitted *semaphore.Weighted

	mu   sync.Mutex
	idle []*process
}

// Find looks for Chromium, and does not start it.
func Find() (*Browser, error) {
	names, missing := usualNames, fmt.Errorf("no Chromium was found: install it, or set %s to its path", PathVariable)
	if named := os.Getenv(PathVariable); named != "" {
		names, missing = []string{named}, fmt.Errorf("%s names %s, which is not a program", PathVariable, named)
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return &Browser{
				Limits: DefaultLimits, path: path,
				running: semaphore.NewWeighted(maxRunning), admitted: semaphore.NewWeighted(maxRunning + maxWaiting),
			}, nil
		}
	}
	return nil, missing
}

// Start starts Chromium ahead of the first page, and says why if it cannot.
func (b *Browser) Start(ctx context.Context) error {
	p, err := b.start(ctx)
	if err != nil {
		return fmt.Errorf("%s does not start: %w", b.path, err)
	}
	b.keep(p)
	if !b.confinement.Load().sandboxed() {
		slog.Warn("Chromium runs as root, without its sandbox: run as another user, on a system that allows user namespaces")
	}
	return nil
}

var (
	errBusy    = errors.New("too many pages are waiting for the browser")
	errNoStart = errors.New("the browser did not start")
)

// Render implements [render.Browser].
func (b *Browser) Render(ctx context.Context, url string, page render.Response, load render.Loader) (render.Rendered, error) {
	if !b.admitted.TryAcquire(1) {
		return render.Rendered{}, errBusy
	}
	defer b.admitted.Release(1)
	if b.running.Acquire(ctx, 1) != nil {
		return render.Rendered{}, errBusy
	}
	defer b.running.Release(1)
	p, err := b.take(ctx)
	if err != nil {
		return render.Rendered{}, errNoStart // hide err, which may name the operator's paths
	}
	// A browser context shares no cookie, cache or worker with another, and keeps them in memory.
	tab, closeTab := chromedp.NewContext(withBrowser{ctx, p.life}, chromedp.WithNewBrowserContext(), chromedp.WithRuntimeDisabled())
	defer closeTab()
	page.Status = http.StatusOK // a browser shows nothing for a 204 or 205
	rendered, err := visit(tab, url, page, load, b.Limits)
	if err == nil && chromedp.Cancel(tab) == nil {
		b.keep(p)
	} else {
		p.stop() // something of the page may still be running
	}
	return rendered, err
}

// withBrowser is a caller's context, in which chromedp also finds a running browser.
type withBrowser struct {
	context.Context
	browser context.Context
}

func (w withBrowser) Value(key any) any {
	if value := w.Context.Value(key); value != nil {
		return value
	}
	return w.browser.Value(key)
}
