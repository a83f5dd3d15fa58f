// Package mcpserver offers the fetcher to a model, as the MCP tool web_fetch.
package mcpserver

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/admit"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Run speaks MCP on in and out, until the client closes in or ctx ends.
// The defaults give Content and NoLinks to a call that leaves them out.
func Run(ctx context.Context, config fetch.Config, defaults fetch.Options, version string, in io.Reader, out io.Writer) error {
	config.Admit = admit.NewGate(admit.DefaultRequests, admit.DefaultPatience).Enter
	fetcher, err := fetch.New(config)
	if err != nil {
		return err
	}
	defer fetcher.Close()
	// The SDK waits for the calls in flight before it stops.
	defer context.AfterFunc(ctx, fetcher.Close)()

	server := mcp.NewServer(&mcp.Implementation{Name: "nodionbot", Version: version}, nil)
	server.AddTool(newTool(fetcher, defaults), func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		url, opts, err := readArguments(call.Params.Arguments, defaults)
		if err != nil {
			return toolResult("Nothing was fetched: "+err.Error()+".", true), nil //nolint:nilerr // the model must see it, to try again
		}
		result := fetcher.Fetch(ctx, url, opts)
		return toolResult(describe(result, opts), result.Outcome != protocol.Delivered), nil
	})
	err = server.Run(ctx, newLines(in, out))
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func toolResult(text string, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
}
