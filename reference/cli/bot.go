package cli

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/botpolicy"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/parts"
	"github.com/nodionbot/conformance/spec/policy"
)

// botFlags are those of every command that fetches for a client.
type botFlags struct {
	network  networkFlags
	state    stateFlags
	policy   nonEmpty
	keys     signingKeys
	siteRate float64
}

func (b *botFlags) register(cmd *cobra.Command) {
	b.network.register(cmd)
	b.state.register(cmd)
	b.keys.register(cmd)
	flags := cmd.Flags()
	flags.Var(&b.policy, "policy", "fetch as the bot that the policy in `FILE` describes, in place of NodionBot")
	flags.Float64Var(&b.siteRate, "max-site-rate", 0, "send one site at most `N` requests a second, such as 2 or 0.5, among all who share the state")
}

// config returns the part of a fetcher's set-up that the flags decide, and the policy's warnings.
func (b *botFlags) config() (config fetch.Config, warnings []string, err error) {
	if config, err = b.network.config(); err != nil {
		return config, nil, err
	}
	if err := fetch.CheckSiteRate(b.siteRate); err != nil {
		return config, nil, fmt.Errorf("--max-site-rate: %w", err)
	}
	config.SiteRate, config.Parts = b.siteRate, parts.New()
	keys, err := b.keys.load()
	switch {
	case err != nil:
		return config, nil, err
	case b.policy == "" && keys != nil:
		return config, nil, signing.ErrNotPromised
	case b.policy == "":
		return config, nil, nil
	}
	own, err := policy.Load(string(b.policy))
	if err != nil {
		return config, nil, err
	}
	config.Profile, err = botpolicy.Own(own, keys...)
	return config, own.Warnings(), err
}

// open gives config its store and, if its profile renders, a browser, for as long as work runs.
func (b *botFlags) open(ctx context.Context, config *fetch.Config, work func(store.Store) error) (err error) {
	if config.Profile != nil && config.Profile.Render {
		if config.Parts.Browser, err = parts.StartBrowser(ctx); err != nil {
			return fmt.Errorf("the policy has `render: true`, but %w", err)
		}
		defer config.Parts.Browser.Close()
	}
	return b.state.use(ctx, func(s store.Store) error {
		config.Store = s
		return work(s)
	})
}

// use runs work with a fetcher's whole set-up, whose warnings go to standard error as text.
func (b *botFlags) use(cmd *cobra.Command, work func(fetch.Config) error) error {
	config, warnings, err := b.config()
	if err != nil {
		return err
	}
	config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	for _, warning := range warnings {
		config.Logger.Warn(warning)
	}
	return b.open(cmd.Context(), &config, func(store.Store) error { return work(config) })
}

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
