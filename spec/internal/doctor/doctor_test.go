package doctor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/internal/doctor"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

func TestDoctor(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "doctor")
}

type object = map[string]any

// A flaw stands between the doctor and the reference's adapter.
type flaw func(http.Handler) http.Handler

func onCall(call string, handle func(next http.Handler, w http.ResponseWriter, r *http.Request)) flaw {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if path.Base(r.URL.Path) == call || r.Method == call {
				handle(next, w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func edited(body []byte, edit func(object)) []byte {
	var message object
	if json.Unmarshal(body, &message) != nil {
		return body
	}
	edit(message)
	body, _ = json.Marshal(message)
	return body
}

func editCall(call string, edit func(object)) flaw {
	return onCall(call, func(next http.Handler, w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(edited(body, edit)))
		next.ServeHTTP(w, r)
	})
}

func editReply(call string, edit func(object)) flaw {
	return onCall(call, func(next http.Handler, w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = w.Write(edited(reply.Body.Bytes(), edit))
	})
}

func answer(call string, status int) flaw {
	return onCall(call, func(_ http.Handler, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

func without(field string) func(object) { return func(o object) { delete(o, field) } }

// elsewhere sends a fetcher to a fake web that the doctor does not watch.
func elsewhere(field string) flaw {
	return func(next http.Handler) http.Handler {
		web, err := fakeweb.New(fakeweb.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(web.Close)
		value := object{"proxy": web.URL(), "ca_pem": string(web.CAPEM())}[field]
		return editCall("instances", func(o object) { o[field] = value })(next)
	}
}

// shared sends one kind of call to the instances that pick chooses among all so far.
func shared(call string, pick func(open []string) []string) flaw {
	return func(next http.Handler) http.Handler {
		var mu sync.Mutex
		var open []string
		note := editReply("instances", func(o object) {
			mu.Lock()
			defer mu.Unlock()
			if id, ok := o["id"].(string); ok {
				open = append(open, id)
			}
		})
		return note(onCall(call, func(next http.Handler, w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			mu.Lock()
			ids := pick(open)
			mu.Unlock()
			var reply *httptest.ResponseRecorder
			for _, id := range ids {
				reply = httptest.NewRecorder()
				next.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/v1/instances/"+id+"/"+call, bytes.NewReader(body)))
			}
			w.WriteHeader(reply.Code)
			_, _ = reply.Body.WriteTo(w)
		})(next))
	}
}

func newest(open []string) []string { return open[len(open)-1:] }

// oneCache plays a fetcher that reads an origin's robots.txt for one instance alone,
// by putting a cache before each fake web. It cannot tunnel.
func oneCache(next http.Handler) http.Handler {
	var readers sync.Map
	return editCall("instances", func(config object) {
		web, _ := url.Parse(config["proxy"].(string))
		relay := &httputil.ReverseProxy{
			Rewrite:   func(*httputil.ProxyRequest) {},
			Transport: &http.Transport{Proxy: http.ProxyURL(web), DisableKeepAlives: true},
			ErrorLog:  log.New(io.Discard, "", 0),
		}
		cache := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if reader, _ := readers.LoadOrStore(r.URL.String(), web); r.URL.Path != "/robots.txt" || reader == web {
				relay.ServeHTTP(w, r)
			}
		}))
		DeferCleanup(cache.Close)
		config["proxy"] = cache.URL
	})(next)
}

func examine(ctx context.Context, profile string, timeout time.Duration, flaws ...flaw) map[string]doctor.Finding {
	GinkgoHelper()
	reference := adapter.New(adapter.Config{})
	var handler http.Handler = reference
	for _, f := range flaws {
		handler = f(handler)
	}
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	DeferCleanup(reference.Close)
	client, err := target.NewAdapter(server.URL, timeout)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)

	findings := map[string]doctor.Finding{}
	p, _ := rule.FindProfile(profile)
	Expect(doctor.Examine(ctx, client, play.Options{Profile: p}, func(f doctor.Finding) { findings[f.Step] = f })).To(Succeed())
	return findings
}

func stepsThat(status doctor.Status, findings map[string]doctor.Finding) (steps []string) {
	for step, f := range findings {
		if f.Status == status {
			steps = append(steps, step)
		}
	}
	return steps
}

var _ = Describe("the doctor", func() {
	DescribeTable("passes the reference at every step",
		func(ctx context.Context, profile string) {
			findings := examine(ctx, profile, 0)
			Expect(findings).To(HaveLen(16))
			Expect(findings).To(HaveEach(HaveField("Status", doctor.OK)))
		},
		Entry(nil, "nodionbot"), Entry(nil, "rfc9309"), Entry(nil, "applebot"), Entry(nil, "itms"),
	)

	It("skips what an adapter does not declare", func(ctx context.Context) {
		findings := examine(ctx, "nodionbot", 0, answer("clock", http.StatusNotFound),
			editReply("info", func(o object) { o["capabilities"], o["max_instances"] = nil, 1 }))
		Expect(stepsThat(doctor.Skipped, findings)).To(ConsistOf("clock", "isolation", "blocklist", "timeout", "max_chars", "batch", "restart", "replicas", "live_block", "abandon"))
		Expect(stepsThat(doctor.Failed, findings)).To(BeEmpty())
	})

	DescribeTable("fails the one step that is broken, and says what to fix",
		func(ctx context.Context, step, fix string, f flaw) {
			findings := examine(ctx, "nodionbot", 0, f)
			Expect(stepsThat(doctor.Failed, findings)).To(ConsistOf(step), "%v", findings)
			Expect(findings[step].Fix).To(ContainSubstring(fix))
		},
		Entry("no info", "info", "GET /v1/info", answer("info", http.StatusNotFound)),
		Entry("no name", "info", `"name"`, editReply("info", without("name"))),
		Entry("no id", "instance", `{"id"`, editReply("instances", without("id"))),
		Entry("200 for a deletion", "instance", "with 204", answer(http.MethodDelete, http.StatusOK)),
		Entry("another proxy", "proxy", `the instance's "proxy"`, elsewhere("proxy")),
		Entry("a result that lacks a field", "proxy", `"truncated"`, editReply("fetch", without("truncated"))),
		Entry("no text", "proxy", `words in "text"`, editReply("fetch", func(o object) { o["text"] = "" })),
		Entry("another CA", "CA", `"ca_pem"`, elsewhere("ca_pem")),
		Entry("a clock call that does nothing", "clock", "never from the system", answer("clock", http.StatusNoContent)),
		Entry("one proxy for all instances", "isolation", "own HTTP client", shared("fetch", newest)),
		Entry("one clock for all instances", "isolation", "own clock", shared("clock", slices.Clone)),
		Entry("mixed-up replies", "overlap", "its own reply", editCall("fetch", func(o object) {
			o["url"] = strings.Replace(o["url"].(string), ".test/b", ".test/a", 1)
		})),
		Entry("an unused blocklist", "blocklist", `"blocked_domains"`, editCall("instances", without("blocked_domains"))),
		Entry("an unused max_chars", "max_chars", `"max_chars"`, editCall("fetch", without("max_chars"))),
		Entry("a batch out of order", "batch", "in the order", editReply("batch", func(o object) { slices.Reverse(o["results"].([]any)) })),
		Entry("no batch call", "batch", "out of the capabilities", answer("batch", http.StatusNotFound)),
	)

	It("finds a cache that all instances share", func(ctx context.Context) {
		Expect(examine(ctx, "nodionbot", 0, oneCache)["isolation"].Fix).To(ContainSubstring("own, empty cache"))
	})

	It("finds an unused timeout", func(ctx context.Context) {
		found := examine(ctx, "nodionbot", 3*time.Second, editCall("instances", without("timeout_ms")))["timeout"]
		Expect(found.Seen).To(ContainSubstring("hangs"))
		Expect(found.Fix).To(ContainSubstring(`"timeout_ms"`))
	})

	It("does not repeat a flaw that stops everything", func(ctx context.Context) {
		Expect(examine(ctx, "nodionbot", 0, elsewhere("proxy"))["CA"].Seen).To(Equal("fix proxy first"))
	})

	DescribeTable("only warns of what spoils no verdict",
		func(ctx context.Context, step string, f flaw) {
			findings := examine(ctx, "nodionbot", 0, f)
			Expect(stepsThat(doctor.Warned, findings)).To(ConsistOf(step))
			Expect(stepsThat(doctor.Failed, findings)).To(BeEmpty())
		},
		Entry("a misspelt capability", "info", editReply("info", func(o object) { o["capabilities"] = []string{"max-chars"} })),
		Entry("any profile accepted", "errors", editCall("instances", without("profile"))),
		Entry("an error with no message", "errors", editReply(http.MethodDelete, without("error"))),
	)

	It("gives an error for an adapter that is down", func(ctx context.Context) {
		_, address := port.Free(GinkgoTB())
		client, err := target.NewAdapter("http://"+address, 0)
		Expect(err).NotTo(HaveOccurred())
		Expect(doctor.Examine(ctx, client, play.Options{}, nil)).To(MatchError(ContainSubstring("Start the adapter")))
	})
})
