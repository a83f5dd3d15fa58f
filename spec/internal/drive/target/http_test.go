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

var _ = Describe("an HTTP", func() {
	// echo fetches from a service that answers with what it was posted.
	echo := func(ctx context.Context, options target.HTTPOptions, url string) (target.Reply, error) {
		GinkgoHelper()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			posted, _ := io.ReadAll(r.Body)
			w.Header().Set("X-Title", "in a header")
			w.WriteHeader(http.StatusBadGateway)
			_, _ = w.Write(posted)
		}))
		DeferCleanup(server.Close)
		service, err := target.NewHTTP(server.URL, options)
		Expect(err).NotTo(HaveOccurred())
		instance, err := service.Open(ctx, protocol.InstanceConfig{})
		Expect(err).NotTo(HaveOccurred())
		return instance.Fetch(ctx, protocol.FetchRequest{URL: url})
	}

	const awkward = `http://site.test/"a"\{url}ż&b`
	DescribeTable("fills in the URL as JSON, and finds the text at any status",
		func(ctx context.Context, body, path, text string) {
			Expect(echo(ctx, target.HTTPOptions{Body: body, TextPath: path}, awkward)).To(And(HaveField("Text", text), HaveField("TextAbsent", false)))
		},
		Entry("in quotes", `{"a": {"b": "{url}"}}`, "a.b", awkward),
		Entry("without", `{"a": [{url}]}`, "a.0", awkward),
		Entry("inside a string", `{"a": "get {url} now"}`, "a", "get "+awkward+" now"),
		Entry("both ways, in a list", `{"a": ["{url}", {url}]}`, "a", awkward+"\n"+awkward),
	)

	It("takes the whole body where the path leads nowhere, and searches all of the reply", func(ctx context.Context) {
		Expect(echo(ctx, target.HTTPOptions{Body: `{"text": null, "error": "\u0061{url}"}`, TextPath: "text"}, "U")).To(And(
			HaveField("Text", `{"text": null, "error": "\u0061U"}`), HaveField("TextAbsent", true),
			HaveField("Strings", ContainElements("aU", "in a header"))))
	})
})
