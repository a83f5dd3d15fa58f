// Package server is the fetcher as an HTTP service, within bounds on work and memory.
package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/admit"
	"github.com/nodionbot/conformance/reference/internal/service/mcpserver"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Config sets up a Server.
type Config struct {
	// The Server sets the Admit, Lend, Observe and CacheBytes of Fetch.
	Fetch fetch.Config
	// Store watches the store in Fetch.
	Store store.Monitor
	// Token is the bearer token. Without one, listen on loopback alone.
	Token  string
	Limits Limits
	Logger *slog.Logger
	// Version is what MCP clients are told.
	Version string
	// Warnings are logged at the start, after the line that names the store.
	Warnings []string
}

// A Server serves once.
type Server struct {
	config  Config
	fetcher *fetch.Fetcher
	tool    *mcpserver.Tool
	// fetches counts a fetch against its first origin, also while it waits for
	// robots.txt or a slot. requests counts each hop against its own.
	fetches, requests *admit.Gate
	buffers           *budget
	metrics           *metrics
	pings             singleflight.Group
}

// New returns a Server, which Serve closes.
func New(config Config) (*Server, error) {
	s := &Server{
		config:   config,
		fetches:  admit.NewGate(config.Limits.Requests.Times(admit.QueueFactor), 0),
		requests: admit.NewGate(config.Limits.Requests, config.Limits.QueueWait),
		buffers:  &budget{limit: config.Limits.BufferBytes},
	}
	s.metrics = newMetrics(s)
	config.Fetch.Admit, config.Fetch.Lend = s.requests.Enter, s.requests.Lend
	config.Fetch.Observe, config.Fetch.CacheBytes = s.metrics.request, cacheBytes
	var err error
	if s.fetcher, err = fetch.New(config.Fetch); err != nil {
		return nil, err
	}
	s.tool = mcpserver.NewTool(s.fetcher, fetch.Options{}, config.Version)
	return s, nil
}

// Serve answers calls until ctx ends, and then lets those in progress finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer s.fetcher.Close()
	log, limits := s.config.Logger, s.config.Limits
	calls, cancelCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelCalls()

	s.announceStore(ctx)
	for _, warning := range s.config.Warnings {
		log.Warn(warning)
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	watcher.Go(func() { s.watchStore(watching) })

	bounded := bound(listener, limits.Connections)
	server := &http.Server{
		ConnState:      bounded.track,
		Handler:        s.routes(),
		BaseContext:    func(net.Listener) context.Context { return calls },
		ReadTimeout:    limits.ClientWait,
		WriteTimeout:   limits.ClientWait,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	defer server.Close()

	log.Info("listening", "address", listener.Addr().String(), "token", s.config.Token != "")
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(bounded) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	log.Info("stopping")
	if !drained(server, limits.Grace) {
		// Cancelled fetches are still logged and answered.
		log.Warn("cancelling the calls that have not finished")
		cancelCalls()
		drained(server, cancelGrace)
	}
	return nil
}

func drained(server *http.Server, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), within)
	defer cancel()
	return server.Shutdown(ctx) == nil
}

// callTimeout bounds a whole batch, and never cuts a single fetch short.
func (s *Server) callTimeout() time.Duration {
	return max(batchTimeout, 2*s.config.Fetch.Timeout)
}
