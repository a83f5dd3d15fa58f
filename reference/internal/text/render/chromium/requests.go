package chromium

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/nodionbot/conformance/reference/internal/text/render"
)

// maxLoadsAtOnce is as many as a browser sends to one origin.
const maxLoadsAtOnce = 6

// wordy are the kinds of request that can add text to a page. A worker's script is of kind Other.
var wordy = []network.ResourceType{
	network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet,
	network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeOther,
}

// droppedHeaders describe the body as it was sent, or ask for more than showing it.
var droppedHeaders = []string{"Content-Encoding", "Content-Length", "Transfer-Encoding", "Set-Cookie", "Content-Disposition"}

// preflightAnswer lets a cross-origin request go on. The origin need not be asked, since what
// is sent is a plain GET, and the browser still judges whether the page may read its answer.
var preflightAnswer = render.Response{Status: http.StatusNoContent, Header: http.Header{
	"Access-Control-Allow-Origin": {"*"}, "Access-Control-Allow-Methods": {"*"}, "Access-Control-Allow-Headers": {"*"},
}}

var errPastLimit = errors.New("the page has loaded all that it may")

// requests answers all that one page asks for.
type requests struct {
	mainFrame cdp.FrameID
	page      render.Response
	load      render.Loader
	limits    Limits
	abort     context.CancelCauseFunc
	deadline  time.Time
	slots     chan struct{}

	begun, ended, unanswered, loadedBytes atomic.Int64
	// progress is signalled when a request has been answered, to wake awaitAnswers.
	progress chan struct{}
}

func newRequests(mainFrame cdp.FrameID, page render.Response, load render.Loader, limits Limits, abort context.CancelCauseFunc) *requests {
	return &requests{
		mainFrame: mainFrame, page: page, load: load, limits: limits, abort: abort,
		deadline: time.Now().Add(limits.RequestTime), slots: make(chan struct{}, maxLoadsAtOnce), progress: make(chan struct{}, 1),
	}
}

// serve returns once ctx and every load have ended.
func (r *requests) serve(ctx context.Context, paused iter.Seq2[fetch.EventRequestPaused, error]) {
	var loads sync.WaitGroup
	defer loads.Wait()
	defer r.abort(errCrashed) // unless ctx has ended, the events end only if Chromium has crashed
	opened := false
	for event, err := range paused {
		if err != nil {
			return
		}
		header := headerOf(event.Request)
		navigates := event.ResourceType == network.ResourceTypeDocument && event.FrameID == r.mainFrame
		switch {
		case navigates && !opened:
			opened = true
			fulfil(ctx, event.RequestID, r.page)
		case navigates:
			// The page is navigating away. Following it could bypass a bot challenge.
			r.abort(errLeft)
		case event.Request.Method == http.MethodOptions && header.Get("Access-Control-Request-Method") != "":
			fulfil(ctx, event.RequestID, preflightAnswer)
		case !slices.Contains(wordy, event.ResourceType), strings.HasPrefix(header.Get("Accept"), "image/"):
			refuse(ctx, event.RequestID)
		case r.begun.Load() == r.limits.Requests:
			r.unanswered.Add(1)
			refuse(ctx, event.RequestID)
		default:
			r.begun.Add(1)
			request := render.Request{Method: event.Request.Method, URL: event.Request.URL, Header: passedOn(header)}
			loads.Go(func() { r.answer(ctx, event.RequestID, request) })
		}
	}
}

func (r *requests) answer(ctx context.Context, id fetch.RequestID, request render.Request) {
	r.slots <- struct{}{}
	if response, err := r.loadWithinLimits(ctx, request); err == nil {
		fulfil(ctx, id, response)
	} else {
		r.unanswered.Add(1)
		refuse(ctx, id)
	}
	<-r.slots
	r.ended.Add(1)
	select {
	case r.progress <- struct{}{}:
	default:
	}
}

func (r *requests) loadWithinLimits(ctx context.Context, request render.Request) (render.Response, error) {
	ctx, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	if ctx.Err() != nil || r.loadedBytes.Load() > r.limits.LoadedBytes {
		return render.Response{}, errPastLimit
	}
	response, err := r.load(ctx, request)
	if r.loadedBytes.Add(int64(len(response.Body))) > r.limits.LoadedBytes {
		return render.Response{}, errPastLimit
	}
	return response, err
}

// awaitAnswers waits until no request is open, and gives how many there have been.
func (r *requests) awaitAnswers(ctx context.Context) int64 {
	for r.ended.Load() < r.begun.Load() && ctx.Err() == nil {
		select {
		case <-r.progress:
		case <-ctx.Done():
		}
	}
	return r.ended.Load()
}

func headerOf(request *network.Request) http.Header {
	header := http.Header{}
	for name, value := range request.Headers {
		header.Set(name, fmt.Sprint(value))
	}
	return header
}

// passedOn keeps the headers by which an origin decides whether another's page may use a file.
func passedOn(header http.Header) http.Header {
	kept := http.Header{}
	for _, name := range []string{"Origin", "Referer"} {
		if value := header.Get(name); value != "" {
			kept.Set(name, value)
		}
	}
	return kept
}

func fulfil(ctx context.Context, id fetch.RequestID, response render.Response) {
	answer := fetch.FulfillRequestParams{RequestID: id, ResponseCode: int64(response.Status), ResponsePhrase: "-", Body: response.Body}
	for name, values := range response.Header {
		if slices.Contains(droppedHeaders, name) {
			continue
		}
		for _, value := range values {
			answer.ResponseHeaders = append(answer.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	if _, err := chromedp.CallBrowser(ctx, fetch.FulfillRequest, answer); err != nil {
		refuse(ctx, id) // the browser has rejected a header, and is still waiting
	}
}

func refuse(ctx context.Context, id fetch.RequestID) {
	// It fails only if the page has given up the request.
	_, _ = chromedp.CallBrowser(ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonBlockedByClient})
}
