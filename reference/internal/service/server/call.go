package server

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/service/admit"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A call is one POST that fetches.
type call struct {
	*Server
	w       http.ResponseWriter
	r       *http.Request
	account account
	// requestID is from the header X-Request-Id, if there is one.
	requestID string
}

// metered runs answer under a call's limits on time and memory.
func (s *Server) metered(answer func(*call)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		requestID := r.Header.Get(requestIDHeader)
		if err := fetch.CheckRequestID(requestID); err != nil {
			jsonhttp.Error(w, http.StatusBadRequest, requestIDHeader+" "+err.Error())
			return
		}
		echo(w, requestID)
		if r.URL.RawQuery != "" {
			jsonhttp.Error(w, http.StatusBadRequest, "this call takes no query parameters: put its fields in the JSON body")
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), s.callTimeout())
		defer cancel()
		c := &call{Server: s, w: w, r: r.WithContext(ctx), account: account{budget: s.buffers}, requestID: requestID}
		defer c.account.close()
		c.r.Body = &chargedBody{ReadCloser: r.Body, account: &c.account}
		c.mustTakeReplyWithin(s.callTimeout() + s.config.Limits.ClientWait)
		answer(c)
	}
}

func (c *call) mustTakeReplyWithin(d time.Duration) {
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(d)) // fails only on a closed connection
}

// echo returns the call's request id in the reply's header, whatever the status.
func echo(w http.ResponseWriter, requestID string) {
	if requestID != "" {
		w.Header().Set(requestIDHeader, requestID)
	}
}

func (c *call) fetch() {
	asked, opts, ok := c.readBody(fetchFields)
	switch {
	case !ok:
	case asked.URL == nil:
		jsonhttp.Error(c.w, http.StatusBadRequest, `"url" is required`)
	default:
		if result := c.get(*asked.URL, opts, 1); c.beginReply(result) {
			(&replyWriter{w: c.w}).single(result)
		}
	}
}

func (c *call) batch() {
	asked, opts, ok := c.readBody(batchFields)
	if !ok {
		return
	}
	if asked.URLs == nil {
		jsonhttp.Error(c.w, http.StatusBadRequest, `"urls" is required`)
		return
	}
	results, err := fetch.Each(asked.URLs, func(url string) fetch.Result { return c.get(url, opts, 1) })
	if err != nil {
		jsonhttp.Error(c.w, http.StatusBadRequest, err.Error())
	} else if c.beginReply(results...) {
		(&replyWriter{w: c.w}).batch(results)
	}
}

// beginReply sends the headers for results. If all came too soon, it answers that instead and returns false.
func (c *call) beginReply(results ...fetch.Result) bool {
	c.mustTakeReplyWithin(c.config.Limits.ClientWait)
	if len(results) == 0 || slices.ContainsFunc(results, func(r fetch.Result) bool { return r.Reason != protocol.TooSoon }) {
		jsonhttp.Begin(c.w, http.StatusOK)
		return true
	}
	status, cause := http.StatusServiceUnavailable, results[0].Detail
	if cause == admit.ErrOriginBusy.Error() || results[0].RetryAfter > 0 {
		status = http.StatusTooManyRequests
	}
	soonest := slices.MinFunc(results, func(a, b fetch.Result) int { return a.RetryAfter - b.RetryAfter })
	jsonhttp.Busy(c.w, status, max(1, soonest.RetryAfter), cause)
	return false
}

// get fetches one URL, and counts and logs the result. The reply will hold replyFactor times the result's size in memory.
func (c *call) get(rawURL string, opts fetch.Options, replyFactor int) fetch.Result {
	began := time.Now()
	var origin string
	if url, err := weburl.Parse(rawURL); err == nil {
		origin = url.Origin()
	}
	result, err := c.fetchIfRoom(origin, rawURL, opts, replyFactor)
	if err != nil {
		result = fetch.Result{Result: protocol.Result{Outcome: protocol.Refused, Reason: protocol.TooSoon, Detail: err.Error()}, RequestID: opts.RequestID}
	}
	took := time.Since(began)
	c.metrics.fetch(result, took)

	// A path or a query can be a secret, and a detail can quote one. Those are in the request log.
	c.config.Logger.LogAttrs(c.r.Context(), slog.LevelInfo, "fetch", slog.String("origin", origin),
		slog.String("outcome", string(result.Outcome)), slog.String("reason", string(result.Reason)),
		slog.Int("status", result.Status), slog.Int64("ms", took.Milliseconds()), slog.String("request_id", opts.RequestID))
	return result
}

func (c *call) fetchIfRoom(origin, url string, opts fetch.Options, replyFactor int) (fetch.Result, error) {
	leave, err := c.fetches.Enter(c.r.Context(), origin)
	if err != nil {
		return fetch.Result{}, err
	}
	defer leave()
	result := c.fetcher.Fetch(c.r.Context(), url, opts)
	size := len(result.Text) + len(result.URL) + len(result.Detail) + len(result.Title) + len(result.Author) + len(result.CanonicalURL)
	return result, c.account.charge(replyFactor * size)
}
