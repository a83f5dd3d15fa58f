package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// nonEmpty refuses an unset shell variable, which would bring in the default unseen: another state, or no proxy.
type nonEmpty string

func (v *nonEmpty) String() string { return string(*v) }
func (v *nonEmpty) Type() string   { return "string" }

func (v *nonEmpty) Set(value string) error {
	if value == "" {
		return errors.New("it is empty")
	}
	*v = nonEmpty(value)
	return nil
}

// exactlyOne and atLeastOne check the arguments, and name what is missing as cobra's own checks cannot.
func exactlyOne(thing string) cobra.PositionalArgs {
	return demand(cobra.ExactArgs(1), "give one "+thing)
}

func atLeastOne(thing string) cobra.PositionalArgs {
	return demand(cobra.MinimumNArgs(1), "give at least one "+thing)
}

func demand(check cobra.PositionalArgs, message string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return errors.New(message)
		}
		return nil
	}
}

func registerListen(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "listen", "127.0.0.1:8080", "listen on `HOST:PORT`; no host means loopback, and port 0 any free port")
}

// listenAddress reads a --listen flag. Other hosts reach the address only if it says so, as 0.0.0.0 does.
func listenAddress(address string) (*net.TCPAddr, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen takes HOST:PORT, such as 127.0.0.1:8080, not %q", address)
	}
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	return addr, nil
}

// callFlags say what of a page goes into its text, and from which domains it may come.
type callFlags struct {
	content string
	links   bool
	// Each is nil until its flag is given.
	allowed, blocked []string
}

func (c *callFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.content, "content", string(fetch.ContentAll), "`WHAT` to give of a page: all, or main for its main content alone")
	flags.BoolVar(&c.links, "links", true, "give the addresses of links and images; --links=false leaves them out")
	flags.StringSliceVar(&c.allowed, "allowed-domains", nil, "fetch only from these `DOMAINS` and their subdomains, on redirects too (separated by commas; repeatable)")
	flags.StringSliceVar(&c.blocked, "blocked-domains", nil, "fetch nothing from these `DOMAINS` or their subdomains, on redirects too (likewise)")
	choices := []string{string(fetch.ContentAll), string(fetch.ContentMain)}
	_ = cmd.RegisterFlagCompletionFunc("content", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c *callFlags) apply(opts *fetch.Options) (err error) {
	opts.Content, opts.NoLinks = fetch.Content(c.content), !c.links
	if err := opts.Content.Check(); err != nil {
		return fmt.Errorf("--content %w", err)
	}
	if opts.Scope, err = opts.Scope.Allow(c.allowed); err != nil {
		return fmt.Errorf("--allowed-domains %w", err)
	}
	if c.blocked != nil && len(c.blocked) == 0 { // an unset shell variable
		return errors.New("--blocked-domains is empty: name a domain, or leave it out")
	}
	if opts.Scope, err = opts.Scope.Block(c.blocked); err != nil {
		return fmt.Errorf("--blocked-domains %w", err)
	}
	return nil
}

// crawlersFlag names the files that replace the built-in list of crawlers.
type crawlersFlag struct{ paths []string }

func (f *crawlersFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "crawlers", nil,
		"know the crawlers in `FILE`, a robots.json of the project ai.robots.txt, in place of the built-in ones (repeatable)")
}

func (f *crawlersFlag) list() (all crawler.List, err error) {
	if len(f.paths) == 0 {
		return crawler.BuiltIn(), nil
	}
	for _, path := range f.paths {
		text, err := readSavedText(path)
		if err != nil {
			return nil, fmt.Errorf("--crawlers: %w", err)
		}
		list, err := crawler.Parse(string(text))
		if err != nil {
			return nil, fmt.Errorf("--crawlers %s: %w", path, err)
		}
		all = all.With(list...)
	}
	return all, nil
}

// resolverFlag is the DNS server that a command asks, if not the system's.
type resolverFlag struct{ server netip.AddrPort }

func (f *resolverFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "resolver", "ask the DNS server at `IP[:PORT]`, not the system's")
}

func (f *resolverFlag) Type() string { return "address" }

func (f *resolverFlag) String() string {
	if !f.server.IsValid() {
		return ""
	}
	return f.server.String()
}

func (f *resolverFlag) Set(value string) (err error) {
	const dnsPort = 53
	if address, err := netip.ParseAddr(value); err == nil {
		f.server = netip.AddrPortFrom(address, dnsPort)
		return nil
	}
	if f.server, err = netip.ParseAddrPort(value); err != nil {
		return errors.New("give an IP address, with a port unless it is 53")
	}
	return nil
}

func (f *resolverFlag) resolver() *net.Resolver {
	if !f.server.IsValid() {
		// The system's own library may report a failed server as "no such name".
		return &net.Resolver{PreferGo: true}
	}
	return &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, f.server.String())
		},
	}
}
