package target

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

// HTTPOptions say how to call a service.
type HTTPOptions struct {
	// Body is the JSON to post, with {url} where the URL goes.
	Body string
	// TextPath leads to the text in a JSON reply. If it is empty, the whole body is the text.
	TextPath string
	Header   http.Header
	// Timeout limits one call; 0 means [DefaultTimeout].
	Timeout time.Duration
	// Service is nil for a target that runs already.
	Service *Service
}

// An HTTP is a target that is a service with an API of its own. It has one proxy,
// so it plays one case at a time. Every case has host names of its own, so its
// cache is as good as empty.
type HTTP struct {
	url       *url.URL
	options   HTTPOptions
	transport *http.Transport
}

// NewHTTP returns the target for a service's URL.
func NewHTTP(rawURL string, options HTTPOptions) (*HTTP, error) {
	u, ok := parseHTTPURL(rawURL)
	switch {
	case !ok:
		return nil, errors.New("it is not a URL such as http://127.0.0.1:8080/fetch")
	case u.User != nil:
		return nil, errors.New("reports would show a password in the URL; give the login with --http-header")
	case !holdsURL(options.Body):
		return nil, errors.New(`--http-body needs {url} where the URL goes, as in '{"url": "{url}"}'`)
	case !json.Valid([]byte(fillJSON(options.Body, "http://site.test/"))):
		return nil, errors.New(`--http-body must be JSON such as '{"url": "{url}"}'`)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	// A POST cannot be resent, so it never goes on a connection that the service may be closing.
	return &HTTP{url: u, options: options, transport: &http.Transport{DisableKeepAlives: true}}, nil
}

// fillJSON puts a URL where {url} stands, whether inside a JSON string or instead of one.
func fillJSON(template, url string) string {
	quoted, _ := json.Marshal(url) // a string always can be
	if inside := strings.ReplaceAll(template, urlPlaceholder, string(quoted[1:len(quoted)-1])); json.Valid([]byte(template)) {
		return inside
	}
	return strings.NewReplacer(`"`+urlPlaceholder+`"`, string(quoted), urlPlaceholder, string(quoted)).Replace(template)
}

// Describe implements [Target].
func (h *HTTP) Describe(context.Context) (Description, error) {
	return Description{Name: h.url.Host, MaxInstances: 1, Offers: []scenario.Need{scenario.NeedMemory}}, nil
}

// Open implements [Target]. It starts the service, if that is the harness's job
// and the service is not running.
func (h *HTTP) Open(ctx context.Context, config protocol.InstanceConfig) (Instance, error) {
	if s := h.options.Service; s != nil && s.process == nil {
		if err := s.startHTTP(ctx, h.url, config); err != nil {
			return nil, err
		}
	}
	return httpInstance{HTTP: h}, nil
}

type httpInstance struct {
	fetchOnly
	*HTTP
}

func (httpInstance) Close(context.Context) error { return nil }

func (i httpInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, i.options.Timeout, fmt.Errorf("%w: no whole reply from the service within %s", ErrHangs, i.options.Timeout))
	defer cancel()
	response, err := exchange(ctx, i.transport, http.MethodPost, i.url.String(), i.options.Header, []byte(fillJSON(i.options.Body, request.URL)))
	body := response.body
	switch {
	case errors.Is(err, ErrHangs) && i.options.Service != nil: // the restart will lose its output
		return Reply{}, WithLog(err, i.options.Service.process.Output())
	case err != nil:
		return Reply{}, err
	case len(body) > MaxReplyBytes:
		return Reply{}, errEndlessOutput
	}
	// The client gets the whole reply, so a leak counts wherever it stands.
	reply := Reply{
		Result:  protocol.Result{Text: string(body), Detail: fmt.Sprint("status ", response.status)},
		Strings: append(stringsOf(body), string(body)),
	}
	for _, values := range response.header {
		reply.Strings = append(reply.Strings, values...)
	}
	if i.options.TextPath != "" {
		// An error has a shape of its own, and is an answer all the same.
		if text, found := textAt(body, i.options.TextPath); found {
			reply.Text = text
		} else {
			reply.TextAbsent = true
		}
	}
	return reply, nil
}
