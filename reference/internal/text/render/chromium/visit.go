package chromium

import (
	"context"
	_ "embed" // for the script that reads a page
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"github.com/nodionbot/conformance/reference/internal/text/render"
)

const (
	// A page runs on virtual time, which jumps from timer to timer and pauses while a request is open. So its
	// text does not depend on how busy the machine is. Virtual time is granted in rounds of this length.
	roundMilliseconds = 3000
	maxRounds         = 3
	// maxBusyTasks is how many tasks may run before virtual time advances anyway, so that a busy
	// page cannot stall it.
	maxBusyTasks = 1000

	memoryCheckInterval = 50 * time.Millisecond
)

var (
	errCrashed = errors.New("the page crashed the browser")
	errLeft    = errors.New("the page's scripts lead away from it")
)

//go:embed snapshot.js
var snapshotScript string

// visit renders a page in the tab of ctx, which it opens.
func visit(ctx context.Context, url string, served render.Response, load render.Loader, limits Limits) (render.Rendered, error) {
	var watchers sync.WaitGroup
	defer watchers.Wait()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	slowStart := time.AfterFunc(startTimeout, func() { abort(errNoStart) })
	if err := chromedp.Do(ctx); !slowStart.Stop() || err != nil {
		return render.Rendered{}, errNoStart
	}
	defer time.AfterFunc(limits.Time, func() { abort(fmt.Errorf("the page was still busy after %s", limits.Time)) }).Stop()

	mainFrame := cdp.FrameID(chromedp.FromContext(ctx).Target.TargetID)
	requests := newRequests(mainFrame, served, load, limits, abort)
	paused := chromedp.BrowserEvents(ctx, fetch.RequestPaused)
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	crashes := chromedp.Events(ctx, inspector.TargetCrashed)
	navigations := chromedp.Events(ctx, page.FrameNavigated)
	watchers.Go(func() { watchDeparture(navigations, abort) })
	watchers.Go(func() { requests.serve(ctx, paused) })
	watchers.Go(func() { watchMemory(ctx, limits.Memory, abort) })
	watchers.Go(func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		}
	})
	watchers.Go(func() {
		if next(crashes) == nil {
			abort(errCrashed)
		}
	})

	html, err := run(ctx, url, requests, limits)
	if cause := context.Cause(ctx); err != nil && cause != nil {
		err = cause
	}
	return render.Rendered{HTML: html, Unanswered: int(requests.unanswered.Load())}, err
}

func run(ctx context.Context, url string, requests *requests, limits Limits) ([]byte, error) {
	if err := prepare(ctx); err != nil {
		return nil, err
	}
	running, cancel := context.WithTimeout(ctx, limits.RunTime)
	defer cancel()
	loaded := chromedp.Events(running, page.LoadEventFired)
	opened, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
	if err != nil {
		return nil, err
	}
	if opened.ErrorText != "" {
		return nil, fmt.Errorf("the browser does not show the page: %s", opened.ErrorText)
	}
	if err = next(loaded); err == nil {
		err = settle(running, requests)
	}
	if err != nil && running.Err() == nil {
		return nil, err
	}
	// Ask whether the page has navigated away, since the event that says so may not have arrived yet.
	frames, err := chromedp.Call(ctx, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return nil, err
	}
	if frames.FrameTree.Frame.LoaderID != opened.LoaderID {
		return nil, errLeft
	}
	return snapshot(ctx, opened.FrameID, limits.Characters)
}

func prepare(ctx context.Context) error {
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	// chromedp turns these on, and a page could flood this process with their events.
	for _, disable := range []cdp.Command[cdp.Empty, cdp.Empty]{network.Disable, log.Disable, css.Disable, dom.Disable} {
		_, refused := chromedp.Call(ctx, disable, cdp.Empty{})
		err = errors.Join(err, refused)
	}
	return err
}

// settle runs the page's timers, until a round passes in which it asks for nothing.
func settle(ctx context.Context, requests *requests) error {
	for range maxRounds {
		before := requests.awaitAnswers(ctx)
		over := chromedp.Events(ctx, emulation.VirtualTimeBudgetExpired)
		_, err := chromedp.Call(ctx, emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{
			Policy: emulation.VirtualTimePolicyPauseIfNetworkFetchesPending,
			Budget: new(float64(roundMilliseconds)), MaxVirtualTimeTaskStarvationCount: maxBusyTasks,
		})
		if err == nil {
			err = next(over)
		}
		if err != nil || requests.awaitAnswers(ctx) == before {
			return err
		}
	}
	return nil
}

// snapshot reads the page from an isolated JavaScript world, whose built-in functions the page cannot have replaced.
func snapshot(ctx context.Context, frame cdp.FrameID, maxCharacters int) ([]byte, error) {
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame})
	if err != nil {
		return nil, err
	}
	read, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("%s\nsnapshot(%d)", snapshotScript, maxCharacters), ContextID: world.ExecutionContextID, ReturnByValue: new(true),
	})
	if err != nil {
		return nil, err
	}
	var html string
	if read.ExceptionDetails != nil || json.Unmarshal(read.Result.Value, &html) != nil {
		return nil, errors.New("the rendered page is too large")
	}
	return []byte(html), nil
}

// watchDeparture notices a navigation that makes no request, such as one to about:blank.
func watchDeparture(navigations iter.Seq2[page.EventFrameNavigated, error], abort context.CancelCauseFunc) {
	arrived := false
	for event, err := range navigations {
		if err != nil || event.Frame.ParentID != "" {
			continue
		}
		if arrived {
			abort(errLeft)
		}
		arrived = event.Frame.URL != "about:blank"
	}
}

func watchMemory(ctx context.Context, limit int64, abort context.CancelCauseFunc) {
	ticker := time.NewTicker(memoryCheckInterval)
	defer ticker.Stop()
	for range ticker.C {
		processes, err := chromedp.CallBrowser(ctx, systeminfo.GetProcessInfo, cdp.Empty{})
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			continue
		}
		var held int64
		for _, process := range processes.ProcessInfo {
			held += memoryOf(process.ID)
		}
		if held > limit {
			abort(fmt.Errorf("the page took more than %d MiB of memory", limit>>20))
		}
	}
}

// next waits for one event, and ends the subscription.
func next[E any](events iter.Seq2[E, error]) error {
	for _, err := range events {
		return err
	}
	return errCrashed
}
