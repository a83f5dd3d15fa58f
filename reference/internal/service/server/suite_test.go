package server_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/server"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

const (
	robotsURL = "http://site.test/robots.txt"
	pageURL   = "http://site.test/page"
)

type (
	reply  = servertest.Reply
	fields = map[string]any
)

func TestServer(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "server")
}

var description *openapi3.T

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	description, err = openapi3.NewLoader().LoadFromFile("openapi.yaml")
	Expect(err).NotTo(HaveOccurred())
	Expect(description.Validate(ctx)).To(Succeed())
})

// described fails any answer to a described call that the description does not allow.
type described struct{ http.RoundTripper }

func (d described) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := d.RoundTripper.RoundTrip(req)
	path := description.Paths.Value(req.URL.Path)
	if err != nil || path == nil || path.GetOperation(req.Method) == nil {
		return resp, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	route := &routers.Route{Spec: description, PathItem: path, Operation: path.GetOperation(req.Method)}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, Route: route},
		Status:                 resp.StatusCode,
		Header:                 resp.Header,
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	}
	if err := openapi3filter.ValidateResponse(req.Context(), input.SetBodyBytes(body)); err != nil {
		return nil, err
	}
	answer := *resp
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return &answer, nil
}

// A service is a running server, and a web in which every page says its own URL.
type service struct {
	servertest.Client
	web  webtest.Web
	log  *gbytes.Buffer
	stop func()
}

// A monitor is that of a store in memory, which is well unless its log has an error.
type monitor struct{ logErr error }

func (monitor) Location() store.Location                       { return store.Location{Name: "memory"} }
func (monitor) Describe(context.Context) (store.Status, error) { return store.Status{}, nil }
func (monitor) Ping(context.Context) error                     { return nil }
func (m monitor) LogReady() error                              { return m.logErr }

// A logRecorder is a store that notes the request id of each entry.
type logRecorder struct {
	store.Runtime
	mu  sync.Mutex
	ids []string
}

func (l *logRecorder) AppendLog(entry store.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ids = append(l.ids, entry.RequestID)
}

func (l *logRecorder) requestIDs() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ids
}

// start runs a server with the default settings, after any changes.
func start(changes ...func(*server.Config)) service {
	GinkgoHelper()
	web := webtest.Start(fakeweb.Options{Unscripted: fakeweb.Text})
	config := server.Config{Fetch: fetch.Config{Proxy: web.Proxy}, Store: monitor{}, Limits: server.DefaultLimits}
	for _, change := range changes {
		change(&config)
	}
	log := gbytes.NewBuffer()
	config.Logger = slog.New(slog.NewJSONHandler(log, nil))

	s, err := server.New(config)
	Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, listener) }()

	client := servertest.NewClient("http://" + listener.Addr().String())
	connections := client.HTTP.Transport.(*http.Transport)
	client.HTTP.Transport = described{connections}
	DeferCleanup(func() {
		connections.CloseIdleConnections()
		stop()
		Eventually(ended).Should(Receive(BeNil()))
	})
	return service{client, web, log, stop}
}

// hold keeps url's answers back, at most until the spec ends.
func (s service) hold(url string) *fakeweb.Hold { return s.web.Hold(url, fakeweb.Text(url)) }

func (s service) reaches(gauge string, value int) {
	GinkgoHelper()
	Eventually(s.Metric).WithArguments("nodionbot_" + gauge).Should(BeEquivalentTo(value))
}

func (s service) crowd(n int) (wait func() []reply) {
	return servertest.AtOnce(n, func(int) reply { return s.Fetch(pageURL) })
}

func answer(code int, words string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Body", ContainSubstring(words)))
}

func say(text string) OmegaMatcher { return HaveField("Text", text) }
