// Package mcpserver offers the fetcher to a model, as the MCP tool web_fetch: over standard input and output, or over HTTP.
package mcpserver

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/admit"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A FetchFunc gets one page for the tool.
type FetchFunc func(ctx context.Context, url string, opts fetch.Options) fetch.Result

// A Tool is web_fetch. It is safe for concurrent use.
type Tool struct {
	definition *mcp.Tool
	defaults   fetch.Options
	version    string
	readings   readings
}

// NewTool returns the tool for a fetcher. The defaults give Content and NoLinks to a call that
// leaves them out, and a Scope that a call can narrow but not widen.
func NewTool(fetcher *fetch.Fetcher, defaults fetch.Options, version string) *Tool {
	return &Tool{definition: define(fetcher, defaults), defaults: defaults, version: version, readings: newReadings()}
}

// Run speaks MCP on in and out, until the client closes in or ctx ends.
func Run(ctx context.Context, config fetch.Config, defaults fetch.Options, version string, in io.Reader, out io.Writer) error {
	requests := admit.NewGate(admit.DefaultRequests, admit.DefaultPatience)
	config.Admit, config.Lend = requests.Enter, requests.Lend
	fetcher, err := fetch.New(config)
	if err != nil {
		return err
	}
	defer fetcher.Close()
	// The SDK waits for the calls in flight before it stops.
	defer context.AfterFunc(ctx, fetcher.Close)()

	err = NewTool(fetcher, defaults, version).server(defaults, fetcher.Fetch).Run(ctx, newLines(in, out))
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Answer serves one POST of the streamable HTTP transport, which the caller has authorized.
// It keeps no session, so any replica can answer any message. A requestID overrides the one in the arguments.
func (t *Tool) Answer(w http.ResponseWriter, r *http.Request, requestID string, get FetchFunc) {
	defaults := t.defaults
	defaults.RequestID = requestID
	server := t.server(defaults, get)
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// The SDK's check of the Host header would also turn away a token's bearer behind a local reverse proxy.
		DisableLocalhostProtection: true,
	}).ServeHTTP(w, r)
}

func (t *Tool) server(defaults fetch.Options, get FetchFunc) *mcp.Server {
	// The list of tools never changes, so no client needs to hold a stream open to hear of it.
	fixedTools := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	server := mcp.NewServer(&mcp.Implementation{Name: "nodionbot", Version: t.version}, fixedTools)
	server.AddTool(t.definition, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		args, err := readArguments(call.Params.Arguments, defaults)
		if err != nil {
			return toolResult("Nothing was fetched: "+err.Error()+".", true), nil //nolint:nilerr // the model must see it, to try again
		}
		result := get(ctx, args.url, args.Options)
		changed := t.readings.changed(args, result)
		t.readings.remember(args, result)
		return toolResult(describe(result, args.Options, changed), result.Outcome != protocol.Delivered), nil
	})
	return server
}

func toolResult(text string, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
}
