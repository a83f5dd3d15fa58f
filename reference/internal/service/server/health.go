package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// watchEvery is how soon an idle server notices that its state is lost or down.
const watchEvery = 2 * time.Second

// announceStore shows a mistyped location or an unsafe setting before any harm is done.
func (s *Server) announceStore(ctx context.Context) {
	log, location := s.config.Logger, s.config.Store.Location()
	status, err := s.config.Store.Describe(ctx)
	switch {
	case err != nil:
		log.Warn("the state cannot be read", "store", location.Name, "error", err)
	case location.New:
		log.Warn("the state is new, so nothing is blocked; --require-state forbids a new one", "store", location.Name, "blocks", status.Blocks)
	default:
		log.Info("state", "store", location.Name, "blocks", status.Blocks)
	}
	for _, warning := range location.Warnings {
		log.Warn("the store can lose data", "setting", warning)
	}
}

// watchStore checks the store periodically until ctx ends, and once more then. A loss of data that it finds is
// recorded in the store, so that other processes see it too.
func (s *Server) watchStore(ctx context.Context) {
	var failure error
	for watching := true; ; {
		err := s.checkStore()
		if err != nil && (failure == nil || isLoss(err) != isLoss(failure)) {
			s.config.Logger.Warn("fetches are refused", "error", err)
		} else if err == nil && failure != nil {
			s.config.Logger.Info("the store is back")
		}
		if failure = err; !watching {
			return
		}
		select {
		case <-time.After(watchEvery):
		case <-ctx.Done():
			watching = false
		}
	}
}

func isLoss(err error) bool {
	_, lost := errors.AsType[*store.LostError](err)
	return lost
}

// checkStore reports why nothing can be fetched, if the store is the cause. Overlapping probes share one ping.
func (s *Server) checkStore() error {
	_, err, _ := s.pings.Do("", func() (any, error) {
		state := s.config.Store
		if err := state.Ping(context.Background()); err != nil {
			return nil, store.Unavailable(err)
		}
		return nil, state.LogReady()
	})
	return err
}

// health needs no token, so the cause, which may name the store's address, goes to the log alone.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if err := s.checkStore(); err != nil {
		s.config.Logger.Error("unhealthy", "error", err)
		jsonhttp.Error(w, http.StatusServiceUnavailable, store.ErrUnavailable.Error())
		return
	}
	jsonhttp.Write(w, http.StatusOK, map[string]string{"status": "ok"})
}
