package cli

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// httpFlags name a service with an API of its own.
type httpFlags struct {
	url     string
	headers []string
	options target.HTTPOptions
}

func (f *httpFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "http", "", "judge the service that takes a POST at `URL`")
	flags.StringVar(&f.options.Body, "http-body", "", "the `JSON` to post to it, with {url} filled in")
	flags.StringVar(&f.options.TextPath, "http-text", "", "the dotted `PATH` to the text in its reply, such as data.markdown (default: the whole body)")
	flags.StringArrayVar(&f.headers, "http-header", nil, "send this `'NAME: VALUE'` with each call; may be repeated")
}

func (f *httpFlags) validate(cmd *cobra.Command, listen string) error {
	given := cmd.Flags().Changed
	if f.url == "" {
		return needsFlag(cmd, "http", "http-body", "http-text", "http-header")
	}
	if !given("http-body") {
		return errors.New(`--http needs --http-body, such as '{"url": "{url}"}'`)
	}
	if _, port, _ := net.SplitHostPort(listen); !given("start") && (port == "" || port == "0") {
		return errors.New("the service must know the fake web's address: let --start run it, or fix the address with --listen HOST:PORT and make that its proxy")
	}
	f.options.Header = http.Header{}
	for i, line := range f.headers {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || value == "" || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("--http-header number %d is not of the form 'NAME: VALUE'", i+1) // it may hold a secret
		}
		f.options.Header.Add(name, value)
	}
	return nil
}

func (f *httpFlags) open(service *target.Service, timeout time.Duration) (target.Target, error) {
	if f.options.Timeout = timeout; service.Command != "" {
		f.options.Service = service
	}
	t, err := target.NewHTTP(f.url, f.options)
	if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	return t, nil
}
