package target

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	// DefaultTimeout is how long a target may take over one call, in real time.
	DefaultTimeout = 15 * time.Second
	// MaxReplyBytes is twice the largest body that a case can serve.
	MaxReplyBytes = 32 << 20

	maxReplicas    = 16
	maxBlockWithin = 24 * time.Hour
)

// An Adapter is a target that speaks adapter protocol v1.
type Adapter struct {
	url       *url.URL
	timeout   time.Duration
	transport *http.Transport
	// server is set by ServeAdapter.
	server *http.Server
}

// NewAdapter returns the target at a URL. A timeout of 0 means [DefaultTimeout].
func NewAdapter(rawURL string, timeout time.Duration) (*Adapter, error) {
	base, ok := parseHTTPURL(rawURL)
	if !ok {
		return nil, errors.New("the target is not a URL such as http://127.0.0.1:8080")
	}
	if base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("the target's URL cannot hold a user, a password, a query or a fragment")
	}
	return adapterAt(base, timeout), nil
}

func adapterAt(base *url.URL, timeout time.Duration) *Adapter {
	return &Adapter{
		url:     base,
		timeout: cmp.Or(timeout, DefaultTimeout),
		// A POST cannot be resent, so let go of idle connections before a server does.
		transport: &http.Transport{IdleConnTimeout: time.Second, MaxIdleConnsPerHost: 64},
	}
}

