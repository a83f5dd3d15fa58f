package target_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

func TestTarget(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "target")
}

var _ = Describe("an Adapter", func() {
	serve := func(timeout time.Duration, handler http.HandlerFunc) *target.Adapter {
		GinkgoHelper()
		server := httptest.NewServer(handler)
		DeferCleanup(server.Close)
		adapter, err := target.NewAdapter(server.URL+"/base/", timeout)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(adapter.Close)
		return adapter
	}
	replying := func(ctx context.Context, reply string) target.Instance {
		GinkgoHelper()
		instance, err := serve(0, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.EscapedPath() {
			case "/base/v1/instances":
				w.WriteHeader(http.StatusCreated)
				_, _ = io.WriteString(w, `{"id": "a/b"}`)
			case "/base/v1/instances/a%2Fb/fetch", "/base/v1/instances/a%2Fb/batch":
				_, _ = io.WriteString(w, reply)
			default:
				http.Error(w, `{"error": "no such call"}`, http.StatusNotFound)
			}
		}).Open(ctx, protocol.InstanceConfig{})
		Expect(err).NotTo(HaveOccurred())
		return instance
	}

	It("offers its capabilities, memory and results", func(ctx context.Context) {
		Expect(serve(0, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"name": "x", "capabilities": ["clock"], "max_instances": 2, "new": 1}`)
		}).Describe(ctx)).To(Equal(target.Description{
			Name: "x", MaxInstances: 2, Offers: []scenario.Need{scenario.NeedMemory, scenario.NeedResults, scenario.NeedClock},
		}))
	})

	It("reaches a handler of this process, gives up on a call that hangs, and stops serving once closed", func(ctx context.Context) {
		gone := make(chan struct{})
		adapter := target.ServeAdapter("own", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodDelete {
				<-r.Context().Done()
				close(gone)
			}
			_, _ = io.WriteString(w, `{"name": "x"}`)
		}), time.Second)
		Expect(adapter.Describe(ctx)).To(HaveField("Name", "x"))
		Expect(adapter.Send(ctx, http.MethodDelete, "/a", nil)).Error().To(MatchError(ContainSubstring("no whole reply to DELETE http://own/a")))
		Eventually(gone).Should(BeClosed())
		adapter.Close()
		Expect(adapter.Describe(ctx)).Error().To(MatchError(ContainSubstring("the target is down")))
	})

	It("keeps every string of a reply, unescaped, for the search for leaks", func(ctx context.Context) {
		reply, err := replying(ctx, `{"outcome": "withheld", "x": 1e999, "debug": [{"key": "\u0061b", "key": ""}]}`).Fetch(ctx, protocol.FetchRequest{})
		Expect(err).NotTo(HaveOccurred())
		Expect(reply.Strings).To(ContainElements("key", "ab"))
	})

	It("searches a whole batch reply for each of its results", func(ctx context.Context) {
		instance := replying(ctx, `{"results": [{"outcome": "withheld"}], "summary": "leak"}`)
		Expect(instance.Batch(ctx, protocol.BatchRequest{URLs: []string{"a"}})).To(HaveExactElements(HaveField("Strings", ContainElement("leak"))))
		Expect(instance.Batch(ctx, protocol.BatchRequest{URLs: []string{"a", "b"}})).Error().To(MatchError(ContainSubstring("1 results for 2 URLs")))
	})

	It("does not read a missing permit as a no", func(ctx context.Context) {
		instance := replying(ctx, `{"outcome": "delivered", "url": "u", "status": 200, "text": "", "truncated": false, "permits": {"index": true}}`)
		Expect(instance.Fetch(ctx, protocol.FetchRequest{})).To(HaveField("Permits", BeNil()))
	})

	DescribeTable("gives no verdict on a broken result", func(ctx context.Context, reply, cause string) {
		Expect(replying(ctx, reply).Fetch(ctx, protocol.FetchRequest{})).Error().To(MatchError(And(ContainSubstring("breaks the protocol"), ContainSubstring(cause))))
	},
		Entry("markup", "<html>\x1b", `"<html>\x1b"`),
		Entry("null", "null", `"outcome" is ""`),
		Entry("an unknown outcome", `{"outcome": "blocked"}`, `"blocked"`),
		Entry("text after the result", `{"outcome": "refused"} leak`, "after top-level value"),
		Entry("a wrong type", `{"outcome": "delivered", "status": "200"}`, `: "status" has a JSON string where a whole number belongs`),
		Entry("a wrong type of text", `{"outcome": "delivered", "text": ["a"]}`, `: "text" has a JSON array where a string belongs`),
		Entry("a list", `[]`, "the reply has a JSON array where an object belongs"),
		Entry("a missing field", `{"outcome": "delivered", "url": "u", "status": 200, "text": ""}`, `needs "status", "url", "text" and "truncated"`),
	)

	It("quotes an error reply", func(ctx context.Context) {
		Expect(replying(ctx, "").SetClock(ctx, time.Now())).To(MatchError(And(ContainSubstring("status 404, not 204"), ContainSubstring("no such call"))))
	})

	It("stops reading an endless reply", func(ctx context.Context) {
		Expect(serve(time.Minute, func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat(" ", 1<<16))
			}
		}).Describe(ctx)).Error().To(MatchError(ContainSubstring("longer than 32 MiB")))
	})

	It("tells a hang from an interrupt", func(ctx context.Context) {
		adapter := serve(50*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		Expect(adapter.Describe(ctx)).Error().To(MatchError(ContainSubstring("hangs")))
		interrupt := errors.New("interrupt")
		ctx, cancel := context.WithCancelCause(ctx)
		cancel(interrupt)
		Expect(adapter.Describe(ctx)).Error().To(MatchError(interrupt))
	})

	It("refuses what is not a URL", func() {
		Expect(target.NewAdapter("localhost:8080", 0)).Error().To(MatchError(ContainSubstring("such as http://")))
	})

	It("refuses a password, which it would print and not send", func() {
		Expect(target.NewAdapter("http://me:secret@adapter.test", 0)).Error().To(MatchError(And(ContainSubstring("password"), Not(ContainSubstring("secret")))))
	})
})
