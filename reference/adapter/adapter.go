package adapter

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

const maxInstances = 1024

// Config sets up a Handler. The zero value works.
type Config struct {
	// Version is what GET /v1/info reports.
	Version string
	// OpenStore, if set, gives each instance an empty store, which is closed with
	// the instance. The default is memory.
	OpenStore func() (*reference.Store, error)
	// Parts are given to each instance. Without a Browser, a profile that renders fetches
	// without doing so, and the capability "render" is not declared.
	Parts reference.Parts
	// SigningKeys are for a policy that promises signatures. The first signs its requests.
	SigningKeys []crypto.Signer
}

// A Handler answers the protocol's calls. It is safe for concurrent use.
type Handler struct {
	config Config
	routes *http.ServeMux

	mu        sync.Mutex
	instances map[string]*instance // nil once closed
}

// New returns a Handler, which must be closed.
func New(config Config) *Handler {
	h := &Handler{config: config, routes: http.NewServeMux(), instances: map[string]*instance{}}
	h.routes.HandleFunc("GET /v1/info", h.info)
	h.routes.HandleFunc("POST /v1/instances", h.create)
	h.routes.HandleFunc("POST /v1/instances/{id}/clock", h.on((*instance).setClock))
	h.routes.HandleFunc("POST /v1/instances/{id}/fetch", h.on((*instance).fetch))
	h.routes.HandleFunc("POST /v1/instances/{id}/batch", h.on((*instance).batch))
	h.routes.HandleFunc("POST /v1/instances/{id}/restart", h.on((*instance).restart))
	h.routes.HandleFunc("POST /v1/instances/{id}/block", h.on((*instance).block))
	h.routes.HandleFunc("DELETE /v1/instances/{id}", h.delete)
	h.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		jsonhttp.Error(w, http.StatusNotFound, fmt.Sprintf("adapter protocol v1 has no call %s %s", r.Method, r.URL.EscapedPath()))
	})
	return h
}

// LoadSigningKey makes the private key in a PEM file the only one of Config.SigningKeys, and checks that
// it is the key that p needs. An empty path stands for no key. Call it before serving.
func (h *Handler) LoadSigningKey(path string, p policy.Policy) (err error) {
	if path != "" {
		if h.config.SigningKeys, err = signing.LoadKeys(path); err != nil {
			return err
		}
	}
	_, err = signing.New(p, h.config.SigningKeys)
	return err
}

// ServeHTTP answers one call.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.routes.ServeHTTP(w, r) }

// Close deletes every instance, which ends its fetches, and refuses new ones.
func (h *Handler) Close() {
	h.mu.Lock()
	instances := h.instances
	h.instances = nil
	h.mu.Unlock()
	for _, in := range instances {
		in.close()
	}
}

func (h *Handler) info(w http.ResponseWriter, _ *http.Request) {
	capabilities := []protocol.Capability{
		protocol.CapClock, protocol.CapBlocklist, protocol.CapTimeout, protocol.CapMaxChars, protocol.CapBatch, protocol.CapFTP,
		protocol.CapRestart, protocol.CapReplicas, protocol.CapLiveBlock, protocol.CapAbandon,
	}
	if h.config.Parts.Browser != nil {
		capabilities = append(capabilities, protocol.CapRender)
	}
	jsonhttp.Write(w, http.StatusOK, protocol.Info{
		Name:         "nodionbot-reference",
		Version:      cmp.Or(h.config.Version, "(devel)"),
		Capabilities: capabilities,
		MaxInstances: maxInstances,
		Replicas:     replicas,
	})
}

func (h *Handler) create(w http.ResponseWriter, r *http.Request) {
	var asked protocol.InstanceConfig
	if !jsonhttp.Read(w, r, &asked) {
		return
	}
	config, err := fetchConfig(asked, h.config.SigningKeys)
	if err != nil {
		jsonhttp.Error(w, http.StatusBadRequest, err.Error())
		return
	}
	config.Parts = h.config.Parts
	in := &instance{clock: newStandingClock(asked.Now)}
	if h.config.OpenStore != nil {
		if in.store, err = h.config.OpenStore(); err != nil {
			jsonhttp.Error(w, http.StatusInternalServerError, "cannot open the instance's store: "+err.Error())
			return
		}
		config.Store = store.Unwrap(in.store)
	}
	config.Clock = in.clock
	if h.config.Parts.Browser == nil && config.Profile != nil {
		unrendered := *config.Profile
		unrendered.Render, config.Profile = false, &unrendered
	}
	if in.fleet, err = newFleet(config); err != nil {
		in.close()
		jsonhttp.Error(w, http.StatusBadRequest, err.Error())
		return
	}

	id := rand.Text()
	h.mu.Lock()
	closed, full := h.instances == nil, len(h.instances) >= maxInstances
	if !closed && !full {
		h.instances[id] = in
	}
	h.mu.Unlock()
	switch {
	case closed:
		in.close()
		jsonhttp.Error(w, http.StatusServiceUnavailable, "the adapter is shutting down")
	case full:
		in.close()
		jsonhttp.Error(w, http.StatusTooManyRequests, fmt.Sprintf("%d instances are open: delete one first", maxInstances))
	default:
		jsonhttp.Write(w, http.StatusCreated, protocol.Created{ID: id})
	}
}

// on passes a call to the instance that its path names.
func (h *Handler) on(call func(*instance, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		in := h.instances[r.PathValue("id")]
		h.mu.Unlock()
		if in == nil {
			noSuchInstance(w, r)
			return
		}
		call(in, w, r)
	}
}

func (h *Handler) delete(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	in := h.instances[r.PathValue("id")]
	delete(h.instances, r.PathValue("id"))
	h.mu.Unlock()
	if in == nil {
		noSuchInstance(w, r)
		return
	}
	in.close()
	w.WriteHeader(http.StatusNoContent)
}

func noSuchInstance(w http.ResponseWriter, r *http.Request) {
	jsonhttp.Error(w, http.StatusNotFound, fmt.Sprintf("there is no instance %.100q", r.PathValue("id")))
}