func parseHTTPURL(text string) (u *url.URL, ok bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// DisableKeepAlives gives each call a connection of its own. Call it first, for
// an adapter whose clock will jump: it then closes its idle connections.
func (a *Adapter) DisableKeepAlives() { a.transport.DisableKeepAlives = true }

// Close drops the idle connections, and stops the server of [ServeAdapter].
func (a *Adapter) Close() {
	a.transport.CloseIdleConnections()
	if a.server != nil {
		_ = a.server.Close()
	}
}

// Describe implements [Target].
func (a *Adapter) Describe(ctx context.Context) (Description, error) {
	var info protocol.Info
	err := a.call(ctx, http.MethodGet, "/v1/info", nil, http.StatusOK, func(body []byte) error {
		if err := unmarshal(body, &info); err != nil {
			return err
		}
		if info.Name == "" {
			return errors.New(`"name" is missing`)
		}
		switch {
		case info.MaxInstances < 0:
			return errors.New(`"max_instances" is negative`)
		case info.Replicas < 0 || info.Replicas > maxReplicas:
			return fmt.Errorf(`"replicas" is not between 1 and %d`, maxReplicas)
		case info.BlockWithinMS < 0 || info.BlockWithinMS > int(maxBlockWithin.Milliseconds()):
			return errors.New(`"block_within_ms" is not between 0 and a day`)
		}
		return nil
	})
	if err != nil {
		return Description{}, err
	}
	offers := []scenario.Need{scenario.NeedMemory, scenario.NeedResults}
	for _, capability := range info.Capabilities {
		offers = append(offers, scenario.Need(capability))
	}
	d := Description{
		Name: info.Name, Version: info.Version, MaxInstances: info.MaxInstances, Offers: offers,
		Replicas: info.Replicas, BlockWithin: time.Duration(info.BlockWithinMS) * time.Millisecond,
	}
	if d.Has(scenario.NeedReplicas) {
		d.Replicas = cmp.Or(d.Replicas, 2)
	}
	return d, nil
}

// Open implements [Target].
func (a *Adapter) Open(ctx context.Context, config protocol.InstanceConfig) (Instance, error) {
	var created protocol.Created
	err := a.call(ctx, http.MethodPost, "/v1/instances", config, http.StatusCreated, func(body []byte) error {
		if err := unmarshal(body, &created); err != nil {
			return err
		}
		if created.ID == "" {
			return errors.New(`"id" is missing`)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &adapterInstance{adapter: a, path: "/v1/instances/" + url.PathEscape(created.ID)}, nil
}

type adapterInstance struct {
	adapter *Adapter
	path    string
}

func (i *adapterInstance) SetClock(ctx context.Context, now time.Time) error {
	return i.adapter.call(ctx, http.MethodPost, i.path+"/clock", protocol.ClockRequest{Now: now}, http.StatusNoContent, nil)
}

func (i *adapterInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (reply Reply, err error) {
	err = i.adapter.call(ctx, http.MethodPost, i.path+"/fetch", request, http.StatusOK, func(body []byte) error {
		result, err := decodeResult(body)
		if err == nil {
			reply = Reply{Result: result, Strings: stringsOf(body)}
		}
		return err
	})
	return reply, err
}

func (i *adapterInstance) Batch(ctx context.Context, request protocol.BatchRequest) (replies []Reply, err error) {
	err = i.adapter.call(ctx, http.MethodPost, i.path+"/batch", request, http.StatusOK, func(body []byte) (err error) {
		replies, err = decodeBatch(body, len(request.URLs))
		return err
	})
	return replies, err
}

func (i *adapterInstance) Restart(ctx context.Context) error {
	return i.adapter.call(ctx, http.MethodPost, i.path+"/restart", struct{}{}, http.StatusNoContent, nil)
}

func (i *adapterInstance) Block(ctx context.Context, domains []string) error {
	return i.adapter.call(ctx, http.MethodPost, i.path+"/block", protocol.BlockRequest{Domains: domains}, http.StatusNoContent, nil)
}

func (i *adapterInstance) Close(ctx context.Context) error {
	return i.adapter.call(ctx, http.MethodDelete, i.path, nil, http.StatusNoContent, nil)
}

func (a *Adapter) urlOf(path string) string { return strings.TrimSuffix(a.url.String(), "/") + path }

// Send makes a call with any body, even a malformed one, and does not judge the reply.
func (a *Adapter) Send(ctx context.Context, method, path string, payload []byte) (status int, body []byte, err error) {
	address := a.urlOf(path)
	ctx, cancel := context.WithTimeoutCause(ctx, a.timeout, fmt.Errorf("%w: no whole reply to %s %s within %s", ErrHangs, method, address, a.timeout))
	defer cancel()
	reply, err := exchange(ctx, a.transport, method, address, nil, payload)
	return reply.status, reply.body, err
}

// call makes one call of the protocol, and hands the reply's body to decode.
func (a *Adapter) call(ctx context.Context, method, path string, request any, wantStatus int, decode func([]byte) error) error {
	var payload []byte
	if request != nil {
		var err error
		if payload, err = json.Marshal(request); err != nil {
			return err
		}
	}
	status, body, err := a.Send(ctx, method, path, payload)
	call := method + " " + a.urlOf(path)
	switch {
	case err != nil:
		return err
	case len(body) > MaxReplyBytes:
		return fmt.Errorf("%w: its reply to %s is longer than %d MiB", ErrProtocol, call, MaxReplyBytes>>20)
	case status != wantStatus:
		return fmt.Errorf("%w: %s gave status %d, not %d, with %.300q", ErrProtocol, call, status, wantStatus, bytes.TrimSpace(body))
	case decode == nil:
		return nil
	}
	if err := decode(body); err != nil {
		return fmt.Errorf("%w: bad JSON in its reply to %s: %w; it was %.300q", ErrProtocol, call, err, bytes.TrimSpace(body))
	}
	return nil
}

type httpReply struct {
	status int
	header http.Header
	// body is cut short one byte past MaxReplyBytes.
	body []byte
}

// exchange makes one request. If ctx ends first, the error is its cause.
func exchange(ctx context.Context, transport *http.Transport, method, url string, header http.Header, payload []byte) (reply httpReply, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(payload))
	if err != nil {
		return reply, errors.New("the target's URL is not valid") // the cause would quote it
	}
	if payload != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, header)
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		reply.status, reply.header = response.StatusCode, response.Header
		reply.body, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	}
	if err != nil {
		return reply, cmp.Or(context.Cause(ctx), fmt.Errorf("the target is down or died: %s %s: %w", method, withoutQuery(request.URL), err))
	}
	return reply, nil
}

// withoutQuery gives a URL for an error message, without the parts that may hold a secret.
func withoutQuery(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
