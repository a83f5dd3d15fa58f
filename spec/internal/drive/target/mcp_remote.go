package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

// IsURL reports whether the name of an MCP server is a URL, and no command.
func IsURL(server string) bool {
	scheme, _, found := strings.Cut(strings.TrimSpace(server), "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// A RemoteMCP is a target that is the fetch tool of an MCP server on streamable HTTP. One session serves all cases.
type RemoteMCP struct {
	url       *url.URL
	options   MCPOptions
	transport *mcpTransport

	mu      sync.Mutex
	session *mcp.ClientSession
	tool    fetchTool
}

// NewRemoteMCP returns the target, which sends the header with each request. The caller must call Close.
func NewRemoteMCP(rawURL string, header http.Header, options MCPOptions) (*RemoteMCP, error) {
	if err := (Endpoint{URL: rawURL}).CheckURL(); err != nil {
		return nil, err
	}
	u, _ := parseHTTPURL(rawURL)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	// A POST cannot be resent, so it never goes on a connection that the server may be closing.
	return &RemoteMCP{url: u, options: options, transport: &mcpTransport{header: header, next: &http.Transport{DisableKeepAlives: true}}}, nil
}

// Describe implements [Target].
func (m *RemoteMCP) Describe(ctx context.Context) (Description, error) {
	session, _, err := m.connected(ctx, nil)
	if err != nil {
		return Description{}, err
	}
	d := Description{Name: m.url.Host, Offers: []scenario.Need{scenario.NeedMemory}, MaxInstances: 1, Shared: true, Remote: true}
	if info := session.InitializeResult().ServerInfo; info != nil && info.Name != "" {
		d.Name, d.Version = info.Name, info.Version
	}
	return d, nil
}

// Open implements [Target].
func (m *RemoteMCP) Open(context.Context, protocol.InstanceConfig) (Instance, error) {
	return remoteMCPInstance{server: m}, nil
}

// Close ends the session.
func (m *RemoteMCP) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.session != nil {
		_ = m.session.Close()
	}
}

// connected gives the session. It opens a new one in place of lost.
func (m *RemoteMCP) connected(ctx context.Context, lost *mcp.ClientSession) (_ *mcp.ClientSession, _ fetchTool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.session != nil && m.session != lost {
		return m.session, m.tool, nil
	}
	within := startCalls * m.options.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, within, fmt.Errorf("%w: the MCP server did not list its tools within %s", ErrHangs, within))
	defer cancel()
	ctx, answered := noteStatus(ctx)
	transport := &mcp.StreamableClientTransport{
		Endpoint: m.url.String(), DisableStandaloneSSE: true, MaxEventSize: MaxReplyBytes,
		// A redirect could lead the login to another host.
		HTTPClient: &http.Client{Transport: m.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	session, tools, err := openSession(ctx, transport, olderRevision)
	if err != nil && answered.Load() == nil && ctx.Err() == nil {
		if newer, itsTools, second := openSession(ctx, transport, newerRevision); second == nil {
			session, tools, err = newer, itsTools, nil
		}
	}
	if api := answered.Load(); err != nil && api != nil && api.Status != 0 && !api.Failed() {
		return nil, m.tool, fmt.Errorf("the MCP server refused the key, with status %d; give its login with --http-header", api.Status)
	} else if err != nil {
		return nil, m.tool, m.failure(ctx, err)
	}
	if m.session != nil {
		_ = m.session.Close()
	}
	m.session = session
	m.tool, err = findFetchTool(tools, m.options)
	return m.session, m.tool, err
}

// failure leaves out the URL's query, which may hold a key.
func (m *RemoteMCP) failure(ctx context.Context, err error) error {
	return cmp.Or(context.Cause(ctx), fmt.Errorf("no MCP over streamable HTTP at %s: %s", withoutQuery(m.url), strings.ReplaceAll(err.Error(), m.url.String(), withoutQuery(m.url))))
}

type remoteMCPInstance struct {
	fetchOnly
	server *RemoteMCP
}

func (remoteMCPInstance) Close(context.Context) error { return nil }

func (i remoteMCPInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	timeout := i.server.options.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w: no reply to a tool call within %s", ErrHangs, timeout))
	defer cancel()
	session, tool, err := i.server.connected(ctx, nil)
	if err != nil {
		return Reply{}, err
	}
	calling, answered := noteStatus(ctx)
	result, err := session.CallTool(calling, tool.call(request.URL))
	var refusal *jsonrpc.Error
	switch api := answered.Load(); {
	case err == nil:
		return replyOf(result, textOf(result), result.IsError)
	case api != nil && api.Status != 0:
		return Reply{API: *api, Result: protocol.Result{Detail: fmt.Sprint("the server's status is ", api.Status)}}, nil
	case errors.Is(err, mcp.ErrSessionMissing) || errors.Is(err, mcp.ErrConnectionClosed):
		// A server may end a session at any time. Reconnect, and report a short outage, so that the caller
		// retries and counts that call.
		_, _, err = i.server.connected(ctx, session)
		return Reply{API: APIStatus{Status: http.StatusServiceUnavailable, RetryAfter: 1}}, err
	case api == nil && ctx.Err() == nil && errors.As(err, &refusal):
		return replyOf(refusal, refusal.Message, true)
	}
	return Reply{}, i.server.failure(ctx, err)
}

type statusKey struct{}

// noteStatus gives the place in which an [mcpTransport] notes that a request under ctx was
// turned down, or with status 0 that it got no answer. The client's own errors tell neither.
func noteStatus(ctx context.Context) (context.Context, *atomic.Pointer[APIStatus]) {
	answered := &atomic.Pointer[APIStatus]{}
	return context.WithValue(ctx, statusKey{}, answered), answered
}

type mcpTransport struct {
	header http.Header
	next   http.RoundTripper
}

func (t *mcpTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.header)
	note := func(api APIStatus) {
		if answered, ok := request.Context().Value(statusKey{}).(*atomic.Pointer[APIStatus]); ok {
			answered.Store(&api)
		}
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		note(APIStatus{})
		return nil, err
	}
	api := apiStatusOf(response.StatusCode, response.Header)
	if api.Failed() || api.Status >= http.StatusUnauthorized && api.Status <= http.StatusForbidden {
		note(api)
		_ = response.Body.Close()
		return nil, fmt.Errorf("status %d", api.Status) // the client would end the session on some of these
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(response.Body, MaxReplyBytes), response.Body}
	return response, nil
}
