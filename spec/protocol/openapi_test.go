package protocol_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func TestProtocol(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "protocol")
}

// A witness stands before an adapter, and holds each call and reply against the description.
type witness struct {
	adapter http.Handler
	router  routers.Router

	mu                   sync.Mutex
	badCalls, badReplies error
	seen                 map[string]bool
}

func (w *witness) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	route, params, err := w.router.FindRoute(r)
	if err != nil {
		http.Error(rw, err.Error(), http.StatusTeapot)
		return
	}
	call := &openapi3filter.RequestValidationInput{
		Request: r, PathParams: params, Route: route, Options: &openapi3filter.Options{SkipSettingDefaults: true},
	}
	badCall := openapi3filter.ValidateRequest(r.Context(), call)
	reply := httptest.NewRecorder()
	w.adapter.ServeHTTP(reply, r)
	badReply := openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: call, Status: reply.Code, Header: reply.Header(),
		Body:    io.NopCloser(bytes.NewReader(reply.Body.Bytes())),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})

	w.mu.Lock()
	w.badCalls, w.badReplies = errors.Join(w.badCalls, badCall), errors.Join(w.badReplies, badReply)
	w.seen[fmt.Sprint(route.Operation.OperationID, " ", reply.Code)] = true
	w.mu.Unlock()
	rw.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(rw)
}

var _ = Describe("the OpenAPI description", func() {
	var doc *openapi3.T
	BeforeEach(func(ctx context.Context) {
		var err error
		doc, err = openapi3.NewLoader().LoadFromFile("../../docs/adapter-openapi.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(doc.Validate(ctx)).To(Succeed())
	})
	properties := func(schemas ...string) map[string]*openapi3.SchemaRef {
		all := map[string]*openapi3.SchemaRef{}
		for _, name := range schemas {
			maps.Copy(all, doc.Components.Schemas[name].Value.Properties)
		}
		return all
	}

	It("fits the harness's calls and every reply of the reference", func(ctx context.Context) {
		router, err := legacy.NewRouter(doc)
		Expect(err).NotTo(HaveOccurred())
		reference := adapter.New(adapter.Config{})
		DeferCleanup(reference.Close)
		w := &witness{adapter: reference, router: router, seen: map[string]bool{}}
		server := httptest.NewServer(w)
		DeferCleanup(server.Close)
		client, err := target.NewAdapter(server.URL, 0)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(client.Close)

		var outcomes []protocol.Outcome
		for profile, rules := range map[string][]string{
			"nodionbot": {"demand", "relay.truncate", "outage.closed", "cache.expires", "tdm.header", "block.domain"},
			"applebot":  {"apple.paywall"},
		} {
			cases, err := scenario.Query{Profile: profile, Rules: rules}.Select()
			Expect(err).NotTo(HaveOccurred())
			r, err := runner.New(ctx, client, runner.Options{Options: play.Options{Profile: cases.Profile}})
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(r.Close)
			Expect(r.TryAll(ctx, cases.Cases, func(trial outcome.Trial) {
				for _, step := range trial.Attempts[0].History.Steps {
					for _, call := range step.Calls {
						outcomes = append(outcomes, call.Reply.Outcome)
					}
				}
			})).To(Succeed())
		}
		Expect(outcomes).To(ContainElements(protocol.Delivered, protocol.Refused, protocol.Withheld, protocol.Failed))
		Expect(w.badCalls).NotTo(HaveOccurred())

		By("making every bad call")
		_, body, err := client.Send(ctx, http.MethodPost, "/v1/instances", []byte(`{"proxy": "`+server.URL+`", "now": "2030-01-01T00:00:00Z"}`))
		Expect(err).NotTo(HaveOccurred())
		var created protocol.Created
		Expect(json.Unmarshal(body, &created)).To(Succeed())
		var described []string
		for path, item := range doc.Paths.Map() {
			for method, operation := range item.Operations() {
				for status := range operation.Responses.Map() {
					described = append(described, operation.OperationID+" "+status)
					if instance, bad := map[string]string{"400": created.ID, "404": "unknown"}[status]; bad {
						_, _, err := client.Send(ctx, method, strings.Replace(path, "{id}", instance, 1), []byte("{}"))
						Expect(err).NotTo(HaveOccurred())
					}
				}
			}
		}
		Expect(w.badCalls).To(HaveOccurred(), "the description lets an empty body pass")
		Expect(w.badReplies).NotTo(HaveOccurred())
		Expect(slices.Collect(maps.Keys(w.seen))).To(ConsistOf(described))
	})

	DescribeTable("has the fields of the Go type",
		func(message any, schemas ...string) {
			var fields []string
			for field := range reflect.TypeOf(message).Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
					fields = append(fields, name)
				}
			}
			Expect(slices.Collect(maps.Keys(properties(schemas...)))).To(ConsistOf(fields))
		},
		func(message any, _ ...string) string { return fmt.Sprintf("%T", message) },
		Entry(nil, protocol.Info{}, "Info"),
		Entry(nil, protocol.InstanceConfig{}, "InstanceConfig"),
		Entry(nil, policy.Policy{}, "Policy"),
		Entry(nil, protocol.Created{}, "Created"),
		Entry(nil, protocol.ClockRequest{}, "ClockRequest"),
		Entry(nil, protocol.FetchRequest{}, "FetchRequest"),
		Entry(nil, protocol.BatchRequest{}, "BatchRequest"),
		Entry(nil, protocol.BlockRequest{}, "BlockRequest"),
		Entry(nil, protocol.BatchReply{}, "BatchReply"),
		Entry(nil, protocol.Result{}, "Delivered", "Refused", "Withheld", "Failed"),
		Entry(nil, protocol.Permits{}, "Permits"),
		Entry(nil, protocol.ErrorReply{}, "ErrorReply"),
	)

	It("lists the harness's reasons and profiles", func() {
		for outcome, schema := range map[protocol.Outcome]string{protocol.Refused: "Refused", protocol.Withheld: "Withheld", protocol.Failed: "Failed"} {
			var reasons []string
			for _, reason := range scenario.Reasons[outcome] {
				reasons = append(reasons, string(reason))
			}
			Expect(properties(schema)["reason"].Value.Enum).To(ConsistOf(reasons))
		}
		Expect(properties("InstanceConfig")["profile"].Value.Enum).To(ConsistOf(policy.Names()))
	})
})
