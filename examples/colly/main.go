// Command colly serves colly by the adapter protocol, on loopback: colly [PORT].
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"sync"

	"github.com/nodionbot/conformance/spec/protocol"
)

func main() {
	port := "8080"
	if len(os.Args) > 1 {
		port = os.Args[1]
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, newAdapter()))
}

func newAdapter() http.Handler {
	var instances sync.Map
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/info", func(w http.ResponseWriter, _ *http.Request) {
		write(w, http.StatusOK, protocol.Info{Name: "colly", Version: collyVersion(), Capabilities: []protocol.Capability{protocol.CapTimeout}})
	})
	routes.HandleFunc("POST /v1/instances", func(w http.ResponseWriter, r *http.Request) {
		var config protocol.InstanceConfig
		if !read(w, r, &config) {
			return
		}
		f, err := newFetcher(config)
		if err != nil {
			write(w, http.StatusBadRequest, protocol.ErrorReply{Error: err.Error()})
			return
		}
		id := rand.Text()
		instances.Store(id, f)
		write(w, http.StatusCreated, protocol.Created{ID: id})
	})
	routes.HandleFunc("POST /v1/instances/{id}/fetch", func(w http.ResponseWriter, r *http.Request) {
		var request protocol.FetchRequest
		if f, found := instances.Load(r.PathValue("id")); !found {
			notFound(w, r)
		} else if read(w, r, &request) {
			write(w, http.StatusOK, f.(*fetcher).fetch(request.URL))
		}
	})
	routes.HandleFunc("DELETE /v1/instances/{id}", func(w http.ResponseWriter, r *http.Request) {
		f, found := instances.LoadAndDelete(r.PathValue("id"))
		if !found {
			notFound(w, r)
			return
		}
		f.(*fetcher).transport.CloseIdleConnections()
		w.WriteHeader(http.StatusNoContent)
	})
	routes.HandleFunc("/", notFound)
	return routes
}

func collyVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/gocolly/colly/v2" {
				return module.Version
			}
		}
	}
	return ""
}

func read(w http.ResponseWriter, r *http.Request, message any) bool {
	err := json.NewDecoder(r.Body).Decode(message)
	if err != nil {
		write(w, http.StatusBadRequest, protocol.ErrorReply{Error: err.Error()})
	}
	return err == nil
}

func write(w http.ResponseWriter, status int, message any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(message) // the caller has gone
}

func notFound(w http.ResponseWriter, _ *http.Request) {
	write(w, http.StatusNotFound, protocol.ErrorReply{Error: "no such call or instance"})
}
