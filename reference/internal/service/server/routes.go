package server

import (
	"cmp"
	_ "embed"
	"net/http"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

const healthPath = "/healthz"

type route struct {
	method  string
	handler http.HandlerFunc
}

func (s *Server) routes() http.Handler {
	routes := map[string]route{
		"/v1/fetch":     {http.MethodPost, s.metered((*call).fetch)},
		"/v1/batch":     {http.MethodPost, s.metered((*call).batch)},
		"/mcp":          {http.MethodPost, s.metered((*call).mcp)},
		healthPath:      {http.MethodGet, s.health},
		"/metrics":      {http.MethodGet, s.metrics.handler().ServeHTTP},
		"/openapi.json": {http.MethodGet, describeAPI},

		signing.DirectoryPath: {http.MethodGet, s.keyDirectory},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := &statusRecorder{ResponseWriter: w}
		path := r.URL.Path
		route, known := routes[path]
		if !known {
			path = "other"
		}
		switch {
		case !s.authorize(reply, r):
		case !known:
			jsonhttp.Error(reply, http.StatusNotFound, "there is no such call; GET /openapi.json lists them")
		case r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet):
			w.Header().Set("Allow", route.method)
			jsonhttp.Error(reply, http.StatusMethodNotAllowed, path+" takes "+route.method)
		default:
			route.handler(reply, r)
		}
		status := cmp.Or(reply.status, http.StatusOK)
		s.metrics.call(path, status)
		// MCP clients ask for a stream by GET as a matter of course, and do without one.
		if status >= http.StatusBadRequest && (path != "/mcp" || status != http.StatusMethodNotAllowed) {
			s.config.Logger.Warn("call turned away", "path", path, "status", status, "client", r.RemoteAddr)
		}
	})
}

//go:embed openapi.yaml
var openAPIYAML []byte

var openAPI = sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(openAPIYAML) })

func describeAPI(w http.ResponseWriter, _ *http.Request) {
	description, err := openAPI()
	if err != nil {
		jsonhttp.Error(w, http.StatusInternalServerError, err.Error())
		return
	}
	jsonhttp.Begin(w, http.StatusOK)
	_, _ = w.Write(description) // fails only when the caller has gone
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap is for http.ResponseController.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
