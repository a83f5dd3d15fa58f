package adapter

import (
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
	"github.com/nodionbot/conformance/spec/protocol"
)

const maxTimeoutMS = 3_600_000

var (
	errNoTime  = errors.New(`"now" is required, as in "2030-01-01T00:00:00Z"`)
	errDeleted = errors.New("the instance has been deleted")
)

// An instance is one service with an empty cache and a clock of its own.
type instance struct {
	fleet *fleet
	clock *standingClock
	store *reference.Store // nil for memory
}

// fetchConfig checks the body of a call that creates an instance.
func fetchConfig(asked protocol.InstanceConfig, keys []crypto.Signer) (config fetch.Config, err error) {
	if config.Profile, err = profileFor(asked, keys); err != nil {
		return config, err
	}
	if config.Profile != nil {
		config.VetHost = onlyTestHosts
	}
	if config.Proxy, err = fetch.ParseProxy(asked.Proxy); err != nil {
		return config, err
	}
	config.RootCAs = x509.NewCertPool()
	switch {
	case asked.CAPEM != "" && !config.RootCAs.AppendCertsFromPEM([]byte(asked.CAPEM)):
		return config, errors.New(`"ca_pem" holds no PEM certificate`)
	case asked.Now.IsZero():
		return config, errNoTime
	case asked.TimeoutMS < 0 || asked.TimeoutMS > maxTimeoutMS:
		return config, errors.New(`"timeout_ms" must be between 0 and an hour`)
	}
	config.Timeout = time.Duration(asked.TimeoutMS) * time.Millisecond
	config.BlockedDomains = asked.BlockedDomains
	return config, nil
}

// onlyTestHosts refuses hosts outside .test, so that another vendor's user agent is never sent to the real web.
func onlyTestHosts(host string) error {
	if !strings.HasSuffix(strings.TrimSuffix(host, "."), ".test") {
		return errors.New("this profile is played only for host names under .test")
	}
	return nil
}

func (in *instance) close() {
	if in.fleet != nil {
		in.fleet.stop(true)
	}
	if in.store != nil {
		in.store.Close()
	}
}

func (in *instance) setClock(w http.ResponseWriter, r *http.Request) {
	var req protocol.ClockRequest
	switch {
	case !jsonhttp.Read(w, r, &req):
	case req.Now.IsZero():
		jsonhttp.Error(w, http.StatusBadRequest, errNoTime.Error())
	default:
		in.clock.now.Store(&req.Now)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (in *instance) restart(w http.ResponseWriter, _ *http.Request) {
	in.fleet.stop(false)
	w.WriteHeader(http.StatusNoContent)
}

func (in *instance) block(w http.ResponseWriter, r *http.Request) {
	var req protocol.BlockRequest
	if !jsonhttp.Read(w, r, &req) {
		return
	}
	if req.Domains == nil {
		jsonhttp.Error(w, http.StatusBadRequest, `"domains" is required`)
	} else if err := in.fleet.block(req.Domains); err != nil {
		jsonhttp.Error(w, http.StatusBadRequest, err.Error())
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

// A call is the body of a fetch or of a batch. The protocol ignores any other field.
type call struct {
	// An empty URL gets a result, as any invalid one does; an absent one is a mistake.
	URL      *string  `json:"url"`
	URLs     []string `json:"urls"`
	MaxChars int      `json:"max_chars"`
	Replica  int      `json:"replica"`

	fetcher *fetch.Fetcher
}

// readCall returns false if the body has a mistake, which it has then answered.
func (in *instance) readCall(w http.ResponseWriter, r *http.Request, batch bool) (c call, ok bool) {
	switch {
	case !jsonhttp.Read(w, r, &c):
	case !batch && c.URL == nil:
		jsonhttp.Error(w, http.StatusBadRequest, `"url" is required`)
	case batch && c.URLs == nil:
		jsonhttp.Error(w, http.StatusBadRequest, `"urls" is required`)
	case c.MaxChars < 0:
		jsonhttp.Error(w, http.StatusBadRequest, `"max_chars" must not be negative`)
	case c.Replica < 0 || c.Replica > replicas:
		jsonhttp.Error(w, http.StatusBadRequest, fmt.Sprintf(`"replica" must be from 1 to %d`, replicas))
	default:
		var err error
		if c.fetcher, err = in.fleet.replica(c.Replica); err == nil {
			return c, true
		}
		jsonhttp.Error(w, http.StatusNotFound, err.Error())
	}
	return c, false
}

func (in *instance) fetch(w http.ResponseWriter, r *http.Request) {
	if c, ok := in.readCall(w, r, false); ok {
		jsonhttp.Write(w, http.StatusOK, c.fetcher.Fetch(r.Context(), *c.URL, fetch.Options{MaxChars: c.MaxChars}))
	}
}

func (in *instance) batch(w http.ResponseWriter, r *http.Request) {
	c, ok := in.readCall(w, r, true)
	if !ok {
		return
	}
	results, err := c.fetcher.Batch(r.Context(), c.URLs, fetch.Options{MaxChars: c.MaxChars})
	if err != nil {
		jsonhttp.Error(w, http.StatusBadRequest, err.Error())
		return
	}
	jsonhttp.Write(w, http.StatusOK, map[string][]fetch.Result{"results": results})
}

// A standingClock is a clock whose Now returns the time that was last set. It replaces clock.Mock, which sleeps
// on each Set. Its timers run in real time, as the fetcher's deadlines do.
type standingClock struct {
	clock.Clock
	now atomic.Pointer[time.Time]
}

func newStandingClock(now time.Time) *standingClock {
	c := &standingClock{Clock: clock.New()}
	c.now.Store(&now)
	return c
}

func (c *standingClock) Now() time.Time { return *c.now.Load() }
