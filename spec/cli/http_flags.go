package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// httpFlags name a service with an API of its own.
type httpFlags struct {
	url, body, text string
	headers         []string
}

func (f *httpFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "http", "", "judge the service that takes a POST at `URL`")
	flags.StringVar(&f.body, "http-body", "", "the `JSON` to post to it, with {url} filled in")
	flags.StringVar(&f.text, "http-text", "", "the dotted `PATH` to the text in its reply, such as data.markdown (default: the whole body)")
	flags.StringArrayVar(&f.headers, "http-header", nil, "send this `'NAME: VALUE'` with each call, to --http or to a remote MCP server; may be repeated")
}

// service gives the options that the flags stand for, or nil.
func (f *httpFlags) service(cmd *cobra.Command) (*target.ServiceOptions, error) {
	if f.url == "" {
		if mcp := cmd.Flags().Lookup("mcp"); mcp != nil && target.IsURL(mcp.Value.String()) {
			return nil, needsFlag(cmd, "http", "http-body", "http-text")
		}
		return nil, needsFlag(cmd, "http", "http-body", "http-text", "http-header")
	}
	const example = `'{"url": "{url}"}'`
	body, notJSON := target.ParseBody(f.body)
	header, badHeader := f.header()
	fetch := target.Endpoint{URL: f.url, Body: body, Text: f.text, Header: header}
	switch badURL := fetch.CheckURL(); {
	case f.body == "":
		return nil, errors.New("--http needs --http-body, such as " + example)
	case badURL != nil:
		return nil, fmt.Errorf("--http: %w", badURL)
	case notJSON != nil:
		return nil, errors.New("--http-body must be JSON such as " + example)
	case !fetch.Holds("{url}"):
		return nil, errors.New("--http-body needs {url} where the URL goes, as in " + example)
	}
	return &target.ServiceOptions{Fetch: fetch}, badHeader
}

func (f *httpFlags) header() (http.Header, error) {
	header := http.Header{}
	for i, line := range f.headers {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || value == "" || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("--http-header number %d is not of the form 'NAME: VALUE'", i+1) // it may hold a secret
		}
		header.Add(name, value)
	}
	return header, nil
}
