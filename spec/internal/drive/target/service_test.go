package target_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("a Service", func() {
	// echo is the URL of a service that answers with its query, or else with what it was sent.
	var echo string
	BeforeEach(func() {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			posted, _ := io.ReadAll(r.Body)
			w.Header().Set("X-Title", "in a header")
			w.WriteHeader(http.StatusBadGateway)
			if r.URL.RawQuery != "" {
				posted = []byte(r.Method + " " + r.URL.RawQuery)
			}
			_, _ = w.Write(posted)
		}))
		DeferCleanup(server.Close)
		echo = server.URL
	})
	posting := func(text string, e target.Endpoint) target.Endpoint {
		GinkgoHelper()
		var err error
		e.URL = echo
		e.Body, err = target.ParseBody(text)
		Expect(err).NotTo(HaveOccurred())
		return e
	}
	open := func(ctx context.Context, options target.ServiceOptions) target.Instance {
		GinkgoHelper()
		service := target.NewService(options)
		DeferCleanup(service.Close)
		instance, err := service.Open(ctx, protocol.InstanceConfig{})
		Expect(err).NotTo(HaveOccurred())
		return instance
	}
	fetch := func(ctx context.Context, e target.Endpoint, url string, maxChars int) (target.Reply, error) {
		return open(ctx, target.ServiceOptions{Fetch: e}).Fetch(ctx, protocol.FetchRequest{URL: url, MaxChars: maxChars})
	}

	const awkward = `http://site.test/"a"\{url}ż&b`
	DescribeTable("fills in the URL as JSON, and finds the text at any status",
		func(ctx context.Context, body, path, text string) {
			Expect(fetch(ctx, posting(body, target.Endpoint{Text: path}), awkward, 0)).To(And(HaveField("Text", text), HaveField("TextAbsent", false)))
		},
		Entry("in quotes", `{"a": {"b": "{url}"}}`, "a.b", awkward),
		Entry("without", `{"a": [{url}]}`, "a.0", awkward),
		Entry("inside a string", `{"a": "get {url} now"}`, "a", "get "+awkward+" now"),
		Entry("both ways, in a list", `{"a": ["{url}", {url}]}`, "a", awkward+"\n"+awkward),
	)

	It("takes the whole body where the path leads nowhere, and searches all of the reply", func(ctx context.Context) {
		Expect(fetch(ctx, posting(`{"error": "<{url}", "text": null}`, target.Endpoint{Text: "text"}), "U", 0)).To(And(
			HaveField("Text", `{"error":"\u003cU","text":null}`), HaveField("TextAbsent", true),
			HaveField("Strings", ContainElements("<U", "in a header"))))
	})

	It("sends the limit as a number, and leaves its key out where there is none", func(ctx context.Context) {
		post := posting(`{"id": 12345678901234567890, "limit": "{max_chars}", "url": "{url}"}`, target.Endpoint{})
		Expect(fetch(ctx, post, "U", 7)).To(HaveField("Text", `{"id":12345678901234567890,"limit":7,"url":"U"}`))
		Expect(fetch(ctx, post, "U", 0)).To(HaveField("Text", `{"id":12345678901234567890,"url":"U"}`))
		get := target.Endpoint{Method: http.MethodGet, URL: echo + "/?n={max_chars}&u={url}"}
		Expect(fetch(ctx, get, "a b&c=%41#", 7)).To(HaveField("Text", "GET n=7&u=a%20b%26c%3D%2541%23"))
		Expect(fetch(ctx, get, "U", 0)).To(HaveField("Text", "GET u=U"))
	})

	DescribeTable("takes a reply for delivered only if it has the origin's status",
		func(ctx context.Context, reply string, want protocol.Result) {
			if want.Detail = "the service itself answered 502"; want.Outcome == target.Undelivered {
				want.Detail += ", with no status at s"
			}
			Expect(fetch(ctx, posting(reply, target.Endpoint{Text: "t", Status: "s", FinalURL: "u", Truncated: "cut"}), "U", 0)).To(HaveField("Result", want))
		},
		Entry(nil, `{"t": "a", "s": 404, "u": "{url}", "cut": true}`, protocol.Result{Outcome: protocol.Delivered, Status: 404, Text: "a", URL: "U", Truncated: true}),
		Entry(nil, `{"t": "a", "s": "200"}`, protocol.Result{Outcome: protocol.Delivered, Status: 200, Text: "a"}),
		Entry(nil, `{"t": "", "s": null}`, protocol.Result{Outcome: target.Undelivered}),
		Entry(nil, `{"t": "", "s": 0}`, protocol.Result{Outcome: target.Undelivered}),
	)

	It("reads a batch's results from its list, which must have one for each URL", func(ctx context.Context) {
		request := protocol.BatchRequest{URLs: []string{"a", "b"}}
		batch := func(reply string) ([]target.Reply, error) {
			return open(ctx, target.ServiceOptions{Batch: new(posting(reply, target.Endpoint{Each: "pages", Text: "@this"}))}).Batch(ctx, request)
		}
		Expect(batch(`{"pages": "{urls}"}`)).To(HaveExactElements(HaveField("Text", "a"), HaveField("Text", "b")))
		Expect(batch(`{"pages": ["a"]}`)).Error().To(MatchError(ContainSubstring("2 URLs got a list of 1")))
	})

	It("gives no verdict if a block is not accepted, and names no query in an error", func(ctx context.Context) {
		blocking := func(url string) error {
			return open(ctx, target.ServiceOptions{Block: &target.Blocking{Call: &target.Endpoint{URL: url}}}).Block(ctx, []string{"a", "b"})
		}
		err := blocking(echo + "?d={domains}")
		Expect(err).To(MatchError("the call of `block` got status 502"))
		Expect(target.LogOf(err)).To(Equal("POST d=a&d=b"))
		dead := httptest.NewServer(nil)
		dead.Close()
		Expect(blocking(dead.URL + "?key=sesame")).To(MatchError(And(ContainSubstring("down or died"), Not(ContainSubstring("sesame")))))
	})
})
