package server_test

import (
	"context"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/service/server"
)

var mcpHeader = []string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}

// toolCall asks for pageURL, with more arguments after it.
func toolCall(more string) string {
	return `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "web_fetch", "arguments": {"url": "` + pageURL + `"` + more + `}}}`
}

var _ = Describe("/mcp", func() {
	DescribeTable("serves the SDK's client, and counts its fetches",
		func(ctx context.Context, revision string) {
			s := start()
			transport := &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: s.HTTP}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
			Expect(err).NotTo(HaveOccurred())
			defer session.Close()
			Expect(session.ListTools(ctx, nil)).To(HaveField("Tools", ConsistOf(HaveField("Name", "web_fetch"))))
			Expect(session.CallTool(ctx, &mcp.CallToolParams{Name: "web_fetch", Arguments: fields{"url": pageURL}})).To(
				And(HaveField("IsError", false), HaveField("Content", ConsistOf(HaveField("Text", HaveSuffix("\n\n"+pageURL))))))
			s.reaches(`fetches_total{outcome="delivered",reason=""}`, 1)
			Expect(string(s.log.Contents())).NotTo(ContainSubstring("WARN"))
		},
		Entry("in the latest revision", ""), Entry("in one that begins with a handshake", "2025-06-18"),
	)

	It("ends the fetch of a client that hangs up", func(ctx context.Context) {
		s := start()
		page := s.hold(pageURL)
		ctx, hangUp := context.WithCancel(ctx)
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/mcp", strings.NewReader(toolCall("")))
		Expect(err).NotTo(HaveOccurred())
		req.Header = http.Header{mcpHeader[0]: {mcpHeader[1]}, mcpHeader[2]: {mcpHeader[3]}}
		go s.Do(req)
		Eventually(page.Arrived()).Should(BeClosed())
		hangUp()
		s.reaches(`fetches_total{outcome="failed",reason="network"}`, 1)
		s.reaches("buffered_bytes", 0)
	})

	It("keeps the limits on a call's body and on replies", func() {
		s := start(func(c *server.Config) { c.Limits.BufferBytes = 10_000 })
		s.web.Script(pageURL, fakeweb.Text(strings.Repeat("a", 6000)))
		Expect(s.send("POST", "/mcp", toolCall(strings.Repeat(" ", 10_000)), mcpHeader...)).To(beBusy(503))
		Expect(s.send("POST", "/mcp", toolCall(""), mcpHeader...)).To(answer(200, "too_soon"))
	})
})
