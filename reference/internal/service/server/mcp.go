package server

import (
	"bytes"
	"context"
	"io"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

// mcpReplyFactor allows for the MCP library, which holds a whole reply twice as JSON. That can be six times as long as its text.
const mcpReplyFactor = 12

// mcp answers one POST of an MCP client, under the same limits, metrics and log as any fetch.
func (c *call) mcp() {
	message, ok := jsonhttp.ReadBody(c.w, c.r)
	if !ok {
		return
	}
	c.r.Body = io.NopCloser(bytes.NewReader(message))
	c.tool.Answer(c.w, c.r, c.requestID, func(_ context.Context, url string, opts fetch.Options) fetch.Result {
		result := c.get(url, opts, mcpReplyFactor) // uses the HTTP request's context, since the library's does not end when the client leaves
		c.mustTakeReplyWithin(c.config.Limits.ClientWait)
		return result
	})
}
