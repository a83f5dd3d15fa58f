package cli

import (
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/fetch"
)

// networkFlags say how a command reaches the web.
type networkFlags struct {
	proxy        nonEmpty
	caFile       nonEmpty
	allowPrivate bool
	timeout      time.Duration
}

func (n *networkFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&n.proxy, "proxy", "send every request through the proxy at `URL`; HTTP_PROXY and HTTPS_PROXY are never used")
	flags.Var(&n.caFile, "ca-file", "trust the PEM certificates in `FILE` beside the system's")
	flags.BoolVar(&n.allowPrivate, "allow-private", false, "allow loopback, private and link-local addresses")
	flags.DurationVar(&n.timeout, "timeout", fetch.DefaultTimeout, "time limit of each request, its body included")
}

// config returns the part of a fetcher's set-up that the flags decide.
func (n *networkFlags) config() (config fetch.Config, err error) {
	if n.timeout <= 0 {
		return config, errors.New("--timeout must be above zero, as in 15s")
	}
	config.Timeout, config.AllowPrivate = n.timeout, n.allowPrivate
	if n.proxy != "" {
		if config.Proxy, err = fetch.ParseProxy(string(n.proxy)); err != nil {
			return config, fmt.Errorf("--proxy: %w", err)
		}
	}
	if n.caFile != "" {
		if config.RootCAs, err = systemRootsWith(string(n.caFile)); err != nil {
			return config, fmt.Errorf("--ca-file: %w", err)
		}
	}
	return config, nil
}

func systemRootsWith(path string) (*x509.CertPool, error) {
	pem, err := readSavedText(path)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate: a line must start with -----BEGIN CERTIFICATE-----", path)
	}
	return roots, nil
}
