package trust

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/spec/protocol"
)

// An adapter offers changed fetchers by adapter protocol v1.
type adapter struct {
	changes []change
	// global makes one fetcher, with the first proxy and CA that it is given, serve every instance.
	global bool
	lacks  protocol.Capability
	// playsAs is the profile that it plays, whichever it is asked for.
	playsAs string
	// balanced sends every third fetch to replica 2, whichever the call names.
	balanced      bool
	turns         atomic.Int64
	blockWithinMS int

	mutex     sync.Mutex
	made      int
	instances map[string]instance
	only      *fetcher
}

type instance struct {
	*fetcher
	end func()
}

func changed(changes ...change) *adapter { return &adapter{changes: changes} }

func (a *adapter) handler(life context.Context) http.Handler {
	a.instances = map[string]instance{}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/info", func(w http.ResponseWriter, _ *http.Request) {
		all := []protocol.Capability{
			protocol.CapClock, protocol.CapBlocklist, protocol.CapTimeout, protocol.CapMaxChars, protocol.CapBatch, protocol.CapFTP, protocol.CapRender,
			protocol.CapRestart, protocol.CapReplicas, protocol.CapLiveBlock, protocol.CapAbandon,
		}
		offered := keep(all, func(c protocol.Capability) bool { return c != a.lacks })
		reply(w, http.StatusOK, protocol.Info{
			Name: "second-fetcher", Version: "1", Capabilities: offered, MaxInstances: rank(a.global), Replicas: 2, BlockWithinMS: a.blockWithinMS,
		})
	})
	mux.HandleFunc("POST /v1/instances", func(w http.ResponseWriter, r *http.Request) {
		var config protocol.InstanceConfig
		if err := json.NewDecoder(r.Body).Decode(&config); err != nil {
			replyError(w, http.StatusBadRequest, err)
		} else if id, err := a.open(life, config); err != nil {
			replyError(w, http.StatusBadRequest, err)
		} else {
			reply(w, http.StatusCreated, protocol.Created{ID: id})
		}
	})
	mux.HandleFunc("DELETE /v1/instances/{id}", func(w http.ResponseWriter, r *http.Request) {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if in, ok := a.instances[r.PathValue("id")]; ok {
			in.end()
			delete(a.instances, r.PathValue("id"))
		}
		w.WriteHeader(http.StatusNoContent)
	})
	mux.Handle("POST /v1/instances/{id}/clock", call(a, func(_ context.Context, w http.ResponseWriter, f *fetcher, body protocol.ClockRequest) {
		if err := f.advance(body.Now); err != nil {
			replyError(w, http.StatusBadRequest, err)
			return
		}
		f.onTick()
		w.WriteHeader(http.StatusNoContent)
	}))
	mux.Handle("POST /v1/instances/{id}/fetch", call(a, func(caller context.Context, w http.ResponseWriter, f *fetcher, body protocol.FetchRequest) {
		if a.balanced {
			body.Replica = int(a.turns.Add(1) % 3)
		}
		f = f.replica(body.Replica)
		defer f.attend(caller, body.URL)()
		reply(w, http.StatusOK, f.fetch(body.URL, body.MaxChars))
	}))
	mux.Handle("POST /v1/instances/{id}/batch", call(a, func(_ context.Context, w http.ResponseWriter, f *fetcher, body protocol.BatchRequest) {
		reply(w, http.StatusOK, protocol.BatchReply{Results: f.replica(body.Replica).batch(body.URLs, body.MaxChars)})
	}))
	mux.Handle("POST /v1/instances/{id}/restart", call(a, func(_ context.Context, w http.ResponseWriter, f *fetcher, _ struct{}) {
		f.onRestart()
		w.WriteHeader(http.StatusNoContent)
	}))
	mux.Handle("POST /v1/instances/{id}/block", call(a, func(_ context.Context, w http.ResponseWriter, f *fetcher, body protocol.BlockRequest) {
		f.onBlock(body.Domains)
		w.WriteHeader(http.StatusNoContent)
	}))
	return mux
}

func (a *adapter) open(life context.Context, config protocol.InstanceConfig) (id string, err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.global && len(a.instances) > 0 {
		return "", errors.New("an instance is already open")
	}
	in := instance{fetcher: a.only, end: func() {}}
	if in.fetcher == nil {
		if in, err = a.build(life, config); err != nil {
			return "", err
		}
	}
	if a.global {
		a.only, in.end = in.fetcher, func() {}
	}
	if err := in.advance(config.Now); err != nil {
		return "", err
	}
	in.eachReplica(func(f *fetcher) {
		f.blocklist = config.BlockedDomains
		f.timeout = cmp.Or(time.Duration(config.TimeoutMS)*time.Millisecond, time.Minute)
	})
	in.onStart()
	a.made++
	id = strconv.Itoa(a.made)
	a.instances[id] = in
	return id, nil
}

func (a *adapter) build(life context.Context, config protocol.InstanceConfig) (instance, error) {
	profile := cmp.Or(a.playsAs, config.Profile, "nodionbot")
	become := profiles[profile]
	if p := config.Policy; p != nil && a.playsAs == "" && (become == nil || !p.IsBuiltIn()) {
		become = func(f *fetcher) { f.obey(*p) }
	}
	if become == nil {
		return instance{}, fmt.Errorf("unknown profile %q", config.Profile)
	}
	life, end := context.WithCancel(life)
	another := func() *fetcher {
		f := newFetcher(life)
		f.profile = profile
		context.AfterFunc(life, f.hangUp)
		become(f)
		return f
	}
	f := another()
	f.another = another
	for _, apply := range a.changes {
		apply(f)
	}
	var err error
	f.eachReplica(func(f *fetcher) { err = cmp.Or(err, f.connect(config.Proxy, config.CAPEM)) })
	return instance{f, end}, err
}

func (f *fetcher) advance(to time.Time) error {
	if to.Before(f.clock.now()) {
		return errors.New("the clock only moves forward")
	}
	f.eachReplica(func(f *fetcher) { f.clock.set(to) })
	return nil
}

func call[Body any](a *adapter, serve func(context.Context, http.ResponseWriter, *fetcher, Body)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a.mutex.Lock()
		in, ok := a.instances[r.PathValue("id")]
		a.mutex.Unlock()
		var body Body
		if !ok {
			replyError(w, http.StatusNotFound, errors.New("no such instance"))
		} else if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			replyError(w, http.StatusBadRequest, err)
		} else {
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a caller that hangs up
			serve(r.Context(), w, in.fetcher, body)
		}
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The harness reports a reply that it does not get.
}

func replyError(w http.ResponseWriter, status int, err error) {
	reply(w, status, protocol.ErrorReply{Error: err.Error()})
}
