package target

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	// startCalls is the time that a server may take to start, as a multiple of the timeout of one call.
	startCalls = 4
	// olderRevision is the last that opens with `initialize`, and newerRevision the first that does not.
	olderRevision = "2025-11-25"
	newerRevision = "2026-07-28"
)

// An mcpServer is a running server and the session with it.
type mcpServer struct {
	surroundings surroundings
	process      *process.Process
	pipes        []io.Closer
	session      *mcp.ClientSession
	tool         fetchTool
	// hung is set once a call has outlasted its time.
	hung atomic.Bool
}

// errNoSession marks a server that would not open a session in the revision that was tried.
var errNoSession = errors.New("no MCP session")

// start tries the older revision of MCP first, since an older server may crash on the newer one's
// opening request.
func (m *MCP) start(ctx context.Context, proxy, caPEM string) (*mcpServer, error) {
	s, err := m.startSpeaking(ctx, olderRevision, proxy, caPEM)
	if !errors.Is(err, errNoSession) || ctx.Err() != nil {
		return s, err
	}
	s, second := m.startSpeaking(ctx, newerRevision, proxy, caPEM)
	if errors.Is(second, errNoSession) {
		return nil, err
	}
	return s, second
}

func (m *MCP) startSpeaking(ctx context.Context, revision, proxy, caPEM string) (*mcpServer, error) {
	within := startCalls * m.options.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, within, fmt.Errorf("%w: the MCP server did not list its tools within %s", ErrHangs, within))
	defer cancel()
	around, err := m.options.Launcher.surround(proxy, caPEM)
	if err != nil {
		return nil, err
	}
	s := &mcpServer{surroundings: around}
	transport, err := s.launch(m.command)
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("the command cannot be run: %w", err)
	}
	tools, err := s.connect(ctx, transport, revision)
	if err != nil {
		err = fmt.Errorf("%w: %w", errNoSession, s.lost(ctx, err))
	} else {
		s.tool, err = findFetchTool(tools, m.options)
	}
	if err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *mcpServer) launch(command commandLine) (mcp.Transport, error) {
	cmd := command.in(s.surroundings, "")
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	s.pipes = append(s.pipes, replies)
	stdin, calls, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	cmd.Input, cmd.Output = stdin, stdout
	s.pipes = append(s.pipes, calls)
	s.process, err = s.surroundings.supervisor().Start(cmd)
	return &mcp.IOTransport{Reader: replies, Writer: calls, MaxLineLength: MaxReplyBytes}, err
}

func (s *mcpServer) connect(ctx context.Context, transport mcp.Transport, revision string) (tools []*mcp.Tool, err error) {
	defer context.AfterFunc(ctx, s.process.Stop)() // on a timeout, kill the server, or the MCP client would wait for it for ever
	s.session, tools, err = openSession(ctx, transport, revision)
	return tools, err
}

// openSession connects to a server in one revision of the protocol, and lists its tools.
func openSession(ctx context.Context, transport mcp.Transport, revision string) (session *mcp.ClientSession, tools []*mcp.Tool, err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "conformance", Version: "1"}, nil)
	if session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		return nil, nil, err
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			_ = session.Close()
			return nil, nil, err
		}
		tools = append(tools, tool)
	}
	return session, tools, nil
}

func (s *mcpServer) stop() {
	for _, pipe := range s.pipes {
		_ = pipe.Close()
	}
	if s.process != nil {
		s.process.Stop()
	}
	if s.session != nil {
		_ = s.session.Close()
	}
	s.surroundings.remove()
}

// lost explains a call that got no answer.
func (s *mcpServer) lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return WithLog(context.Cause(ctx), s.process.Output())
	}
	s.process.Stop() // for the last of its output
	err = fmt.Errorf("the target died, or wrote something other than MCP on standard output: %w", err)
	return WithLog(cmp.Or(s.surroundings.supervisor().Err(), err), s.process.Output())
}

func (s *mcpServer) fetch(ctx context.Context, url string) (Reply, error) {
	result, err := s.session.CallTool(ctx, s.tool.call(url))
	var refusal *jsonrpc.Error
	switch {
	case err == nil:
		return replyOf(result, textOf(result), result.IsError)
	// Some servers refuse with a protocol error, where others flag a result.
	case errors.As(err, &refusal) && !errors.Is(err, mcp.ErrConnectionClosed):
		return replyOf(refusal, refusal.Message, true)
	default:
		return Reply{}, s.lost(ctx, err)
	}
}

func replyOf(message any, text string, isError bool) (Reply, error) {
	encoded, err := json.Marshal(message)
	reply := Reply{Result: protocol.Result{Text: text}, Strings: append(stringsOf(encoded), text)}
	if isError {
		reply.Detail = "flagged as an error"
	}
	return reply, err
}

// textOf gives what a model would read.
func textOf(result *mcp.CallToolResult) string {
	var texts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, c.Text)
		case *mcp.EmbeddedResource:
			if c.Resource != nil {
				texts = append(texts, c.Resource.Text+string(c.Resource.Blob))
			}
		}
	}
	if texts == nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it came from JSON
		texts = stringsOf(encoded)
	}
	return strings.Join(texts, "\n")
}
